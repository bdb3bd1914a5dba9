/** The server's API: its shapes, and calling it. */

/** How a bot presents itself. */
export interface Character {
  name: string;
  about: string;
  colour: string | null;
}

export type OptionValue = boolean | number | string;

/** An option of a bot that a page may set. */
export interface BotOption {
  name: string;
  about: string;
  kind: "boolean" | "integer" | "number" | "choice";
  /** Null where the bot decides for itself. */
  value: OptionValue | null;
  least: { value: number; exclusive: boolean } | null;
  most: { value: number; exclusive: boolean } | null;
  choices: OptionValue[];
}

export interface Adjustable {
  options: BotOption[];
  /** Whether the bot can be saved as a file. */
  exportable: boolean;
}

export interface Bot {
  id: string;
  name: string;
  family: string;
  about: string;
  level: number | null;
  own: boolean;
  character: Character | null;
}

export interface Menu {
  name: string;
  renderer: string;
  about: string;
  least: number;
  most: number;
  teams: boolean;
  /** Those of the command line, if any. */
  givenTeams: number[];
  stepSeconds: number;
  /** A bot has one overlay for each stretch of so many steps. */
  overlayInterval: number;
  realTime: boolean;
  choices: Record<string, string[]>;
  bots: Bot[];
  opponents: string[];
  defaultBot: string;
}

export interface About {
  public: boolean;
  /** For each game that has rooms, its server. */
  rooms: Record<string, { address: string; nameLimit: number; chatLimit: number }>;
  seed: string | null;
  speed: number;
  /** The seconds for which a public game, or a place in a room's lobby, waits for its page. */
  grace: number;
  /** The seconds without a move after which a game is lost. */
  idle: number | null;
  games: Menu[];
}

export interface Outcome {
  reason: string;
  scores: number[];
  places: number[];
  stats: Record<string, number>[];
}

export interface Notice {
  text: string;
  detail?: string;
  kind: "info" | "warning" | "error";
}

export interface Fault {
  seat: number;
  step: number;
  kind: string;
  message: string;
  detail: string;
}

export interface Room {
  name: string;
  ownName: string;
  names: string[];
  teams: number[];
  votes: number[];
  position: number | null;
  voted: boolean;
  chat: { name: string; text: string }[];
}

export interface Status {
  id: string;
  game: string;
  renderer: string;
  phase: "loading" | "lobby" | "countdown" | "running" | "paused" | "over" | "failed";
  notices: Notice[];
  stored: string | null;
  names: string[];
  sides: number[];
  seat: number | null;
  out: boolean;
  speed: number;
  count?: number;
  faulted?: boolean;
  coach?: string | null;
  /** Whether the person may see the overlay of their opponent. */
  revealsOverlay?: boolean;
  outcome?: Outcome | null;
  characters?: (Character | null)[];
  /** The bots whose options can be changed as they play. */
  adjustable?: (Adjustable & { seat: number })[];
  room?: Room;
}

export interface Replay {
  game: string;
  menu: Menu;
  title: string;
  run: number | null;
  names: string[];
  sides: number[];
  length: number;
  outcome: Outcome;
  faults: Fault[];
}

export interface GameLine {
  run: number;
  number: number;
  game: string;
  names: string[];
  scores: number[];
  reason: string;
  steps: number;
  rated: boolean;
  faults: { seat: number; step: number; kind: string }[];
}

export interface Overlay {
  text: string;
  winning: number | null;
  heat: Record<string, number[]>;
  paths: Record<string, number[]>;
  moves: [unknown, number][];
  /** Its shape is the renderer's business. Any bot may fill it, so check it before drawing. */
  data?: unknown;
}

type Query = Record<string, string | number | null | undefined>;

export function address(path: string, query: Query = {}): string {
  const given = Object.entries(query).filter(([, value]) => value != null);
  const text = new URLSearchParams(given.map(([key, value]) => [key, String(value)])).toString();
  return text ? `${path}?${text}` : path;
}

export async function request(path: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(`/api/${path}`, init).catch(() => {
    throw new Error("The server does not answer. Is it still running?");
  });
  if (response.ok) return response;
  const refusal = await response.json().catch(() => null);
  throw new Error(refusal?.error ?? "The server has failed. Its terminal says why.");
}

export async function get<T>(path: string): Promise<T> {
  return (await request(path)).json();
}

function send(path: string, body: unknown): Promise<Response> {
  const headers = { "Content-Type": "application/json" };
  return request(path, { method: "POST", headers, body: JSON.stringify(body) });
}

export async function post<T>(path: string, body: unknown = {}): Promise<T> {
  return (await send(path, body)).json();
}

/** Save the answer as the file that the server names. */
export async function download(path: string, body: unknown = {}): Promise<void> {
  const response = await send(path, body);
  const name = response.headers.get("Content-Disposition")?.split("''")[1];
  saveFile(decodeURIComponent(name ?? ""), await response.blob());
}

export function saveFile(name: string, content: Blob): void {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function connect(path: string): WebSocket {
  return new WebSocket(`${location.origin.replace("http", "ws")}/api/${path}`);
}

export function cause(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
