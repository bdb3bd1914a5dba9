import { address, type GameLine } from "../../app/api";
import { verdict } from "../../arena/parts";
import { rendererOf } from "../../games";
import { Players } from "../../ui/colours";
import { counted } from "../../ui/format";
import { Icon } from "../../ui/Icon";

/** Stored games, each a link to its replay. One with a fault opens at the fault. */
export function GameList({ games, runs = false }: { games: GameLine[]; runs?: boolean }) {
  return (
    <ul class="games">
      {games.map((game) => {
        const [fault] = game.faults;
        const source = `run-${game.run}-${game.number}`;
        return (
          <li key={source}>
            <a href={address(`/watch/${source}`, { t: fault && Math.max(0, fault.step) })}>
              <span class="quiet number">
                {runs ? `Run ${game.run}, game` : "Game"} {game.number}
              </span>
              <Players names={game.names} palette={rendererOf(game.game).palette} />
              <span class="ending">
                {fault && <span class="tag bad">Fault: {fault.kind}</span>}
                {!game.rated && <span class="tag">Not rated</span>}
                <bdi>{verdict(game.game, game, game.names, Boolean(fault))}</bdi>
              </span>
              <span class="quiet length">{counted(game.steps, rendererOf(game.game).step)}</span>
              <Icon name="next" />
            </a>
          </li>
        );
      })}
    </ul>
  );
}
