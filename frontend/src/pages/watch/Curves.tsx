import { useMemo } from "preact/hooks";
import type { Renderer, Tape } from "../../games/renderer";
import { Chart, type Line } from "../../ui/Chart";
import { colour, isStriped } from "../../ui/colours";
import type { Playhead } from "./Transport";

const POINTS = 240;

interface Props {
  renderer: Renderer<unknown>;
  tape: Tape<unknown>;
  names: string[];
  head: Playhead;
}

export function Curves({ renderer, tape, names, head }: Props) {
  const charts = useMemo(() => {
    const count = Math.min(POINTS, tape.length);
    const steps = Array.from({ length: count }, (_, nth) =>
      Math.round((nth * (tape.length - 1)) / Math.max(1, count - 1)),
    );
    const standings = steps.map((step) => tape.standings(step));
    return renderer.measures.map((_, measure) =>
      names.map(
        (name, seat): Line => ({
          name,
          colour: colour(seat),
          dashed: isStriped(seat),
          points: steps.flatMap((step, nth) => {
            const value = standings[nth]?.[seat]?.values[measure] ?? -1;
            return value < 0 ? [] : [[step, value]];
          }),
        }),
      ),
    );
  }, [tape, tape.length]);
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
