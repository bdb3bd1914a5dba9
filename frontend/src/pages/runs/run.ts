/** A stored run, as the server describes it. */

import { useRef } from "preact/hooks";
import type { Fault } from "../../app/api";

export interface Estimate {
  value: number | null;
  low: number | null;
  high: number | null;
}

export interface Run {
  run: number;
  started: string;
  kind: string;
  game: string;
  bots: string[];
  games: number;
  planned: number | null;
  finished: boolean;
}

export interface Rating {
  name: string;
  elo: Estimate;
  points: number[];
  games: number[];
}

export interface BotSummary {
  name: string;
  wins: number;
  draws: number;
  losses: number;
  faults: number;
  score: number;
  ms_per_move: number;
}

export interface Summary {
  mean_length: number;
  bots: BotSummary[];
  anchor: string | null;
  ratings: Rating[];
  means: { name: string; measure: string; mean: Estimate | null }[];
  faults: { bot: string; count: number; first_game: number; first: Fault }[];
}

export interface Details extends Run {
  /** For each rating, the bots of its team. */
  teams: number[][];
  resume: string;
  summary: Summary | null;
  conclusions: string[];
}

/** Which games to list. `only` is said of `bot`, or of anybody. */
export interface Filter {
  only: string | null;
  bot: number | null;
  against: number | null;
}

const KINDS: Record<string, string> = {
  play: "played here",
  server: "on the server",
  online: "played online",
};
const QUIET = 30_000;

export const kindOf = (run: Run) => KINDS[run.kind] ?? run.kind;

/** The store does not know whether a run was stopped, but we can see whether it grows. */
export function useGrowing({ games, finished }: Run): boolean {
  const seen = useRef({ games, at: -Infinity });
  if (games !== seen.current.games) seen.current = { games, at: performance.now() };
  return !finished && performance.now() - seen.current.at < QUIET;
}
