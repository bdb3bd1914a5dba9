"""Which season a call belongs to. Games count together only under the same conditions."""

import secrets
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from sparring.arena.bots.specs import game_file
from sparring.arena.league.state import League, Season
from sparring.arena.runs.plan import GameFile, Plan
from sparring.arena.runs.store import Store
from sparring.arena.schedule import Schedule, seats_by_side
from sparring.arena.versions.renaming import with_current_names
from sparring.core.contract import Game
from sparring.core.errors import SparringError, UsageError
from sparring.core.registry import reference


def seats_for(game: Game[Any, Any], players: int | None) -> int:
    """By default the fewest that the options allow, and two rather than one."""
    counts = sorted(game.players, key=lambda count: (count == 1, count))
    refusals = []
    for count in counts if players is None else [players]:
        try:
            seats_by_side(game, count)
            return count
        except UsageError as error:
            refusals.append(UsageError(str(error).partition(" To rate more")[0]))
    raise refusals[0]


def open_season(
    store: Store,
    league: League,
    game: Game[Any, Any],
    players: int,
    move_time: float,
    say: Callable[[str], None],
) -> Plan:
    """Makes it the league's current one, and returns the plan of its run."""
    wanted = Plan(
        kind="league",
        game=game.name,
        rules_version=game.rules_version,
        options=game.options.model_dump(mode="json"),
        bots=(),
        schedule=Schedule(((tuple(range(players)),),), ()),
        seed=secrets.randbelow(10**9),
        games=None,
        move_time=move_time,
        folder=str(Path.cwd()),
        began=time.time(),
        game_file=GameFile.of(game_file(game)),
        was_class=not isinstance(reference(game), str),
        measure=game.measure,
    )
    plans = [store.run(season.run).plan for season in league.seasons]
    changes = [_changes(game, plan, wanted) for plan in plans]
    since = "; ".join(changes[league.current]) if plans else ""
    if [] in changes:
        league.current = changes.index([])
        if since:
            say(f"Back to season {league.current + 1}: {since}.")
        known = plans[league.current]
        return replace(wanted, seed=known.seed, began=known.began)
    league.seasons.append(Season(0, players, secrets.randbits(63)))
    league.current = len(plans)
    if since:
        say(f"A new season begins, number {len(plans) + 1}: {since}. Earlier games are kept apart.")
    return wanted


def _changes(game: Game[Any, Any], old: Plan, new: Plan) -> list[str]:
    def conditions(plan: Plan) -> dict[str, object]:
        return {
            "the rules version": plan.rules_version,
            "the number of players": len(plan.schedule.groups[0][0]),
            "the move time": f"{plan.move_time:g} s",
            **{f"the option {key}": value for key, value in _options(game, plan).items()},
        }

    was, now = conditions(old), conditions(new)
    return [
        f"{what} is {now.get(what)}, not {was.get(what)}"
        for what in was | now
        if was.get(what) != now.get(what)
    ]


def _options(game: Game[Any, Any], plan: Plan) -> dict[str, Any]:
    """With today's names, and the defaults of any that the game has gained since."""
    values = with_current_names(game.Options, plan.options)
    try:
        return game.Options.parse(values, game.name).model_dump(mode="json")
    except SparringError:
        return values
