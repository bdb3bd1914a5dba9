import { generals } from "./generals";
import { plain } from "./plain";
import type { Renderer } from "./renderer";

/** The shell only hands a renderer the frames of its own game, so it may forget their type. */
const RENDERERS = new Map<string, unknown>([["generals", generals]]);

export function rendererOf(game: string): Renderer<unknown> {
  return (RENDERERS.get(game) as Renderer<unknown> | undefined) ?? { ...plain, title: game };
}
