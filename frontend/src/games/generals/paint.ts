/** The whole picture: the tiles, a bot's thought over them, and what the person is doing. */

import type { Overlay } from "../../app/api";
import { clamp, peakOf } from "../../ui/format";
import { COLD_COLOUR, HEAT_COLOUR, PATH_COLOURS } from "../renderer";
import type { Placement } from "./camera";
import { DIRECTIONS, directionOf, exits, type Frame, type Move, spot } from "./frame";
import { CASTLE, drawGround, drawNumbers, drawRulers, eachTile, type Theme } from "./tiles";

export interface Scene {
  frame: Frame;
  theme: Theme;
  overlay?: Overlay | null;
  spotlight?: number | null;
  rulers: boolean;
  queue: Move[];
  selected: number | null;
  half: boolean;
}

type Context = CanvasRenderingContext2D;

const OUTLINE = "#101218";
const LEAST_CHANCE = 0.01;
/** Where in its tiles each path runs, so that two on the same tiles both show. */
const LANES = [0.8, 0.2, 0.92, 0.08];
// Both point right, on a square of 100 whose middle is the origin.
const ARROW = new Path2D("M-19-5H0v-11L19 0 0 16V5h-19Z");
const HALF_ARROW = new Path2D("M-19-5h6V5h-6Zm11 0H0v-11L19 0 0 16V5h-8Z");

export function paint(context: Context, scene: Scene, at: Placement): void {
  const { frame, overlay, selected, spotlight } = scene;
  context.clearRect(0, 0, context.canvas.width, context.canvas.height);
  drawGround(context, frame, at, scene.theme);
  if (scene.rulers) drawRulers(context, frame, at, scene.theme);
  for (const values of Object.values(overlay?.heat ?? {})) drawHeat(context, frame, at, values);
  if (selected !== null) drawExits(context, frame, at, selected);
  Object.values(overlay?.paths ?? {}).forEach((tiles, nth) => {
    drawPath(context, frame, at, tiles, nth);
  });
  drawNumbers(context, frame, at, scene.half ? selected : null);
  if (spotlight != null) {
    context.fillStyle = `${scene.theme.backdrop}b0`;
    eachTile(context, frame, at, (index, x, y) => {
      if (frame.owner[index] !== spotlight) context.fillRect(x, y, at.tile, at.tile);
    });
  }
  if (selected !== null) drawSelection(context, frame, at, selected);
  for (const [move, chance] of overlay?.moves.toReversed() ?? []) {
    if (!Array.isArray(move) || chance < LEAST_CHANCE) continue;
    drawArrow(context, frame, at, move as Move, HEAT_COLOUR, 0.55 + Math.sqrt(chance));
  }
  for (const move of scene.queue) drawArrow(context, frame, at, move, "#ffffff", 1);
}

function corner(frame: Frame, at: Placement, tile: number): [number, number] {
  const [column, row] = spot(frame, tile);
  return [at.left + column * at.tile, at.top + row * at.tile];
}

/** A square whose area follows the value, so that it reads on any colour.
 * The wider the heat is spread, the smaller they all are. */
function drawHeat(context: Context, frame: Frame, at: Placement, values: number[]): void {
  const peak = peakOf(values);
  const spread = values.reduce((sum, value) => sum + Math.abs(value), 0) / peak;
  const largest = at.tile * clamp(1.45 * spread ** -0.28, 0.42, 0.86);
  eachTile(context, frame, at, (index, x, y) => {
    const value = (values[index] ?? 0) / peak;
    if (!(Math.abs(value) > 0.015)) return;
    const side = largest * Math.sqrt(Math.abs(value));
    const margin = (at.tile - 1 - side) / 2;
    context.globalAlpha = (frame.owner[index] ?? 0) >= 0 ? 0.55 : 0.55 + 0.35 * Math.abs(value);
    context.fillStyle = value > 0 ? HEAT_COLOUR : COLD_COLOUR;
    context.beginPath();
    context.roundRect(x + margin, y + margin, side, side, side / 4);
    context.fill();
  });
  context.globalAlpha = 1;
}

function drawExits(context: Context, frame: Frame, at: Placement, selected: number): void {
  context.fillStyle = "#00000040";
  for (const tile of exits(frame, selected)) {
    context.fillRect(...corner(frame, at, tile), at.tile, at.tile);
  }
}

function drawSelection(context: Context, frame: Frame, at: Placement, selected: number): void {
  const width = Math.max(2, Math.round(at.tile / 16));
  context.beginPath();
  context.roundRect(...corner(frame, at, selected), at.tile - 1, at.tile - 1, width);
  outlined(context, "#ffffff", width, width / 2);
}

function outlined(context: Context, colour: string, width: number, edge: number): void {
  context.lineJoin = context.lineCap = "round";
  context.strokeStyle = `${OUTLINE}c0`;
  context.lineWidth = width + 2 * edge;
  context.stroke();
  context.strokeStyle = colour;
  context.lineWidth = width;
  context.stroke();
}

/** On the edge between the two tiles, clear of both numbers. A large one leans to its target. */
function drawArrow(
  context: Context,
  frame: Frame,
  at: Placement,
  move: Move,
  fill: string,
  size: number,
) {
  if (move[0] === move[1]) return drawBuild(context, frame, at, move[0], fill);
  const direction = directionOf(frame, move);
  if (!direction) return;
  const [[x, y], [across, down]] = [corner(frame, at, move[0]), DIRECTIONS[direction]];
  const scale = (at.tile * size * 1.15) / 100;
  const shape = move[2] ? HALF_ARROW : ARROW;
  const reach = 0.5 + 0.22 * Math.max(0, size - 1);
  context.translate(x + at.tile * (0.5 + across * reach), y + at.tile * (0.5 + down * reach));
  context.transform(across * scale, down * scale, -down * scale, across * scale, 0, 0);
  context.lineJoin = "round";
  context.lineWidth = 7 / size;
  context.strokeStyle = OUTLINE;
  context.stroke(shape);
  context.fillStyle = fill;
  context.fill(shape);
  context.resetTransform();
}

/** A small castle in a corner of the tile, clear of its number. */
function drawBuild(context: Context, frame: Frame, at: Placement, tile: number, fill: string) {
  const [[x, y], scale] = [corner(frame, at, tile), (0.5 * at.tile) / 100];
  context.setTransform(scale, 0, 0, scale, x + 0.58 * at.tile, y - 0.1 * at.tile);
  context.lineJoin = "round";
  context.lineWidth = 14;
  context.strokeStyle = OUTLINE;
  context.stroke(CASTLE);
  context.fillStyle = fill;
  context.fill(CASTLE);
  context.resetTransform();
}

/** It runs beside the tiles' middles, which leaves their numbers to be read. */
function drawPath(
  context: Context,
  frame: Frame,
  at: Placement,
  tiles: number[],
  nth: number,
): void {
  const [colour = OUTLINE, lane = 0] = [
    PATH_COLOURS[nth % PATH_COLOURS.length],
    LANES[nth % LANES.length],
  ];
  const onBoard = tiles.filter((tile) => tile < frame.width * frame.height);
  const points = onBoard.map((tile): [number, number] => {
    const [x, y] = corner(frame, at, tile);
    return [x + at.tile * lane, y + at.tile * lane];
  });
  const [end, before] = [points.at(-1), points.at(-2)];
  if (!end) return;
  context.beginPath();
  points.forEach(([x, y], index) => {
    const [lastX, lastY] = points[index - 1] ?? [x, y];
    const wraps = frame.torus && Math.hypot(x - lastX, y - lastY) > 1.5 * at.tile;
    if (index && !wraps) context.lineTo(x, y);
    else context.moveTo(x, y);
  });
  const [[x, y], barb] = [end, at.tile * 0.26];
  if (before) {
    const angle = Math.atan2(y - before[1], x - before[0]);
    for (const turn of [-0.65, 0.65]) {
      context.moveTo(x - barb * Math.cos(angle + turn), y - barb * Math.sin(angle + turn));
      context.lineTo(x, y);
    }
  } else context.arc(x, y, barb / 3, 0, 2 * Math.PI);
  outlined(context, colour, Math.max(1.5, at.tile * 0.09), Math.max(1, at.tile * 0.035));
}
