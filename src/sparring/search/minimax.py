"""Minimax with alpha-beta pruning, a transposition table and iterative deepening.

The searching side maximises and all others minimise, which with three or more sides is the paranoid
search. Where something is hidden or left to chance, it searches several samples as if they lay
open, and averages each move's values (perfect information Monte Carlo).
"""

import contextlib
import math
from statistics import fmean
from typing import Any, NamedTuple

from pydantic import Field

from sparring.core.overlay import Overlay
from sparring.core.sampling import WatchedRandom
from sparring.search.base import AnyState, Appraisal, OutOfBudgetError, Search, SearchOptions

_DEEPEST = 200
_SOONER = 1e-5
"""What a win gains for each step that it comes sooner. Any win is above every estimate."""


class _Entry(NamedTuple):
    """Bounds on a state's value at one depth."""

    lower: float
    upper: float
    is_estimate: bool


class Minimax(Search):
    """Alpha-beta search, with the game's evaluation if it has one."""

    class Options(SearchOptions):
        depth: int | None = Field(
            None, ge=1, le=_DEEPEST, description="Steps to look ahead. Default: what `nodes` allow."
        )
        nodes: int = Field(
            10_000, ge=1, le=10_000_000, description="States to visit a move, if no depth is given."
        )
        samples: int = Field(
            12,
            ge=1,
            le=1000,
            description="States to sample, where anything is hidden or left to chance.",
        )

    options: Options

    def choose(self, view: Any, moves: list[Any]) -> Appraisal:
        self._table: dict[tuple[int, bytes, int], _Entry] = {}
        self._best: dict[tuple[int, bytes], int] = {}
        self._watched, self._nodes = WatchedRandom(self.rng.getrandbits(64)), math.inf
        value, reached = 0.0, 0
        with contextlib.suppress(OutOfBudgetError):
            states = self._samples(view)
            for depth in range(1, (self.options.depth or _DEEPEST) + 1):
                self._estimates = 0
                values = self._values(states, moves, depth)
                moves = [moves[i] for i in sorted(range(len(moves)), key=lambda i: -values[i])]
                value, reached = max(values), depth
                if not self._estimates or (self._is_exact and not self.measure and abs(value) > 1):
                    break
                self._nodes = math.inf if self.options.depth else self.options.nodes
        self._table.clear()
        self._best.clear()
        self.thought = Overlay(
            text=f"Depth {reached}, {self.steps:,} nodes, value {value:.3g}",
            winning=self.chance_of_winning(value),
            moves=[(moves[0], 1.0)],
        )
        return Appraisal(moves[0], value)

    def _samples(self, view: Any) -> list[AnyState]:
        """One is enough if a game can be played from the view with nothing drawn."""
        self.playout(self.game.sample_state(view, self._watched))
        self._is_exact = not self._watched.used
        count = 1 if self._is_exact else self.options.samples
        return [self.game.sample_state(view, self.rng) for _ in range(count)]

    def _values(self, states: list[AnyState], moves: list[Any], depth: int) -> list[float]:
        """An average needs true values. Of one state, a bound serves for all moves but the best."""
        values, alpha = [], -math.inf
        for move in moves:
            children = (self._child(state, move) for state in states)
            values.append(fmean(self._search(c, depth - 1, alpha, math.inf) for c in children))
            if len(states) == 1:
                alpha = max(alpha, values[-1])
        return values

    def _search(self, state: AnyState, depth: int, alpha: float, beta: float) -> float:
        """The value for the searching seat. Outside the window, it is only a bound."""
        if depth == 0 or (seat := self.mover(state)) is None:
            return self._leaf(state, depth)
        view = state.view(seat)
        key = seat, self.key(view)
        if entry := self._table.get((*key, depth)):
            self._estimates += entry.is_estimate
            if entry.lower >= beta or entry.lower == entry.upper:
                return entry.lower
            if entry.upper <= alpha:
                return entry.upper

        moves, maximises = self.game.legal_moves(view), self.sides[seat] == self.sides[self.seat]
        first, estimates = self._best.get(key, 0), self._estimates
        best, low, high = -math.inf if maximises else math.inf, alpha, beta
        for index in (first, *range(first), *range(first + 1, len(moves))):
            value = self._search(self._child(state, moves[index]), depth - 1, low, high)
            if value > best if maximises else value < best:
                best, self._best[key] = value, index
                low, high = (max(low, best), high) if maximises else (low, min(high, best))
            if low >= high:
                break

        if self._is_exact and self._hides_nothing(view):
            lower, upper = best if best > alpha else -math.inf, best if best < beta else math.inf
            self._table[*key, depth] = _Entry(lower, upper, self._estimates > estimates)
        return best

    def _hides_nothing(self, view: Any) -> bool:
        """Only then does a view stand for one state, and so serve as its key in the table."""
        self._watched.used = False
        self.game.sample_state(view, self._watched)
        return not self._watched.used

    def _child(self, state: AnyState, move: Any) -> AnyState:
        if self.steps >= self._nodes:
            raise OutOfBudgetError
        self.play(child := state.copy(), move)
        return child

    def _leaf(self, state: AnyState, depth: int) -> float:
        if (outcome := state.outcome) is None:
            self._estimates += 1
            if self.measure:  # `evaluate` cannot be compared with a measure, but a playout can.
                self.playout(state)
            if (outcome := state.outcome) is None:
                return self.estimate(state, self.seat)
        payoff = self.payoff(outcome, self.seat)
        return payoff if self.measure else payoff * (1 + _SOONER * (depth + 1))
