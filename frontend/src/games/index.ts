import { json } from "./json";
import type { Renderer } from "./renderer";

/** The shell only hands a renderer the frames of its own game, so it may forget their type. */
const RENDERERS = import.meta.glob<Renderer<unknown>>("./*/index.ts", {
  eager: true,
  import: "default",
});

/** By `WebAdapter.renderer`. A list of stored games knows only the game's name, and gives that. */
export const rendererOf = (name: string) => RENDERERS[`./${name}/index.ts`] ?? json;

export const titleOf = (game: string, renderer = game) =>
  (renderer === game && rendererOf(renderer).title) || game;

/** Which of the players' colours a seat has. */
export const hueOf = (renderer: string, seat: number) =>
  rendererOf(renderer).palette?.[seat] ?? seat;

export const paceOf = (renderer: string) => rendererOf(renderer).pace ?? 4;
