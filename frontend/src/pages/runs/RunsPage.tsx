import { useState } from "preact/hooks";
import { address } from "../../app/api";
import { useGet, useTitle } from "../../app/hooks";
import { askedNumber, useAddress } from "../../app/router";
import { titleOf } from "../../games";
import { Button } from "../../ui/controls";
import { counted, moment, percent, whole } from "../../ui/format";
import { Icon } from "../../ui/Icon";
import { Empty, Loading, Problem } from "../../ui/states";
import { kindOf, type Run } from "./run";

const PAGE = 50;

export function Progress({ run }: { run: Run }) {
  if (run.finished) return <span class="progress quiet">{counted(run.games, "game")}</span>;
  return (
    <span class="progress">
      <span class={run.running ? "tag live" : "tag"}>{run.running ? "Running" : "Unfinished"}</span>
      {whole(run.games)} of {run.planned ? whole(run.planned) : "?"}
      {run.planned && (
        <span class="bar">
          <i style={{ width: percent(run.games / run.planned, 1) }} />
        </span>
      )}
    </span>
  );
}

export function RunsPage() {
  const { data: runs, error } = useGet<Run[]>("runs", 1500);
  const [shown, setShown] = useState(askedNumber("shown") ?? PAGE);
  useAddress(address("/runs", { shown: shown === PAGE ? null : shown }));
  useTitle("Runs");
  return (
    <div class="page">
      <header class="heading">
        <div>
          <h1>Runs</h1>
          <p>Matches and tournaments, as they are played.</p>
        </div>
      </header>
      <Problem text={error} />
      {!runs && !error && <Loading />}
      {runs?.length === 0 && (
        <Empty icon="podium" title="No runs yet">
          <p>Start one in a terminal, and it shows here.</p>
          <code>sparring match GAME BOT BOT</code>
        </Empty>
      )}
      {runs && runs.length > 0 && (
        <ul class="card flush games runs">
          {runs.slice(0, shown).map((run) => (
            <li key={run.run}>
              <a href={`/runs/${run.run}`}>
                <b class="number">Run {run.run}</b>
                <span class="about">
                  <bdi>{run.bots.join(", ")}</bdi>
                  <span class="quiet">
                    {titleOf(run.game)}, {kindOf(run)} · {moment(run.started)}
                  </span>
                </span>
                <Progress run={run} />
                <Icon name="next" />
              </a>
            </li>
          ))}
        </ul>
      )}
      {runs && runs.length > shown && (
        <Button onClick={() => setShown(shown + PAGE)}>Older runs</Button>
      )}
    </div>
  );
}
