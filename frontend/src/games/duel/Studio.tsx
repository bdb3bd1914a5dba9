/** Recording an emote from one's own movement. The far duellist shows it as an opponent would. */

import { useRef, useState } from "preact/hooks";
import { post, saveFile } from "../../app/api";
import { useAction, useTitle } from "../../app/hooks";
import { KeysPanel, Panel } from "../../arena/parts";
import { Button, Field, Select } from "../../ui/controls";
import { Problem } from "../../ui/states";
import { AT_EASE, blend, type Frame, POSE_PARTS, type Pose, rounded } from "./frame";
import type { Input } from "./input";
import { View } from "./View";

const [SECONDS, EVERY, DISTANCE] = [4, 0.1, 3];
const OCCASIONS = ["introduction", "victory", "defeat"];
const KEYS = [
  ["W A S D", "Lean"],
  ["C", "Duck. So does Shift"],
  ["Mouse", "Look and point. Hold a button to raise that hand"],
  ["Trigger", "In a headset: start recording"],
] as const;

type Keyframe = Pose & { time: number };

const mapped = (pose: Pose, change: (part: (typeof POSE_PARTS)[number]) => number[]) =>
  ({ ...pose, ...Object.fromEntries(POSE_PARTS.map((part) => [part, change(part)])) }) as Pose;

/** One that no browser changes as it saves it, and that TOML takes as it is. */
const fileName = (name: string) => `${name.match(/[\p{L}\p{N}_]+/gu)?.join("-") ?? "emote"}.toml`;

function frameOf(near: Pose, far: Pose): Frame {
  const opposite = mapped(far, (part) => {
    const [x, y, z] = far[part];
    return [-x, y, part === "gaze" || part.endsWith("aim") ? -z : -DISTANCE - z];
  });
  const bell = { phase: "intro", round: 1, until: 0, wins: [0, 0], winner: null };
  const empty = { items: [], shots: [], barriers: [] };
  return {
    setting: { seat: 0, distance: DISTANCE, health: 0, looks: {} },
    scene: { time: 0, bell, health: [0, 0], bodies: [near, opposite], emotes: ["", ""], ...empty },
  };
}

export function Studio() {
  useTitle("Record an emote");
  const [name, setName] = useState("my-emote");
  const [occasion, setOccasion] = useState("victory");
  const [state, setState] = useState<"ready" | "recording" | "recorded">("ready");
  const take = useRef({ began: 0, on: false, keyframes: [] as Keyframe[] });
  const frame = useRef(frameOf(AT_EASE, AT_EASE));

  const record = () => {
    take.current = { began: performance.now() / 1000, on: true, keyframes: [] };
    setState("recording");
  };
  const follow = (input: Input) => {
    const pose = blend(frame.current.scene.bodies[0], input.pose, 0.4);
    const { began, on, keyframes } = take.current;
    const time = Math.round(performance.now() - 1000 * began) / 1000;
    if (on && time > SECONDS) {
      take.current.on = false;
      setState("recorded");
    } else if (on && time >= (keyframes.at(-1)?.time ?? 0) + EVERY) {
      keyframes.push({ time, ...mapped(pose, (part) => rounded(pose[part])) });
    }
    const replayed = on ? undefined : keyframes.find((each) => each.time >= time % (SECONDS + 1));
    frame.current = frameOf(pose, replayed ?? (on || !keyframes.length ? pose : AT_EASE));
  };
  const file = fileName(name);
  const save = useAction(async () => {
    const clip = { name: name.trim(), occasion, keyframes: take.current.keyframes };
    const { toml } = await post<{ toml: string }>("games/duel/emote", clip);
    saveFile(file, new Blob([toml], { type: "application/toml" }));
  });

  return (
    <div class="arena" data-state={state}>
      <div class="board-area">
        <View
          frame={() => frame.current}
          pace={1}
          silent
          caption={state === "recording" ? "Recording" : ""}
          onInput={follow}
          onPull={() => take.current.on || record()}
        >
          <Button primary icon="play" disabled={state === "recording"} onClick={record}>
            Record {SECONDS} seconds
          </Button>
        </View>
      </div>
      <aside class="side">
        <Panel title="An emote for a duel bot">
          <Field label="Name">
            <input
              aria-label="Name"
              maxLength={40}
              value={name}
              onInput={(event) => setName(event.currentTarget.value)}
            />
          </Field>
          <Field label="Played at">
            <Select
              label="Played at"
              options={OCCASIONS.map((each) => [each, each] as const)}
              value={occasion}
              onChange={setOccasion}
            />
          </Field>
          <Button
            icon="download"
            disabled={state !== "recorded" || !name.trim()}
            onClick={save.run}
          >
            Save the clip
          </Button>
          <Problem text={save.error} />
          <p class="quiet">
            Put the file beside a profile, and list it in the profile's <code>emotes</code>, which
            stand above its <code>[taste]</code>:
          </p>
          <code class="emote-line">emotes = ["{file}"]</code>
        </Panel>
        <KeysPanel keys={KEYS} />
      </aside>
    </div>
  );
}
