"""Build game bots, rate them honestly, and play against them."""

from typing import TYPE_CHECKING

from sparring.core.lazy import lazy_names

if TYPE_CHECKING:
    from sparring.arena.league.playing import league
    from sparring.arena.league.standings import Standings
    from sparring.arena.ratings.sprt import Sprt
    from sparring.arena.review.loss import Loss
    from sparring.arena.review.reviewing import Review, review
    from sparring.arena.review.stored_game import StoredGame, watch
    from sparring.arena.runs.playing import match, resume, tournament
    from sparring.arena.runs.summary import Summary
    from sparring.core.conformance import check_game
    from sparring.core.contract import Bot, Game, Seat, State
    from sparring.core.encoder import Encoder
    from sparring.core.errors import IllegalMoveError, MalformedMoveError, SparringError, UsageError
    from sparring.core.grid import Cell
    from sparring.core.options import Options
    from sparring.core.outcome import Outcome
    from sparring.core.overlay import Overlay
    from sparring.core.registry import load_game
    from sparring.core.reviewer import Explanation, Reviewer, TurningPoint
else:
    __getattr__ = lazy_names(
        __name__,
        {
            "arena.league.playing": "league",
            "arena.league.standings": "Standings",
            "arena.ratings.sprt": "Sprt",
            "arena.review.loss": "Loss",
            "arena.review.reviewing": "Review review",
            "arena.review.stored_game": "StoredGame watch",
            "arena.runs.playing": "match resume tournament",
            "arena.runs.summary": "Summary",
            "core.conformance": "check_game",
            "core.contract": "Bot Game Seat State",
            "core.encoder": "Encoder",
            "core.grid": "Cell",
            "core.outcome": "Outcome",
            "core.errors": "IllegalMoveError MalformedMoveError SparringError UsageError",
            "core.options": "Options",
            "core.overlay": "Overlay",
            "core.registry": "load_game",
            "core.reviewer": "Explanation Reviewer TurningPoint",
        },
    )

__all__ = [
    "Bot",
    "Cell",
    "Encoder",
    "Explanation",
    "Game",
    "IllegalMoveError",
    "Loss",
    "MalformedMoveError",
    "Options",
    "Outcome",
    "Overlay",
    "Review",
    "Reviewer",
    "Seat",
    "SparringError",
    "Sprt",
    "Standings",
    "State",
    "StoredGame",
    "Summary",
    "TurningPoint",
    "UsageError",
    "check_game",
    "league",
    "load_game",
    "match",
    "resume",
    "review",
    "tournament",
    "watch",
]


def __dir__() -> list[str]:
    return __all__
