/** Watching one game: a stored one, an upload, or a live one between bots. */

import { useEffect, useMemo, useState } from "preact/hooks";
import { address, type Menu, type Reel } from "../../app/api";
import { useAbout, useGet, useKeys, useMenu, useTitle } from "../../app/hooks";
import { useThought } from "../../app/live";
import { asked, askedNumber, go, useAddress } from "../../app/router";
import { Notices, Panel, verdict } from "../../arena/parts";
import { Scoreboard } from "../../arena/Scoreboard";
import { Thinking, useLayers } from "../../arena/Thinking";
import { paceOf, rendererOf } from "../../games";
import { Button, botOptions, Field, IconButton, Select } from "../../ui/controls";
import { whole } from "../../ui/format";
import { Icon } from "../../ui/Icon";
import { Failure, Loading, Note } from "../../ui/states";
import { Curves } from "./Curves";
import { TakeOver } from "./TakeOver";
import { Transport, usePlayhead } from "./Transport";
import { useTape } from "./useTape";

function Missing({ cause }: { cause: string }) {
  return (
    <Failure title="This game cannot be shown" cause={cause}>
      <a href="/watch">Choose another</a>
    </Failure>
  );
}

export function ReelPage({ source }: { source: string }) {
  const { data: reel, error } = useGet<Reel>(`reels/${encodeURIComponent(source)}`);
  useTitle(reel?.title ?? "Watch");
  if (error) return <Missing cause={error} />;
  return reel ? <Watching source={source} reel={reel} /> : <Loading />;
}

/** The bot that played under that name, or else the best one that has levels. */
function likeliest(menu: Menu | undefined, name = ""): string | undefined {
  const bots = menu?.bots ?? [];
  const named = bots.find((bot) => bot.name === name.replace(/#\d+$/, ""));
  return (named ?? bots.findLast((bot) => bot.level))?.id ?? menu?.favourite;
}

function Watching({ source, reel }: { source: string; reel: Reel }) {
  const about = useAbout();
  const offered = useMenu(reel.game);
  const menu = about.public ? undefined : offered;
  const renderer = rendererOf(reel.game);
  const { names } = reel;
  const seats = names.map((name, seat): [number, string] => [seat, name || "Anonymous"]);
  const askedSeat = (key: string) => seats[askedNumber(key) ?? -1]?.[0] ?? null;

  const [viewed, setViewed] = useState(askedSeat("view") ?? (renderer.seesAll ? null : 0));
  const { tape, error, live } = useTape(source, viewed, renderer);
  const tempo = { beat: offered?.beat ?? 0.5, pace: paceOf(reel.game) };
  const last = tape ? tape.length - 1 : reel.length;
  const head = usePlayhead(askedNumber("t"), last, tempo, live);
  const { step } = head;
  const frame = useMemo(() => tape?.at(step), [tape, step]);

  const [thinker, setThinker] = useState(menu ? askedSeat("think") : null);
  const [chosen, setChosen] = useState(asked("bot"));
  const bot = live ? undefined : (chosen ?? likeliest(menu, names[thinker ?? 0]));
  const thought = useThought(thinker === null ? null : { source, seat: thinker, bot }, step, menu);
  const layers = useLayers(thought.overlay);
  const [spotlight, setSpotlight] = useState<number | null>(null);
  const [taking, setTaking] = useState<number>();

  const place = { view: viewed, think: thinker, bot: thinker === null ? null : chosen };
  const link = address(`/watch/${live?.stored ?? source}`, { t: step, ...place });
  useAddress(head.following ? address(`/watch/${source}`, place) : link);
  useEffect(() => {
    if (live?.stored) go(link, { replace: true }); // The bots have left, and the store has it.
  }, [live?.stored]);

  const views: [number | null, string][] = [
    ...(renderer.seesAll ? [[null, "Everything"] as [null, string]] : []),
    ...seats.map(([seat, name]): [number, string] => [seat, `What ${name} sees`]),
  ];
  useKeys(({ code }) => {
    const next = views[(views.findIndex(([seat]) => seat === viewed) + 1) % views.length];
    if (code === "KeyV" && next) setViewed(next[0]);
    return code === "KeyV";
  });

  if (error) return <Missing cause={error} />;
  if (!tape || frame === undefined) return <Loading>Playing the game through</Loading>;
  const standings = tape.standings(step);
  const outcome = live ? live.status?.outcome : reel.outcome;
  const faulted = reel.faults.length > 0 || Boolean(live?.status?.faulted);
  const ended = Boolean(outcome) && step === last;
  return (
    <div class="arena" data-step={step}>
      <div class="stage">
        <renderer.Board
          frame={frame}
          names={names}
          pace={head.playing && !ended ? head.speed : 0}
          overlay={layers.shown}
          thinker={thinker}
          spotlight={spotlight}
          rulers={thinker !== null}
        />
        {live?.status?.phase === "loading" && (
          <div class="banner slim" role="status">
            <span class="spinner" />
            Starting the bots. The very first time, they compile for a minute.
          </div>
        )}
        {outcome && ended && (
          <div class="banner slim" role="status">
            <Icon name="crown" />
            <bdi>{verdict(reel.game, outcome, names, faulted)}</bdi>
          </div>
        )}
        <Transport head={head} unit={renderer.step} />
      </div>
      <aside class="side">
        <header class="panel row title">
          <h1>
            {reel.run ? <a href={`/runs/${reel.run}`}>{reel.title}</a> : <bdi>{reel.title}</bdi>}
          </h1>
          <CopyLink to={live?.status?.stored ? link.replace(source, live.status.stored) : link} />
          <a
            class="icon-button"
            href={`/api/reels/${encodeURIComponent(source)}/file`}
            download
            aria-label="Download the replay"
            title="Download the replay"
          >
            <Icon name="download" />
          </a>
        </header>
        <Scoreboard
          renderer={renderer}
          step={step}
          names={names}
          sides={reel.sides}
          standings={standings}
          onPoint={setSpotlight}
        />
        {live ? (
          <Notices live={live} />
        ) : (
          <div class="notices">
            {reel.faults.map(({ seat, step: at, kind, message, detail }) => {
              const when = at < 0 ? "" : ` at ${renderer.step} ${whole(at)}`;
              const text = `${names[seat]} faulted${when} (${kind}): ${message}`;
              return <Note key={`${seat} ${at}`} kind="error" text={text} detail={detail} />;
            })}
          </div>
        )}
        <div class="panel row controls">
          <Select label="Point of view" options={views} value={viewed} onChange={setViewed} />
          {menu && (
            <Button
              icon="swords"
              disabled={ended}
              onClick={() => {
                head.nudge(0);
                setTaking(step);
              }}
            >
              Take over
            </Button>
          )}
        </div>
        {menu && (
          <Panel title="What the bot thinks">
            <div class="row controls">
              <Field label="In the seat of">
                <Select<number | null>
                  label="Thoughts in the seat of"
                  options={[[null, "Nobody"], ...seats]}
                  value={thinker}
                  onChange={setThinker}
                />
              </Field>
              {bot && (
                <Field label="Ask">
                  <Select
                    label="Bot to ask"
                    options={botOptions(menu.bots)}
                    value={bot}
                    onChange={(id) => {
                      setChosen(id);
                      setThinker(thinker ?? viewed ?? 0);
                    }}
                  />
                </Field>
              )}
            </div>
            {thinker !== null && (
              <Thinking
                thought={thought}
                layers={layers}
                describe={(move) => renderer.describe(move, frame)}
              />
            )}
          </Panel>
        )}
        <Curves renderer={renderer} tape={tape} names={names} head={head} />
      </aside>
      {menu && taking !== undefined && (
        <TakeOver
          source={source}
          menu={menu}
          step={taking}
          moment={`${renderer.step} ${whole(taking)}`}
          seats={seats.filter(([seat]) => !standings[seat]?.out)}
          viewed={viewed}
          onClose={() => setTaking(undefined)}
        />
      )}
    </div>
  );
}

/** A browser has no clipboard for a page on another machine, which then gets the link to copy. */
function CopyLink({ to }: { to: string }) {
  const [copied, setCopied] = useState<string>();
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(location.origin + to);
      setCopied(to);
    } catch {
      prompt("A link to this moment", location.origin + to);
    }
  };
  return copied === to ? (
    <IconButton icon="check" label="The link is copied" onClick={copy} />
  ) : (
    <IconButton icon="link" label="Copy a link to this moment" onClick={copy} />
  );
}
