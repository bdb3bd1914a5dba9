/** A person's game, here or in a room. */

import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Status } from "../../app/api";
import { useKeys, useLatest, useMenu, useTitle } from "../../app/hooks";
import { type Live, type Update, useLive, useOverlay } from "../../app/live";
import { go } from "../../app/router";
import { LiveAdjustments } from "../../arena/BotOptions";
import { OverlayPanel, useLayers } from "../../arena/OverlayPanel";
import { KeysPanel, Notices, Panel } from "../../arena/parts";
import { Scoreboard } from "../../arena/Scoreboard";
import { rendererOf } from "../../games";
import { Button, Dialog, Select, speedOptions } from "../../ui/controls";
import { Empty, Failure, Loading } from "../../ui/states";
import { Banner } from "./Banner";
import { Limits } from "./Limits";
import { NextSteps } from "./NextSteps";
import { Chat, Leave, Waiting } from "./RoomPage";
import { PLAYING_SPEEDS } from "./SetupPage";

export function GamePage({ id }: { id: string }) {
  const newest = useRef<unknown>(null);
  // Before `useLive`, so that on leaving it is said before the socket closes.
  useLayoutEffect(() => () => latest.current.send("away"), []);
  const live = useLive(id, null, ({ frame }) => {
    newest.current = frame;
  });
  const latest = useLatest(live);
  const { status, update } = live;
  const betweenBots = status?.seat === null && !status.room;
  useTitle(status?.room ? `Room ${status.room.name}` : "Playing");
  useEffect(() => {
    if (betweenBots) go(`/watch/live-${id}`, { replace: true });
  }, [betweenBots]);

  if (status?.phase === "failed" || (live.link === "gone" && !update)) {
    return (
      <Empty
        icon="flag"
        title={status?.phase === "failed" ? "The game cannot go on" : "This game is over"}
      >
        <Notices live={live} />
        <NextSteps id={id} live={live} />
      </Empty>
    );
  }
  if (status?.room && status.phase === "lobby") {
    return (
      <div class="page narrow">
        <header class="heading">
          <div>
            <h1>
              Room <bdi>{status.room.name}</bdi>
            </h1>
            <p>The game starts once enough players have voted.</p>
          </div>
          <Leave id={id} />
        </header>
        <Notices live={live} />
        <Waiting room={status.room} send={live.send} />
        <div class="card">
          <Chat game={status.game} room={status.room} send={live.send} />
        </div>
        <Limits inRoom />
      </div>
    );
  }
  if (!status || !update) {
    return <Loading>{live.link === "down" ? "The server does not answer" : "Joining"}</Loading>;
  }
  return <Game live={live} status={status} update={update} newest={() => newest.current} />;
}

interface Props {
  live: Live;
  status: Status;
  update: Update;
  newest(): unknown;
}

function Game({ live, status, update, newest }: Props) {
  const renderer = rendererOf(status.renderer);
  const { seat, phase, room } = status;
  const going = ["countdown", "running", "paused"].includes(phase) && live.link !== "gone";
  const playing = going && seat !== null && !status.out;
  const send = (command: unknown) => live.send("command", command);
  const steer = (command: unknown) => live.send("steer", command);
  const controls = playing ? { seat, pending: update.pending, send, steer } : undefined;
  const session = { phase, newest, pause: (on: boolean) => live.send("pause", on) };
  const [revealing, setRevealing] = useState(false);
  const rival = playing && status.revealsOverlay && !status.coach ? Number(seat === 0) : null;
  const coached = playing && status.coach ? seat : null;
  const overlaySeat = revealing ? rival : coached;
  const asking = overlaySeat === null ? null : { source: `live-${status.id}`, seat: overlaySeat };
  const overlayState = useOverlay(asking, update.step, useMenu(status.game));
  const layers = useLayers(overlayState.overlay);
  const describe = (move: unknown) =>
    update.problem ? JSON.stringify(move) : renderer.describe(move, update.frame);
  const overlayPanel = <OverlayPanel state={overlayState} layers={layers} describe={describe} />;
  const [surrendering, setSurrendering] = useState(false);
  const pause = () => live.send("pause", phase !== "paused");
  useKeys(({ key, code }) => {
    if (code === "KeyP" && going && !room) pause();
    else if (key === "Escape" && playing) setSurrendering(true);
    else return false;
    return true;
  });
  const keys = [
    ...renderer.keys,
    room ? (["Enter", "Chat"] as const) : (["P", "Pause"] as const),
    ["Esc", "Surrender"] as const,
  ];

  return (
    <div class="arena" data-phase={phase} data-step={update.step}>
      <div class="board-area">
        {update.problem ? (
          <Failure title="The board cannot be drawn" cause={update.problem} />
        ) : (
          <renderer.Board
            frame={update.frame}
            names={status.names}
            characters={status.characters}
            over={!going && phase !== "loading"}
            pace={phase === "running" && going ? status.speed : 0}
            controls={controls}
            session={session}
            overlay={layers.shown}
            overlaySeat={overlaySeat}
            rulers={overlaySeat !== null}
          />
        )}
        <Banner live={live} status={status} />
      </div>
      <aside class="side">
        <Scoreboard
          renderer={renderer}
          step={update.step}
          names={status.names}
          sides={status.sides}
          characters={status.characters}
          scores={update.problem ? [] : renderer.scores(update.frame)}
          own={seat}
        />
        <Notices live={live} />
        <div class="panel">
          {going && (
            <div class="row controls">
              {!room && (
                <>
                  <Button icon={phase === "paused" ? "play" : "pause"} onClick={pause}>
                    {phase === "paused" ? "Go on" : "Pause"}
                  </Button>
                  <Select
                    label="Speed"
                    options={speedOptions(PLAYING_SPEEDS, status.speed)}
                    value={status.speed}
                    onChange={(speed) => live.send("speed", speed)}
                  />
                </>
              )}
              {playing && (
                <Button icon="flag" onClick={() => setSurrendering(true)}>
                  Surrender
                </Button>
              )}
              {room && !playing && <Leave id={status.id} />}
              {status.out && !room && (
                <Button onClick={() => live.send("end")}>End the game</Button>
              )}
            </div>
          )}
          {!going && phase !== "loading" && <NextSteps id={status.id} live={live} />}
          {playing && !room && <Limits />}
        </div>
        {coached !== null && <Panel title={`What ${status.coach} would do`}>{overlayPanel}</Panel>}
        {rival !== null && (
          <div class="panel">
            <Button icon="bulb" pressed={revealing} onClick={() => setRevealing(!revealing)}>
              Show what the bot thinks
            </Button>
            {revealing && overlayPanel}
          </div>
        )}
        <LiveAdjustments live={live} />
        {room && <Chat game={status.game} room={room} send={live.send} />}
        <KeysPanel keys={keys} />
      </aside>
      {surrendering && playing && (
        <Dialog title="Surrender?" onClose={() => setSurrendering(false)}>
          <p class="quiet">The game counts as lost. It goes on while you decide.</p>
          <div class="row">
            <Button onClick={() => setSurrendering(false)}>Play on</Button>
            <Button primary icon="flag" onClick={() => live.send("surrender")}>
              Surrender
            </Button>
          </div>
        </Dialog>
      )}
    </div>
  );
}
