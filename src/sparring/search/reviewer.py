"""Where any game that can be searched went wrong: the largest drop in the estimate of `mcts`.

Every estimate is made from the seat's own view. A quick one at each of its moves shows where its
chances fell. At the largest falls, longer searches set the move that it made against the best one,
which tells a mistake from bad luck. Where the result can be proved, the proof is used instead.
"""

import itertools
import math
from bisect import bisect_left
from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

from sparring.core.contract import Game, Seat
from sparring.core.records import Record, encode
from sparring.core.reviewer import Decision, Explanation, Reviewer, TurningPoint
from sparring.core.seeds import derive
from sparring.search.base import AnyState, Appraisal, SimultaneousMovesError
from sparring.search.mcts import Mcts
from sparring.search.proofs import DRAW, LOSS, Prover, after

_QUICK, _LONG, _PROOF, _ALL_PROOFS = 2000, 8000, 24_000, 100_000
"""The steps that a search may play."""
_CURVE_POINTS, _SUSPECTS, _MOST_PROOFS = 64, 4, 200
_BLUNDER, _SLIP = 0.25, 0.05
"""What a move gave away, as a share of a whole game."""
_MOST_VARIANCE = 0.25
"""Of one simulation, on that scale."""
_PRIOR_VISITS = 8
"""The weight of the mean of all moves in the value of the best, in simulations."""
_RESULTS = "a loss", "a draw", "a win"


class _Estimator(Mcts):
    steps_allowed = _QUICK

    def choose(self, view: Any, moves: list[Any]) -> Appraisal:
        """A best move that was hardly tried was only lucky, so its value is drawn to the mean."""
        move, value = super().choose(view, moves)
        visits, mean = max(self.root.visits), sum(self.root.totals) / self.simulations
        return Appraisal(move, (visits * value + _PRIOR_VISITS * mean) / (visits + _PRIOR_VISITS))

    @property
    def simulations(self) -> int:
        return sum(self.root.visits)

    def _goes_on(self, count: int, moves: int) -> bool:
        """Where there are many moves it takes longer, up to a point."""
        few = count < max(20, moves * self.steps_allowed // _QUICK)
        return self.steps < self.steps_allowed * (8 if few else 1)


class _Drop(NamedTuple):
    index: int  # type: ignore[assignment]
    """Of the decision."""
    before: float
    after: float
    better: Sequence[Any] = ()
    error: float = 0.0
    """A bound on the standard error of `size`, as a share of a whole game."""

    @property
    def size(self) -> float:
        return self.before - self.after


class SearchReviewer(Reviewer[Any, Any]):
    causes: ClassVar = {
        "blunder": "One move gave the game away, or a large part of it.",
        "small mistakes": "Better moves were found, but no single one that cost much.",
        "no mistake found": "Its chances fell, but mcts finds no move that is clearly better.",
        "lost from the start": "Best play would have lost too.",
    }

    def explain(self, record: Record, seat: int) -> Explanation | None:
        if any(len(moves) > 1 for moves in record.steps):
            return None
        if not (decisions := list(self.decisions(record, seat))):
            return None
        try:
            return _Analysis(self.game, record, seat, decisions).explanation()
        except SimultaneousMovesError:
            return None


class _Analysis:
    def __init__(
        self, game: Game[Any, Any], record: Record, seat: int, decisions: list[Decision]
    ) -> None:
        self.game, self.record, self.seat, self.decisions = game, record, seat, decisions
        self.players = len(record.outcome.scores)
        self.mcts = _Estimator(Mcts.Options(discount=1), game)
        self.mcts.start(Seat(seat, self.players, 0))
        self.measure, self.prover = self.mcts.measure, Prover(game, self.mcts.sides, seat)
        self.values = {len(decisions): self.mcts.payoff(record.outcome, seat)}
        """Before each decision that has been looked at, and at the end."""
        self.first_proven = len(decisions)
        self.unrefuted: dict[int, list[Any]] = {}
        """Where the move that was made is proved to lose: the others that are not."""

    def explanation(self) -> Explanation:
        self._prove_backwards()
        points = self._curve_points()
        curve = {step: self._shown(self._value(index)) for step, index in points.items()}
        title = f"Expected {self.measure}" if self.measure else "Expected result in %"
        curves = {title: {"bot": curve}}
        if proven := self._proven_drops():
            *others, last = map(self._proven_point, proven)
            return Explanation("blunder", last.step, last.detail, last.better, others, curves)
        if self.first_proven == 0:
            detail = "No move could have saved it from best play."
            return Explanation("lost from the start", self.decisions[0].step, detail, curves=curves)

        falls = self._largest_falls(sorted({*points.values(), self.first_proven}))
        mistakes = sorted(filter(None, map(self._mistake, falls)), key=lambda drop: -drop.size)
        whole = (max(self.values.values()) - min(0, *self.values.values())) if self.measure else 2
        mistakes = [drop for drop in mistakes if drop.size > max(_SLIP, 2 * drop.error) * whole]
        if not mistakes:
            fall = falls[0]
            detail = f"The estimate of mcts fell most here, {self._change(fall)}, "
            detail += "but it finds no clearly better move."
            step = self.decisions[fall.index].step
            return Explanation("no mistake found", step, detail, curves=curves)
        worst, *others = map(self._estimated_point, mistakes)
        cause = "blunder" if mistakes[0].size >= _BLUNDER * whole else "small mistakes"
        return Explanation(cause, worst.step, worst.detail, worst.better, others, curves)

    def _estimate(self, index: int, moves: Sequence[Any] = ()) -> Appraisal:
        """Searches of one decision draw the same samples, so that their difference is sharper."""
        self.mcts.start(Seat(self.seat, self.players, derive(0, "review", index)))
        return self.mcts.appraise(self.decisions[index].view, moves)

    def _state(self, index: int) -> AnyState:
        """The true one: a sample may have the seats swapped, where views do not tell them."""
        states = self.record.replay(self.game)
        state: AnyState = next(itertools.islice(states, self.decisions[index].step, None))
        return state

    def _prove_backwards(self) -> None:
        if self.measure or len(set(self.mcts.sides)) > 2:
            return
        for index in reversed(range(len(self.decisions))[-_MOST_PROOFS:]):
            if self.prover.hides_something(self.decisions[index].view):
                return
            result = self.prover.result(self._state(index), _PROOF)
            if result is None and _result(self.values[index + 1]) == LOSS:
                played = self._text(self.decisions[index].move)
                tried = self._moves_that_reach(index, DRAW)
                unrefuted = [
                    m for m, does in tried if does is not False and self._text(m) != played
                ]
                self.unrefuted[index], result = unrefuted, None if unrefuted else LOSS
            if result is None:
                return
            self.first_proven, self.values[index] = index, result
            if self.prover.nodes > _ALL_PROOFS:
                return

    def _proven_drops(self) -> list[_Drop]:
        drops = []
        for index in range(self.first_proven, len(self.decisions)):
            if (before := self.values[index]) > (later := _result(self.values[index + 1])):
                keeps = self._moves_that_reach(index, int(before))
                drops.append(_Drop(index, before, later, [move for move, does in keeps if does]))
        return drops

    def _moves_that_reach(self, index: int, result: int) -> list[tuple[Any, bool | None]]:
        state, moves = self._state(index), self.game.legal_moves(self.decisions[index].view)
        nodes = max(_PROOF // len(moves), 4 * len(moves))
        return [(move, self.prover.reaches(after(state, move), result, nodes)) for move in moves]

    def _curve_points(self) -> dict[int, int]:
        """For round steps, which games then have in common, the decision that came next."""
        steps = [decision.step for decision in self.decisions]
        stride = 1 << (steps[-1] // _CURVE_POINTS).bit_length()
        return {step: bisect_left(steps, step) for step in range(0, steps[-1] + 1, stride)}

    def _value(self, index: int) -> float:
        if index not in self.values:
            self.values[index] = self._estimate(index).value
        return self.values[index]

    def _largest_falls(self, indices: list[int]) -> list[_Drop]:
        """A fall over several decisions is halved until it is that of one."""

        def fall(stretch: tuple[int, int]) -> float:
            return self._value(stretch[0]) - self._value(stretch[1])

        stretches = [pair for pair in itertools.pairwise(indices) if pair[0] < self.first_proven]
        drops = []
        for first, last in sorted(stretches, key=fall, reverse=True)[:_SUSPECTS]:
            while last - first > 1:
                middle = (first + last) // 2
                first, last = max((first, middle), (middle, last), key=fall)
            drops.append(_Drop(first, self._value(first), self._value(last)))
        return sorted(drops, key=lambda drop: -drop.size)

    def _mistake(self, fall: _Drop) -> _Drop | None:
        index, self.mcts.steps_allowed = fall.index, _LONG
        best = self._estimate(index, self.unrefuted.get(index, ())).move
        if self._text(best) == self._text(self.decisions[index].move):
            return None
        before, later = self._estimate(index, [best]).value, fall.after
        variance = _MOST_VARIANCE / self.mcts.simulations
        if index not in self.unrefuted:
            later = self._estimate(index, [self.decisions[index].move]).value
            variance += _MOST_VARIANCE / self.mcts.simulations
        return _Drop(index, before, later, [best], math.sqrt(variance))

    def _proven_point(self, drop: _Drop) -> TurningPoint:
        step, _, played = self.decisions[drop.index]
        was, became = (_RESULTS[int(value) + 1] for value in (drop.before, drop.after))
        detail = f"The move {self._text(played):.60} turned {was} into {became}"
        if drop.better:
            detail += f"; {self._text(drop.better[0]):.60} kept it"
        return TurningPoint(step, f"{detail}.", drop.better)

    def _estimated_point(self, drop: _Drop) -> TurningPoint:
        step, _, played = self.decisions[drop.index]
        moves = f"{self._text(played):.60} in place of {self._text(drop.better[0]):.60}"
        detail = f"The move {moves} took the estimate of mcts {self._change(drop)}"
        detail += ": a forced loss." if drop.index in self.unrefuted else "."
        return TurningPoint(step, detail, drop.better)

    def _shown(self, value: float) -> float:
        return round(value if self.measure else 50 * (value + 1), 3)

    def _change(self, drop: _Drop) -> str:
        if self.measure:
            return f"from {drop.before:.4g} to {drop.after:.4g}"
        return f"from {self._shown(drop.before):.0f}% to {self._shown(drop.after):.0f}%"

    def _text(self, move: Any) -> str:
        return encode(self.game.move_to_json(move)).decode()


def _result(value: float) -> int:
    return int(value > 0) - int(value < 0)
