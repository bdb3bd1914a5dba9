/** What a game gives the shell. To add a game, export a `Renderer` from `NAME/index.ts`. */

import type { ComponentType } from "preact";
import type { Character, Outcome, Overlay, Status } from "../app/api";
import type { KeyList } from "../ui/controls";
import type { IconName } from "../ui/Icon";

export interface BoardProps<Frame> {
  frame: Frame;
  names?: string[];
  /** By seat. */
  characters?: (Character | null)[];
  /** Whether the game has ended here, which after a surrender the frame does not show. */
  over?: boolean;
  /** The speed at which the game is going by: 0 while it stands still. */
  pace?: number;
  overlay?: Overlay | null;
  /** The seat whose bot made `overlay`. */
  overlaySeat?: number | null;
  /** A player whose holdings are to stand out. */
  spotlight?: number | null;
  /** Whether to number the cells, as the words beside the board name some. */
  rulers?: boolean;
  /** Only a picture: no panning, and no buttons. */
  still?: boolean;
  /** While a person may move. */
  controls?: Controls;
  /** In a person's game. */
  session?: SessionControls<Frame>;
}

/** For a board that is shown in a headset, where the page is out of sight and is not redrawn. */
export interface SessionControls<Frame> {
  phase: Status["phase"];
  /** The last frame that came, which may be newer than the board's own. */
  newest(): Frame;
  pause(paused: boolean): void;
}

export interface Controls {
  seat: number;
  /** Commands that were sent, and that the frame does not reflect yet. */
  pending: unknown[];
  /** It reaches `Match.command` on the server. */
  send(command: unknown): void;
  /** Like `send`, for a stream of them: it is never `pending`. */
  steer(command: unknown): void;
}

export interface Score {
  /** One for each of the renderer's `measures`. Negative where it is hidden. */
  values: number[];
  out: boolean;
}

/** Every frame of a game, from one point of view. */
export interface Frames<Frame> {
  readonly length: number;
  at(step: number): Frame;
  scores(step: number): Score[];
  append(frame: Frame): void;
  /** If it can do with gaps, this is given a live game's frames in place of `append`. */
  put?(step: number, frame: Frame): void;
}

/** A page that only one game has, with a place in the masthead. */
export interface GamePage {
  /** It is shown at `/PATH`, and at every address below. */
  path: string;
  label: string;
  icon: IconName;
  /** Whether a public server leaves it out. */
  private?: boolean;
  Page: ComponentType;
}

/** A list of games knows no more of an outcome than this. */
export type Ending = Pick<Outcome, "scores" | "reason"> & Partial<Outcome>;

export interface Renderer<Frame> {
  title: string;
  /** What a step is called. */
  step: string;
  /** The game's own way of telling the time, if it has one. */
  clock?(step: number): string;
  /** Whether the server can show it with nothing hidden. */
  seesAll: boolean;
  /** Whether the page that sets up a game shows its start, even without `seesAll`. */
  previews?: boolean;
  /** The columns of the scoreboard, each of which also gets a curve. */
  measures: string[];
  /** For each seat, which of the players' colours it has, if not the one of its own number. */
  palette?: number[];
  keys: KeyList;
  /** A few sentences for somebody who has never played. */
  rules: string[];
  /** The line under the heading of the page that sets up a game. */
  subtitle?: string;
  /** Under the picture there, if each game begins differently. */
  caption?: string;
  /** What a person can do during a pause. */
  paused?: string;
  /** The speed at which games are watched at first. */
  pace?: number;
  /** How a game ended, in a sentence, where the usual one will not do. */
  verdict?(outcome: Ending, names: string[]): string | undefined;
  /** In place of Victory, Draw or Defeat. */
  headline?(outcome: Outcome, seat: number): string;
  Board: ComponentType<BoardProps<Frame>>;
  scores(frame: Frame): Score[];
  describe(move: unknown, frame: Frame): string;
  /** From the bytes of the server's `ReplaySource.frames`. */
  frames(bytes: ArrayBuffer): Frames<Frame>;
  pages?: GamePage[];
}

/** The colours of an overlay's arrows, in order. */
export const PATH_COLOURS = ["#ffffff", "#ff4d94", "#5ef0c4", "#ffd84d"];
/** Of heat above zero, and below. */
export const [HEAT_COLOUR, COLD_COLOUR] = ["#ffb800", "#a78bfa"];
