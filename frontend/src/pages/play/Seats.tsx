/** Who is to play: the person's name, each bot with its level and its options, and the teams. */

import { useState } from "preact/hooks";
import { type Adjustable, address, type Bot, type Menu, post } from "../../app/api";
import { useAbout, useGet, useLoad } from "../../app/hooks";
import { BotOptions, SaveBot, type Values } from "../../arena/BotOptions";
import { hueOf } from "../../games";
import { Swatch } from "../../ui/colours";
import { Button, IconButton, Segments, Select } from "../../ui/controls";
import { Problem } from "../../ui/states";
import { charactersOf, type Entrant, type Plan, resized, setup } from "./plan";

interface Props {
  menu: Menu;
  plan: Plan;
  onChange(plan: Plan): void;
  /** Null for a game between bots. */
  name: string | null;
  onName(name: string): void;
}

export function NameField(props: {
  name: string;
  onName(name: string): void;
  limit?: number;
  required?: boolean;
}) {
  return (
    <input
      aria-label="Your name"
      placeholder="Your name"
      maxLength={props.limit ?? 40}
      required={props.required}
      value={props.name}
      onInput={(event) => props.onName(event.currentTarget.value)}
    />
  );
}

function BotChoice(props: { menu: Menu; bot: Bot; nth: number; onChange(bot: Bot): void }) {
  const { menu, bot, nth, onChange } = props;
  const kinOf = (family: string) => menu.bots.filter((each) => each.family === family);
  const families = [...new Set(menu.bots.map((each) => each.family))];
  const choose = (family: string) => {
    const kin = kinOf(family);
    const usual = kin.find((each) => menu.opponents.includes(each.id)) ?? kin[1] ?? kin[0];
    if (usual) onChange(usual);
  };
  const levels = kinOf(bot.family);
  return (
    <div class="bot-choice">
      <Select
        label={`Player ${nth + 1}`}
        options={families.map((family) => [family, family] as const)}
        value={bot.family}
        onChange={choose}
      />
      {levels.some((each) => each.level) && (
        <div class="row">
          <span class="quiet">Level</span>
          <Segments
            label={`Level of player ${nth + 1}`}
            options={levels.map((each) => [each, String(each.level ?? "Full")] as const)}
            value={bot}
            onChange={onChange}
          />
        </div>
      )}
    </div>
  );
}

interface AdjustProps {
  game: string;
  entrant: Entrant;
  onChange(values: Values): void;
}

function Adjustments({ game, entrant: { id, options: values }, onChange }: AdjustProps) {
  const { data, error, stale } = useGet<Adjustable>(address("bot", { game, bot: id }));
  const [resets, setResets] = useState(0);
  const reset = () => {
    onChange({});
    setResets(resets + 1);
  };
  return (
    <>
      <Problem text={error} />
      {stale && <span class="spinner" role="status" aria-label="Reading its options" />}
      {!stale && data?.options.length === 0 && <p class="quiet">It has no options to set here.</p>}
      {!stale && data && (
        <BotOptions key={resets} options={data.options} values={values} onChange={onChange} />
      )}
      <div class="row wrap">
        {Object.keys(values).length > 0 && (
          <Button icon="undo" onClick={reset}>
            Reset
          </Button>
        )}
        {!stale && data?.exportable && (
          <SaveBot path="bot/file" body={{ game, bot: id, options: values }} />
        )}
      </div>
    </>
  );
}

/** A bot's options are read only once they are asked for, as that may mean loading its file. */
function Adjust({ nth, ...props }: AdjustProps & { nth: number }) {
  const [open, setOpen] = useState(false);
  const changes = Object.entries(props.entrant.options).map(([name, value]) => `${name}=${value}`);
  return (
    <details
      class="adjust"
      aria-label={`Adjust player ${nth + 1}`}
      onToggle={({ currentTarget }) => setOpen(currentTarget.open)}
    >
      <summary>Adjust {changes.length > 0 && <code>{changes.join(",")}</code>}</summary>
      {open && <Adjustments {...props} />}
    </details>
  );
}

function Description({ bot }: { bot: Bot }) {
  const hosted = useAbout().public;
  const usual = bot.own ? `${hosted ? "The host's" : "Your"} own bot.` : bot.about;
  return (
    <p class="quiet">
      {bot.character && (
        <b>
          <bdi>{bot.character.name}</bdi>.{" "}
        </b>
      )}
      {bot.character ? <bdi>{bot.character.about}</bdi> : usual}
    </p>
  );
}

export function Seats({ menu, plan, onChange, name, onName }: Props) {
  const hosted = useAbout().public;
  const people = Number(name !== null);
  const players = plan.entrants.length + people;
  const characters = charactersOf(menu, plan, people);
  const numbers = [...Array.from({ length: players }, (_, nth) => nth + 1), ...plan.teams];
  const teams = [...new Set(numbers)].map((team) => [team, `Team ${team}`] as const);
  const { data: seats } = useLoad(JSON.stringify([players, plan.chosen]), () =>
    post<number[]>("seating", setup(menu, plan, name && "")),
  );
  const remove = (nth: number) =>
    onChange({
      ...plan,
      entrants: plan.entrants.toSpliced(nth - people, 1),
      teams: plan.teams.toSpliced(nth, 1),
    });
  return (
    <ul class="seats">
      {Array.from({ length: players }, (_, nth) => {
        const entrant = plan.entrants[nth - people];
        const bot = menu.bots.find((each) => each.id === entrant?.id);
        const first = plan.entrants.findIndex((each) => each.id === bot?.id) === nth - people;
        const enter = (id: string, options: Values) =>
          onChange({ ...plan, entrants: plan.entrants.with(nth - people, { id, options }) });
        return (
          <li key={nth}>
            <Swatch
              seat={hueOf(menu.renderer, seats?.[nth] ?? nth)}
              colour={characters[nth]?.colour}
            />
            {bot && entrant ? (
              <BotChoice
                menu={menu}
                bot={bot}
                nth={nth}
                onChange={({ id, family }) =>
                  enter(id, family === bot.family ? entrant.options : {})
                }
              />
            ) : (
              <NameField name={name ?? ""} onName={onName} />
            )}
            {plan.mode === "teams" && (
              <Select
                label={`Team of player ${nth + 1}`}
                options={teams}
                value={plan.teams[nth] ?? 1}
                onChange={(team) => onChange({ ...plan, teams: plan.teams.with(nth, team) })}
              />
            )}
            {plan.mode !== "duel" && bot && (
              <IconButton
                icon="close"
                label={`Remove player ${nth + 1}`}
                disabled={players <= Math.max(3, menu.least)}
                onClick={() => remove(nth)}
              />
            )}
            {bot && first && <Description bot={bot} />}
            {entrant && !hosted && (
              <Adjust
                nth={nth}
                game={menu.name}
                entrant={entrant}
                onChange={(options) => enter(entrant.id, options)}
              />
            )}
          </li>
        );
      })}
      {plan.mode !== "duel" && players < menu.most && (
        <li>
          <Button icon="plus" onClick={() => onChange(resized(plan, players + 1, people))}>
            Add a bot
          </Button>
        </li>
      )}
    </ul>
  );
}
