/** Panning and zooming a grid on a canvas, by mouse, wheel and fingers. */

import { clamp } from "../../ui/format";

/** In device pixels, and whole ones, so that every edge is sharp. */
export interface Placement {
  left: number;
  top: number;
  tile: number;
}

const LARGEST_TILE = 96;
const LARGEST_FITTED = 64;
/** How far a pointer may slip, and still make a tap. */
const SLIP = 7;

export class Camera {
  /** In CSS pixels: the size of a tile, or null to fit the whole grid. */
  private tile: number | null = null;
  /** In tiles: what is in the middle of the canvas. */
  private centre = { x: 0, y: 0 };
  private readonly pointers = new Map<number, { x: number; y: number }>();
  private travelled = 0;

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly grid: { width: number; height: number },
    /** The pixels that are left free on each side of a fitted grid. */
    private readonly margin: number,
    private readonly onMove: () => void,
  ) {}

  get fitted(): number {
    const { canvas, grid, margin } = this;
    const [across, down] = [canvas.clientWidth - 2 * margin, canvas.clientHeight - 2 * margin];
    return clamp(Math.min(across / grid.width, down / grid.height), 1, LARGEST_FITTED);
  }

  placement(): Placement {
    const { width, height } = this.canvas;
    const { x, y } = this.middle();
    const tile = Math.max(1, Math.floor((this.tile ?? this.fitted) * devicePixelRatio));
    return { left: Math.round(width / 2 - x * tile), top: Math.round(height / 2 - y * tile), tile };
  }

  fit(): void {
    this.tile = null;
    this.onMove();
  }

  /** Keeping still what lies at `offset` from the middle of the canvas. */
  zoom(factor: number, offset = { x: 0, y: 0 }): void {
    const [before, { x, y }] = [this.tile ?? this.fitted, this.middle()];
    const after = Math.min(before * factor, LARGEST_TILE);
    const shift = 1 / before - 1 / after;
    if (after <= this.fitted) this.fit();
    else this.lookAt(x + offset.x * shift, y + offset.y * shift, after);
  }

  private lookAt(x: number, y: number, tile = this.tile ?? this.fitted): void {
    this.tile = tile;
    this.centre = { x: clamp(x, 0, this.grid.width), y: clamp(y, 0, this.grid.height) };
    this.onMove();
  }

  /** Zoom in on a tile, but no nearer to the edge than leaves the canvas full. */
  closeIn(column: number, row: number, tile: number): void {
    const inside = (at: number, tiles: number, pixels: number) => {
      const half = Math.min(tiles / 2, (pixels / 2 - this.margin) / tile);
      return clamp(at + 0.5, half, tiles - half);
    };
    const { canvas, grid } = this;
    const x = inside(column, grid.width, canvas.clientWidth);
    this.lookAt(x, inside(row, grid.height, canvas.clientHeight), tile);
  }

  /** Pan just enough to show a tile and its neighbours. */
  reveal(column: number, row: number): void {
    if (this.tile === null) return;
    const reach = (pixels: number) => Math.max(0, pixels / 2 / (this.tile ?? 1) - 1.5);
    const [across, down] = [reach(this.canvas.clientWidth), reach(this.canvas.clientHeight)];
    this.lookAt(
      clamp(this.centre.x, column + 0.5 - across, column + 0.5 + across),
      clamp(this.centre.y, row + 0.5 - down, row + 0.5 + down),
    );
  }

  /** Start to follow pointers. A tap gives its tile, or null if it was off the grid. */
  listen(onTap: (tile: number | null) => void, signal: AbortSignal): void {
    const { canvas, pointers } = this;
    const on = <K extends keyof HTMLElementEventMap>(
      kind: K,
      handle: (event: HTMLElementEventMap[K]) => void,
    ) => canvas.addEventListener(kind, handle, { signal, passive: false });
    on("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      pointers.set(event.pointerId, this.offset(event));
      this.travelled = pointers.size > 1 || event.button ? Infinity : 0;
    });
    on("pointermove", (event) => this.drag(event));
    on("pointerup", (event) => {
      if (pointers.delete(event.pointerId) && this.travelled <= SLIP) onTap(this.tileAt(event));
    });
    on("pointercancel", (event) => pointers.delete(event.pointerId));
    on("wheel", (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 5 : 1);
      this.zoom(Math.exp(-clamp(pixels, -200, 200) / 500), this.offset(event));
    });
  }

  private middle() {
    return this.tile === null ? { x: this.grid.width / 2, y: this.grid.height / 2 } : this.centre;
  }

  private offset({ clientX, clientY }: MouseEvent) {
    const box = this.canvas.getBoundingClientRect();
    return { x: clientX - box.left - box.width / 2, y: clientY - box.top - box.height / 2 };
  }

  private tileAt({ clientX, clientY }: MouseEvent): number | null {
    const [box, { left, top, tile }] = [this.canvas.getBoundingClientRect(), this.placement()];
    const x = Math.floor(((clientX - box.left) * devicePixelRatio - left) / tile);
    const y = Math.floor(((clientY - box.top) * devicePixelRatio - top) / tile);
    const { width, height } = this.grid;
    return x >= 0 && y >= 0 && x < width && y < height ? y * width + x : null;
  }

  private drag(event: PointerEvent): void {
    const [from, to] = [this.pointers.get(event.pointerId), this.offset(event)];
    if (!from) return;
    this.travelled = Math.max(this.travelled, Math.hypot(to.x - from.x, to.y - from.y));
    if (this.travelled <= SLIP) return;
    const other = [...this.pointers.values()].find((each) => each !== from);
    this.pointers.set(event.pointerId, to);
    const step = (this.tile ?? this.fitted) * this.pointers.size;
    const { x, y } = this.middle();
    this.lookAt(x - (to.x - from.x) / step, y - (to.y - from.y) / step);
    if (!other) return;
    const apart = (one: typeof to) => Math.max(1, Math.hypot(one.x - other.x, one.y - other.y));
    this.zoom(apart(to) / apart(from), { x: (to.x + other.x) / 2, y: (to.y + other.y) / 2 });
  }
}
