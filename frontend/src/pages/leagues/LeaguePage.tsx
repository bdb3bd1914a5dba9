import { useState } from "preact/hooks";
import { address } from "../../app/api";
import { useGet, useTitle } from "../../app/hooks";
import { askedNumber, useAddress } from "../../app/router";
import { titleOf } from "../../games";
import { Select } from "../../ui/controls";
import { capital, counted } from "../../ui/format";
import { Failure, Loading, Note } from "../../ui/states";
import type { Season } from "./league";
import { CrossTable, History, Standings } from "./tables";

export function LeaguePage({ id }: { id: string }) {
  const [season, setSeason] = useState(askedNumber("season"));
  const path = address(`leagues/${encodeURIComponent(id)}`, { season });
  const { data, error } = useGet<{ seasons: number; results: Season }>(path, 2000);
  useAddress(`/${path}`);
  useTitle(data?.results.title ?? "League");
  if (error) {
    return (
      <Failure title="This league cannot be shown" cause={error}>
        <a href="/leagues">All leagues</a>
      </Failure>
    );
  }
  if (!data) return <Loading />;
  const { seasons, results } = data;
  const numbers = Array.from({ length: seasons }, (_, index) => index + 1);
  return (
    <div class="page">
      <header class="heading">
        <div>
          <h1>
            <bdi>{results.title}</bdi>
          </h1>
          <p>
            {titleOf(results.game)}, season {results.season} ·{" "}
            <a href={`/runs/${results.run}`}>{counted(results.games, "game")}</a>
          </p>
        </div>
        {seasons > 1 && (
          <Select
            label="Season"
            options={numbers.map((number): [number, string] => [number, `Season ${number}`])}
            value={results.season}
            onChange={setSeason}
          />
        )}
      </header>
      <Standings season={results} />
      {results.rows
        .filter((row) => !row.rank)
        .map(({ name, problem }) =>
          problem ? (
            <Note
              key={name}
              kind="error"
              text={`${name}. ${capital(problem.kind)}: ${problem.reason}`}
              detail={problem.detail}
            />
          ) : (
            <Note key={name} kind="info" text={`${name} waits for enough opponents.`} />
          ),
        )}
      <CrossTable season={results} />
      <History season={results} />
    </div>
  );
}
