"""Build game bots, rate them honestly, and play against them."""

from typing import TYPE_CHECKING

from sparring.core.lazy import lazy_names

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
else:
    __getattr__ = lazy_names(
        __name__,
        {
            "arena.ratings.sprt": "Sprt",
            "arena.runs": "match resume tournament",
            "arena.summary": "Summary",
            "core.conformance": "check_game",
            "core.contract": "Bot Game Outcome Seat State",
            "core.errors": "IllegalMoveError MalformedMoveError SparringError UsageError",
            "core.options": "Options",
            "core.overlay": "Overlay",
            "core.registry": "load_game",
        },
    )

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


def __dir__() -> list[str]:
    return __all__
