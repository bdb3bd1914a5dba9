/** A run's figures. Each count of games is a button that lists them. */

import { CrossTableCard } from "../../ui/CrossTableCard";
import { ErrorBar, type Estimate } from "../../ui/ErrorBar";
import { figure, percent, signed, whole } from "../../ui/format";
import type { Details, Filter, Summary } from "./run";

interface Props {
  run: Details;
  summary: Summary;
  show(filter: Filter): void;
}

/** A cross table of more would not fit a page. */
const CROSSED = 16;

function ranked({ ratings }: Summary) {
  const all = ratings.map((rating, index) => ({ ...rating, index }));
  return all.sort((a, b) => (b.elo.value ?? 0) - (a.elo.value ?? 0));
}

function Intervals(props: {
  title: string;
  note: string;
  rows: [name: string, estimate: Estimate][];
  format(value: number): string;
}) {
  const all = props.rows.map(([, estimate]) => estimate);
  return (
    <section class="card flush" aria-label={props.title}>
      <header>
        <h2>{props.title}</h2>
        <span class="quiet">{props.note}</span>
      </header>
      <table class="data-table intervals">
        <tbody>
          {props.rows.map(([name, estimate]) => {
            const { value, low, high } = estimate;
            const end = (at: number | null) => (at === null ? "?" : props.format(at));
            return (
              <tr key={name}>
                <th scope="row" title={name}>
                  <bdi>{name}</bdi>
                </th>
                <td>
                  <b>{end(value)}</b>
                </td>
                <ErrorBar estimate={estimate} all={all} />
                <td class="quiet">{low === high ? "" : `${end(low)} to ${end(high)}`}</td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </section>
  );
}

export function Ratings({ summary }: Props) {
  const [first] = summary.means;
  if (first) {
    const rows = summary.means.flatMap(({ name, mean }): [string, Estimate][] =>
      mean ? [[name, mean]] : [],
    );
    return (
      <Intervals
        title={`Mean ${first.measure}`}
        note="With 95% intervals"
        rows={rows}
        format={figure}
      />
    );
  }
  if (summary.head_to_head) {
    const pair = summary.ratings.map(({ name }) => name).join(" against ");
    return (
      <Intervals
        title="Ratings"
        note="The lead in Elo, with its 95% interval"
        rows={[[pair, summary.head_to_head.elo]]}
        format={signed}
      />
    );
  }
  if (!summary.ratings.length) return null;
  return (
    <Intervals
      title="Ratings"
      note={`Elo with 95% intervals; ${summary.anchor ?? "the average"} is 0`}
      rows={ranked(summary).map((rating) => [rating.name, rating.elo])}
      format={signed}
    />
  );
}

export function CrossTable({ run, summary, show }: Props) {
  const order = ranked(summary).slice(0, CROSSED);
  const bot = (name: string) => run.teams[name]?.[0] ?? null;
  return (
    <CrossTableCard
      rows={order}
      lists="losses"
      met={(y, x) => {
        const index = order[x]?.index ?? 0;
        return { games: order[y]?.games[index] ?? 0, points: order[y]?.points[index] ?? 0 };
      }}
      open={(row, column) => show({ only: "lost", bot: bot(row.name), against: bot(column.name) })}
    />
  );
}

export function Results({ summary, show }: Props) {
  const columns = [
    ["Wins", "wins", "won"],
    ["Draws", "draws", "drawn"],
    ["Losses", "losses", "lost"],
    ["Faults", "faults", "faulted"],
  ] as const;
  return (
    <section class="card flush" aria-label="Results">
      <header>
        <h2>Results</h2>
        <span class="quiet">A count lists its games</span>
      </header>
      <div class="scroller">
        <table class="data-table">
          <thead>
            <tr>
              <td />
              {columns.map(([title]) => (
                <th key={title}>{title}</th>
              ))}
              <th>Score</th>
              <th>ms a move</th>
            </tr>
          </thead>
          <tbody>
            {summary.bots.map((each, bot) => (
              <tr key={each.name}>
                <th scope="row" title={each.name}>
                  <bdi>{each.name}</bdi>
                </th>
                {columns.map(([, key, only]) => (
                  <td key={key}>
                    {each[key] ? (
                      <button
                        type="button"
                        class={`count ${key}`}
                        title={`The games that ${each.name} ${only === "drawn" ? "drew" : only}`}
                        onClick={() => show({ only, bot, against: null })}
                      >
                        {whole(each[key])}
                      </button>
                    ) : (
                      <span class="quiet">0</span>
                    )}
                  </td>
                ))}
                <td>
                  {each.wins + each.draws + each.losses > 0 && <b>{percent(each.score, 1)}</b>}
                </td>
                <td class="quiet">{each.ms_per_move ? figure(each.ms_per_move) : ""}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </section>
  );
}
