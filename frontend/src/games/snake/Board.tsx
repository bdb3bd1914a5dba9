import { useRef } from "preact/hooks";
import { useKeys } from "../../app/hooks";
import { peakOf } from "../../ui/format";
import { type BoardProps, COLD_COLOUR, HEAT_COLOUR, PATH_COLOURS } from "../renderer";
import type { Frame } from "./frame";
import { NetView, netIn } from "./NetView";

const KEYS: Record<string, string> = {
  KeyW: "U",
  KeyD: "R",
  KeyS: "D",
  KeyA: "L",
  ArrowUp: "U",
  ArrowRight: "R",
  ArrowDown: "D",
  ArrowLeft: "L",
};
const SWIPE = 18;

export function Board({ frame, controls, overlay }: BoardProps<Frame>) {
  const { width, height, body, heading, fruit } = frame;
  const spot = (cell: number) => `${(cell % width) + 0.5} ${Math.floor(cell / width) + 0.5}`;
  const through = (cells: number[]) => `M${cells.map(spot).join("L")}l0 0`;
  const tour = (overlay?.data as { tour?: unknown } | null | undefined)?.tour;
  const net = netIn(overlay?.data);

  useKeys(({ code }) => {
    if (KEYS[code]) controls?.steer(KEYS[code]);
    return Boolean(controls && KEYS[code]);
  });
  const touched = useRef<[number, number] | null>(null);
  const swipe = ({ clientX, clientY, buttons }: PointerEvent) => {
    const [x, y] = touched.current ?? [clientX, clientY];
    const [across, down] = [clientX - x, clientY - y];
    const far = Math.hypot(across, down) > SWIPE;
    if (far && buttons)
      controls?.steer(Math.abs(across) > Math.abs(down) ? "RL"[+(across < 0)] : "DU"[+(down < 0)]);
    if (far || !touched.current || !buttons) touched.current = buttons ? [clientX, clientY] : null;
  };

  return (
    <div class="board">
      <div class={net ? "snake-area with-net" : "snake-area"}>
        <svg
          class="field"
          viewBox={`-0.1 -0.1 ${width + 0.2} ${height + 0.2}`}
          role="img"
          aria-label={`A snake of length ${body.length} on a board of ${width} by ${height}`}
          data-head={body[0]}
          onPointerDown={swipe}
          onPointerMove={swipe}
          onPointerUp={swipe}
        >
          <pattern id="squares" width="2" height="2" patternUnits="userSpaceOnUse">
            <path d="M0 0h1v2h1v-1h-2z" class="square" />
          </pattern>
          <rect
            x={-0.1}
            y={-0.1}
            width={width + 0.2}
            height={height + 0.2}
            rx={0.2}
            class="ground"
          />
          <rect width={width} height={height} fill="url(#squares)" />
          {Object.values(overlay?.heat ?? {}).map((values) => {
            const peak = peakOf(values);
            return values.map((value, cell) => (
              <path
                key={cell}
                class="heat"
                d={`M${spot(cell)}m-.5-.5h1v1h-1z`}
                fill={value < 0 ? COLD_COLOUR : HEAT_COLOUR}
                opacity={0.6 * Math.abs(value / peak)}
              />
            ));
          })}
          <path class="snake" d={through(body)} />
          {Array.isArray(tour) && (
            <path
              class="tour"
              d={tour.map((next, cell) => through([cell, Number(next) || 0])).join("")}
            />
          )}
          {fruit !== null && (
            <circle class="fruit" r={0.32} transform={`translate(${spot(fruit)})`} />
          )}
          {Object.values(overlay?.paths ?? {}).map(
            (cells, nth) =>
              cells.length > 1 && (
                <g key={nth}>
                  <path class="outline" d={through(cells)} />
                  <path
                    class="route"
                    d={through(cells)}
                    stroke={PATH_COLOURS[nth % PATH_COLOURS.length]}
                  />
                </g>
              ),
          )}
          <g transform={`translate(${spot(body[0] ?? 0)}) rotate(${90 * heading})`}>
            <circle class="head" r={0.43} />
            {[-0.17, 0.17].map((x) => (
              <g key={x}>
                <circle cx={x} cy={-0.12} r={0.12} fill="#ffffff" />
                <circle cx={x} cy={-0.16} r={0.06} fill="#101218" />
              </g>
            ))}
          </g>
        </svg>
        {net && <NetView net={net} />}
      </div>
      {controls && (
        <div class="orders quiet">Arrows, W A S D or a swipe. Your first one starts the game.</div>
      )}
    </div>
  );
}
