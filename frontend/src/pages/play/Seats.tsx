/** Who is to play: the person's name, each bot with its level, and the teams. */

import type { Menu } from "../../app/api";
import { useAbout } from "../../app/hooks";
import { hueOf } from "../../games";
import { Swatch } from "../../ui/colours";
import { Button, IconButton, Segments, Select } from "../../ui/controls";
import { type Plan, resized } from "./plan";

interface Props {
  menu: Menu;
  plan: Plan;
  onChange(plan: Plan): void;
  /** Null for a game between bots. */
  name: string | null;
  onName(name: string): void;
}

export function NameField(props: { name: string; onName(name: string): void }) {
  return (
    <input
      aria-label="Your name"
      placeholder="Your name"
      maxLength={40}
      value={props.name}
      onInput={(event) => props.onName(event.currentTarget.value)}
    />
  );
}

function BotChoice(props: { menu: Menu; id: string; seat: number; onChange(id: string): void }) {
  const { bots } = props.menu;
  const bot = bots.find((each) => each.id === props.id);
  const levels = bots.filter((each) => each.family === bot?.family && each.level);
  const families = [...new Set(bots.map((each) => each.family))];
  const choose = (family: string) => {
    const kin = bots.filter((each) => each.family === family);
    const usual = kin.find((each) => props.menu.opponents.includes(each.id)) ?? kin[1] ?? kin[0];
    if (usual) props.onChange(usual.id);
  };
  return (
    <div class="bot-choice">
      <Select
        label={`Player ${props.seat + 1}`}
        options={families.map((family) => [family, family] as const)}
        value={bot?.family ?? ""}
        onChange={choose}
      />
      {levels.length > 0 && (
        <div class="row">
          <span class="quiet">Level</span>
          <Segments
            label={`Level of player ${props.seat + 1}`}
            options={levels.map((each) => [each.id, String(each.level)] as const)}
            value={props.id}
            onChange={props.onChange}
          />
        </div>
      )}
    </div>
  );
}

export function Seats({ menu, plan, onChange, name, onName }: Props) {
  const hosted = useAbout().public;
  const people = Number(name !== null);
  const players = plan.bots.length + people;
  const teams = Array.from({ length: players }, (_, nth) => [nth + 1, `Team ${nth + 1}`] as const);
  const remove = (seat: number) =>
    onChange({
      ...plan,
      bots: plan.bots.toSpliced(seat - people, 1),
      teams: plan.teams.toSpliced(seat, 1),
    });
  return (
    <ul class="seats">
      {Array.from({ length: players }, (_, seat) => {
        const id = plan.bots[seat - people];
        const bot = menu.bots.find((each) => each.id === id);
        const first = plan.bots.indexOf(id ?? "") === seat - people;
        return (
          <li key={seat}>
            <Swatch seat={hueOf(menu.renderer, seat)} />
            {id === undefined ? (
              <NameField name={name ?? ""} onName={onName} />
            ) : (
              <BotChoice
                menu={menu}
                id={id}
                seat={seat}
                onChange={(other) =>
                  onChange({ ...plan, bots: plan.bots.with(seat - people, other) })
                }
              />
            )}
            {plan.mode === "teams" && (
              <Select
                label={`Team of player ${seat + 1}`}
                options={teams}
                value={plan.teams[seat] ?? 1}
                onChange={(team) => onChange({ ...plan, teams: plan.teams.with(seat, team) })}
              />
            )}
            {plan.mode !== "duel" && bot && (
              <IconButton
                icon="close"
                label={`Remove player ${seat + 1}`}
                disabled={players <= Math.max(3, menu.least)}
                onClick={() => remove(seat)}
              />
            )}
            {bot && first && (
              <p class="quiet">
                {bot.own ? `${hosted ? "The host's" : "Your"} own bot.` : bot.about}
              </p>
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
