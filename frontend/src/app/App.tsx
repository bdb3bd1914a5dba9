import type { ComponentChildren } from "preact";
import { useErrorBoundary } from "preact/hooks";
import { rendererOf } from "../games";
import { DataPage } from "../pages/data/DataPage";
import { LeaguePage } from "../pages/leagues/LeaguePage";
import { LeaguesPage } from "../pages/leagues/LeaguesPage";
import { GamePage } from "../pages/play/GamePage";
import { RoomPage } from "../pages/play/RoomPage";
import { WayBack } from "../pages/play/Running";
import { QuickStart, SetupPage } from "../pages/play/SetupPage";
import { RunPage } from "../pages/runs/RunPage";
import { RunsPage } from "../pages/runs/RunsPage";
import { FileDrop } from "../pages/watch/FileDrop";
import { LibraryPage } from "../pages/watch/LibraryPage";
import { ReplayPage } from "../pages/watch/ReplayPage";
import { IconButton } from "../ui/controls";
import { Icon, type IconName } from "../ui/Icon";
import { Empty, Failure, Loading } from "../ui/states";
import { type About, cause } from "./api";
import { AboutContext, useGet } from "./hooks";
import { usePlace } from "./router";
import { toggleTheme, useDark } from "./theme";

type Section = [path: string, label: string, icon: IconName];

const PLAY: Section = ["play", "Play", "swords"];
const PUBLIC: Section[] = [PLAY, ["watch", "My games", "eye"]];
const PRIVATE: Section[] = [
  PLAY,
  ["watch", "Watch", "eye"],
  ["runs", "Runs", "podium"],
  ["leagues", "Leagues", "trophy"],
  ["data", "Data", "layers"],
];

function gamePages(about: About) {
  return about.games
    .flatMap((game) => (game.renderer === game.name && rendererOf(game.name).pages) || [])
    .filter((each) => !(each.private && about.public));
}

function sections(about: About): Section[] {
  const own = gamePages(about).map(({ path, label, icon }): Section => [path, label, icon]);
  return [...(about.public ? PUBLIC : PRIVATE), ...own];
}

function page([section = "play", id]: string[], about: About): ComponentChildren {
  if (section === "play") {
    if (!id) return <SetupPage />;
    return id === "new" ? <QuickStart /> : <GamePage key={id} id={id} />;
  }
  if (section === "watch") {
    if (id === "new" && !about.public) return <SetupPage key="bots" betweenBots />;
    return id ? <ReplayPage key={id} source={id} /> : <LibraryPage />;
  }
  if (!about.public) {
    if (section === "room") return <RoomPage name={id ?? ""} />;
    if (section === "runs") return id ? <RunPage key={id} id={id} /> : <RunsPage />;
    if (section === "leagues") return id ? <LeaguePage key={id} id={id} /> : <LeaguesPage />;
    if (section === "data") return <DataPage tab={id} />;
  }
  const own = gamePages(about).find((each) => each.path === section);
  if (own) return <own.Page />;
  return (
    <Empty icon="mountain" title="There is no page here">
      <a href="/play">Go and play</a>
    </Empty>
  );
}

function Guarded({ children }: { children: ComponentChildren }) {
  const [error] = useErrorBoundary((caught) => console.error(caught));
  return error ? <Failure title="This page has failed" cause={cause(error)} /> : children;
}

export function App() {
  const { path, visit } = usePlace();
  const { data: about, error } = useGet<About>("about");
  const dark = useDark();
  const here = path[0] === "room" ? "play" : (path[0] ?? "play");
  return (
    <div class="app">
      <a class="skip" href="#main">
        Skip to the content
      </a>
      <header class="masthead">
        <a class="brand" href="/play" aria-label="Sparring">
          <img src="/logo.svg" alt="" width="26" height="26" />
          <span>Sparring</span>
        </a>
        <nav aria-label="Pages">
          {about &&
            sections(about).map(([to, label, icon]) => (
              <a key={to} href={`/${to}`} aria-current={to === here ? "page" : undefined}>
                <Icon name={icon} />
                {label}
              </a>
            ))}
        </nav>
        {about && <WayBack path={path} visit={visit} />}
        <IconButton
          icon={dark ? "sun" : "moon"}
          label={dark ? "Light colours" : "Dark colours"}
          onClick={toggleTheme}
        />
      </header>
      <main id="main" tabIndex={-1}>
        {error && <Failure title="Sparring cannot start" cause={error} />}
        {!about && !error && <Loading />}
        {about && (
          <AboutContext.Provider value={about}>
            <Guarded key={visit}>{page(path, about)}</Guarded>
            {!about.public && <FileDrop />}
          </AboutContext.Provider>
        )}
      </main>
    </div>
  );
}
