/** Watching one game: a stored one, an upload, or a live one between bots. */

import { useEffect, useMemo, useState } from "preact/hooks";
import { address, type Bot, type Menu, type Replay } from "../../app/api";
import { useAbout, useGet, useKeys, useTitle } from "../../app/hooks";
import { useOverlay } from "../../app/live";
import { asked, askedNumber, go, useAddress } from "../../app/router";
import { LiveAdjustments } from "../../arena/BotOptions";
import { OverlayPanel, useLayers } from "../../arena/OverlayPanel";
import { Notices, Panel, StartingBots, UNFINISHED, verdict } from "../../arena/parts";
import { Scoreboard } from "../../arena/Scoreboard";
import { paceOf, rendererOf } from "../../games";
import { toldApart } from "../../ui/colours";
import { Button, botOptions, Field, IconButton, Select } from "../../ui/controls";
import { whole } from "../../ui/format";
import { Icon } from "../../ui/Icon";
import { Failure, Loading, Note } from "../../ui/states";
import { NextSteps } from "../play/NextSteps";
import { TurningMarks, TurningPoints, useReview } from "../review/TurningPoints";
import { Curves } from "./Curves";
import { TakeOver } from "./TakeOver";
import { Transport, usePlayhead } from "./Transport";
import { useFrames } from "./useFrames";

function Missing({ cause }: { cause: string }) {
  return (
    <Failure title="This game cannot be shown" cause={cause}>
      <a href="/watch">Choose another</a>
    </Failure>
  );
}

export function ReplayPage({ source }: { source: string }) {
  const { data: replay, error } = useGet<Replay>(`replays/${encodeURIComponent(source)}`);
  useTitle(replay?.title ?? "Watch");
  if (error) return <Missing cause={error} />;
  return replay ? <Watching source={source} replay={replay} /> : <Loading />;
}

/** The bot that played under that name, perhaps with options of its own. */
function namesake({ bots }: Menu, name = ""): Bot | undefined {
  const isKin = (stem: string) =>
    name.startsWith(stem) && /^($|[:,#])/.test(name.slice(stem.length));
  const kin = bots.filter((bot) => isKin(bot.name));
  return kin.toSorted((a, b) => b.name.length - a.name.length)[0];
}

/** That bot, or else the best one that has levels. */
function likeliest(menu: Menu, name = ""): string {
  return (namesake(menu, name) ?? menu.bots.findLast((bot) => bot.level))?.id ?? menu.defaultBot;
}

function Watching({ source, replay }: { source: string; replay: Replay }) {
  const about = useAbout();
  const offered = replay.menu;
  const menu = about.public ? undefined : offered;
  const renderer = rendererOf(offered.renderer);
  const askedSeat = (key: string) => {
    const seat = askedNumber(key);
    return seat !== null && seat < replay.names.length ? seat : null;
  };

  const [overlaySeat, setOverlaySeat] = useState(menu ? askedSeat("think") : null);
  const first = askedSeat("view") ?? (renderer.seesAll ? null : (overlaySeat ?? 0));
  const [viewed, setViewed] = useState(first);
  // With no view of everything, an overlay fits only the view of its own seat.
  const view = (seat: number | null) => {
    setViewed(seat);
    if (!renderer.seesAll && overlaySeat !== null) setOverlaySeat(seat);
  };
  const askSeat = (seat: number | null) => {
    setOverlaySeat(seat);
    if (!renderer.seesAll && seat !== null) setViewed(seat);
  };
  const { frames, error, live } = useFrames(source, viewed, renderer);
  const names = live?.status?.names ?? replay.names;
  const seats = names.map((name, seat): [number, string] => [seat, name || "Anonymous"]);
  const characters =
    live?.status?.characters ??
    toldApart(names.map((name) => namesake(offered, name)?.character ?? null));
  const tempo = { stepSeconds: offered.stepSeconds, pace: paceOf(offered.renderer) };
  const last = frames ? frames.length - 1 : replay.length;
  const head = usePlayhead(askedNumber("t"), last, tempo, live);
  const { step } = head;
  const frame = useMemo(() => frames?.at(step), [frames, step]);

  const [chosen, setChosen] = useState(asked("bot"));
  const bot = live ? undefined : (chosen ?? likeliest(offered, names[overlaySeat ?? 0]));
  const overlayState = useOverlay(
    overlaySeat === null ? null : { source, seat: overlaySeat, bot },
    step,
    menu,
  );
  const layers = useLayers(overlayState.overlay);
  const review = useReview(source);
  const [spotlight, setSpotlight] = useState<number | null>(null);
  const [taking, setTaking] = useState<number>();

  const place = { view: viewed, think: overlaySeat, bot: overlaySeat === null ? null : chosen };
  const link = address(`/watch/${live?.stored ?? source}`, { t: step, ...place });
  useAddress(head.following ? address(`/watch/${source}`, place) : link);
  useEffect(() => {
    if (live?.stored) go(link, { replace: true }); // The bots have left, and the store has it.
  }, [live?.stored]);

  const views: [number | null, string][] = [
    ...(renderer.seesAll ? [[null, "Everything"] as [null, string]] : []),
    ...seats.map(([seat, name]): [number, string] => [
      seat,
      `Seen by ${name === "You" ? "you" : name}`,
    ]),
  ];
  useKeys(({ code }) => {
    const next = views[(views.findIndex(([seat]) => seat === viewed) + 1) % views.length];
    if (code === "KeyV" && next) view(next[0]);
    return code === "KeyV";
  });

  if (error) return <Missing cause={error} />;
  if (!frames || frame === undefined) return <Loading>Playing the game through</Loading>;
  const scores = frames.scores(step);
  const outcome = live ? live.status?.outcome : replay.outcome;
  const faulted = replay.faults.length > 0 || Boolean(live?.status?.faulted);
  const ended = Boolean(outcome) && step === last;
  return (
    <div class="arena" data-step={step}>
      <div class="board-area">
        <renderer.Board
          frame={frame}
          names={names}
          characters={characters}
          over={ended}
          pace={head.playing && !ended ? head.speed : 0}
          overlay={layers.shown}
          overlaySeat={overlaySeat}
          spotlight={spotlight}
          rulers={overlaySeat !== null}
        />
        {live?.status?.phase === "loading" && <StartingBots />}
        {outcome && ended && (
          <div class="banner slim" role="status">
            <Icon name={outcome.scores.includes(1) ? "crown" : "flag"} />
            <bdi>{verdict(offered.renderer, outcome, names, faulted)}</bdi>
          </div>
        )}
        <Transport head={head} unit={renderer.step}>
          <TurningMarks review={review} head={head} unit={renderer.step} />
        </Transport>
      </div>
      <aside class="side">
        <header class="panel row title">
          <h1>
            {replay.run ? (
              <a href={`/runs/${replay.run}`}>{replay.title}</a>
            ) : (
              <bdi>{replay.title}</bdi>
            )}
          </h1>
          <CopyLink to={live?.status?.stored ? link.replace(source, live.status.stored) : link} />
          <a
            class="icon-button"
            href={`/api/replays/${encodeURIComponent(source)}/file`}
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
          sides={replay.sides}
          characters={characters}
          scores={scores}
          onPoint={setSpotlight}
        />
        {live ? (
          <Notices live={live} />
        ) : (
          <div class="notices">
            {replay.faults.map(({ seat, step: at, kind, message, detail }) => {
              const when = at < 0 ? "" : ` at ${renderer.step} ${whole(at)}`;
              const text = `${names[seat]} faulted${when} (${kind}): ${message}`;
              return <Note key={`${seat} ${at}`} kind="error" text={text} detail={detail} />;
            })}
          </div>
        )}
        {live?.status && ["over", "failed"].includes(live.status.phase) && (
          <div class="panel">
            <NextSteps id={live.status.id} live={live} />
          </div>
        )}
        {live && <LiveAdjustments live={live} />}
        <TurningPoints review={review} head={head} unit={renderer.step} names={names} />
        <div class="panel row controls">
          <Select label="Point of view" options={views} value={viewed} onChange={view} />
          {menu && (
            <Button
              icon="swords"
              disabled={ended && outcome?.reason !== UNFINISHED}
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
                  label="Overlay in the seat of"
                  options={[[null, "Nobody"], ...seats]}
                  value={overlaySeat}
                  onChange={askSeat}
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
                      setOverlaySeat(overlaySeat ?? viewed ?? 0);
                    }}
                  />
                </Field>
              )}
            </div>
            {overlaySeat !== null && (
              <OverlayPanel
                state={overlayState}
                layers={layers}
                describe={(move) => renderer.describe(move, frame)}
              />
            )}
          </Panel>
        )}
        <Curves
          renderer={renderer}
          frames={frames}
          names={names}
          characters={characters}
          head={head}
        />
      </aside>
      {menu && taking !== undefined && (
        <TakeOver
          source={source}
          menu={menu}
          step={taking}
          moment={`${renderer.step} ${whole(taking)}`}
          seats={seats.filter(([seat]) => !scores[seat]?.out)}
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
