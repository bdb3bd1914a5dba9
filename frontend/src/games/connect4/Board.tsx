import { useAbout, useKeys } from "../../app/hooks";
import { percent } from "../../ui/format";
import type { BoardProps } from "../renderer";
import { COLOURS, type Frame } from "./frame";
import { Rack } from "./Rack";

export function Board({ frame, controls, overlay, still, over }: BoardProps<Frame>) {
  const about = useAbout();
  const mover = frame.moves.length % 2;
  const mine = controls?.seat === mover;
  const pending = mine ? (controls.pending.at(-1) as number | undefined) : undefined;
  const above = (column: number) => {
    const share = overlay?.moves.find(([move]) => move === column)?.[1];
    return share ? <b class="good">{percent(share)}</b> : undefined;
  };
  const drop = mine && pending === undefined ? controls.send : undefined;
  useKeys(({ key }) => {
    const wanted = Boolean(drop) && frame.legal.includes(Number(key));
    if (wanted) drop?.(Number(key));
    return wanted;
  });
  const turn = mine ? "Your move" : `${COLOURS[mover]} is to move`;
  return (
    <div class="board">
      <Rack frame={frame} pending={pending} onDrop={drop} above={above} />
      {!still && (
        <div class="orders">
          <span role="status">{over || !frame.legal.length ? "The game is over" : turn}</span>
          {!controls && !about.public && (
            <a class="button" href={`/analysis?moves=${frame.moves.join(",")}`}>
              Analyse
            </a>
          )}
        </div>
      )}
    </div>
  );
}
