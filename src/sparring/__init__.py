"""Build game bots, rate them honestly, and play against them."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sparring.arena.ratings.sprt import Sprt
    from sparring.arena.runs import match, resume, tournament
    from sparring.arena.summary import Summary
    from sparring.core.conformance import check_game
    from sparring.core.contract import Bot, Game, Outcome, Seat, State
    from sparring.core.errors import IllegalMoveError, MalformedMoveError, SparringError, UsageError
    from sparring.core.options import Options
    from sparring.core.overlay import Overlay
    from sparring.core.registry import load_game

__all__ = [
    "Bot",
    "Game",
    "IllegalMoveError",
    "MalformedMoveError",
    "Options",
    "Outcome",
    "Overlay",
    "Seat",
    "SparringError",
    "Sprt",
    "State",
    "Summary",
    "UsageError",
    "check_game",
    "load_game",
    "match",
    "resume",
    "tournament",
]

# Each name is imported when it is first used, so that the command line starts at once.
_HOMES = {
    "arena.ratings.sprt": ("Sprt",),
    "arena.runs": ("match", "resume", "tournament"),
    "arena.summary": ("Summary",),
    "core.conformance": ("check_game",),
    "core.contract": ("Bot", "Game", "Outcome", "Seat", "State"),
    "core.errors": ("IllegalMoveError", "MalformedMoveError", "SparringError", "UsageError"),
    "core.options": ("Options",),
    "core.overlay": ("Overlay",),
    "core.registry": ("load_game",),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        for module, names in _HOMES.items():
            if name in names:
                return getattr(importlib.import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
