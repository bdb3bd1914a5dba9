import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useKeys, useLatest } from "../../app/hooks";
import { useDark } from "../../app/theme";
import { Button, IconButton } from "../../ui/controls";
import type { BoardProps } from "../renderer";
import { Camera } from "./camera";
import { countdown } from "./competition";
import { type Direction, type Frame, spot } from "./frame";
import { Orders } from "./orders";
import { paint } from "./paint";
import { font, THEMES } from "./tiles";

/** By position on the keyboard, so that WASD keeps its shape in every layout. */
const STEPS: Record<string, Direction> = {
  KeyW: "up",
  KeyA: "left",
  KeyS: "down",
  KeyD: "right",
  ArrowUp: "up",
  ArrowLeft: "left",
  ArrowDown: "down",
  ArrowRight: "right",
};
const ZOOM = 1.3;
const MARGIN = 16;
/** A finger needs a tile of about this many pixels. */
const TOUCHABLE = 34;

export function Board({
  frame,
  overlay,
  spotlight,
  rulers = false,
  still,
  controls,
}: BoardProps<Frame>) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const camera = useRef<Camera | null>(null);
  const [orders] = useState(() => new Orders(frame));
  const [, refresh] = useState({});
  const theme = THEMES[useDark() ? "dark" : "light"];
  orders.update(frame, controls);

  const draw = useLatest(() => {
    const [context, at] = [canvas.current?.getContext("2d"), camera.current?.placement()];
    if (!context || !at) return;
    const { queue, selected, half } = orders;
    paint(context, { frame, theme, overlay, spotlight, rulers, queue, selected, half }, at);
    context.canvas.dataset.placement = `${at.left} ${at.top} ${at.tile}`;
  });
  const act = (action: () => void) => {
    action();
    if (orders.selected !== null) camera.current?.reveal(...spot(frame, orders.selected));
    refresh({});
  };

  useLayoutEffect(() => {
    const element = canvas.current;
    if (!element) return;
    const redraw = () => draw.current();
    const resize = () => {
      element.width = Math.round(element.clientWidth * devicePixelRatio);
      element.height = Math.round(element.clientHeight * devicePixelRatio);
      redraw();
    };
    const [watcher, listening] = [new ResizeObserver(resize), new AbortController()];
    camera.current = new Camera(element, frame, still && !rulers ? 0 : MARGIN, redraw);
    const tap = (tile: number | null) => {
      orders.tap(tile);
      refresh({});
    };
    if (!still) camera.current.listen(tap, listening.signal);
    resize();
    watcher.observe(element);
    document.fonts.load(font(12)).then(redraw, redraw);
    return () => {
      watcher.disconnect();
      listening.abort();
    };
  }, [frame.width, frame.height, still]);

  useLayoutEffect(() => {
    const [view, home] = [camera.current, orders.general()];
    if (!view || view.fitted >= 0.7 * TOUCHABLE || !matchMedia("(pointer: coarse)").matches) return;
    if (home === null) view.fit();
    else view.closeIn(...spot(frame, home), TOUCHABLE);
  }, [Boolean(controls)]);
  useLayoutEffect(() => draw.current());

  useKeys((event) => {
    const direction = STEPS[event.code];
    const looking: Record<string, () => void> = {
      "+": () => camera.current?.zoom(ZOOM),
      "=": () => camera.current?.zoom(ZOOM),
      "-": () => camera.current?.zoom(1 / ZOOM),
      "0": () => camera.current?.fit(),
    };
    const ordering: Record<string, () => void> = {
      KeyZ: () => orders.toggleHalf(),
      KeyB: () => orders.build(),
      KeyE: () => orders.undo(),
      KeyQ: () => orders.clear(),
      KeyG: () => orders.select(orders.general()),
      Space: () => orders.select(null),
    };
    const move = direction && (() => orders[event.shiftKey ? "glide" : "step"](direction));
    const look = still ? undefined : looking[event.key];
    const order =
      controls && (move ?? ordering[event.key.toLowerCase() === "z" ? "KeyZ" : event.code]);
    look?.();
    if (order) act(order);
    return Boolean(look ?? order);
  });

  const selection = orders.selected === null ? null : spot(frame, orders.selected).toReversed();
  const notice = still ? null : countdown(frame);
  return (
    <div class={still ? "board still" : "board"}>
      <div class="surface">
        <canvas ref={canvas} role="img" aria-label={`A map of ${frame.width} by ${frame.height}`} />
        {!still && (
          <div class="cluster zoom">
            <IconButton icon="plus" label="Zoom in" onClick={() => camera.current?.zoom(ZOOM)} />
            <IconButton
              icon="minus"
              label="Zoom out"
              onClick={() => camera.current?.zoom(1 / ZOOM)}
            />
            <IconButton icon="fit" label="Fit the map" onClick={() => camera.current?.fit()} />
          </div>
        )}
      </div>
      {notice && (
        <p class="rule-notice" role="status">
          {notice}
        </p>
      )}
      {controls && (
        <div class="orders">
          <Button icon="half" pressed={orders.half} onClick={() => act(() => orders.toggleHalf())}>
            Half <kbd>Z</kbd>
          </Button>
          {frame.competition && (
            <Button
              icon="castle"
              disabled={!orders.canBuild()}
              onClick={() => act(() => orders.build())}
            >
              Build {orders.price()} <kbd>B</kbd>
            </Button>
          )}
          <Button icon="undo" onClick={() => act(() => orders.undo())}>
            Undo <kbd>E</kbd>
          </Button>
          <Button icon="clear" onClick={() => act(() => orders.clear())}>
            Clear <kbd>Q</kbd>
          </Button>
          <output aria-label="Queued moves" aria-live="off">
            {orders.queue.length} queued
          </output>
          <p class="unseen" role="status">
            {selection ? `Selected (${selection.join(", ")})` : "Nothing selected"}
          </p>
        </div>
      )}
    </div>
  );
}
