/** The server's `Picture`. It has checked the colours, and left only the moves that are legal. */

import { peakOf } from "../../ui/format";

export interface Square {
  text?: string;
  color?: string;
  background?: string;
  /** Any JSON, even null. */
  move?: unknown;
}

export interface Frame {
  rows: Square[][];
  /** The legal moves that no square has. Null if the game does not list them. */
  other_moves: unknown[] | null;
  to_move: boolean;
}

export const hasMove = (square: Square) => square.move !== undefined;

/** The same for equal moves, in whatever order an object has its keys. */
export const keyOf = (move: unknown) =>
  JSON.stringify(move, (_, value) =>
    value?.constructor === Object
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value,
  );

export const labelOf = (move: unknown) =>
  move === null ? "Pass" : typeof move === "string" ? move : JSON.stringify(move);

const columnName = (x: number): string =>
  (x >= 26 ? columnName(Math.floor(x / 26) - 1) : "") + String.fromCharCode(97 + (x % 26));

export const nameOf = (x: number, y: number) => `${columnName(x)}${y + 1}`;

export const widthOf = (rows: Square[][]) => Math.max(1, ...rows.map((row) => row.length));

/** A number means little to a person, so its square is named too. */
export function describe(move: unknown, { rows }: Frame): string {
  const key = keyOf(move);
  const places = rows.flatMap((row, y) =>
    row.flatMap((square, x) => (keyOf(square.move) === key ? [nameOf(x, y)] : [])),
  );
  const named = typeof move !== "string" && places.length === 1;
  return named ? `${labelOf(move)} (${places[0]})` : labelOf(move);
}

/**
 * From -1 to 1 for each square. Values go row by row, passing over the short rows if their number
 * fits the long ones. If it fits neither, a square takes the value that its move numbers.
 */
export function heatOf(rows: Square[][], values: number[]): number[][] {
  const width = widthOf(rows);
  const peak = peakOf(values);
  const long = rows.filter((row) => row.length === width);
  const covered = [rows, long].find((each) => each.flat().length === values.length);
  const padded = values.length === width * rows.length;
  let next = 0;
  return rows.map((row, y) =>
    row.map(({ move }, x) => {
      if (covered) return covered.includes(row) ? (values[next++] ?? 0) / peak : 0;
      const index = padded ? y * width + x : typeof move === "number" ? move : -1;
      return (values[index] ?? 0) / peak;
    }),
  );
}

/** Whether text of this `#rrggbb` needs an outline on a dark page, or on a light one. */
export function toneOf(colour: string): string {
  const light = [0.2126, 0.7152, 0.0722].reduce((sum, weight, nth) => {
    const part = Number.parseInt(colour.slice(1 + 2 * nth, 3 + 2 * nth), 16);
    return sum + weight * (part / 255) ** 2.2;
  }, 0);
  return light < 0.1 ? "deep" : light > 0.45 ? "pale" : "";
}
