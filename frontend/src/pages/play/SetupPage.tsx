import { useEffect, useState } from "preact/hooks";
import { type Menu, post } from "../../app/api";
import { useAbout, useAction, useKept, useLoad, useTitle } from "../../app/hooks";
import { rendererOf, titleOf } from "../../games";
import {
  Button,
  botOptions,
  Field,
  IconButton,
  Segments,
  Select,
  speedOptions,
} from "../../ui/controls";
import { Failure, Loading, Problem } from "../../ui/states";
import { Limits } from "./Limits";
import {
  charactersOf,
  fits,
  inMode,
  type Mode,
  ownName,
  type Plan,
  setup,
  start,
  usualPlan,
} from "./plan";
import { Running } from "./Running";
import { Seats } from "./Seats";

export const PLAYING_SPEEDS = [0.25, 0.5, 1, 2, 3, 4];
export const WATCHING_SPEEDS = [0.5, 1, 2, 4, 8, 16, 32];

/** Straight into the game that the command line described. */
export function QuickStart() {
  const { games, seed, speed } = useAbout();
  const begin = useAction(async (menu: Menu) => {
    await start(menu, usualPlan(menu, false, speed), ownName(), { seed, replace: true });
  });
  useEffect(() => games[0] && begin.run(games[0]), []);
  if (!begin.error) return <Loading>Setting up the game</Loading>;
  return (
    <Failure title="The game cannot start" cause={begin.error}>
      <a href="/play">Choose another</a>
    </Failure>
  );
}

export function SetupPage({ betweenBots = false }) {
  const about = useAbout();
  const [game, setGame] = useKept("game", "");
  const menu = about.games.find((each) => each.name === game) ?? about.games[0];
  useTitle(betweenBots ? "Bots against bots" : "Play");
  if (!menu) return <Failure title="There is nothing to play" cause="No game is installed." />;
  return (
    <div class="page">
      <header class="heading">
        <div>
          <h1>{betweenBots ? "Bots against bots" : `Play ${titleOf(menu.name, menu.renderer)}`}</h1>
          <p>
            {betweenBots
              ? "Set up a game, and watch it live with what each bot is thinking."
              : (rendererOf(menu.renderer).subtitle ?? (menu.about || "Choose your opponents."))}
          </p>
        </div>
        {about.games.length > 1 && (
          <Segments
            label="Game"
            options={about.games.map(
              ({ name, renderer }) => [name, titleOf(name, renderer)] as const,
            )}
            value={menu.name}
            onChange={setGame}
          />
        )}
        {about.rooms[menu.name] && !betweenBots && (
          <a class="button" href="/room">
            Join a room
          </a>
        )}
      </header>
      <Running />
      <Setup key={menu.name} menu={menu} betweenBots={betweenBots} />
    </div>
  );
}

function Setup({ menu, betweenBots }: { menu: Menu; betweenBots: boolean }) {
  const about = useAbout();
  const people = Number(!betweenBots);
  const [typed, setName] = useKept("name", "");
  const name = betweenBots ? null : typed;
  // A server that was started with other bots or teams begins afresh.
  const own = menu.bots.filter((bot) => bot.own).map((bot) => bot.name);
  const key = ["plan", menu.name, people, about.public, menu.opponents, own, menu.givenTeams].join(
    ".",
  );
  const [kept, setPlan] = useKept<Plan | null>(key, null);
  const plan = kept && fits(kept, menu, people) ? kept : usualPlan(menu, betweenBots, about.speed);
  const begin = useAction(() => start(menu, plan, name, { seed: about.seed }));
  const modes: [Mode, string][] = [
    ["duel", "Duel"],
    ["crowd", "Free-for-all"],
  ];
  if (menu.teams) modes.push(["teams", "Teams"]);

  return (
    <div class="setup">
      <form
        class="card"
        onSubmit={(event) => {
          event.preventDefault();
          begin.run();
        }}
      >
        {menu.most > 2 && menu.least <= 2 && (
          <Segments
            label="Kind of game"
            options={modes}
            value={plan.mode}
            onChange={(mode) => setPlan(inMode(plan, mode, menu, people))}
          />
        )}
        <Seats menu={menu} plan={plan} onChange={setPlan} name={name} onName={setName} />
        <div class="fields">
          {Object.entries(menu.choices).map(([heading, labels]) => (
            <Field key={heading} label={heading} wide={(labels[0]?.length ?? 0) > 14}>
              <Select
                label={heading}
                options={labels.map((label) => [label, label] as const)}
                value={plan.chosen[heading] ?? labels[0] ?? ""}
                onChange={(label) =>
                  setPlan({ ...plan, chosen: { ...plan.chosen, [heading]: label } })
                }
              />
            </Field>
          ))}
          <Field label="Speed">
            <Select
              label="Speed"
              options={speedOptions(betweenBots ? WATCHING_SPEEDS : PLAYING_SPEEDS, plan.speed)}
              value={plan.speed}
              onChange={(speed) => setPlan({ ...plan, speed })}
            />
          </Field>
          {!betweenBots && !about.public && (
            <Field label="Coach: shows what it would do" wide>
              <Select<string | null>
                label="Coach"
                options={[[null, "None"], ...botOptions(menu.bots)]}
                value={plan.coach}
                onChange={(coach) => setPlan({ ...plan, coach })}
              />
            </Field>
          )}
        </div>
        {!betweenBots && <Limits />}
        <Problem text={begin.error} />
        <Button primary icon={betweenBots ? "eye" : "swords"} disabled={begin.busy}>
          Start the game
        </Button>
      </form>
      <Preview menu={menu} plan={plan} name={name} />
      {!betweenBots && (
        <ol class="rules">
          {rendererOf(menu.renderer).rules.map((line) => (
            <li key={line}>{line}</li>
          ))}
        </ol>
      )}
    </div>
  );
}

function Preview({ menu, plan, name }: { menu: Menu; plan: Plan; name: string | null }) {
  const { Board, seesAll, previews = seesAll, caption } = rendererOf(menu.renderer);
  const [round, setRound] = useState(0);
  const body = setup(menu, plan, name && "");
  const key = JSON.stringify([round, { ...body, bots: body.bots.length }]);
  const { data, error } = useLoad(previews ? key : null, () => post<unknown>("preview", body));
  if (!previews) return null;
  return (
    <aside class="preview" aria-label="The start">
      <div class="picture">
        {data !== undefined && (
          <Board frame={data} characters={charactersOf(menu, plan, Number(name !== null))} still />
        )}
        <Problem text={error} />
      </div>
      {caption && (
        <div class="row caption">
          <span class="quiet">{caption}</span>
          <IconButton icon="shuffle" label="Show another" onClick={() => setRound(round + 1)} />
        </div>
      )}
    </aside>
  );
}
