/** A stored run, as the server describes it. */

import type { Fault } from "../../app/api";
import type { Estimate } from "../../ui/ErrorBar";

export interface Run {
  run: number;
  started: string;
  kind: string;
  game: string;
  bots: string[];
  games: number;
  planned: number | null;
  finished: boolean;
  /** Whether a process is playing it now. */
  running: boolean;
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
  /** In a match of two: the lead of the first. */
  head_to_head: { elo: Estimate } | null;
  ratings: Rating[];
  means: { name: string; measure: string; mean: Estimate | null }[];
  faults: { bot: string; count: number; first_game: number; first: Fault }[];
}

export interface Details extends Run {
  /** By the name of a rating, the bots of its team. */
  teams: Record<string, number[]>;
  resume: string;
  summary: Summary | null;
  conclusions: string[];
}

/** Which games to list. `only` is said of `bot`, or of anybody, and compares it with `against`. */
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

export const kindOf = (run: Run) => KINDS[run.kind] ?? run.kind;
