/** The ways back into games that are going on, or waiting. */

import { useState } from "preact/hooks";
import { get, post, type Status } from "../../app/api";
import { useAbout, useAction, useLoad } from "../../app/hooks";
import { clock } from "../../arena/Scoreboard";
import { rendererOf } from "../../games";
import { Players } from "../../ui/colours";
import { Button, Dialog, IconButton } from "../../ui/controls";
import { Problem } from "../../ui/states";

type Game = Status & { step: number };

const isBetweenBots = (game: Game) => game.seat === null && !game.room;
const addressOf = (game: Game) => `${isBetweenBots(game) ? "/watch/live-" : "/play/"}${game.id}`;

/** They are asked for at once whenever `moment` changes. */
function useGames(moment: number): Game[] {
  return useLoad(String(moment), () => get<Game[]>("games"), 2500).data ?? [];
}

export const leave = (id: string) => post(`games/${id}/leave`);

/** In the masthead: to the person's newest game, from every page but a game's own. */
export function WayBack({ path, visit }: { path: string[]; visit: number }) {
  const game = useGames(visit).findLast((each) => !isBetweenBots(each));
  if (!game || (path[0] === "play" && path[1])) return null;
  return (
    <a class="tag live way-back" href={addressOf(game)}>
      Back to your game
    </a>
  );
}

export function Running() {
  const hosted = useAbout().public;
  const [left, setLeft] = useState(0);
  const [asking, setAsking] = useState<Game>();
  const end = useAction(async (game: Game) => {
    setAsking(undefined);
    await leave(game.id);
    setLeft(left + 1);
  });
  return (
    <>
      {useGames(left).map((game) => {
        const renderer = rendererOf(game.renderer);
        const atStake = game.seat !== null && !game.out && game.step > 0;
        return (
          <div key={game.id} class="running card">
            <a href={addressOf(game)}>
              <span class="tag live">{game.room ? "Room" : hosted ? "Live" : "Waiting"}</span>
              <Players names={game.room?.names ?? game.names} palette={renderer.palette} />
              {game.phase !== "lobby" && <span class="quiet">{clock(renderer, game.step)}</span>}
              <b>{isBetweenBots(game) ? "Watch" : "Rejoin"}</b>
            </a>
            <IconButton
              icon="close"
              label="End this game"
              onClick={() => (atStake ? setAsking(game) : end.run(game))}
            />
          </div>
        );
      })}
      <Problem text={end.error} />
      {asking && (
        <Dialog title="Surrender?" onClose={() => setAsking(undefined)}>
          <p class="quiet">The game counts as lost.</p>
          <div class="row">
            <Button onClick={() => setAsking(undefined)}>Keep it</Button>
            <Button primary icon="flag" onClick={() => end.run(asking)}>
              Surrender
            </Button>
          </div>
        </Dialog>
      )}
    </>
  );
}
