"""Building an opening book: solve the deepest positions, and work back from them."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from sparring.arena.workers.pools import Pool
from sparring.games.connect4.position import Position
from sparring.games.connect4.score_table import ScoreTable
from sparring.games.connect4.scores import final_score
from sparring.games.connect4.solver.solver import Solver

_CHUNK = 250
"""Neighbours in the tree share much of their search, so they go to a worker together."""
_SAVE_SECONDS = 10


def levels(start: Position, plies: int) -> Iterator[list[Position]]:
    """For each ply, the positions whose game goes on: one of each two mirror images."""
    level = [start]
    for _ in range(plies):
        yield level
        found: dict[int, Position] = {}
        for position in level:
            for child in map(position.play, position.legal_moves()):
                if not child.is_over:
                    found.setdefault(child._key(), child)
        level = list(found.values())
    yield level


def build(
    path: Path,
    start: Position,
    plies: int,
    pool: Pool,
    table: int,
    progress: Callable[[int, int], object],
) -> ScoreTable:
    """Add to the book at `path` what it lacks. It is saved as it grows, so it can be resumed."""
    book = ScoreTable.open(path, "book", start.width, start.height)
    book.save(path)
    *upper, deepest = levels(start, plies)
    wanted = [position.moves for position in deepest if book.get(position._key()) is None]
    chunks = (wanted[first : first + _CHUNK] for first in range(0, len(wanted), _CHUNK))
    done, saved_at = len(deepest) - len(wanted), time.monotonic()
    try:
        for _, results in pool.batches(_Solving(start.width, start.height, table), chunks):
            for scores in results:
                book, done = book.joined(scores), done + len(scores)
            progress(done, len(deepest))
            if time.monotonic() > saved_at + _SAVE_SECONDS:
                book.save(path)
                saved_at = time.monotonic()
        for level in reversed(upper):
            book = book.joined({each._key(): _backed_up(each, book) for each in level})
    finally:
        book.save(path)
    return book


def _backed_up(position: Position, book: ScoreTable) -> int:
    children = map(position.play, position.legal_moves())
    scores = [final_score(child) if child.is_over else book.get(child._key()) for child in children]
    assert None not in scores
    return -min(score for score in scores if score is not None)


@dataclass
class _Solving:
    width: int
    height: int
    table: int

    @cached_property
    def _solver(self) -> Solver:
        return Solver(book=False, table=self.table)

    def __call__(self, chunk: list[tuple[int, ...]]) -> dict[int, int]:
        positions = (Position(moves, self.width, self.height) for moves in chunk)
        return {position._key(): self._solver.score(position) for position in positions}
