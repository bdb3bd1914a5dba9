"""Compiling, outside a sandbox, the kernels that the bot inside will want.

A sandbox can read compiled kernels but not save any, so each would compile them all again. What a
bot will call is guessed from what it imports, and our own code that uses the same is played here.
"""

import contextlib
import functools
import importlib
import itertools
import random
from collections.abc import Callable, Iterator
from typing import Any

from sparring.arena.bots.players import Player, build_player
from sparring.arena.bots.scripts import find_bot
from sparring.arena.bots.specs import Packing, parse_bot
from sparring.arena.bots.starter import starter_source
from sparring.arena.versions.fingerprints import imported_modules
from sparring.core.contract import Game, Seat
from sparring.core.encoder import encoder_class

_STEPS = 60
_done: set[tuple[str, str]] = set()


def compile_for(game: Game[Any, Any], packing: Packing) -> None:
    """Once for each process. Nothing of the bot's own is run."""
    if not (packing.imports or _is_model(packing)):
        return
    game = type(game)()  # Its options may rule out the smallest game, but they change no kernel.
    for name, build in _stand_ins(game, packing):
        if (game.name, name) not in _done:
            _done.add((game.name, name))
            with contextlib.suppress(Exception):  # Then the bot compiles for itself.
                _play(game, build())


def _stand_ins(
    game: Game[Any, Any], packing: Packing
) -> Iterator[tuple[str, Callable[[], Player]]]:
    """A game's package may have a `kit.practice`, whose bot uses the whole of its kit."""
    imports, kit = set(packing.imports), f"{type(game).__module__.rpartition('.')[0]}.kit"
    if any(f"{name}.".startswith(f"{kit}.") for name in imports):
        yield kit, functools.partial(_in_module, game, f"{kit}.practice")
    elif imports and (starter := game.starter) and imports >= _starters_imports(type(game)):
        yield starter, functools.partial(_in_module, game, starter)
    for name, home in game.bots.items():
        if isinstance(home, str) and home.partition(":")[0] in imports:
            yield name, functools.partial(_named, game, name)
    if game.encoder and _is_model(packing):
        yield "encoder", functools.partial(_observer, game)


def _is_model(packing: Packing) -> bool:
    return ".onnx" in packing.bot.lower()


@functools.cache
def _starters_imports(game: type[Game[Any, Any]]) -> set[str]:
    names = imported_modules(starter_source(game).encode())
    return {name for name in names if name.startswith("sparring.")}


def _named(game: Game[Any, Any], bot: object) -> Player:
    return build_player(game, parse_bot(game, bot))


def _in_module(game: Game[Any, Any], module: str) -> Player:
    return _named(game, find_bot(importlib.import_module(module), "", module))


def _observer(game: Game[Any, Any]) -> Player:
    encoder = encoder_class(game)(game, 0)
    return Player(lambda view: (encoder.observe(view), encoder.mask(view)))


def _play(game: Game[Any, Any], player: Player) -> None:
    """It is shown the first seat's views of random play."""
    players, rng = min(game.players), random.Random(0)
    state = game.start(game.setup(0, players))
    player.start(Seat(0, players, 0, 0.01))
    for _ in itertools.takewhile(lambda _: state.to_move, range(_STEPS)):
        views = {seat: state.view(seat) for seat in state.to_move}
        if 0 in views:
            player.act(views[0])
        state.play([game.random_move(view, rng) for view in views.values()])
