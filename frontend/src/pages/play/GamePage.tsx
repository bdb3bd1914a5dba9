/** A person's game, here or in a room. */

import { useEffect, useRef, useState } from "preact/hooks";
import type { Status } from "../../app/api";
import { useAction, useKeys, useMenu, useTitle } from "../../app/hooks";
import { type Live, type Update, useLive, useThought } from "../../app/live";
import { go } from "../../app/router";
import { KeysPanel, Notices, Panel } from "../../arena/parts";
import { Scoreboard } from "../../arena/Scoreboard";
import { Thinking, useLayers } from "../../arena/Thinking";
import { rendererOf } from "../../games";
import { Button, Dialog, Select, speedOptions } from "../../ui/controls";
import { Empty, Loading, Problem } from "../../ui/states";
import { Banner, Onward, rematch } from "./Banner";
import { Chat, Waiting } from "./RoomPage";
import { PLAYING_SPEEDS } from "./SetupPage";

export function GamePage({ id }: { id: string }) {
  const newest = useRef<unknown>(null);
  const live = useLive(id, null, ({ frame }) => {
    newest.current = frame;
  });
  const { status, update } = live;
  const betweenBots = status?.seat === null && !status.room;
  useTitle(status?.room ? `Room ${status.room.name}` : "Playing");
  useEffect(() => {
    if (betweenBots) go(`/watch/live-${id}`, { replace: true });
  }, [betweenBots]);

  if (status?.phase === "failed" || (live.link === "gone" && !update)) {
    return (
      <Empty icon="flag" title={status ? "The game cannot go on" : "This game is over"}>
        <Notices live={live} />
        <div class="row wrap">
          {live.stored && (
            <a class="button" href={`/watch/${live.stored}`}>
              Watch the replay
            </a>
          )}
          <a class="button primary" href="/play">
            New game
          </a>
        </div>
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
        </header>
        <Notices live={live} />
        <Waiting room={status.room} send={live.send} />
        <div class="card">
          <Chat room={status.room} send={live.send} />
        </div>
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
  const renderer = rendererOf(status.game);
  const { seat, phase, room } = status;
  const going = ["countdown", "running", "paused"].includes(phase) && live.link !== "gone";
  const playing = going && seat !== null && !status.out;
  const send = (command: unknown) => live.send("command", command);
  const steer = (command: unknown) => live.send("steer", command);
  const hand = playing ? { seat, pending: update.pending, send, steer } : undefined;
  const again = useAction(() => rematch(status));
  const table = {
    phase,
    newest,
    pause: (on: boolean) => live.send("pause", on),
    rematch: again.run,
  };
  const [prying, setPrying] = useState(false);
  const rival = playing && status.candid && !status.coach ? Number(seat === 0) : null;
  const coached = playing && status.coach ? seat : null;
  const thinker = prying ? rival : coached;
  const asking = thinker === null ? null : { source: `live-${status.id}`, seat: thinker };
  const thought = useThought(asking, update.step, useMenu(status.game));
  const layers = useLayers(thought.overlay);
  const describe = (move: unknown) => renderer.describe(move, update.frame);
  const thinking = <Thinking thought={thought} layers={layers} describe={describe} />;
  const [giving, setGiving] = useState(false);
  const pause = () => live.send("pause", phase !== "paused");
  useKeys(({ key, code }) => {
    if (code === "KeyP" && going && !room) pause();
    else if (key === "Escape" && playing) setGiving(true);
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
      <div class="stage">
        <renderer.Board
          frame={update.frame}
          names={status.names}
          pace={phase === "running" && going ? status.speed : 0}
          hand={hand}
          table={table}
          overlay={layers.shown}
          thinker={thinker}
          rulers={thinker !== null}
        />
        <Banner live={live} status={status} />
      </div>
      <aside class="side">
        <Scoreboard
          renderer={renderer}
          step={update.step}
          names={status.names}
          sides={status.sides}
          standings={renderer.standings(update.frame)}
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
                <Button icon="flag" onClick={() => setGiving(true)}>
                  Surrender
                </Button>
              )}
              {status.out && !room && (
                <Button onClick={() => live.send("end")}>End the game</Button>
              )}
            </div>
          )}
          <Problem text={again.error} />
          {!going && phase !== "loading" && <Onward live={live} status={status} />}
        </div>
        {coached !== null && <Panel title={`What ${status.coach} would do`}>{thinking}</Panel>}
        {rival !== null && (
          <div class="panel">
            <Button icon="bulb" pressed={prying} onClick={() => setPrying(!prying)}>
              Show what the bot thinks
            </Button>
            {prying && thinking}
          </div>
        )}
        {room && <Chat room={room} send={live.send} />}
        <KeysPanel keys={keys} />
      </aside>
      {giving && playing && (
        <Dialog title="Surrender?" onClose={() => setGiving(false)}>
          <p class="quiet">The game counts as lost. It goes on while you decide.</p>
          <div class="row">
            <Button onClick={() => setGiving(false)}>Play on</Button>
            <Button primary icon="flag" onClick={() => live.send("surrender")}>
              Surrender
            </Button>
          </div>
        </Dialog>
      )}
    </div>
  );
}
