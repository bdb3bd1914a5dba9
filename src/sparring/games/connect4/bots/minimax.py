"""Minimax with a memo, in plain Python, to be read.

A position is two numbers, as `bitboards` explains: the stones of the player to move, and those of
both. Its value is for the player to move, so one player's best is the least of the other's.

A value of 1 or more is a proven win, and the higher the sooner; -1 or less is a proven loss.
Anything between is an estimate, made where the search had to stop.
"""

from pathlib import Path
from random import Random

from pydantic import Field

from sparring.core.contract import Bot, Seat
from sparring.core.options import Options
from sparring.core.outcome import Outcome
from sparring.core.overlay import Overlay
from sparring.core.paths import expanded
from sparring.games.connect4.bitboards import Shape, threats
from sparring.games.connect4.position import Position
from sparring.games.connect4.score_table import ScoreTable
from sparring.games.connect4.scores import verdict, win_in


class Search:
    def __init__(self, shape: Shape, memo: ScoreTable | None = None) -> None:
        self.shape = shape
        self.memo = memo
        """What earlier runs proved."""
        self.proven: dict[int, int] = {}
        """What this one did. A proof holds at any depth, for ever."""
        self.estimated: dict[tuple[int, int], float] = {}
        """An estimate holds only for the depth that it was searched to."""

    def values(self, position: Position, depth: int) -> dict[int, float]:
        """What each legal move is worth, looking `depth` moves ahead."""
        self.estimated.clear()
        values: dict[int, float] = {}
        for column in position.legal_moves():
            after = position.play(column)
            if after.winner is not None:
                values[column] = win_in(1, position.empty)
            else:
                values[column] = -self.value(after._mine, after._taken, depth - 1)
        return values

    def value(self, mine: int, taken: int, depth: int) -> float:
        shape = self.shape
        key = shape.key(mine, taken)
        if (known := self.look_up(key, depth)) is not None:
            return known

        playable = (taken + shape.bottom) & shape.board
        if not playable:
            value: float = 0
        elif depth == 0:
            value = heuristic(shape, mine, taken)
        elif playable & threats(mine, shape.steps):
            value = win_in(1, shape.cells - taken.bit_count())
        else:
            stones = (playable & column for column in shape.columns if playable & column)
            value = max(-self.value(mine ^ taken, taken | stone, depth - 1) for stone in stones)

        if abs(value) >= 1:
            self.proven[key] = int(value)
        else:
            self.estimated[key, depth] = value
        return value

    def look_up(self, key: int, depth: int) -> float | None:
        if key in self.proven:
            return self.proven[key]
        if (key, depth) in self.estimated:
            return self.estimated[key, depth]
        return self.memo.get(key) if self.memo else None


def heuristic(shape: Shape, mine: int, taken: int) -> float:
    """Threats are good, and so are stones in the middle."""
    empty = shape.board & ~taken
    middle = shape.columns[shape.width // 2] | shape.columns[(shape.width - 1) // 2]

    def merit(stones: int) -> int:
        open_threats: int = threats(stones, shape.steps) & empty
        return 3 * open_threats.bit_count() + (stones & middle).bit_count()

    return (merit(mine) - merit(mine ^ taken)) / 256


class MinimaxOptions(Options):
    depth: int = Field(5, ge=1, le=12, description="How many moves it looks ahead, of both sides.")
    memo: Path | None = Field(None, description="A file of proven results, to start from.")
    learn: bool = Field(True, description="Add what each game proves to the file `memo`.")


class Minimax(Bot[Position, int]):
    """Tries every line to a fixed depth, and estimates beyond it."""

    Options = MinimaxOptions

    def __init__(self, options: MinimaxOptions | None = None) -> None:
        self.options = options or MinimaxOptions()
        self._path = self.options.memo and expanded(self.options.memo)
        self._memo = (
            ScoreTable.load(self._path, "memo") if self._path and self._path.exists() else None
        )
        self._rng = Random(0)
        self.search: Search | None = None

    def start(self, seat: Seat) -> None:
        self._rng.seed(seat.seed)
        self.search = None

    def act(self, view: Position) -> int:
        if self.search is None or self.search.shape is not view._shape:
            if self._memo is not None and self._path:
                self._memo.expect(view.width, view.height, self._path)
            self.search = Search(view._shape, self._memo)
        self._view, self._values = view, self.search.values(view, self.options.depth)
        best = max(self._values.values())
        chosen = [column for column, value in self._values.items() if value == best]
        return self._rng.choice(chosen)

    def finish(self, outcome: Outcome) -> None:
        if self._path and self.options.learn and self.search and self.search.proven:
            shape = self.search.shape
            memo = ScoreTable.open(self._path, "memo", shape.width, shape.height)
            memo.joined(self.search.proven).save(self._path)

    def overlay(self) -> Overlay:
        best = max(self._values.values())
        seen = verdict(self._view, int(best)) if abs(best) >= 1 else "No forced result"
        return Overlay(text=f"{seen}, as far as it sees.")
