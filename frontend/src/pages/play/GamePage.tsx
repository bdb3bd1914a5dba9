/** A person's game, here or in a room. */

import { useEffect, useState } from "preact/hooks";
import type { Status } from "../../app/api";
import { useKeys, useTitle } from "../../app/hooks";
import { type Live, type Update, useLive, useThought } from "../../app/live";
import { go } from "../../app/router";
import { Notices, Panel } from "../../arena/parts";
import { Scoreboard } from "../../arena/Scoreboard";
import { Thinking, useLayers } from "../../arena/Thinking";
import { rendererOf } from "../../games";
import { Button, Dialog, Keys, Select, speedOptions } from "../../ui/controls";
import { Empty, Loading } from "../../ui/states";
import { Banner, Onward } from "./Banner";
import { Chat, Waiting } from "./RoomPage";
import { PLAYING_SPEEDS } from "./SetupPage";

export function GamePage({ id }: { id: string }) {
  const live = useLive(id, null);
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
  return <Game live={live} status={status} update={update} />;
}

function Game({ live, status, update }: { live: Live; status: Status; update: Update }) {
  const renderer = rendererOf(status.game);
  const { seat, phase, room } = status;
  const going = ["countdown", "running", "paused"].includes(phase) && live.link !== "gone";
  const playing = going && seat !== null && !status.out;
  const send = (command: unknown) => live.send("command", command);
  const hand = playing ? { seat, pending: update.pending, send } : undefined;
  const coached = playing && status.coach ? { source: `live-${status.id}`, seat } : null;
  const thought = useThought(coached, update.step);
  const layers = useLayers(thought.overlay);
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
          hand={hand}
          overlay={layers.shown}
          rulers={Boolean(coached)}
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
          {!going && phase !== "loading" && <Onward live={live} status={status} />}
        </div>
        {coached && (
          <Panel title={`What ${status.coach} would do`}>
            <Thinking
              thought={thought}
              layers={layers}
              describe={(move) => renderer.describe(move, update.frame)}
            />
          </Panel>
        )}
        {room && <Chat room={room} send={live.send} />}
        <details class="panel keyboard" open>
          <summary>Keys</summary>
          <Keys keys={keys} />
        </details>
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
