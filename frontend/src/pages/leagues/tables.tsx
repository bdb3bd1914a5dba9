/** A season's figures. Counts of games lead to those games, on the page of the season's run. */

import { address } from "../../app/api";
import { go } from "../../app/router";
import { CrossTableCard } from "../../ui/CrossTableCard";
import { ErrorBar } from "../../ui/ErrorBar";
import { capital, counted, moment, whole } from "../../ui/format";
import { formatOf, interval, type Season } from "./league";

interface Props {
  season: Season;
}

const ranked = (season: Season) =>
  season.rows.flatMap((row) => (row.rating ? [{ ...row, rating: row.rating }] : []));

const gamesOf = (season: Season, filter: Record<string, string | number | null>) =>
  address(`/runs/${season.run}`, filter);

export function Standings({ season }: Props) {
  const rows = ranked(season);
  const ratings = rows.map((row) => row.rating);
  if (!rows.length) return null;
  return (
    <section class="card flush" aria-label="Standings">
      <header>
        <h2>Standings</h2>
        <span class="quiet">
          {season.measure
            ? `Mean ${season.measure}, with 95% intervals`
            : `Elo with 95% intervals; ${season.anchor ?? "the average"} is 0`}
        </span>
      </header>
      <div class="scroller">
        <table class="data-table intervals">
          <tbody>
            {rows.map(({ rating, ...row }) => (
              <tr key={row.name}>
                <th scope="row" title={row.name} style={{ minWidth: "min(14rem, 40vw)" }}>
                  <span class="quiet">{row.rank}</span> <bdi>{row.name}</bdi>{" "}
                  <span class="quiet">{row.is_anchor ? "anchor" : `v${row.version}`}</span>
                </th>
                <td>
                  <b>{formatOf(season)(rating.value)}</b>
                </td>
                <ErrorBar estimate={rating} all={ratings} />
                <td class="quiet">{interval(season, rating)}</td>
                <td>
                  <a href={gamesOf(season, { bot: row.member })}>{counted(row.games, "game")}</a>
                </td>
                <td>
                  {row.faults > 0 && (
                    <a href={gamesOf(season, { bot: row.member, only: "faulted" })}>
                      {counted(row.faults, "fault")}
                    </a>
                  )}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </section>
  );
}

export function CrossTable({ season }: Props) {
  if (season.measure) return null;
  return (
    <CrossTableCard
      rows={ranked(season)}
      lists="games"
      met={(y, x) => ({ games: season.meetings[y]?.[x] ?? 0, points: season.points[y]?.[x] ?? 0 })}
      open={(row, column) => go(gamesOf(season, { bot: row.member, against: column.member }))}
    />
  );
}

export function History({ season }: Props) {
  const changed = season.rows.filter((row) => row.history.length > 1 && !row.is_anchor);
  if (!changed.length) return null;
  return (
    <section class="card flush" aria-label="History">
      <header>
        <h2>History</h2>
        <span class="quiet">Of the entrants that have changed in this season</span>
      </header>
      <div class="scroller">
        <table class="data-table">
          <thead>
            <tr>
              <td />
              {["Version", "Entered", capital(season.measure ?? "Elo"), "Interval", "Games"].map(
                (title) => (
                  <th key={title}>{title}</th>
                ),
              )}
            </tr>
          </thead>
          {changed.map(({ name, history }) => (
            <tbody key={name}>
              {history.map(({ version, submitted, rating, problem, games }, index) => (
                <tr key={version}>
                  <th scope="row" title={name}>
                    {index === 0 && <bdi>{name}</bdi>}
                  </th>
                  <td>{version}</td>
                  <td class="quiet">{moment(submitted)}</td>
                  <td>{rating ? <b>{formatOf(season)(rating.value)}</b> : problem}</td>
                  <td class="quiet">{interval(season, rating)}</td>
                  <td>{whole(games)}</td>
                </tr>
              ))}
            </tbody>
          ))}
        </table>
      </div>
    </section>
  );
}
