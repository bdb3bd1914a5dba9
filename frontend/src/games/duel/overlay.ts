/** What a bot's overlay holds. All is in that bot's own frame. */

import type { Vector } from "./frame";

export interface DuelOverlay {
  time: number;
  cone: { apex: Vector; direction: Vector; degrees: number };
  grid: { cells: Vector[]; start: number; step: number; damage: [number, number][][] };
  predictions: { id: number; radius: number; blocked: boolean; points: Vector[] }[];
  path: Vector[];
  damage: number;
}

/** Any bot may send any data, so it counts only if it has the right outline. */
export function duelOverlay(data: unknown): DuelOverlay | null {
  const { cone, grid, predictions, path } = (data ?? {}) as Partial<DuelOverlay>;
  const lists = [cone?.apex, cone?.direction, grid?.cells, grid?.damage, predictions, path];
  return lists.every(Array.isArray) ? (data as DuelOverlay) : null;
}
