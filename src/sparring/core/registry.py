"""Finding games and their built-in bots by name."""

import functools
import pkgutil
from collections.abc import Mapping
from importlib import metadata
from typing import Any

from sparring.core.contract import Game
from sparring.core.errors import unknown


@functools.cache
def _entry_points() -> dict[str, metadata.EntryPoint]:
    return {entry.name: entry for entry in metadata.entry_points(group="sparring.games")}


def game_names() -> list[str]:
    """Every installed game. None is imported."""
    return sorted(_entry_points())


def game_class(name: str) -> type[Game[Any, Any]]:
    if name not in _entry_points():
        raise unknown("game", name, _entry_points())
    found: type[Game[Any, Any]] = _entry_points()[name].load()
    return found


def load_game(name: str, options: Mapping[str, object] | None = None) -> Game[Any, Any]:
    """The game of that name, with `options` checked. Their values may be text as typed."""
    rules = game_class(name)
    return rules(rules.Options.parse(options or {}, name))


def bot_class(game: Game[Any, Any] | type[Game[Any, Any]], name: str) -> Any:
    if name not in game.bots:
        raise unknown(f"{game.name} bot", name, game.bots)
    return pkgutil.resolve_name(game.bots[name])
