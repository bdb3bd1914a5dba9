/** The canvas of the arena, its loop, and whatever drives the near duellist. */

import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { cause } from "../../app/api";
import { useAction, useKept, useKeys, useLatest, useLoad } from "../../app/hooks";
import { colour } from "../../ui/colours";
import { Button } from "../../ui/controls";
import { Problem } from "../../ui/states";
import type { Arena, Headset } from "./arena";
import { cuesBetween } from "./cues";
import { Desktop } from "./desktop";
import type { Frame } from "./frame";
import type { Input } from "./input";
import type { DuelOverlay } from "./overlay";
import { Sound } from "./sound";

type Kept = ReturnType<typeof useKept<boolean>>;

interface Props {
  /** It is asked for each picture, since a page is not redrawn while a headset is on. */
  frame(): Frame;
  /** Game seconds for each real one, by which shots fly on between two frames. */
  pace?: number;
  plan?: { of: DuelOverlay | null; foe: boolean; ahead: number };
  /** As [me, foe]. */
  colours?: string[];
  caption?: string;
  /** Over the picture, to both sides of the caption. */
  plates?: ComponentChildren;
  /** No sound and no haptics, nor switches for them. */
  silent?: boolean;
  /** While a person drives the near duellist. It is called about 30 times a second. */
  onInput?(input: Input, frame: Frame): void;
  /** A headset's trigger. */
  onPull?(): void;
  /** For the bar under the picture. */
  children?: ComponentChildren;
}

/** In seconds. */
const [INPUT_INTERVAL, MAX_EXTRAPOLATION] = [0.03, 0.07];
/** Scenes further apart than this many seconds are a jump in a replay, which makes no sound. */
const JUMP = 0.5;
const PAD = { KeyA: "Lean left", KeyC: "Duck", KeyD: "Lean right" };

function Switch({ label, state: [on, set] }: { label: string; state: Kept }) {
  return (
    <label>
      <input type="checkbox" checked={on} onChange={() => set(!on)} />
      {label}
    </label>
  );
}

export function View(props: Props) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const latest = useLatest(props);
  const stale = useRef(true);
  const [rig, setRig] = useState<{ arena: Arena; headset: Headset }>();
  const [failure, setFailure] = useState<string>();
  const { data: code, error } = useLoad("three", () => import("./arena"));
  const { data: hasHeadset } = useLoad("xr", async () =>
    navigator.xr?.isSessionSupported("immersive-vr"),
  );
  const { seat, distance } = props.frame().setting;
  const enter = useAction(async () => rig?.headset.enter());
  const [audible, tactile] = [useKept("duel.sound", true), useKept("duel.haptics", true)];
  const sound = useRef<Sound>(undefined);
  const vibrates = useLatest(tactile[0]);
  stale.current = true;

  useKeys(({ code }) => {
    if (code !== "KeyM" || props.silent) return false;
    audible[1](!audible[0]);
    return true;
  });
  useEffect(() => {
    const listening = new AbortController();
    sound.current = audible[0] && !props.silent ? new Sound(listening.signal) : undefined;
    return () => listening.abort();
  }, [audible[0], props.silent]);

  useEffect(() => {
    const element = canvas.current;
    if (!code || !element) return;
    const redraw = () => {
      stale.current = true;
    };
    let arena: Arena;
    try {
      arena = new code.Arena(element, props.frame().setting, redraw);
    } catch (caught) {
      return setFailure(`This browser cannot show 3D pictures: ${cause(caught)}`);
    }
    const listening = new AbortController();
    const desktop = new Desktop(element, (x, y) => arena.under(x, y), listening.signal);
    const headset = new code.Headset(arena.renderer);
    headset.onPull = () => latest.current.onPull?.();
    const fit = () => {
      arena.fit(element.clientWidth, element.clientHeight);
      redraw();
    };
    const watcher = new ResizeObserver(fit);
    watcher.observe(element);
    arena.renderer.xr.addEventListener("sessionend", fit);

    const announce = (before: Frame, after: Frame, pace: number) => {
      const seconds = after.scene.time - before.scene.time;
      if (seconds <= 0 || seconds > JUMP * Math.max(pace, 1)) return;
      for (const cue of cuesBetween(before, after)) {
        sound.current?.play(cue, cue.at && arena.fromViewer(cue.at));
        if (vibrates.current) headset.pulse(cue);
      }
    };

    let [shown, cameAt, drawnAt, polledAt] = [props.frame(), 0, 0, 0];
    arena.renderer.setAnimationLoop(() => {
      const { frame, pace = 0, onInput } = latest.current;
      const [now, inside] = [performance.now() / 1000, arena.renderer.xr.isPresenting];
      if (frame() !== shown) {
        announce(shown, frame(), pace);
        [shown, cameAt, stale.current] = [frame(), now, true];
      }
      if (onInput && now > polledAt + INPUT_INTERVAL) {
        polledAt = now;
        onInput((inside ? headset : desktop).input(shown), shown);
      }
      if (!stale.current && !pace && !inside) return;
      const time = shown.scene.time + pace * Math.min(now - cameAt, MAX_EXTRAPOLATION);
      arena.draw(shown, time, pace ? pace * (now - drawnAt) : 1);
      [drawnAt, stale.current] = [now, false];
      element.dataset.drawn = inside ? "headset" : "screen";
    });
    setRig({ arena, headset });
    return () => {
      watcher.disconnect();
      listening.abort();
      arena.dispose();
    };
  }, [code, seat, distance]);

  const { colours = [colour(0), colour(1)] } = props;
  useEffect(() => {
    rig?.arena.paint(colours);
    stale.current = true;
  }, [rig, colours.join()]);

  const { of = null, foe = false, ahead = 0 } = props.plan ?? {};
  useEffect(() => {
    rig?.arena.showOverlay(of, foe, ahead);
    stale.current = true;
  }, [rig, of, foe, ahead]);

  const wearable = hasHeadset && rig && seat !== null;
  return (
    <div class={props.onInput ? "board duel playing" : "board duel"}>
      <div class="surface">
        <canvas
          key={seat}
          ref={canvas}
          role="img"
          aria-label="The two duellists on their podiums"
        />
        <div class="hud">
          {props.plates}
          <p class="caption">{props.caption}</p>
        </div>
        {props.onInput && (
          <div class="pad">
            {Object.entries(PAD).map(([key, label]) => (
              <button key={key} type="button" data-key={key}>
                {label}
              </button>
            ))}
          </div>
        )}
        <Problem text={failure ?? error ?? enter.error} />
      </div>
      {(props.children || !props.silent) && (
        <div class="orders">
          {props.children}
          {!props.silent && <Switch label="Sound" state={audible} />}
          {!props.silent && wearable && <Switch label="Haptics" state={tactile} />}
          {wearable && (
            <Button icon="eye" onClick={enter.run}>
              Enter VR
            </Button>
          )}
        </div>
      )}
    </div>
  );
}
