/** A small line chart. The lines stretch to the box, and the labels are ordinary text. */

import { useMemo, useState } from "preact/hooks";
import { clamp, figure, whole } from "./format";

export interface Line {
  name: string;
  colour: string;
  dashed?: boolean;
  points: [x: number, y: number][];
}

interface Props {
  title: string;
  lines: Line[];
  fromZero?: boolean;
  /** Where to draw a marker. With `onSeek`, a pointer drags it. */
  at?: number;
  onSeek?: (x: number) => void;
}

const SIDE = 1000;

function layOut(lines: Line[], fromZero: boolean) {
  const points = lines.flatMap((line) => line.points);
  const [xs, ys] = [points.map(([x]) => x), points.map(([, y]) => y)];
  const span = (values: number[], start: number) => ({
    low: values.reduce((least, value) => Math.min(least, value), start),
    high: values.reduce((most, value) => Math.max(most, value), values[0] ?? 0),
  });
  const [x, y] = [span(xs, xs[0] ?? 0), span(ys, fromZero ? 0 : (ys[0] ?? 0))];
  const share = (value: number, { low, high }: typeof x) =>
    high > low ? (value - low) / (high - low) : 0.5;
  const paths = lines.map((line) => {
    const spots = line.points.map(
      ([a, b]) => `${(SIDE * share(a, x)).toFixed(1)} ${(SIDE * (1 - share(b, y))).toFixed(1)}`,
    );
    return spots.length ? `M${spots.join("L")}h0` : "";
  });
  return { x, y, paths, across: (value: number) => SIDE * share(value, x) };
}

function valueAt({ points }: Line, x: number): number | undefined {
  return (points.findLast(([at]) => at <= x) ?? points[0])?.[1];
}

export function Chart({ title, lines, fromZero = false, at, onSeek }: Props) {
  const { x, y, paths, across } = useMemo(() => layOut(lines, fromZero), [lines, fromZero]);
  const [hover, setHover] = useState<number>();
  const marker = at ?? hover;
  const point = (event: PointerEvent) => {
    const box = (event.currentTarget as Element).getBoundingClientRect();
    const share = clamp((event.clientX - box.left) / box.width, 0, 1);
    const found = Math.round(x.low + share * (x.high - x.low));
    if (!onSeek) setHover(found);
    else if (event.buttons & 1) onSeek(found);
  };
  return (
    <figure class={onSeek ? "chart seekable" : "chart"}>
      <figcaption>
        <h3>{title}</h3>
        {!onSeek &&
          lines.map((line) => (
            <span key={line.name} class="legend">
              <i style={{ backgroundColor: line.colour }} />
              {line.name} <b>{figure(valueAt(line, hover ?? x.high) ?? 0)}</b>
            </span>
          ))}
      </figcaption>
      <div class="axis y">
        <span>{figure(y.high)}</span>
        <span>{figure(y.low)}</span>
      </div>
      <svg
        viewBox={`0 0 ${SIDE} ${SIDE}`}
        preserveAspectRatio="none"
        role="img"
        aria-label={`${title}, from ${figure(y.low)} to ${figure(y.high)}`}
        onPointerDown={point}
        onPointerMove={point}
        onPointerLeave={() => setHover(undefined)}
      >
        <path class="grid" d={`M0 0H${SIDE}M0 ${SIDE / 2}H${SIDE}M0 ${SIDE}H${SIDE}`} />
        {lines.map((line, index) => (
          <path
            key={index}
            class={line.points.length === 1 ? "dot" : line.dashed ? "dashed" : undefined}
            d={paths[index]}
            stroke={line.colour}
          />
        ))}
      </svg>
      {marker !== undefined && (
        <div class="marker">
          <i style={{ left: `${clamp((100 * across(marker)) / SIDE, 0, 100)}%` }} />
        </div>
      )}
      {!onSeek && (
        <div class="axis x">
          <span>{whole(x.low)}</span>
          <span>step {whole(hover ?? x.high)}</span>
        </div>
      )}
    </figure>
  );
}
