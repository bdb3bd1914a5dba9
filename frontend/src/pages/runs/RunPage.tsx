import { useRef, useState } from "preact/hooks";
import { address, type GameLine, get } from "../../app/api";
import { useGet, useLoad, useTitle } from "../../app/hooks";
import { asked, askedNumber, useAddress } from "../../app/router";
import { rendererOf, titleOf } from "../../games";
import { Button, Segments, Select } from "../../ui/controls";
import { counted, moment } from "../../ui/format";
import { Failure, Loading, Note, Problem } from "../../ui/states";
import { Causes } from "../review/Causes";
import { GameList } from "../watch/GameList";
import { Progress } from "./RunsPage";
import { type Details, type Filter, kindOf } from "./run";
import { CrossTable, Ratings, Results } from "./tables";

const PAGE = 50;
const VERDICTS: [string | null, string][] = [
  [null, "All"],
  ["won", "Won"],
  ["drawn", "Drawn"],
  ["lost", "Lost"],
  ["faulted", "Faulted"],
];

export function RunPage({ id }: { id: string }) {
  const { data: run, error } = useGet<Details>(`runs/${encodeURIComponent(id)}`, 1000);
  useTitle(`Run ${id}`);
  if (run) return <Report run={run} error={error} />;
  if (!error) return <Loading />;
  return (
    <Failure title="This run cannot be shown" cause={error}>
      <a href="/runs">All runs</a>
    </Failure>
  );
}

/** The filter, and how many of its games come before this page. */
type Listing = Filter & { skip: number | null };

function Report({ run, error }: { run: Details; error: string | undefined }) {
  const { summary } = run;
  const renderer = rendererOf(run.game);
  const [listing, setListing] = useState<Listing>({
    only: asked("only"),
    bot: askedNumber("bot"),
    against: askedNumber("against"),
    skip: askedNumber("skip"),
  });
  useAddress(address(`/runs/${run.run}`, { ...listing }));
  const list = useRef<HTMLDivElement>(null);
  const show = (wanted: Filter) => {
    setListing({ ...wanted, skip: null });
    list.current?.scrollIntoView({ behavior: "smooth" });
  };
  return (
    <div class="page">
      <header class="heading">
        <div>
          <h1>Run {run.run}</h1>
          <p>
            {titleOf(run.game)}, {kindOf(run)} · {moment(run.started)}
            {summary && ` · ${counted(summary.mean_length, renderer.step)} a game`}
          </p>
        </div>
        <Progress run={run} />
      </header>
      {error && <Note kind="warning" text={`These figures may be out of date. ${error}`} />}
      {!run.finished && !run.running && (
        <p class="quiet">
          It was stopped. <code>{run.resume}</code> plays the rest.
        </p>
      )}
      {run.conclusions.length > 0 && (
        <section class="card conclusions">
          {run.conclusions.map((line) => (
            <p key={line}>{line}</p>
          ))}
        </section>
      )}
      {summary && (
        <>
          {summary.faults.map(({ bot, count, first, first_game }) => (
            <Note
              key={`${bot} ${first.kind}`}
              kind="error"
              text={`${bot} has ${counted(count, "fault")} of the kind “${first.kind}”, first in game ${first_game}: ${first.message}`}
              detail={first.detail}
            />
          ))}
          <div class="columns">
            <Ratings run={run} summary={summary} show={show} />
            <CrossTable run={run} summary={summary} show={show} />
          </div>
          <Results run={run} summary={summary} show={show} />
          <Causes run={run} summary={summary} />
        </>
      )}
      <div ref={list} class="listing">
        <Games run={run} listing={listing} onChange={setListing} />
      </div>
    </div>
  );
}

function Games(props: { run: Details; listing: Listing; onChange(listing: Listing): void }) {
  const { run, listing, onChange } = props;
  const [filter, skip] = [{ ...listing, skip: null }, listing.skip ?? 0];
  const turnTo = (first: number) => onChange({ ...filter, skip: first > 0 ? first : null });
  const path = address(`runs/${run.run}/games`, { ...filter, skip });
  const load = () => get<{ games: GameLine[]; more: boolean }>(path);
  const { data, error } = useLoad(
    `${run.finished && run.games} ${path}`,
    load,
    run.finished ? 0 : 3000,
  );
  const bots = (nobody: string): [number | null, string][] => [
    [null, nobody],
    ...run.bots.map((name, index): [number, string] => [index, name]),
  ];
  return (
    <section class="card flush" aria-label="Games">
      <header>
        <h2>Games</h2>
        <div class="row wrap">
          <Segments
            label="Result"
            options={VERDICTS}
            value={filter.only}
            onChange={(only) => onChange({ ...filter, only })}
          />
          <Select
            label="Bot"
            options={bots("By anybody")}
            value={filter.bot}
            onChange={(bot) => onChange({ ...filter, bot })}
          />
          <Select
            label="Opponent"
            options={bots("Against anybody")}
            value={filter.against}
            onChange={(against) => onChange({ ...filter, against })}
          />
        </div>
      </header>
      <Problem text={error} />
      {data && <GameList games={data.games} />}
      {data?.games.length === 0 && <footer class="quiet">There are no such games.</footer>}
      {(skip > 0 || data?.more) && (
        <footer class="row">
          <Button icon="back" disabled={!skip} onClick={() => turnTo(skip - PAGE)}>
            Earlier
          </Button>
          <Button icon="next" disabled={!data?.more} onClick={() => turnTo(skip + PAGE)}>
            Later
          </Button>
        </footer>
      )}
    </section>
  );
}
