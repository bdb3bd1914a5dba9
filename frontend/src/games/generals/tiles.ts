/** Drawing the ground, the emblems and the numbers. */

import { colour, ink, isStriped } from "../../ui/colours";
import type { Placement } from "./camera";
import { hasDeathtouch } from "./competition";
import * as kinds from "./frame";

export const THEMES = {
  light: {
    seam: "#c9cbd1",
    plain: "#f6f5f1",
    rock: "#d5d6da",
    rockInk: "#7b808c",
    fog: "#484e5c",
    fogSeam: "#414653",
    fogInk: "#6f7789",
    garrison: "#6b7180",
    swamp: "#bcd3c4",
    desert: "#f0e0b4",
    backdrop: "#f4f4f2",
  },
  dark: {
    seam: "#23272f",
    plain: "#464c59",
    rock: "#333843",
    rockInk: "#858d9e",
    fog: "#1b1e26",
    fogSeam: "#14161c",
    fogInk: "#3f4554",
    garrison: "#747c8d",
    swamp: "#37534b",
    desert: "#635a42",
    backdrop: "#0f1116",
  },
};
export type Theme = typeof THEMES.light;

// On a square of 100.
const PEAKS = new Path2D("M14 76 40 26l16 29 9-14 21 35Z");
const OBSTACLES = new Map([
  [kinds.MOUNTAIN, PEAKS],
  [kinds.FOG_OBSTACLE, PEAKS],
  [kinds.LOOKOUT, new Path2D("M34 84l6-42H30V18h40v24H60l6 42Z")],
  [kinds.OBSERVATORY, new Path2D("M22 82V58a28 28 0 0 1 36-27l18-17 11 11-17 15q8 8 8 18v24Z")],
]);
export const CASTLE = new Path2D("M16 87V16h15v13h11V16h16v13h11V16h15v71Z");
const EMBLEMS: [number, Path2D][] = [
  [kinds.GENERAL, new Path2D("M17 86 8 26l23 17L50 10l19 33 23-17-9 60Z")],
  [kinds.CITY, CASTLE],
  [kinds.TUNNEL, new Path2D("M14 88V48a36 36 0 0 1 72 0v40H73V48a23 23 0 0 0-46 0v40Z")],
  [kinds.SWAMP, new Path2D("M14 76q9-10 18 0t18 0 18 0 18 0v8q-9 10-18 0t-18 0-18 0-18 0Z")],
  [kinds.DESERT, new Path2D("M12 86q20-24 42-8 18-12 34 8Z")],
];
const STRIPES = new Path2D("M0 0h22L0 22Zm58 0h28L0 86V58Zm42 22v28l-50 50H22Zm0 64v14H86Z");
const [HIDDEN_CASTLE, DEADLY] = ["#c9a227", "#ff3b5c"];
const SMALLEST_FONT = 7;

export const font = (pixels: number) => `600 ${pixels}px "Inter Variable", system-ui, sans-serif`;

function ground(theme: Theme, owner: number, marks: number, army: number): string {
  if (owner >= 0) return colour(owner);
  if (owner === kinds.FOG || owner === kinds.FOG_OBSTACLE) return theme.fog;
  if (owner !== kinds.NEUTRAL) return theme.rock;
  if (army || marks & kinds.CITY) return theme.garrison;
  return marks & kinds.SWAMP ? theme.swamp : marks & kinds.DESERT ? theme.desert : theme.plain;
}

function label(army: number): string {
  const size = Math.abs(army);
  if (size < 10_000) return String(army);
  return size < 1e6 ? `${Math.trunc(army / 1e3)}k` : `${Math.trunc(army / 1e6)}M`;
}

/** Call `draw` with the corner of each tile that is on the canvas. */
export function eachTile(
  context: CanvasRenderingContext2D,
  { width, height }: kinds.Frame,
  { left, top, tile }: Placement,
  draw: (index: number, x: number, y: number) => void,
): void {
  const first = (start: number) => Math.max(0, Math.floor(-start / tile));
  const columns = Math.min(width, Math.ceil((context.canvas.width - left) / tile));
  const rows = Math.min(height, Math.ceil((context.canvas.height - top) / tile));
  for (let row = first(top); row < rows; row++) {
    for (let column = first(left); column < columns; column++) {
      draw(row * width + column, left + column * tile, top + row * tile);
    }
  }
}

export function drawGround(
  context: CanvasRenderingContext2D,
  frame: kinds.Frame,
  at: Placement,
  theme: Theme,
): void {
  const { tile } = at;
  const seam = tile < 8 ? 0 : Math.max(1, Math.round(tile / 48));
  const stamp = (shape: Path2D, style: string, x: number, y: number) => {
    context.setTransform((tile - seam) / 100, 0, 0, (tile - seam) / 100, x, y);
    context.fillStyle = style;
    context.fill(shape);
    context.resetTransform();
  };
  eachTile(context, frame, at, (index, x, y) => {
    const [owner = 0, marks = 0] = [frame.owner[index], frame.marks[index]];
    const fill = ground(theme, owner, marks, frame.army[index] ?? 0);
    const [fogged, held] = [fill === theme.fog, owner >= 0 || fill === theme.garrison];
    context.fillStyle = fogged ? theme.fogSeam : held ? fill : theme.seam;
    context.fillRect(x, y, tile, tile);
    if (held) {
      context.fillStyle = "#00000030";
      context.fillRect(x, y, tile, tile);
    }
    context.fillStyle = fill;
    context.fillRect(x, y, tile - seam, tile - seam);
    if (isStriped(owner)) stamp(STRIPES, "#00000038", x, y);

    if (fogged && marks & kinds.CITY) return stamp(CASTLE, HIDDEN_CASTLE, x, y);
    const shape = OBSTACLES.get(owner) ?? EMBLEMS.find(([mark]) => marks & mark)?.[1];
    const pale = owner >= 0 && ink(owner) !== "#ffffff";
    const onHeld = pale ? "#00000040" : marks & kinds.GENERAL ? "#00000080" : "#00000055";
    if (shape) stamp(shape, held ? onHeld : fogged ? theme.fogInk : theme.rockInk, x, y);
    if (marks & kinds.GENERAL) {
      context.setTransform((tile - seam) / 100, 0, 0, (tile - seam) / 100, x, y);
      context.strokeStyle = pale ? "#15171c" : "#ffe08a";
      context.lineWidth = 5;
      context.lineJoin = "round";
      context.stroke(shape ?? PEAKS);
      if (hasDeathtouch(frame)) {
        [context.strokeStyle, context.lineWidth] = ["#ffffff", 9];
        context.strokeRect(4, 4, 92, 92);
        [context.strokeStyle, context.lineWidth] = [DEADLY, 5];
        context.strokeRect(4, 4, 92, 92);
      }
      context.resetTransform();
    }
  });
}

/** The numbers of the rows and columns, by which a bot's words name tiles. */
export function drawRulers(
  context: CanvasRenderingContext2D,
  { width, height }: kinds.Frame,
  { left, top, tile }: Placement,
  theme: Theme,
): void {
  const size = 9 * devicePixelRatio;
  const every = tile < 1.8 * size ? 5 : 1;
  [context.font, context.fillStyle, context.textAlign] = [font(size), theme.rockInk, "center"];
  for (let column = 0; column < width; column += every) {
    context.fillText(String(column), left + (column + 0.5) * tile, top - 0.45 * size);
  }
  for (let row = 0; row < height; row += every) {
    context.fillText(String(row), left - 0.9 * size, top + (row + 0.5) * tile + 0.36 * size);
  }
}

/** `halved` is a tile that says 50% in place of its army. */
export function drawNumbers(
  context: CanvasRenderingContext2D,
  frame: kinds.Frame,
  at: Placement,
  halved: number | null,
): void {
  const { tile } = at;
  if (tile * 0.46 < SMALLEST_FONT) return;
  context.textAlign = "center";
  let digits = 0;
  eachTile(context, frame, at, (index, x, y) => {
    const [owner = 0, army = 0] = [frame.owner[index], frame.army[index]];
    if (!army && owner < 0 && index !== halved) return;
    const text = index === halved ? "50%" : label(army);
    const size = Math.round(tile * Math.min(0.44, 1.22 / text.length));
    if (digits !== text.length) context.font = font(size);
    digits = text.length;
    const lower = (frame.marks[index] ?? 0) & (kinds.CITY | kinds.GENERAL) ? 0.6 : 0.49;
    context.fillStyle = owner >= 0 ? ink(owner) : "#ffffff";
    context.fillText(text, x + tile * 0.49, Math.round(y + tile * lower + size * 0.36));
  });
}
