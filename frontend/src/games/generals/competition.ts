/** What the page must know of the competition's rules. The server has the last word on them. */

import { CITY, type Frame, GENERAL, spot } from "./frame";

const [DEATHTOUCH, DRAW] = [800, 1200];

export const isStructure = (frame: Frame, tile: number) =>
  Boolean((frame.marks[tile] ?? 0) & (CITY | GENERAL));

export const hasDeathtouch = (frame: Frame) => frame.competition && frame.turn >= DEATHTOUCH;

/** Of a castle on `tile`: more for each general or castle of the builder's that is near. */
export function price(frame: Frame, seat: number, tile: number): number {
  const [x, y] = spot(frame, tile);
  let total = 35;
  for (let other = 0; other < frame.owner.length; other++) {
    if (frame.owner[other] !== seat || !isStructure(frame, other)) continue;
    const [column, row] = spot(frame, other);
    total += Math.max(0, 14 - 2 * (Math.abs(column - x) + Math.abs(row - y)));
  }
  return total;
}

/** What the clock brings next, in the whole turns that the page counts. */
export function countdown(frame: Frame): string | null {
  if (!frame.competition) return null;
  return hasDeathtouch(frame)
    ? `Deathtouch: any move onto a crown wins. Turn ${DRAW / 2} is a draw.`
    : `From turn ${DEATHTOUCH / 2}, any move onto a crown wins.`;
}
