import { useGet, useTitle } from "../../app/hooks";
import { titleOf } from "../../games";
import { counted } from "../../ui/format";
import { Icon } from "../../ui/Icon";
import { Empty, Loading, Problem } from "../../ui/states";

interface Line {
  league: number;
  title: string;
  game: string;
  season: number;
  entrants: number;
  games: number;
}

export function LeaguesPage() {
  const { data: leagues, error } = useGet<Line[]>("leagues", 3000);
  useTitle("Leagues");
  return (
    <div class="page">
      <header class="heading">
        <div>
          <h1>Leagues</h1>
          <p>Standings for a folder of bots, kept up as they change.</p>
        </div>
      </header>
      <Problem text={error} />
      {!leagues && !error && <Loading />}
      {leagues?.length === 0 && (
        <Empty icon="people" title="No leagues yet">
          <p>Start one in a terminal, and it shows here.</p>
          <code>sparring league GAME FOLDER</code>
        </Empty>
      )}
      {leagues && leagues.length > 0 && (
        <ul class="card flush games runs">
          {leagues.map((each) => (
            <li key={each.league}>
              <a href={`/leagues/${each.league}`}>
                <b class="number">Season {each.season}</b>
                <span class="about">
                  <bdi>{each.title}</bdi>
                  <span class="quiet">
                    {titleOf(each.game)} · {counted(each.entrants, "bot")}
                  </span>
                </span>
                <span class="progress quiet">{counted(each.games, "game")}</span>
                <Icon name="next" />
              </a>
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}
