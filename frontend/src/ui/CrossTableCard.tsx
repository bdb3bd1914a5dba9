/** A cross table: each row's score against each column, best first. */

import { counted, percent } from "./format";

interface Props<Row> {
  rows: Row[];
  /** What a click on a cell lists, such as "games". */
  lists: string;
  /** The games between the rows at these two places, and the points of the first. */
  met(y: number, x: number): { games: number; points: number };
  open(row: Row, column: Row): void;
}

export function CrossTableCard<Row extends { name: string }>({
  rows,
  lists,
  met,
  open,
}: Props<Row>) {
  if (rows.length < 2) return null;
  return (
    <section class="card flush" aria-label="Cross table">
      <header>
        <h2>Cross table</h2>
        <span class="quiet">Each row's score. A cell lists its {lists}</span>
      </header>
      <div class="scroller">
        <table class="data-table cross">
          <thead>
            <tr>
              <td />
              {rows.map(({ name }, x) => (
                <th key={name} title={name}>
                  {x + 1}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((row, y) => (
              <tr key={row.name}>
                <th scope="row" title={row.name}>
                  <span class="quiet">{y + 1}</span> <bdi>{row.name}</bdi>
                </th>
                {rows.map((column, x) => {
                  const { games, points } = met(y, x);
                  if (!games) return <td key={column.name} />;
                  const score = points / games;
                  return (
                    <td key={column.name}>
                      <button
                        type="button"
                        class={score < 0.5 ? "behind" : "ahead"}
                        style={{ "--lead": percent(Math.abs(score - 0.5)) }}
                        title={`${row.name} against ${column.name}, in ${counted(games, "game")}`}
                        onClick={() => open(row, column)}
                      >
                        {percent(score)}
                      </button>
                    </td>
                  );
                })}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </section>
  );
}
