/** The curves and tables that a game's reviewer gives, for one game or as a run's mean. */

import { useMemo } from "preact/hooks";
import { Chart, type Line } from "../../ui/Chart";
import { colour } from "../../ui/colours";
import { figure } from "../../ui/format";
import "./review.css";

/** By title, by line or row, by step or column. */
export type Figures = Record<string, Record<string, Record<string, number>>>;

export function ReviewCharts({ curves }: { curves: Figures }) {
  const charts = useMemo(
    () =>
      Object.entries(curves).map(([title, lines]) => ({
        title,
        lines: Object.entries(lines).map(
          ([name, values], nth): Line => ({
            name,
            colour: colour(nth),
            dashed: nth > 1,
            points: Object.entries(values).map(([step, value]) => [Number(step), value]),
          }),
        ),
      })),
    [curves],
  );
  return (
    <>
      {charts.map((chart) => (
        <Chart key={chart.title} {...chart} fromZero />
      ))}
    </>
  );
}

export function ReviewTables({ tables }: { tables: Figures }) {
  return (
    <>
      {Object.entries(tables).map(([title, rows]) => {
        const columns = [...new Set(Object.values(rows).flatMap(Object.keys))];
        return (
          <table key={title} class="review-table">
            <thead>
              <tr>
                {[title, ...columns].map((name) => (
                  <th key={name}>{name}</th>
                ))}
              </tr>
            </thead>
            <tbody>
              {Object.entries(rows).map(([name, cells]) => (
                <tr key={name}>
                  <th scope="row">{name}</th>
                  {columns.map((column) => (
                    <td key={column}>{figure(cells[column] ?? 0)}</td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        );
      })}
    </>
  );
}
