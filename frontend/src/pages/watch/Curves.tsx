import { useMemo } from "preact/hooks";
import type { Character } from "../../app/api";
import type { Frames, Renderer } from "../../games/renderer";
import { Chart, type Line } from "../../ui/Chart";
import { colour, isStriped } from "../../ui/colours";
import type { Playhead } from "./Transport";

const POINTS = 240;

interface Props {
  renderer: Renderer<unknown>;
  frames: Frames<unknown>;
  names: string[];
  characters?: (Character | null)[];
  head: Playhead;
}

export function Curves({ renderer, frames, names, characters, head }: Props) {
  const charts = useMemo(() => {
    const count = Math.min(POINTS, frames.length);
    const steps = Array.from({ length: count }, (_, nth) =>
      Math.round((nth * (frames.length - 1)) / Math.max(1, count - 1)),
    );
    const scores = steps.map((step) => frames.scores(step));
    return renderer.measures.map((_, measure) =>
      names.map(
        (name, seat): Line => ({
          name,
          colour: characters?.[seat]?.colour ?? colour(renderer.palette?.[seat] ?? seat),
          dashed: isStriped(seat),
          points: steps.flatMap((step, nth) => {
            const value = scores[nth]?.[seat]?.values[measure] ?? -1;
            return value < 0 ? [] : [[step, value]];
          }),
        }),
      ),
    );
  }, [frames, frames.length, characters?.map((each) => each?.colour).join()]);
  if (!renderer.measures.length) return null;
  return (
    <section class="panel" aria-label="Curves">
      {renderer.measures.map((title, nth) => (
        <Chart
          key={title}
          title={title}
          lines={charts[nth] ?? []}
          fromZero
          at={head.step}
          onSeek={head.seek}
        />
      ))}
    </section>
  );
}
