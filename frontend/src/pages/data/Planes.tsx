/** A net's input, a small picture a plane. Choosing one lays it over the board. */

import { useLayoutEffect, useRef } from "preact/hooks";
import { useDark } from "../../app/theme";
import { figure, peakOf } from "../../ui/format";

export interface Plane {
  name: string;
  /** Row by row. A plane that is the same everywhere has one value. */
  values: number[];
  /** Whether it is always so. */
  scalar: boolean;
}

interface Props {
  planes: Plane[];
  width: number;
  height: number;
  chosen: string | null;
  onChoose(name: string | null): void;
}

export const spoken = (name: string) => name.replaceAll("_", " ");

function Picture({ values, width, height }: { values: number[]; width: number; height: number }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const dark = useDark();
  useLayoutEffect(() => {
    const peak = peakOf(values);
    const [above, below] = dark
      ? [
          [255, 184, 0],
          [167, 139, 250],
        ]
      : [
          [196, 92, 0],
          [91, 63, 214],
        ];
    const image = new ImageData(width, height);
    for (let tile = 0; tile < width * height; tile++) {
      const value = values[tile] ?? values[0] ?? 0;
      image.data.set([...(value < 0 ? below : above), (255 * Math.abs(value)) / peak], 4 * tile);
    }
    canvas.current?.getContext("2d")?.putImageData(image, 0, 0);
  }, [values, dark]);
  return <canvas ref={canvas} width={width} height={height} />;
}

export function Planes({ planes, width, height, chosen, onChoose }: Props) {
  const grids = planes.filter((plane) => !plane.scalar);
  return (
    <section class="card flush" aria-label="Input planes">
      <header>
        <h2>Input planes</h2>
        <span class="quiet">Choose one to lay it over the board</span>
      </header>
      <div class="planes">
        {grids.map(({ name, values }) => {
          const [least, most] = [Math.min(...values), Math.max(...values)];
          return (
            <button
              key={name}
              type="button"
              aria-pressed={name === chosen}
              onClick={() => onChoose(name === chosen ? null : name)}
            >
              <Picture values={values} width={width} height={height} />
              <span>{spoken(name)}</span>
              <span class="quiet">
                {figure(least)}
                {most > least && ` to ${figure(most)}`}
              </span>
            </button>
          );
        })}
      </div>
      <dl class="facts scalars" aria-label="Planes that are the same on every tile">
        {planes
          .filter((plane) => plane.scalar)
          .map(({ name, values }) => (
            <div key={name}>
              <dt>{spoken(name)}</dt>
              <dd>{figure(values[0] ?? 0)}</dd>
            </div>
          ))}
      </dl>
    </section>
  );
}
