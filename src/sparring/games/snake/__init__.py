"""Snake: the rules, views and bots."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sparring.games.snake.batch import Batch
    from sparring.games.snake.moves import Move
    from sparring.games.snake.view import View

__all__ = ["Batch", "Move", "View"]

_HOMES = {"Batch": "batch", "Move": "moves", "View": "view"}


def __getattr__(name: str) -> Any:
    """Import on first use: most of these names bring in Numba."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
