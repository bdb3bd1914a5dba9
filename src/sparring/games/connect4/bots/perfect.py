"""The solver as a player, and the levels at which it errs as people do."""

import contextlib
import math
import time
from random import Random

from pydantic import Field

from sparring.core.contract import Bot, Seat
from sparring.core.options import Options
from sparring.core.overlay import Overlay
from sparring.games.connect4.bitboards import fours, threats
from sparring.games.connect4.position import Position
from sparring.games.connect4.scores import verdict, win_in
from sparring.games.connect4.solver.solver import OutOfTimeError, Solver, central

# By level: how many of its own moves it sees ahead, the noise on its heuristic, and how often it
# overlooks a diagonal of the other side.
_LEVELS = {1: (1, 2.0, 0.6), 2: (2, 1.5, 0.2), 3: (3, 1.0, 0.0), 4: (5, 0.7, 0.0), 5: (9, 0.4, 0.0)}
_FALLBACK_LEVEL = 3


class PerfectOptions(Options):
    level: int | None = Field(
        None, ge=1, le=5, description="From 1, the weakest, to 5. Without it, play is perfect."
    )
    seconds: float = Field(
        10, gt=0, description="The time limit for solving a move, after which it plays at level 3."
    )


class Perfect(Bot[Position, int]):
    """Wins as fast as can be, loses as slowly, and leaves you the most ways to go wrong."""

    Options = PerfectOptions

    def __init__(self, options: PerfectOptions | None = None) -> None:
        self.options, self._solver, self._rng = options or PerfectOptions(), Solver(), Random(0)
        self._solver.prepare()
        self._seconds, self._deadline, self._overlay = self.options.seconds, math.inf, Overlay()

    def start(self, seat: Seat) -> None:
        self._rng.seed(seat.seed)
        self._seconds = min(self.options.seconds, 0.6 * (seat.move_time or math.inf))

    def act(self, view: Position) -> int:
        self._deadline, level = time.monotonic() + self._seconds, self.options.level
        try:
            return self._optimal(view) if level is None else self._fallible(view, level)
        except OutOfTimeError:
            self._deadline = math.inf
            return self._fallible(view, _FALLBACK_LEVEL)

    def overlay(self) -> Overlay:
        return self._overlay

    def _left(self) -> float:
        return self._deadline - time.monotonic()

    def _optimal(self, view: Position) -> int:
        score = self._solver.score(view, seconds=self._left())
        best = self._solver.best_moves(view, seconds=self._left())
        traps = {column: 0 for column in central(view) if column in best}
        with contextlib.suppress(OutOfTimeError):
            for column in traps if len(traps) > 1 else ():
                traps[column] = self._ways_to_go_wrong(view.play(column), score)
        self._overlay = Overlay(
            text=f"{verdict(view, score)}.",
            winning=(score > 0) + (score == 0) / 2,
            moves=[(column, 1 / len(best)) for column in best],
        )
        return max(traps, key=traps.__getitem__)

    def _ways_to_go_wrong(self, position: Position, score: int) -> int:
        """The replies that throw away a win or a draw, or that lose sooner than they need to."""
        better = max(0, score + 1)
        return sum(
            self._solver.reaches(position.play(reply), better, seconds=self._left())
            for reply in position.legal_moves()
        )

    def _fallible(self, view: Position, level: int) -> int:
        """See every forced result up to a horizon, and beyond it go by a noisy heuristic."""
        horizon, noise, miss_chance = _LEVELS[level]
        misses_diagonals = self._rng.random() < miss_chance

        def value(column: int) -> tuple[int, float]:
            after = view.play(column)
            if after.winner is not None:
                return horizon + 1, 0
            unseen = misses_diagonals and _loses_to_a_diagonal_only(after)
            forced = 0 if unseen else self._forced_result(after, horizon)
            return forced, _heuristic(after) + self._rng.gauss(0, noise)

        values = {column: value(column) for column in view.legal_moves()}
        seen = max(values.values())[0]
        end = "a win" if seen > 0 else "a loss" if seen < 0 else "no forced result"
        self._overlay = Overlay(text=f"It sees {end} within {horizon} of its moves.")
        return max(values, key=values.__getitem__)

    def _forced_result(self, after: Position, horizon: int) -> int:
        """For the one who has moved: above 0 for a win, below for a loss, more if sooner."""
        for moves in range(1, min(horizon, (after.empty + 1) // 2) + 1):
            if self._solver.reaches(after, win_in(moves, after.empty), seconds=self._left()):
                return moves - horizon - 1
            mine = win_in(moves, after.empty - 1)
            in_sight = moves < horizon and mine > 0
            if in_sight and not self._solver.reaches(after, 1 - mine, seconds=self._left()):
                return horizon - moves
        return 0


def _heuristic(after: Position) -> float:
    """People like the middle, and like to make three in a row."""
    shape = after._shape
    threes: int = threats(after._mine ^ after._taken, shape.steps) & shape.board & ~after._taken
    return 1.5 * threes.bit_count() - 0.6 * abs(after.moves[-1] - (after.width + 1) / 2)


def _loses_to_a_diagonal_only(after: Position) -> bool:
    ends = [after.play(column) for column in after.winning_moves()]
    straight = 1, after._shape.steps[1]
    return bool(ends) and not any(
        fours(end._mine ^ end._taken, step) for end in ends for step in straight
    )
