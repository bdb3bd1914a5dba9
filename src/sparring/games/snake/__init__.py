"""Snake: the rules, views and bots."""

from typing import TYPE_CHECKING

from sparring.core.lazy import lazy_names

if TYPE_CHECKING:
    from sparring.games.snake.batch import Batch
    from sparring.games.snake.moves import Move
    from sparring.games.snake.view import View
else:
    __getattr__ = lazy_names(__name__, {"batch": "Batch", "moves": "Move", "view": "View"})

__all__ = ["Batch", "Move", "View"]
