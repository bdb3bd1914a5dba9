/** Where in a game we are, and the controls that move through it. */

import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { useKeys, useLatest } from "../../app/hooks";
import type { Live } from "../../app/live";
import { Help } from "../../arena/parts";
import { IconButton, type KeyList, Select, speedOptions } from "../../ui/controls";
import { capital, clamp, percent, whole } from "../../ui/format";
import { WATCHING_SPEEDS } from "../play/SetupPage";

const LEAP = 50;
const KEYS: KeyList = [
  ["Space", "Play or pause"],
  ["← →", "One step back or on"],
  ["Shift", `With an arrow: ${LEAP} steps`],
  ["Home End", "The start, or the end"],
  ["V", "The next point of view"],
  ["+ − 0", "Zoom, or fit the map. Drag to pan"],
];

export interface Playhead {
  step: number;
  last: number;
  playing: boolean;
  speed: number;
  /** Whether it keeps to the newest frame of a live game. */
  following: boolean;
  seek(step: number): void;
  /** Pause, and move by so many steps. */
  nudge(steps: number): void;
  toggle(): void;
  setSpeed(speed: number): void;
}

/** A live game has the server's pause and speed. `stepSeconds` holds at speed 1. */
export function usePlayhead(
  first: number | null,
  last: number,
  { stepSeconds, pace }: { stepSeconds: number; pace: number },
  live: Live | null,
) {
  const status = live?.status;
  const isLive =
    !!live && live.link !== "gone" && !["over", "failed"].includes(status?.phase ?? "");
  const [wanted, setWanted] = useState(first ?? (live ? Infinity : 0));
  const [own, setOwn] = useState({ playing: first === null && !live, speed: pace });
  const playing = isLive ? status?.phase !== "paused" : own.playing;
  const speed = isLive ? (status?.speed ?? 1) : own.speed;
  const step = Math.min(wanted, last);
  const now = useLatest({ last, isLive });
  const settle = (to: number) =>
    now.current.isLive && to >= now.current.last ? Infinity : clamp(to, 0, now.current.last);
  const setPlaying = (to: boolean) =>
    isLive ? live.send("pause", !to) : setOwn({ ...own, playing: to });

  useEffect(() => {
    if (!playing) return;
    let [owed, before] = [0, performance.now()];
    const tick = (time: number) => {
      owed += (clamp(time - before, 0, 250) / 1000) * (speed / stepSeconds);
      const steps = Math.floor(owed);
      [owed, before] = [owed - steps, time];
      if (steps) setWanted((at) => (at === Infinity ? at : settle(at + steps)));
      request = requestAnimationFrame(tick);
    };
    let request = requestAnimationFrame(tick);
    return () => cancelAnimationFrame(request);
  }, [playing, speed]);
  useEffect(() => {
    if (!isLive && playing && last && step === last) setPlaying(false);
  });

  return {
    step,
    last,
    playing,
    speed,
    following: isLive && wanted === Infinity,
    seek: (to) => setWanted(settle(to)),
    nudge(steps) {
      if (playing) setPlaying(false);
      setWanted((at) => settle(Math.min(at, last) + steps));
    },
    toggle() {
      if (!playing && !isLive && step === last) setWanted(0);
      setPlaying(!playing);
    },
    setSpeed: (to) => (isLive ? live.send("speed", to) : setOwn({ ...own, speed: to })),
  } satisfies Playhead;
}

/** `children` lie on the timeline. */
export function Transport(props: { head: Playhead; unit: string; children?: ComponentChildren }) {
  const { head, unit } = props;
  const { step, last, playing } = head;
  useKeys(({ key, shiftKey }) => {
    const action = {
      " ": head.toggle,
      ArrowLeft: () => head.nudge(shiftKey ? -LEAP : -1),
      ArrowRight: () => head.nudge(shiftKey ? LEAP : 1),
      Home: () => head.seek(0),
      End: () => head.seek(last),
    }[key];
    action?.();
    return Boolean(action);
  });
  return (
    <div class="transport">
      <div class="cluster">
        <IconButton icon="first" label="To the start" onClick={() => head.seek(0)} />
        <IconButton icon="back" label="One step back" onClick={() => head.nudge(-1)} />
        <IconButton
          primary
          icon={playing ? "pause" : "play"}
          label={playing ? "Pause" : "Play"}
          onClick={head.toggle}
        />
        <IconButton icon="next" label="One step on" onClick={() => head.nudge(1)} />
        <IconButton icon="last" label="To the end" onClick={() => head.seek(last)} />
      </div>
      <div class="timeline">
        <input
          type="range"
          data-page-keys
          aria-label={capital(unit)}
          max={last}
          value={step}
          style={{ "--filled": percent(last ? step / last : 0, 2) }}
          onInput={(event) => head.seek(event.currentTarget.valueAsNumber)}
        />
        {props.children}
      </div>
      <span class="position" title={`${capital(unit)}s`}>
        {whole(step)}{" "}
        {head.following ? (
          <span class="tag live">Live</span>
        ) : (
          <span class="quiet">/ {whole(last)}</span>
        )}
      </span>
      <Select
        label="Speed"
        options={speedOptions(WATCHING_SPEEDS, head.speed)}
        value={head.speed}
        onChange={head.setSpeed}
      />
      <Help keys={KEYS} />
    </div>
  );
}
