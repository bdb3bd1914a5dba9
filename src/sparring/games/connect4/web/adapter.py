"""The game, and the analysis board."""

import threading
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from fastapi import APIRouter

from sparring.core.contract import Game
from sparring.core.outcome import Json
from sparring.games.connect4.game import Connect4
from sparring.games.connect4.position import Position
from sparring.games.connect4.scores import verdict
from sparring.games.connect4.solver.solver import Solver
from sparring.web.adapter import Choice, GridAdapter
from sparring.web.match import Match

_ANALYSIS_SECONDS = 15


def frame(position: Position) -> Json:
    return {
        "grid": position.grid,
        "moves": position.moves,
        "legal": position.legal_moves(),
        "four": position.winning_cells,
    }


class Connect4Match(Match):
    @staticmethod
    def draw(game: Game[Any, Any], state: Any, seat: int) -> Json:
        return frame(state.view(0))


class Connect4Adapter(GridAdapter):
    renderer, match, first_seat = "connect4", Connect4Match, "Red, who moves first"
    step_seconds, default_bot = 0.3, "perfect:level=2"
    game: Connect4

    def __init__(self, rules: type[Game[Any, Any]], options: Mapping[str, object]) -> None:
        super().__init__(rules, {"opening": "0", **options})
        self._lock = threading.Lock()

    def choices(self) -> Mapping[str, Sequence[Choice]]:
        given = self.game.options.opening or self.game.options.moves
        usual = Choice("As you set it" if given else "Empty board")
        return {
            **super().choices(),
            "Opening": (usual, Choice("Four random moves", {"opening": 4, "moves": ""})),
        }

    def routes(self, public: bool) -> APIRouter:
        router = APIRouter()
        router.get("/position")(self._position)
        if not public:
            router.get("/analysis")(self._analysis)
        return router

    @cached_property
    def _solver(self) -> Solver:
        return Solver()

    def _read(self, moves: str) -> Position:
        return Position(moves, self.game.options.width, self.game.options.height)

    def _position(self, moves: str = "") -> Json:
        return frame(self._read(moves))

    def _analysis(self, moves: str = "") -> Json:
        position = self._read(moves)
        with self._lock:
            scores = self._solver.column_scores(position, seconds=_ANALYSIS_SECONDS)
            score = max(scores.values()) if scores else self._solver.score(position)
        return {
            "verdict": verdict(position, score),
            "columns": [
                {"column": column, "score": each, "verdict": verdict(position, each)}
                for column, each in scores.items()
            ],
        }
