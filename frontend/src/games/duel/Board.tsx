import { useState } from "preact/hooks";
import type { BoardProps } from "../renderer";
import { Orders, type Wish } from "./driver";
import { type Frame, heldIn, SIDES } from "./frame";
import { thoughtIn } from "./thought";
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
  const { frame, names = [], pace, overlay, thinker, still, hand, table } = props;
  const [orders] = useState(() => new Orders());
  const [ahead, setAhead] = useState(0.5);
  const thought = thoughtIn(overlay?.data);
  const obey = (wish: Wish, { scene }: Frame) => {
    const commands = orders.of(wish, scene.time);
    if (commands.length) hand?.steer(commands);
  };
  const pulled = () => {
    if (table?.phase === "paused") table.pause(false);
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
  const slider = thought && (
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
      frame={() => table?.newest() ?? frame}
      pace={pace}
      thought={{ of: thought, foe: thinker !== (frame.setting.seat ?? 0), ahead }}
      caption={still ? "" : caption(frame, names)}
      onWish={hand && table?.phase === "running" ? obey : undefined}
      onPull={pulled}
    >
      {(hand || slider) && (
        <>
          {hand && holding}
          {slider}
        </>
      )}
    </View>
  );
}
