"""The result of best play in a game of two sides with nothing hidden, where that can be proved.

Unlike `minimax` it never estimates, so what it has proved holds at any depth and is kept from one
position to the next. Going backwards through a game, each proof builds on the last.
"""

import contextlib
from collections.abc import Sequence
from typing import Any, TypeAlias

from sparring.core.contract import Game
from sparring.core.records import encode
from sparring.core.sampling import WatchedRandom
from sparring.search.base import AnyState, OutOfBudgetError

LOSS, DRAW, WIN = -1, 0, 1
_DEEPEST = 200
_Key: TypeAlias = tuple[int, int, bytes]
"""A result to reach, the seat to move, and its view."""


class Prover:
    def __init__(self, game: Game[Any, Any], sides: Sequence[int], seat: int) -> None:
        """Results are those of the side of `seat`."""
        self._game, self._sides, self._seat = game, sides, seat
        self._proven: dict[_Key, bool] = {}
        self._tried: dict[tuple[_Key, bool], int] = {}
        """The depth at which an answer could not be proved."""
        self._killers: dict[int, bytes] = {}
        """By depth, the move that last settled a node. It is tried first."""
        self._rng = WatchedRandom(0)
        self.nodes = self._limit = self._guesses = 0

    def result(self, state: AnyState, nodes: int) -> int | None:
        """None if so many nodes do not settle it."""
        if (holds := self.reaches(state, DRAW, nodes)) is not True:
            return None if holds is None else LOSS
        wins = self.reaches(state, WIN, nodes)
        return None if wins is None else WIN if wins else DRAW

    def reaches(self, state: AnyState, result: int, nodes: int) -> bool | None:
        """Whether the side gets at least that. Most nodes go to short lines, the rest to any."""
        for depths, share in ((range(1, _DEEPEST), 0.6), ([_DEEPEST], 0.4)):
            self._limit = self.nodes + round(share * nodes)
            with contextlib.suppress(OutOfBudgetError):
                for depth in depths:
                    for guess in (True, False):
                        guesses = self._guesses
                        found = self._search(state, result, depth, guess)
                        if found != guess or guesses == self._guesses:
                            return found
        return None

    def _search(self, state: AnyState, result: int, depth: int, guess: bool) -> bool:
        """Where it cannot see on, it answers `guess`. So the other answer is always a proof."""
        if (outcome := state.outcome) is not None:
            return 2 * outcome.scores[self._seat] - 1 >= result
        mover, *others = state.to_move
        key = result, mover, encode(self._game.view_to_json(view := state.view(mover)))
        if key in self._proven:
            return self._proven[key]
        if depth <= self._tried.get((key, guess), 0) or others or self.hides_something(view):
            self._guesses += 1
            return guess

        wanted, guesses = self._sides[mover] == self._sides[self._seat], self._guesses
        answer, killer = not wanted, self._killers.get(depth)
        for move in sorted(self._game.legal_moves(view), key=lambda m: self._text(m) != killer):
            if self.nodes >= self._limit:
                raise OutOfBudgetError
            self.nodes += 1
            if self._search(after(state, move), result, depth - 1, guess) == wanted:
                answer, self._killers[depth] = wanted, self._text(move)
                break
        if answer != guess or guesses == self._guesses:
            self._proven[key], self._guesses = answer, guesses
        else:
            self._tried[key, guess] = depth
        return answer

    def hides_something(self, view: Any) -> bool:
        self._rng.used = False
        self._game.sample_state(view, self._rng)
        return self._rng.used

    def _text(self, move: Any) -> bytes:
        return encode(self._game.move_to_json(move))


def after(state: AnyState, move: Any) -> AnyState:
    (child := state.copy()).play([move])
    return child
