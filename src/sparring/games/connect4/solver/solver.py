"""Exact answers about a position."""

import functools
import math
import os
import time
from pathlib import Path

from sparring.core.errors import SparringError, UsageError
from sparring.games.connect4.bitboards import Shape
from sparring.games.connect4.position import Position
from sparring.games.connect4.score_table import ScoreTable
from sparring.games.connect4.scores import final_score
from sparring.games.connect4.solver.search import UNFINISHED, near_bits, prepare, search
from sparring.games.connect4.solver.table import INFINITY, MIN_BUCKET_BITS, MIN_MB, allocate

BOOK = Path(__file__).with_name("book.bin")
_SLICE = 100_000
"""The nodes between two looks at the clock: about a hundredth of a second."""


class OutOfTimeError(SparringError):
    """The time limit ran out. The table keeps the work, so asking again goes on from there."""


class Solver:
    """Solves positions on boards of any size, and remembers what it found for the next one.

    Each query takes a `Position`, or the moves that lead to one on the usual board. With `weak`,
    a score only says who wins: it is 1, 0 or -1. `seconds` is a time limit. A solver serves one
    thread at a time, and lets others run while it searches.

    >>> Solver().score("226744515337")
    7
    """

    def __init__(self, *, book: bool | str | os.PathLike[str] = True, table: int = 64) -> None:
        """`book` is True for the shipped opening book, False for none, or a file.

        `table` is the size of the transposition table in MB, rounded down to a power of 2.
        """
        if table < MIN_MB:
            raise UsageError(f"The table needs at least {MIN_MB} MB, not {table}.")
        self._book_path = None if isinstance(book, bool) else Path(book)
        self._book = _shipped_book() if book is True else None
        if self._book_path:
            self._book = ScoreTable.load(self._book_path, "book")
        self._far_bits = (table << 20 >> 6).bit_length() - 1
        self._table = self._in_use = allocate((1 << self._far_bits) + (1 << MIN_BUCKET_BITS))
        self._shape: Shape | None = None
        self._fitting_book: ScoreTable | None = None
        self._deadline = math.inf
        self.nodes = 0
        """The number of positions that it has searched in all."""
        self.node_limit = math.inf
        """Once `nodes` is past this, time is up. Unlike `seconds`, it stops at the same place."""

    def prepare(self, width: int = 7, height: int = 6) -> None:
        """Load the kernels now, and not while a clock runs. Queries do so by themselves."""
        self._begin(Position("", width, height), None)
        search(self._boards, self._frames, self._table, 0, 0, 0, 0, 0)

    def reset(self) -> None:
        """Forget all earlier searches."""
        self._in_use.fill(0)

    def score(
        self, position: Position | str, *, weak: bool = False, seconds: float | None = None
    ) -> int:
        """Return the exact score for the player to move. `verdict` puts it in words."""
        bound = 1 if weak else INFINITY
        return self._clamped(self._begin(position, seconds), -bound, bound)

    def reaches(
        self, position: Position | str, score: int, *, seconds: float | None = None
    ) -> bool:
        """Whether the score is at least that. It is the cheapest query."""
        return self._clamped(self._begin(position, seconds), score - 1, score) == score

    def column_scores(
        self, position: Position | str, *, weak: bool = False, seconds: float | None = None
    ) -> dict[int, int]:
        """Return the score that each legal column gives the player to move."""
        position, bound = self._begin(position, seconds), 1 if weak else INFINITY
        return {
            column: -self._clamped(position.play(column), -bound, bound)
            for column in position.legal_moves()
        }

    def best_moves(
        self, position: Position | str, *, weak: bool = False, seconds: float | None = None
    ) -> list[int]:
        """Return the moves that keep the score: the quickest wins, or the slowest losses."""
        position, bound = self._begin(position, seconds), 1 if weak else INFINITY
        score, moves = self._clamped(position, -bound, bound), position.legal_moves()
        if score == -bound:
            return moves
        return [column for column in moves if self._keeps(position, column, score)]

    def best_line(self, position: Position | str, *, seconds: float | None = None) -> list[int]:
        """Return both sides' best moves to the end of the game. Ties go to the most central."""
        position = self._begin(position, seconds)
        score, first = self._clamped(position, -INFINITY, INFINITY), len(position.moves)
        while not position.is_over:
            moves = (each for each in central(position) if self._keeps(position, each, score))
            position, score = position.play(next(moves)), -score
        return list(position.moves[first:])

    def _keeps(self, position: Position, column: int, score: int) -> bool:
        return self._clamped(position.play(column), -score, 1 - score) == -score

    def _begin(self, position: Position | str, seconds: float | None) -> Position:
        if isinstance(position, str):
            position = Position(position)
        if position._shape is not self._shape:
            self._change_board(position._shape)
        self._deadline = math.inf if seconds is None else time.monotonic() + seconds
        return position

    def _change_board(self, shape: Shape) -> None:
        book = self._book
        if book is not None and self._book_path:
            book.expect(shape.width, shape.height, self._book_path)
        if self._shape:
            self.reset()
        fits = book is not None and (book.width, book.height) == (shape.width, shape.height)
        self._shape, self._fitting_book = shape, book if fits else None
        self._boards, self._frames = prepare(shape, self._far_bits)
        self._in_use = self._table[: 8 * ((1 << self._far_bits) + (1 << near_bits(shape)))]
        self._searched = self._boards["nodes"]

    def _clamped(self, position: Position, low: int, high: int) -> int:
        if position.is_over:
            return min(max(final_score(position), low), high)
        if self._fitting_book and (known := self._fitting_book.get(position._key())) is not None:
            return min(max(known, low), high)
        taken = position._taken
        while True:
            score = search(
                self._boards, self._frames, self._table, position._mine, taken, low, high, _SLICE
            )
            self.nodes += self._searched.item(0)
            if score != UNFINISHED:
                return score
            if time.monotonic() > self._deadline or self.nodes > self.node_limit:
                raise OutOfTimeError("The time limit ran out before the position was solved.")
            taken = -1


def central(position: Position) -> list[int]:
    """The legal moves, from the middle outwards."""
    return sorted(position.legal_moves(), key=lambda column: abs(2 * column - position.width - 1))


@functools.cache
def _shipped_book() -> ScoreTable:
    return ScoreTable.load(BOOK, "book")
