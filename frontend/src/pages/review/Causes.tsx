/** Why a bot lost the games of a run. The server reviews a few more each time that it is asked. */

import { useEffect, useState } from "preact/hooks";
import { address } from "../../app/api";
import { useGet } from "../../app/hooks";
import { rendererOf } from "../../games";
import { Select } from "../../ui/controls";
import { capital, counted, percent, whole } from "../../ui/format";
import { Problem } from "../../ui/states";
import type { Details, Summary } from "../runs/run";
import { type Figures, ReviewCharts, ReviewTables } from "./figures";

interface Review {
  lost: number;
  reviewed: number;
  causes: { name: string; games: number; meaning: string }[];
  /** By cause, its first games. */
  examples: Record<string, { game: number; seat: number; step: number; detail: string }[]>;
  curves: Figures;
  tables: Figures;
}

export function Causes({ run, summary }: { run: Details; summary: Summary }) {
  const isSolo = summary.means.length > 0;
  const losers = summary.bots.flatMap(({ name, losses, draws }, index): [number, string][] =>
    losses || (isSolo && draws) ? [[index, name]] : [],
  );
  const [chosen, choose] = useState<number>();
  const bot = chosen ?? losers[0]?.[0];
  if (bot === undefined) return null;
  return (
    <section class="card flush causes" aria-label="Causes of loss">
      <header>
        <h2>Causes of loss</h2>
        <Select label="Losses of" options={losers} value={bot} onChange={choose} />
      </header>
      {run.running ? (
        <footer class="quiet">The games are reviewed once the run has stopped.</footer>
      ) : (
        <OfBot key={bot} run={run} bot={bot} />
      )}
    </section>
  );
}

function OfBot({ run, bot }: { run: Details; bot: number }) {
  const [turn, setTurn] = useState(0);
  const path = address(`runs/${run.run}/review`, { bot, games: run.games, turn });
  const { data, error } = useGet<Review>(path);
  useEffect(() => {
    if (data && data.reviewed < data.lost) setTurn(turn + 1);
  }, [data]);
  const unit = rendererOf(run.game).step;
  const figures = data && Object.keys({ ...data.curves, ...data.tables }).length > 0;
  return (
    <>
      <Problem text={error} />
      {data?.causes.map(({ name, games, meaning }) => {
        const examples = data.examples[name] ?? [];
        return (
          <details key={name}>
            <summary>
              <b>{capital(name)}</b>
              <span class="share" style={{ "--share": percent(games / data.reviewed, 1) }} />
              <span class="count">{counted(games, "game")}</span>
              <span class="quiet">{meaning}</span>
            </summary>
            <ul>
              {examples.map(({ game, seat, step, detail }) => (
                <li key={game}>
                  <a href={address(`/watch/run-${run.run}-${game}`, { t: step, view: seat })}>
                    Game {game}, {unit} {whole(step)}
                  </a>
                  : {detail}
                </li>
              ))}
              {games > examples.length && (
                <li class="quiet">
                  <code>sparring review {run.run}</code> lists them all.
                </li>
              )}
            </ul>
          </details>
        );
      })}
      {figures && (
        <>
          <h3>The mean of the lost games</h3>
          <div class="charts">
            <ReviewCharts curves={data.curves} />
            <ReviewTables tables={data.tables} />
          </div>
        </>
      )}
      {!error && (!data || data.reviewed < data.lost) && (
        <footer class="row quiet">
          <span class="spinner" />
          Reviewing{data && ` game ${whole(data.reviewed + 1)} of ${whole(data.lost)}`}
        </footer>
      )}
    </>
  );
}
