"""What the searches share: whose turn it is, what a state is worth, random playouts, the clock.

Values run from -1 to 1. In a one-player game with a `Game.measure`, they are that measure.
"""

import math
from abc import abstractmethod
from collections.abc import Sequence
from random import Random
from time import perf_counter
from typing import Any, NamedTuple, TypeAlias

from pydantic import Field

from sparring.core.contract import Bot, Game, Seat, State
from sparring.core.errors import UsageError
from sparring.core.options import Options
from sparring.core.outcome import Outcome
from sparring.core.overlay import Overlay
from sparring.core.records import encode

AnyState: TypeAlias = State[Any, Any]

_SPARE_SECONDS = 0.2
"""Of the move time, or half of it if that is less."""
_TIE_BREAK = 1e-6


class SearchOptions(Options):
    playout_steps: int = Field(
        200, ge=0, le=100_000, description="A random playout is cut off after this many steps."
    )


class OutOfBudgetError(Exception):
    """Unwinds a search, which then answers with what it has."""


class SimultaneousMovesError(UsageError):
    """The searches need one seat to move at a time."""


class Appraisal(NamedTuple):
    move: Any
    value: float
    """Of that move, for the seat that makes it."""


class Search(Bot[Any, Any]):
    """It knows the rules and its own view, and samples everything else."""

    def __init__(self, options: Any, game: Game[Any, Any]) -> None:
        self.options, self.game = options, game
        self.thought: Overlay | None = None

    def start(self, seat: Seat) -> None:
        self.seat, self.rng = seat.index, Random(seat.seed)
        self.sides = self.game.sides(seat.players)
        self.measure = self.game.measure if seat.players == 1 else None
        self._views_shared = True  # Until two are seen to differ.
        limit = seat.move_time or math.inf
        self._seconds = max(limit / 2, limit - _SPARE_SECONDS)

    def act(self, view: Any) -> Any:
        self._begin(view)
        if len(moves := self.shuffled_moves(view)) > 1:
            return self.choose(view, moves).move
        self.thought = Overlay(text="The only move.", moves=[(moves[0], 1.0)])
        return moves[0]

    def appraise(self, view: Any, moves: Sequence[Any] = ()) -> Appraisal:
        """The best of these moves, or else of all, and its value."""
        self._begin(view)
        return self.choose(view, list(moves) or self.shuffled_moves(view))

    def _begin(self, view: Any) -> None:
        self._deadline, self.steps = perf_counter() + self._seconds, 0
        seat = self.mover(sample := self.game.sample_state(view, self.rng))
        if seat is None or (seat != self.seat and self.key(sample.view(seat)) != self.key(view)):
            raise UsageError(
                f"`sample_state` of {self.game.name} gave a state in which seat {self.seat} "
                "is not to move. `sparring check` tests a game."
            )
        self.seat = seat  # Where views do not tell the seat, as in Nim, a sample may give another.

    @abstractmethod
    def choose(self, view: Any, moves: list[Any]) -> Appraisal:
        """Search among these moves, and set `thought`."""

    def overlay(self) -> Overlay | None:
        return self.thought

    def mover(self, state: AnyState) -> int | None:
        """None once the game is over."""
        if len(seats := state.to_move) > 1:
            raise SimultaneousMovesError(
                f"The bot {type(self).__name__.lower()} needs one seat to move at a time, "
                f"but {self.game.name} has simultaneous moves."
            )
        return seats[0] if seats else None

    def shuffled_moves(self, view: Any) -> list[Any]:
        """So that ties fall at random."""
        moves = list(self.game.legal_moves(view))
        self.rng.shuffle(moves)
        return moves

    def key(self, view: Any) -> bytes:
        """A view need not be hashable, but it has a JSON form."""
        return encode(self.game.view_to_json(view))

    def play(self, state: AnyState, move: Any) -> None:
        if perf_counter() > self._deadline:
            raise OutOfBudgetError
        self.steps += 1
        state.play([move])

    def playout(self, state: AnyState) -> None:
        for _ in range(self.options.playout_steps):
            if (seat := self.mover(state)) is None:
                return
            self.play(state, self.game.random_move(state.view(seat), self.rng))

    def payoff(self, outcome: Outcome, seat: int) -> float:
        """The score counts for one half and the place for the other, so second beats third."""
        if self.measure:
            return float(outcome.stats[seat][self.measure])
        own, side = outcome.places[seat], self.sides[seat]
        rivals = [place for place, s in zip(outcome.places, self.sides, strict=True) if s != side]
        score = 2.0 * outcome.scores[seat] - 1
        if not rivals:
            return score
        return (score + sum(int(own < p) - int(own > p) for p in rivals) / len(rivals)) / 2

    def estimate(self, state: AnyState, seat: int) -> float:
        """What an unfinished game is worth to `seat`. The state may be used up."""
        value = self._evaluate(state, seat) if self.game.has("evaluate") else 0.0
        if not self.measure:
            return value
        state.forfeit(seat)  # This ends the game, and so tells the measure so far.
        return _TIE_BREAK * value + (self.payoff(state.outcome, seat) if state.outcome else 0.0)

    def _evaluate(self, state: AnyState, seat: int) -> float:
        """A view that all seats share, as in Nim, can only be judged for the seat to move."""
        value = float(self.game.evaluate(state.view(seat)))
        if self.sides[mover := state.to_move[0]] == self.sides[seat]:
            return value
        if self._views_shared:
            self._views_shared = self.key(state.view(seat)) == self.key(state.view(mover))
        return -value if self._views_shared else value

    def chance_of_winning(self, value: float) -> float | None:
        return None if self.measure else min(max((value + 1) / 2, 0.0), 1.0)
