"""A game of Snake in progress."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Self

import numpy as np

from sparring.core.contract import State
from sparring.core.errors import SparringError
from sparring.core.outcome import Outcome
from sparring.games.snake import engine
from sparring.games.snake.engine import HEADING, PLAYING, STATUS, Board, Ints
from sparring.games.snake.moves import LETTERS, Move
from sparring.games.snake.view import View

ENDS = {
    engine.WON: ("won", 1.0),
    engine.STALLED: ("stalled", 0.5),
    engine.HIT_WALL: ("wall", 0.0),
    engine.HIT_BODY: ("body", 0.0),
}
_SPELL = bytes.maketrans(bytes(range(4)), LETTERS.encode())
_MOVES_A_CALL = 4096
"""Ctrl-C has to wait for a kernel to return."""


class KernelPlayer(ABC):
    """A bot that `fast_forward` hands the board to."""

    @abstractmethod
    def run(self, board: Board, fruit_seed: int, log: Ints) -> int:
        """Play on `board` until the game ends or `log` is full, and count the moves."""


class SnakeState(State[View, Move]):
    def __init__(self, start: View, fruit_seed: int) -> None:
        self._board, self._fruit_seed, self._forfeited = start._board.copy(), fruit_seed, False

    @property
    def to_move(self) -> Sequence[int]:
        return () if self._forfeited or self._board.item(STATUS) != PLAYING else (0,)

    @property
    def outcome(self) -> Outcome | None:
        if self.to_move:
            return None
        reason, points = ("forfeit", 0.0) if self._forfeited else ENDS[self._board.item(STATUS)]
        last = View(self._board)
        stats = {"score": last.score, "moves": last.moves, "stalled": int(reason == "stalled")}
        return Outcome(reason, (points,), (1,), (stats,))

    def view(self, seat: int) -> View:
        return View(self._board.copy())

    def play(self, moves: Sequence[Move]) -> None:
        if not self.to_move:
            raise SparringError("The game is over.")
        (move,) = moves
        engine.step(self._board, move & 3, self._fruit_seed)

    def copy(self) -> Self:
        other = copy.copy(self)
        other._board = self._board.copy()
        return other

    def why_discarded(self, seat: int, move: Move) -> str:
        return "a snake cannot turn back" if move ^ 2 == self._board.item(HEADING) else ""

    def fast_forward(self, bot: object) -> str:
        if not (isinstance(bot, KernelPlayer) and self.to_move):
            return ""
        log = np.empty(_MOVES_A_CALL, np.uint8)
        count = bot.run(self._board, self._fruit_seed, log)
        return log[:count].tobytes().translate(_SPELL).decode()

    def forfeit(self, seat: int) -> None:
        self._forfeited = True
