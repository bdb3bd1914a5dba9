import type { GameLine } from "../../app/api";
import { useAbout, useGet, useTitle } from "../../app/hooks";
import { Icon, type IconName } from "../../ui/Icon";
import { Empty, Loading, Problem } from "../../ui/states";
import { Running } from "../play/Running";
import { openFile } from "./FileDrop";
import { GameList } from "./GameList";

function Way({ icon, title, text }: { icon: IconName; title: string; text: string }) {
  return (
    <>
      <span class="emblem">
        <Icon name={icon} />
      </span>
      <b>{title}</b>
      <span class="quiet">{text}</span>
    </>
  );
}

export function LibraryPage() {
  const hosted = useAbout().public;
  const title = hosted ? "My games" : "Watch";
  const { data: games, error } = useGet<GameLine[]>("recent", 5000);
  useTitle(title);
  return (
    <div class="page">
      <header class="heading">
        <div>
          <h1>{title}</h1>
          <p>
            {hosted
              ? "The games that this browser has played here."
              : "Step through any game, see what a bot makes of it, or take it over."}
          </p>
        </div>
      </header>
      {!hosted && (
        <div class="ways">
          <label class="card way dashed">
            <Way
              icon="upload"
              title="Open a replay"
              text="Drop its file anywhere, or choose one."
            />
            <input
              class="unseen"
              type="file"
              onChange={({ currentTarget }) => {
                const file = currentTarget.files?.[0];
                if (file) openFile(file);
                currentTarget.value = "";
              }}
            />
          </label>
          <a class="card way" href="/watch/new">
            <Way
              icon="bot"
              title="Bots against bots"
              text="Start a live game, and look into their heads."
            />
          </a>
        </div>
      )}
      <Running />
      <section class="card flush">
        <header>
          <h2>Newest games</h2>
          {!hosted && <a href="/runs">All runs</a>}
        </header>
        <Problem text={error} />
        {!games && !error && <Loading />}
        {games && <GameList games={games} runs={!hosted} />}
        {games?.length === 0 && (
          <Empty icon="swords" title="No games yet">
            <a href="/play">Play one, and it will be here</a>
          </Empty>
        )}
      </section>
    </div>
  );
}
