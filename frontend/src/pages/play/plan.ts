/** What a person chooses before a game, and starting it. */

import { type Character, type Menu, post } from "../../app/api";
import { recall } from "../../app/hooks";
import { go } from "../../app/router";
import type { Values } from "../../arena/BotOptions";
import { paceOf } from "../../games";
import { toldApart } from "../../ui/colours";

export type Mode = "duel" | "crowd" | "teams";

/** A bot on the menu, with the options that were changed. */
export interface Entrant {
  id: string;
  options: Values;
}

export interface Plan {
  mode: Mode;
  /** A person comes before them. */
  entrants: Entrant[];
  /** One for each seat. */
  teams: number[];
  chosen: Record<string, string>;
  speed: number;
  coach: string | null;
}

export const ownName = () => recall("name", "");

export function usualPlan(menu: Menu, betweenBots: boolean, speed: number): Plan {
  const bots = [...menu.opponents];
  const rival = menu.bots.find((bot) => !bot.level && bot.id !== "random" && bot.id !== bots[0]);
  const expert = menu.bots.findLast((bot) => bot.level);
  if (betweenBots) {
    if (menu.bots.find((bot) => bot.id === bots[0])?.level && expert) bots[0] = expert.id;
    bots.push(bots.length ? ((rival ?? menu.bots[0])?.id ?? "") : menu.defaultBot);
  }
  const players = bots.length + Number(!betweenBots);
  const teams = menu.givenTeams.length === players && players > 2 ? menu.givenTeams : [];
  return {
    mode: teams.length ? "teams" : players > 2 ? "crowd" : "duel",
    entrants: bots.map((id) => ({ id, options: {} })),
    teams,
    chosen: {},
    speed: betweenBots ? paceOf(menu.renderer) : speed,
    coach: null,
  };
}

/** Whether a plan that this browser kept can still be played on this server. */
export function fits(plan: Plan, menu: Menu, people: number): boolean {
  const offered = (id: string) => menu.bots.some((bot) => bot.id === id);
  return (
    plan.entrants.length + people >= menu.least &&
    plan.entrants.length + people <= menu.most &&
    [...plan.entrants.map(({ id }) => id), ...(plan.coach ? [plan.coach] : [])].every(offered) &&
    Object.entries(plan.chosen).every(([heading, label]) => menu.choices[heading]?.includes(label))
  );
}

/** With `players` seats, of which `people` are not bots. */
export function resized(plan: Plan, players: number, people: number): Plan {
  const last = { id: plan.entrants.at(-1)?.id ?? "", options: {} };
  return {
    ...plan,
    entrants: Array.from({ length: players - people }, (_, nth) => plan.entrants[nth] ?? last),
    teams: Array.from({ length: players }, (_, seat) => plan.teams[seat] ?? 1 + (seat % 2)),
  };
}

export function inMode(plan: Plan, mode: Mode, menu: Menu, people: number): Plan {
  const players = Math.min(
    menu.most,
    mode === "duel" ? 2 : Math.max(4, menu.least, plan.entrants.length + people),
  );
  const teams = Array.from({ length: players }, (_, seat) => (2 * seat < players ? 1 : 2));
  return resized({ ...plan, mode, teams }, players, people);
}

/** Of each player. A person comes first, and has none. */
export function charactersOf(menu: Menu, plan: Plan, people: number): (Character | null)[] {
  const bots = plan.entrants.map(({ id }) => menu.bots.find((bot) => bot.id === id));
  return toldApart([...Array(people).fill(null), ...bots.map((bot) => bot?.character ?? null)]);
}

/** As the server takes it. `name` is null for a game between bots. */
export function setup(menu: Menu, plan: Plan, name: string | null) {
  const teams = plan.mode === "teams" ? plan.teams : menu.teams ? [] : null;
  return {
    game: menu.name,
    name,
    bots: plan.entrants.map(({ id }) => id),
    teams,
    chosen: plan.chosen,
  };
}

export async function start(
  menu: Menu,
  plan: Plan,
  name: string | null,
  { seed, replace = false }: { seed: string | null; replace?: boolean },
): Promise<void> {
  const options = plan.entrants.map((entrant) => entrant.options);
  const body = { ...setup(menu, plan, name), options, speed: plan.speed, coach: plan.coach, seed };
  const { id } = await post<{ id: string }>("games", body);
  go(name === null ? `/watch/live-${id}?think=0` : `/play/${id}`, { replace });
}
