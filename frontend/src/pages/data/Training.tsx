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

function Stage({ name, data }: { name: string; data: Curves }) {
  return (
    <section class="card flush" aria-label={name}>
      <header>
        <h2>
          <bdi>{name}</bdi> <span class="tag">{data.kind}</span>
        </h2>
        <span class="progress quiet">
          {counted(data.step, "step")} in {counted(Math.ceil(data.seconds / 60), "minute")}
          {data.progress < 1 && (
            <span class="bar" title={percent(data.progress)}>
              <i style={{ width: percent(data.progress, 1) }} />
            </span>
          )}
        </span>
      </header>
      <div class="charts">
        {charts(data).map(([title, lines]) => (
          <Chart key={title} title={capital(title.replaceAll("_", " "))} lines={lines} />
        ))}
      </div>
    </section>
  );
}

/** A training may go through stages, each with curves of its own. */
export function Training({ index, name }: { index: number; name: string }) {
  const path = `data/trainings/${index}`;
  const { data, error } = useGet<{ stage: string; curves: Curves }[]>(path, 3000);
  return (
    <>
      <Problem text={error} />
      {data?.length === 0 && (
        <section class="card" aria-label={name}>
          <h2>
            <bdi>{name}</bdi>
          </h2>
          <p class="quiet">No curves have been written there yet.</p>
        </section>
      )}
      {data?.map(({ stage, curves }) => (
        <Stage key={stage} name={stage ? `${name}, stage ${stage}` : name} data={curves} />
      ))}
    </>
  );
}
