"""The solver's answers as JSON."""

import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

from sparring.core.errors import SparringError
from sparring.games.connect4.position import Position
from sparring.games.connect4.score_table import ScoreTable
from sparring.games.connect4.scores import verdict
from sparring.games.connect4.solver.solver import Solver

Answer: TypeAlias = dict[str, Any]


@dataclass
class Analyzer:
    """What to find out about each position. It has a solver of its own in each worker."""

    width: int
    height: int
    book: bool | Path
    table: int
    weak: bool
    best: bool
    columns: bool
    line: bool
    seconds: float | None

    def check(self) -> None:
        """Refuse a bad book before any work begins."""
        if isinstance(self.book, Path):
            ScoreTable.load(self.book, "book").expect(self.width, self.height, self.book)

    @cached_property
    def _solver(self) -> Solver:
        solver = Solver(book=self.book, table=self.table)
        solver.prepare(self.width, self.height)
        return solver

    def __call__(self, moves: str) -> Answer:
        solver = self._solver
        try:
            return self._answer(solver, Position(moves, self.width, self.height))
        except SparringError as error:
            return {"moves": moves, "error": str(error)}

    def _answer(self, solver: Solver, position: Position) -> Answer:
        began, nodes = time.perf_counter(), solver.nodes

        def left() -> float | None:
            return None if self.seconds is None else began + self.seconds - time.perf_counter()

        score = solver.score(position, weak=self.weak, seconds=left())
        answer = {"moves": position.notation, "score": score}
        answer["verdict"] = verdict(position, score, weak=self.weak)
        if self.best:
            answer["best"] = solver.best_moves(position, weak=self.weak, seconds=left())
        if self.columns:
            scores = solver.column_scores(position, weak=self.weak, seconds=left())
            answer["columns"] = [scores.get(column + 1) for column in range(self.width)]
        if self.line:
            answer["line"] = solver.best_line(position, seconds=left())
        return answer | {"nodes": solver.nodes - nodes, "seconds": time.perf_counter() - began}
