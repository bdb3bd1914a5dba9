/** The board itself, with a button for each column. */

import type { ComponentChildren } from "preact";
import { colour } from "../../ui/colours";
import { COLOURS, type Frame, landing, PALETTE, widthOf } from "./frame";

interface Props {
  frame: Frame;
  /** While a column may be chosen. */
  onDrop?: (column: number) => void;
  /** A move that is on its way to the server. */
  pending?: number;
  /** What stands over a column. */
  above?: (column: number) => ComponentChildren;
}

const paint = (player: number) => ({ backgroundColor: colour(PALETTE[player] ?? 0) });

export function Rack({ frame, onDrop, pending, above }: Props) {
  const [width, mover] = [widthOf(frame), frame.moves.length % 2];
  const last = frame.moves.at(-1);

  const cell = (column: number, row: number) => {
    const next = landing(frame, column);
    const player = frame.grid[row]?.[column - 1] ?? null;
    if (player === null) {
      if (row !== next || !(onDrop || column === pending)) return null;
      return <i class={column === pending ? "stone" : "stone ghost"} style={paint(mover)} />;
    }
    const wins = frame.four.some(([y, x]) => y === row && x === column - 1);
    const mark = wins ? "four" : column === last && row === next + 1 ? "last" : "";
    return <i class={`stone ${mark}`} style={paint(player)} data-player={player} />;
  };
  const contents = (column: number) =>
    frame.grid
      .flatMap((row) => COLOURS[row[column - 1] ?? -1] ?? [])
      .reverse()
      .join(", ");

  return (
    <div class="rack-area">
      <div class="rack" style={{ "--columns": width, "--rows": frame.grid.length }}>
        {Array.from({ length: width }, (_, nth) => nth + 1).map((column) => (
          <button
            key={column}
            type="button"
            aria-label={`Column ${column}: ${contents(column) || "empty"}`}
            disabled={!onDrop || !frame.legal.includes(column)}
            onClick={() => onDrop?.(column)}
          >
            <span class="above">{above?.(column) ?? column}</span>
            {frame.grid.map((_, row) => (
              <span key={row} class="hole">
                {cell(column, row)}
              </span>
            ))}
          </button>
        ))}
      </div>
    </div>
  );
}
