"""Making sure that a broken run goes on with the rules and the bots that began it."""

import itertools
from dataclasses import replace
from typing import Any

from sparring.arena.bots.packing import named_bots
from sparring.arena.bots.players import build_player
from sparring.arena.bots.specs import CODE, OPTIONS, BotSpec
from sparring.arena.runner import seats_of
from sparring.arena.runs.store import Run, Store
from sparring.arena.versions.renaming import current_bot, current_options, load_stored_game
from sparring.arena.versions.tracking import Versions
from sparring.core.contract import Game
from sparring.core.errors import SparringError
from sparring.core.records import encode
from sparring.core.reviewer import decisions_of

_GAMES_TO_COMPARE = 10


def reload(run: Run) -> tuple[Game[Any, Any], list[BotSpec]]:
    """The game and the bots as they are now."""
    plan, file = run.plan, run.plan.game_file
    if plan.was_class:
        raise _refusal(run, f"the game {plan.game} was a Python class, not a file.")
    game = load_stored_game(f"{file.path}:{file.name}" if file else plan.game, plan.options)
    if game.rules_version != plan.rules_version:
        raise _refusal(run, f"the rules of {game.name} have changed since it began.")
    for bot in plan.bots:
        if not bot.text:
            raise _refusal(run, f"bot {bot.name} was a Python object, not a file.")
    specs = named_bots(game, [current_bot(game, bot.text) for bot in plan.bots], plan.sandbox)
    return game, [replace(spec, name=name) for spec, name in zip(specs, plan.names, strict=True)]


def refuse_changes(game: Game[Any, Any], store: Store, run: Run, versions: Versions) -> None:
    """Otherwise `versions` goes on from what the run has stored."""
    plan = run.plan
    versions.began = plan.began or run.started.timestamp() + 1
    stored = [dict(each.identity) for each in (*plan.bots, plan.game_file) if each]
    for index, (spec, identity) in enumerate(zip(versions.specs, stored, strict=True)):
        if OPTIONS in identity:
            identity[OPTIONS] = current_options(game, spec.text, identity[OPTIONS])
        parts = versions.restore(index, identity)
        unknown = [part for part in spec.identity.keys() - identity if part.startswith(CODE)]
        if spec.kind == "built-in" and unknown and not parts:
            parts = [] if _plays_as_stored(game, store, run, index, spec) else unknown
        if parts:
            cause = f"{spec.title} has changed since it began ({', '.join(parts)})."
            raise _refusal(run, f"{cause} Restore it, or start a new run.")


def _refusal(run: Run, cause: str) -> SparringError:
    return SparringError(f"Cannot resume run {run.id}: {cause}")


def _plays_as_stored(game: Game[Any, Any], store: Store, run: Run, bot: int, spec: BotSpec) -> bool:
    """For a run that has no digest of a built-in bot's code: does it make the same moves?"""
    player, plan = build_player(game, spec), run.plan
    own = ((result, record) for result, record in store.games(run.id) if bot in result.bots)
    for result, record in itertools.islice(own, _GAMES_TO_COMPARE):
        seat = result.bots.index(bot)
        fixture = plan.schedule.fixture(plan.seed, result.number)
        player.start(seats_of(fixture, plan.move_time)[seat])
        for _, view, move in decisions_of(game, record, seat):
            if encode(game.move_to_json(player.act(view))) != encode(game.move_to_json(move)):
                return False
    return True
