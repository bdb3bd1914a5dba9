import { plain } from "./plain";
import type { Renderer } from "./renderer";

/** The shell only hands a renderer the frames of its own game, so it may forget their type. */
const RENDERERS = import.meta.glob<Renderer<unknown>>("./*/index.ts", {
  eager: true,
  import: "default",
});

export function rendererOf(game: string): Renderer<unknown> {
  return RENDERERS[`./${game}/index.ts`] ?? ({ ...plain, title: game } as Renderer<unknown>);
}

/** Which of the players' colours a seat has. */
export const hueOf = (game: string, seat: number) => rendererOf(game).palette?.[seat] ?? seat;

export const paceOf = (game: string) => rendererOf(game).pace ?? 4;
