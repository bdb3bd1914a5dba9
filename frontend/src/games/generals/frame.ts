/** A position as the server sends it. A tile is `row * width + column`. */

import type { Score } from "../renderer";

/** One from a tile to itself builds a castle. */
export type Move = [source: number, target: number, half?: boolean | number];

export interface Frame {
  width: number;
  height: number;
  torus: boolean;
  /** Whether it is played by the competition's rules. */
  competition: boolean;
  /** In half-turns. */
  turn: number;
  owner: ArrayLike<number>;
  marks: ArrayLike<number>;
  army: ArrayLike<number>;
  totalLand: ArrayLike<number>;
  totalArmy: ArrayLike<number>;
  alive: ArrayLike<number>;
  queue: Move[];
}

// Owners that are not players.
export const [NEUTRAL, MOUNTAIN, FOG, FOG_OBSTACLE, LOOKOUT, OBSERVATORY] = [
  -1, -2, -3, -4, -5, -6,
];
// The bits of `marks`.
export const [CITY, GENERAL, SWAMP, DESERT, LIGHT, TUNNEL] = [1, 2, 4, 8, 16, 32];

export const DIRECTIONS = { up: [0, -1], down: [0, 1], left: [-1, 0], right: [1, 0] } as const;
export type Direction = keyof typeof DIRECTIONS;
const NAMES = Object.keys(DIRECTIONS) as Direction[];

export const spot = ({ width }: Frame, tile: number): [x: number, y: number] => [
  tile % width,
  Math.floor(tile / width),
];

export function neighbour(frame: Frame, tile: number, direction: Direction): number | null {
  const { width, height } = frame;
  const [column, row] = spot(frame, tile);
  const [x, y] = [column + DIRECTIONS[direction][0], row + DIRECTIONS[direction][1]];
  if (!frame.torus && (x < 0 || y < 0 || x >= width || y >= height)) return null;
  return ((y + height) % height) * width + ((x + width) % width);
}

export function directionOf(frame: Frame, [source, target]: Move): Direction | undefined {
  return NAMES.find((name) => neighbour(frame, source, name) === target);
}

/** The neighbours that are not known to be impassable. An obstacle in fog may be a city. */
export function exits(frame: Frame, tile: number): number[] {
  return NAMES.map((name) => neighbour(frame, tile, name)).filter(
    (next): next is number =>
      next !== null && ![MOUNTAIN, LOOKOUT, OBSERVATORY].includes(frame.owner[next] ?? MOUNTAIN),
  );
}

export function scores(frame: Pick<Frame, "totalArmy" | "totalLand" | "alive">): Score[] {
  return Array.from(frame.alive, (alive, seat) => ({
    values: [frame.totalArmy[seat] ?? 0, frame.totalLand[seat] ?? 0],
    out: !alive,
  }));
}

/** Tiles are named as (row, column), as in Python. */
export function describe(move: unknown, frame: Frame): string {
  if (!Array.isArray(move)) return "wait";
  const [x, y] = spot(frame, move[0]);
  if (move[0] === move[1]) return `(${y}, ${x}) build`;
  const way = directionOf(frame, move as Move) ?? "nowhere";
  return `(${y}, ${x}) ${way}${move[2] ? ", half" : ""}`;
}
