"""Which move lost a game, from the solver."""

import contextlib
from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar, NamedTuple

from sparring.core.records import Record
from sparring.core.reviewer import Decision, Explanation, Reviewer, TurningPoint
from sparring.games.connect4.position import Position
from sparring.games.connect4.solver.solver import OutOfTimeError, Solver

_NODES = 30_000_000
"""For a game: a few seconds. Only boards without a book need them all."""
_TABLE_MB = 32
_RESULTS = {-1: "a loss", 0: "a draw", 1: "a win"}


class _Mistake(NamedTuple):
    decision: Decision
    before: int
    after: int
    better: list[int]

    def turning_point(self) -> TurningPoint:
        change = f"turned {_RESULTS[self.before]} into {_RESULTS[self.after]}"
        kept = f"; {_either(self.better)} kept it" if self.better else ""
        detail = f"Column {self.decision.move} {change}{kept}."
        return TurningPoint(self.decision.step, detail, self.better)


class Connect4Reviewer(Reviewer[Position, int]):
    causes: ClassVar = {
        "missed win": "It could have made four at once.",
        "missed block": "The opponent could make four at once, and it did not block.",
        "played under a threat": "Its stone let the opponent make four on top of it.",
        "allowed a double threat": "The opponent's reply made more threats than it could block.",
        "deep mistake": "Its move lost by force, several moves later.",
        "lost opening": "The position that it was given was lost against best play.",
        "lost early": "It was lost already as far back as the solver could see.",
    }

    @cached_property
    def _solver(self) -> Solver:
        return Solver(table=_TABLE_MB)

    def explain(self, record: Record, seat: int) -> Explanation | None:
        """The last move before which the game was not lost. The solver works back from the end."""
        if not (decisions := list(self.decisions(record, seat))):
            return None
        solver, solved, mistakes = self._solver, 0, list[_Mistake]()
        solver.reset()  # So that no other game has a say in how far the nodes go.
        solver.node_limit = solver.nodes + _NODES
        with contextlib.suppress(OutOfTimeError):
            for decision in reversed(decisions):
                _, position, column = decision
                after = -solver.score(position.play(column), weak=True)
                before = 1 if after == 1 else solver.score(position, weak=True)
                solved += 1
                if before > after:
                    mistakes.append(_Mistake(decision, before, after, better := []))
                    better += solver.best_moves(position, weak=True)

        if mistakes:
            last, *others = (mistake.turning_point() for mistake in mistakes)
            cause = _cause(*mistakes[0].decision[1:])
            return Explanation(cause, last.step, last.detail, last.better, others)
        if solved == len(decisions):
            detail = "No move could have saved it from best play."
            return Explanation("lost opening", decisions[0].step, detail)
        return _beyond_the_solver(decisions[-solved - 1])


def _beyond_the_solver(decision: Decision) -> Explanation:
    """The last position that could not be solved. A move that loses at once is plain even so."""
    step, position, column = decision
    cause, columns = _cause(position, column), position.legal_moves()
    better = [each for each in columns if _cause(position, each) == "deep mistake"]
    if cause != "deep mistake" and better:
        detail = f"Column {column} lost within two moves, which {_either(better)} did not."
        return Explanation(cause, step, detail, better)
    detail = f"After column {column} it was lost. The position before is too hard to solve."
    return Explanation("lost early", step, detail)


def _cause(position: Position, column: int) -> str:
    """Of a move that loses."""
    after = position.play(column)
    if position.winning_moves():
        return "missed win"
    if threats := after.winning_moves():
        return "played under a threat" if threats == [column] else "missed block"
    replies = map(after.play, after.legal_moves())
    return "allowed a double threat" if any(map(_is_helpless, replies)) else "deep mistake"


def _is_helpless(position: Position) -> bool:
    """Whether every move lets the opponent make four."""
    columns = position.legal_moves()
    return bool(columns) and all(position.play(each).winning_moves() for each in columns)


def _either(columns: Sequence[int]) -> str:
    *others, last = map(str, columns)
    return f"column {', '.join(others)} or {last}" if others else f"column {last}"
