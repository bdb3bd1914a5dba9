"""Making sure that a broken run goes on with the rules and the bots that began it."""

import itertools
from typing import Any

from sparring.arena.bots.players import build_player
from sparring.arena.bots.specs import CODE, BotSpec, parse_bots
from sparring.arena.runner import seats_of
from sparring.arena.runs.store import Run, Store
from sparring.arena.versions.tracking import Versions
from sparring.core.contract import Game
from sparring.core.errors import SparringError
from sparring.core.records import encode

_GAMES_TO_COMPARE = 10


def unchanged_bots(game: Game[Any, Any], store: Store, run: Run, *, is_local: bool) -> Versions:
    """Raises, naming what has changed."""
    plan, refusal = run.plan, f"Cannot resume run {run.id}"
    if game.rules_version != plan.rules_version:
        raise SparringError(f"{refusal}: the rules of {game.name} have changed since it began.")
    for bot in plan.bots:
        if not bot.text:
            raise SparringError(f"{refusal}: bot {bot.name} was a Python object, not a file.")
    specs = parse_bots(game, [bot.text for bot in plan.bots])
    versions = Versions(specs, plan.began or run.started.timestamp() + 1, is_local=is_local)
    for index, (spec, bot) in enumerate(zip(specs, plan.bots, strict=True)):
        parts = versions.restore(index, bot.identity)
        unknown = spec.kind == "built-in" and CODE + spec.target not in bot.identity
        if unknown and not parts and not _plays_as_stored(game, store, run, index, spec):
            parts = [CODE + spec.target]
        if parts:
            raise SparringError(
                f"{refusal}: bot {bot.name} has changed since it began ({', '.join(parts)}). "
                "Restore it, or start a new run."
            )
    return versions


def _plays_as_stored(game: Game[Any, Any], store: Store, run: Run, bot: int, spec: BotSpec) -> bool:
    """For a run that has no digest of a built-in bot's code: does it make the same moves?"""
    player, plan = build_player(game, spec), run.plan
    own = ((result, record) for result, record in store.games(run.id) if bot in result.bots)
    for result, record in itertools.islice(own, _GAMES_TO_COMPARE):
        seat = result.bots.index(bot)
        fixture = plan.schedule.fixture(plan.seed, result.number)
        player.start(seats_of(fixture, plan.move_time)[seat])
        for moves, state in zip(record.steps, record.replay(game), strict=False):
            if seat in state.to_move:
                move = game.move_to_json(player.act(state.view(seat)))
                if encode(move) != encode(moves[list(state.to_move).index(seat)]):
                    return False
    return True
