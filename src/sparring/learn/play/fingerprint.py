"""Knowing an encoder by what it does, so that a model refuses any other.

A name or a digest would not do: the file of a game or of an encoder changes for many reasons that
leave its arrays as they are.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random
from typing import Any

import msgspec
import numpy as np

from sparring.core.contract import Game, State
from sparring.core.records import encode
from sparring.learn.play.runtime import Fingerprint
from sparring.learn.play.task import Task

_STEPS = 30


def take(task: Task) -> Fingerprint:
    """Along the start of a random game."""
    # A path would tell of this machine, and only `setup` reads files.
    chosen = {name for name, value in task.game.options if not isinstance(value, Path)}
    options = task.game.options.model_dump(mode="json", include=chosen, exclude_unset=True)
    game, rng, steps = _game(task, options), Random(0), list[list[Any]]()
    state = game.start(position := task.game.setup(0, task.players))
    while state.to_move and len(steps) < _STEPS:
        moves = [game.random_move(state.view(seat), rng) for seat in state.to_move]
        state.play(moves)
        steps.append(list(map(game.move_to_json, moves)))
    position, steps = msgspec.json.decode(encode((position, steps)))
    sums = _sums(task, game, game.start(position), task.players, steps)
    return Fingerprint(game.rules_version, options, task.players, position, steps, list(sums))


def matches(task: Task, was: Fingerprint) -> bool:
    """Under another version of the rules there is no telling, and it passes."""
    if was.rules_version != task.game.rules_version:
        return True
    game = _game(task, was.options)
    sums = list(_sums(task, game, game.start(was.position), was.players, was.steps))
    return len(sums) == len(was.sums) and np.allclose(sums, was.sums, rtol=1e-4, atol=1e-3)


def _game(task: Task, options: dict[str, Any]) -> Game[Any, Any]:
    schema = task.game.Options
    renamed = {schema.renamed.get(name, name): value for name, value in options.items()}
    known = {name: value for name, value in renamed.items() if name in schema.model_fields}
    return type(task.game)(schema.parse(known, task.game.name))


def _sums(
    task: Task, game: Game[Any, Any], state: State[Any, Any], players: int, steps: Iterable[Any]
) -> Iterator[float]:
    """Of each observation and each mask, with a different weight for every entry."""
    encoders = [task.encoder(game, seat) for seat in range(players)]
    for moves in steps:
        for seat in state.to_move:
            if (encoder := encoders[seat]).decides(view := state.view(seat)):
                for array in np.ravel(encoder.observe(view)), np.ravel(encoder.mask(view)):
                    yield round(float(array @ np.sin(np.arange(1, array.size + 1) ** 2.0)), 5)
            else:
                encoder.skip(view)
        state.play([game.move_from_json(move) for move in moves])
