/** A league's season, as the server describes it. */

import { figure, signed } from "../../ui/format";

export interface Estimate {
  value: number;
  low: number;
  high: number;
}

export interface Past {
  version: number;
  submitted: string;
  games: number;
  rating: Estimate | null;
  problem: string | null;
}

export interface Standing {
  name: string;
  version: number | null;
  /** Its number among the bots of the season's run. */
  member: number | null;
  is_anchor: boolean;
  rank: number | null;
  rating: Estimate | null;
  games: number;
  score: number | null;
  faults: number;
  problem: { kind: string; reason: string; detail: string } | null;
  history: Past[];
}

export interface Season {
  league: number;
  title: string;
  game: string;
  season: number;
  run: number;
  /** What entrants are compared by in a one-player game. */
  measure: string | null;
  anchor: string | null;
  games: number;
  rows: Standing[];
  /** Of each ranked row against each other. */
  points: number[][];
  meetings: number[][];
}

export const formatOf = (season: Season) => (season.measure ? figure : signed);

export function interval(season: Season, rating: Estimate | null): string {
  const format = formatOf(season);
  return rating && rating.low < rating.high
    ? `${format(rating.low)} to ${format(rating.high)}`
    : "";
}
