import { useGet } from "../../app/hooks";
import { Chart, type Line } from "../../ui/Chart";
import { colour } from "../../ui/colours";
import { capital, counted, percent } from "../../ui/format";
import { Problem } from "../../ui/states";

interface Curves {
  kind: string;
  step: number;
  progress: number;
  seconds: number;
  curves: Record<string, [number, number][]>;
}

/** `val_NAME` shares the chart of `NAME`, and so do the ends of its interval. */
function charts({ curves }: Curves): [string, Line[]][] {
  const found = new Map<string, Line[]>();
  for (const [name, points] of Object.entries(curves)) {
    const end = /_(low|high)$/.exec(name)?.[1];
    const title = name.replace(/^val_|_(low|high)$/g, "");
    const held = title !== name;
    const label = held ? "validation" : `val_${name}` in curves ? "training" : "";
    const line = { name: end ? `95%: ${end}` : label, colour: colour(Number(held)), points };
    found.set(title, [...(found.get(title) ?? []), line]);
  }
  return [...found];
}

export function Training({ index, name }: { index: number; name: string }) {
  const { data, error } = useGet<Curves | null>(`data/trainings/${index}`, 3000);
  return (
    <section class="card flush" aria-label={name}>
      <header>
        <h2>
          <bdi>{name}</bdi> {data && <span class="tag">{data.kind}</span>}
        </h2>
        {data && (
          <span class="progress quiet">
            {counted(data.step, "step")} in {counted(Math.ceil(data.seconds / 60), "minute")}
            {data.progress < 1 && (
              <span class="bar" title={percent(data.progress)}>
                <i style={{ width: percent(data.progress, 1) }} />
              </span>
            )}
          </span>
        )}
      </header>
      <Problem text={error} />
      {data === null && <footer class="quiet">No curves have been written there yet.</footer>}
      {data && (
        <div class="charts">
          {charts(data).map(([title, lines]) => (
            <Chart key={title} title={capital(title.replaceAll("_", " "))} lines={lines} />
          ))}
        </div>
      )}
    </section>
  );
}
