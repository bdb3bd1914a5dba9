import type { Status } from "../../app/api";
import { useGet } from "../../app/hooks";
import { clock } from "../../arena/Scoreboard";
import { rendererOf } from "../../games";
import { Players } from "../../ui/colours";

/** Ways back into the games that are going on: those of people, or those between bots. */
export function Running({ betweenBots }: { betweenBots: boolean }) {
  const { data = [] } = useGet<(Status & { step: number })[]>("games", 2000);
  return data
    .filter((game) => (game.seat === null) === betweenBots)
    .map((game) => (
      <a
        key={game.id}
        class="running card"
        href={betweenBots ? `/watch/live-${game.id}` : `/play/${game.id}`}
      >
        <span class="tag live">Live</span>
        <Players names={game.names} palette={rendererOf(game.renderer).palette} />
        <span class="quiet">{clock(rendererOf(game.renderer), game.step)}</span>
        <b>{betweenBots ? "Watch" : "Rejoin"}</b>
      </a>
    ));
}
