"""generals.io: the rules, maps, views, replays and bots."""

from typing import TYPE_CHECKING

from sparring.core.lazy import lazy_names

if TYPE_CHECKING:
    from sparring.games.generals.batch import Batch
    from sparring.games.generals.board import Board
    from sparring.games.generals.maps import generate
    from sparring.games.generals.moves import Move
    from sparring.games.generals.scenario import Modifier, Scenario
    from sparring.games.generals.view import View
else:
    __getattr__ = lazy_names(
        __name__,
        {
            "batch": "Batch",
            "board": "Board",
            "maps": "generate",
            "moves": "Move",
            "scenario": "Modifier Scenario",
            "view": "View",
        },
    )

__all__ = ["Batch", "Board", "Modifier", "Move", "Scenario", "View", "generate"]
