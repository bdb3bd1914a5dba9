import { useState } from "preact/hooks";
import { colour } from "../../ui/colours";
import type { BoardProps } from "../renderer";
import { type Frame, heldIn, SIDES } from "./frame";
import { Commands, type Input } from "./input";
import { duelOverlay } from "./overlay";
import { type Duellist, Plates } from "./Plates";
import { View } from "./View";

export const minutes = (seconds: number) =>
  `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

/** As [me, foe]. Two of one character go by the names of their seats. */
function duellistsOf({ frame, names = [], characters = [] }: BoardProps<Frame>): Duellist[] {
  const twins = characters[0]?.name === characters[1]?.name;
  return [0, 1].map((side) => {
    const seat = side ^ (frame.setting.seat ?? 0);
    const { name, about = "", colour: own } = characters[seat] ?? {};
    return { name: (!twins && name) || names[seat] || "", about, colour: own ?? colour(seat) };
  });
}

function caption({ scene: { bell, time } }: Frame, duellists: Duellist[]): string {
  if (bell.phase === "fight")
    return `Round ${bell.round} · ${minutes(Math.max(0, bell.until - time))}`;
  if (bell.phase !== "pause") return "";
  const winner = bell.winner && duellists[Number(bell.winner === "foe")];
  return winner ? `The round goes to ${winner.name}` : "The round is drawn";
}

export function Board(props: BoardProps<Frame>) {
  const { frame, pace, overlay, overlaySeat, still, controls, session } = props;
  const [orders] = useState(() => new Commands());
  const [ahead, setAhead] = useState(0.5);
  const duellists = duellistsOf(props);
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
        {held ? `${held.weapon}, ${held.ammo ? `${held.ammo} left` : "spent"}` : "empty"}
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
      caption={still ? "" : caption(frame, duellists)}
      colours={duellists.map((each) => each.colour)}
      plates={!still && <Plates frame={frame} duellists={duellists} />}
      silent={still}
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
