import { useState } from "preact/hooks";
import type { BoardProps } from "../renderer";
import { type Frame, heldIn, SIDES } from "./frame";
import { Commands, type Input } from "./input";
import { duelOverlay } from "./overlay";
import { View } from "./View";

export const minutes = (seconds: number) =>
  `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

function caption({ setting, scene: { bell, time, emotes } }: Frame, names: string[]): string {
  const name = (side: number) => names[side ^ (setting.seat ?? 0)] ?? "";
  if (bell.phase === "fight")
    return `Round ${bell.round} · ${minutes(Math.max(0, bell.until - time))}`;
  const winner = bell.winner && name(Number(bell.winner === "foe"));
  if (bell.phase === "pause") return winner ? `${winner} takes the round` : "The round is drawn";
  return emotes.flatMap((emote, side) => (emote ? `${name(side)}: ${emote}` : [])).join(" · ");
}

export function Board(props: BoardProps<Frame>) {
  const { frame, names = [], pace, overlay, overlaySeat, still, controls, session } = props;
  const [orders] = useState(() => new Commands());
  const [ahead, setAhead] = useState(0.5);
  const plan = duelOverlay(overlay?.data);
  const sendInput = (input: Input, { scene }: Frame) => {
    const commands = orders.of(input, scene.time);
    if (commands.length) controls?.steer(commands);
  };
  const pulled = () => {
    if (session?.phase === "paused") session.pause(false);
  };
  const holding = SIDES.map((side) => {
    const held = heldIn(frame.scene, side);
    return (
      <span key={side} data-hand={side}>
        <span class="quiet">{side === "left" ? "Left" : "Right"}:</span>{" "}
        {held ? `${held.weapon}, ${held.ammo || "spent"}` : "empty"}
      </span>
    );
  });
  const slider = plan && (
    <label>
      Grid {ahead.toFixed(1)} s ahead
      <input
        type="range"
        min={0}
        max={2}
        step={0.1}
        value={ahead}
        onInput={(event) => setAhead(event.currentTarget.valueAsNumber)}
      />
    </label>
  );
  return (
    <View
      frame={() => session?.newest() ?? frame}
      pace={pace}
      plan={{ of: plan, foe: overlaySeat !== (frame.setting.seat ?? 0), ahead }}
      caption={still ? "" : caption(frame, names)}
      onInput={controls && session?.phase === "running" ? sendInput : undefined}
      onPull={pulled}
    >
      {(controls || slider) && (
        <>
          {controls && holding}
          {slider}
        </>
      )}
    </View>
  );
}
