"""Finding games, their parts and their built-in bots by name."""

import functools
import inspect
import os
import pkgutil
import sys
from collections.abc import Mapping
from importlib import metadata
from typing import Any, TypeAlias

from sparring.core import game_files
from sparring.core.contract import Game
from sparring.core.errors import MissingPartError, SparringError, UsageError, unknown

AnyGame: TypeAlias = Game[Any, Any] | type[Game[Any, Any]]
GameName: TypeAlias = str | os.PathLike[str] | type[Game[Any, Any]]
"""A registered name, `FILE.py`, `FILE.py:Class`, or the class."""

_SEARCHABLE = "legal_moves", "sample_state"
_GENERIC_BOTS = {
    "random": ("sparring.search.random:RandomBot", ()),
    "minimax": ("sparring.search.minimax:Minimax", _SEARCHABLE),
    "mcts": ("sparring.search.mcts:Mcts", _SEARCHABLE),
}
"""With the parts of the contract that each needs."""
_MODEL_BOT = {"net": "sparring.learn.bot:NetBot"}
"""It is named by a file, and so is in no list of bots."""


@functools.cache
def _entry_points() -> dict[str, metadata.EntryPoint]:
    return {entry.name: entry for entry in metadata.entry_points(group="sparring.games")}


def game_names() -> list[str]:
    """Every installed game. None is imported."""
    return sorted(_entry_points())


def game_class(game: GameName) -> type[Game[Any, Any]]:
    if inspect.isclass(game) and issubclass(game, Game):
        return _complete(game)
    if not isinstance(game, str | os.PathLike):
        raise UsageError(f"A game is a name, a file or a subclass of Game, not {game!r:.80}.")
    if (text := os.fspath(game)) in _entry_points():
        return _complete(_entry_points()[text].load())
    if file := game_files.split(text):
        return _complete(game_files.load(*file))
    if os.path.isfile(f"{text}.py"):  # noqa: PTH113 (pathlib raises for a long name.)
        raise UsageError(f"Name a game's file with its .py: {text}.py.")
    raise unknown("game", text, _entry_points())


def load_game(name: GameName, options: Mapping[str, object] | None = None) -> Game[Any, Any]:
    """The game of that name or file, with `options` checked. Their values may be text as typed."""
    rules = game_class(name)
    game = rules(rules.Options.parse(options or {}, rules.name))
    is_drawn = game.has("grid") or game.encoder
    if "IPython" in sys.modules and is_drawn and not rules.__module__.startswith("sparring."):
        from sparring.core.notebook import draw_views_of  # Ours draw themselves.

        draw_views_of(game, resolve(game.encoder))
    return game


def reference(game: AnyGame) -> GameName:
    """What `load_game` takes to give this game again, from any folder or process."""
    rules = game if isinstance(game, type) else type(game)
    if file := game_files.origin(rules):
        return f"{file.path}:{file.name}"
    entry = _entry_points().get(rules.name)
    return rules.name if entry and entry.load() is rules else rules


def resolve(part: Any) -> Any:
    """A part of a game, which is imported if it is given as `module:name`."""
    return pkgutil.resolve_name(part) if isinstance(part, str) else part


def built_in_bots(game: AnyGame) -> dict[str, Any]:
    """The game's own, then the generic ones that it has the parts for. None is imported."""
    generic = {n: bot for n, (bot, parts) in _GENERIC_BOTS.items() if all(map(game.has, parts))}
    return {**game.bots, **{name: bot for name, bot in generic.items() if name not in game.bots}}


def bot_homes(game: AnyGame) -> dict[str, Any]:
    """`built_in_bots`, and the one that plays a model."""
    return _MODEL_BOT | built_in_bots(game)


def bot_suffixes(game: AnyGame) -> dict[str, str]:
    """`Game.bot_files`, and models."""
    return {".onnx": "net", **game.bot_files}


def is_bot_name(game: AnyGame, name: str) -> bool:
    return name in game.bots or name in _GENERIC_BOTS or name in _MODEL_BOT


def bot_class(game: AnyGame, name: str) -> Any:
    if name in (homes := bot_homes(game)):
        return resolve(homes[name])
    if name in _GENERIC_BOTS:
        lacking = [part for part in _GENERIC_BOTS[name][1] if not game.has(part)]
        error = MissingPartError(game.name, "` and `Game.".join(lacking), f"The bot {name}")
        error.add_note("It also needs a game without simultaneous moves.")
        raise error
    raise unknown(f"{game.name} bot", name, built_in_bots(game))


def _complete(game: type[Game[Any, Any]]) -> type[Game[Any, Any]]:
    lacking = [name for name in ("name", "rules_version", "players") if not hasattr(game, name)]
    lacking += sorted(game.__abstractmethods__)
    if not (game.has("legal_moves") or game.has("random_move")):
        lacking.append("legal_moves or random_move")
    if lacking:
        raise SparringError(f"The game {game.__name__} lacks {', '.join(lacking)}.")
    return game
