"""The game, and the analysis board."""

import threading
from collections.abc import Mapping, Sequence
from functools import cached_property

from fastapi import APIRouter

from sparring.core.outcome import Json
from sparring.core.records import encode
from sparring.games.connect4.game import Connect4
from sparring.games.connect4.position import Position
from sparring.games.connect4.scores import verdict
from sparring.games.connect4.solver.solver import Solver
from sparring.web.adapter import Match, Pick, ReplaySource, T, WebAdapter

_FIRST, _SWAPPED = "Red, who moves first", "The second player"
_ANALYSIS_SECONDS = 15


def frame(position: Position) -> Json:
    return {
        "grid": position.grid,
        "moves": position.moves,
        "legal": position.legal_moves(),
        "four": position.winning_cells,
    }


class Connect4Match(Match):
    def frame(self, seat: int | None) -> Json:
        return frame(self.view(0))


class Connect4Reel(ReplaySource):
    live = Connect4Match

    def tape(self, seat: int | None) -> bytes:
        return encode([frame(state.view(0)) for state in self._record.replay(self.game)])


class Connect4Adapter(WebAdapter):
    beat, reels, favourite = 0.3, Connect4Reel, "perfect:level=2"
    game: Connect4

    def __init__(self, name: str, options: Mapping[str, str]) -> None:
        super().__init__(name, {"opening": "0", **options})
        self._lock = threading.Lock()

    def choices(self) -> Mapping[str, Sequence[Pick]]:
        given = self.game.options.opening or self.game.options.moves
        usual = Pick("As you set it" if given else "Empty board")
        return {
            _FIRST: (Pick("The first player"), Pick(_SWAPPED)),
            "Opening": (usual, Pick("Four random moves", {"opening": 4, "moves": ""})),
        }

    def seating(self, picks: Mapping[str, str], players: list[T]) -> list[T]:
        return players[::-1] if picks.get(_FIRST) == _SWAPPED else players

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
