"""Compiling what a bot will call, without running any of a user's code.

A kernel with `called_with` is compiled as it is declared. For the others, our own bots and
encoders are shown a few moves. A sandbox needs this most: it can read compiled kernels but not
save any, so each would compile them all again.
"""

import contextlib
import functools
import importlib
import itertools
import pkgutil
import random
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Self

from sparring.arena.bots.players import Player, build_player
from sparring.arena.bots.scripts import find_bot
from sparring.arena.bots.specs import BotSpec, parse_bot
from sparring.arena.bots.starter import starter_source
from sparring.arena.versions.fingerprints import package_imports
from sparring.core.contract import Game, Seat
from sparring.core.encoder import encoder_class
from sparring.core.registry import bot_homes

STARTER, ENCODER = "the starter", "the encoder"
"""Beside the built-in bots, these can be warmed up."""
_STEPS = 60


@dataclass(frozen=True, slots=True)
class Imports:
    """Modules of a game's package, and their members. They bring in kernels."""

    package: str
    names: frozenset[str]

    @classmethod
    def of(cls, game: Game[Any, Any], names: Iterable[str | None]) -> Self:
        package = type(game).__module__.rpartition(".")[0]
        own = (name for name in filter(None, names) if package and name.startswith(f"{package}."))
        return cls(package, frozenset(own))

    @classmethod
    def to_play(cls, game: Game[Any, Any], bots: Iterable[BotSpec]) -> Self:
        """As far as that shows without loading the bots."""
        return cls.of(game, [game.kernels, *(name for bot in bots for name in _used(game, bot))])

    def missing_kernels(self) -> dict[str, int]:
        """Import them, and list the declared kernels that are yet to be compiled, with sizes."""
        for name in sorted(self.names):
            with contextlib.suppress(Exception):  # Whoever needs it will say what is wrong.
                pkgutil.resolve_name(name)
        if not self.names or "sparring.core.kernels" not in sys.modules:
            return {}
        from sparring.core.kernels import declared

        own = {name: each for name, each in declared.items() if name.startswith(self.package)}
        return {name: kernel.size() for name, kernel in own.items() if kernel.is_missing()}


def _used(game: Game[Any, Any], bot: BotSpec) -> Iterator[str | None]:
    if bot.kind == "built-in" and isinstance(home := bot_homes(game)[bot.target], str):
        yield home
    yield from bot.packing.imports if bot.packing else package_imports(bot.files)
    if game.encoder and _is_model(bot):
        yield encoder_class(game).search


def precompile(kernel: str) -> None:
    pkgutil.resolve_name(kernel).precompile()


def warm_up(game: Game[Any, Any], name: str) -> None:
    """Show the first seat's views of random play to a built-in bot, `STARTER` or `ENCODER`."""
    players, rng, player = min(game.players), random.Random(0), _player(game, name)
    state = game.start(game.setup(0, players))
    player.start(Seat(0, players, 0, 0.01))
    for _ in itertools.takewhile(lambda _: state.to_move, range(_STEPS)):
        views = {seat: state.view(seat) for seat in state.to_move}
        if 0 in views:
            player.act(views[0])
        state.play([game.random_move(view, rng) for view in views.values()])


def compile_for_sandbox(game: Game[Any, Any], spec: BotSpec) -> None:
    imports = Imports.of(game, _used(game, spec))
    for kernel in imports.missing_kernels():
        precompile(kernel)
    for name in _stand_ins(game, spec, imports.names):
        _warm_up_once(type(game), name)


def _stand_ins(game: Game[Any, Any], spec: BotSpec, names: frozenset[str]) -> Iterator[str]:
    """Our own code that uses the same."""
    if game.starter and names and names >= _starters_modules(game):
        yield STARTER
    for bot, home in game.bots.items():
        if isinstance(home, str) and home.partition(":")[0] in names:
            yield bot
    if game.encoder and _is_model(spec):
        yield ENCODER


@functools.cache
def _warm_up_once(game: type[Game[Any, Any]], name: str) -> None:
    """With default options: others may rule out the smallest game, but they change no kernel."""
    with contextlib.suppress(Exception):  # Then the bot compiles for itself.
        warm_up(game(), name)


def _is_model(spec: BotSpec) -> bool:
    return ".onnx" in (spec.packing.bot if spec.packing else spec.text).lower()


def _starters_modules(game: Game[Any, Any]) -> set[str]:
    names = package_imports({"starter.py": starter_source(type(game)).encode()})
    return {name for name in Imports.of(game, names).names if name.islower()}


def _player(game: Game[Any, Any], name: str) -> Player:
    if name == ENCODER:
        encoder = encoder_class(game)(game, 0)
        return Player(lambda view: (encoder.observe(view), encoder.mask(view)))
    bot: object = name
    if name == STARTER and game.starter:
        bot = find_bot(importlib.import_module(game.starter), "", game.starter)
    return build_player(game, parse_bot(game, bot))
