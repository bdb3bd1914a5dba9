"""generals.io: the rules, maps, views, replays and bots."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sparring.games.generals.batch import Batch
    from sparring.games.generals.board import Board
    from sparring.games.generals.maps import generate
    from sparring.games.generals.moves import Move
    from sparring.games.generals.scenario import Modifier, Scenario
    from sparring.games.generals.view import View

__all__ = ["Batch", "Board", "Modifier", "Move", "Scenario", "View", "generate"]

_HOMES = {
    "Batch": "batch",
    "Board": "board",
    "Modifier": "scenario",
    "Move": "moves",
    "Scenario": "scenario",
    "View": "view",
    "generate": "maps",
}


def __getattr__(name: str) -> Any:
    """Import on first use: most of these names bring in Numba."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
