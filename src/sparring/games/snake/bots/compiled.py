"""Bots whose whole game can run inside one kernel."""

from abc import abstractmethod
from typing import Any

import numpy as np

from sparring.core.contract import Bot, Seat
from sparring.games.snake import engine
from sparring.games.snake.engine import CELLS, HEADING, WIDTH, Board, Ints
from sparring.games.snake.moves import MOVES, Move
from sparring.games.snake.state import KernelPlayer
from sparring.games.snake.view import View


class CompiledBot(Bot[View, Move], KernelPlayer):
    """A kernel `choose(board, memory)` picks each move. It is never given the fruit's seed.

    `act` runs the same loop as a whole game does, for one move on a copy of the board, so the two
    ways of playing cannot differ.
    """

    seed = 0
    memory: Any = None
    board: Board
    """What `act` last saw."""
    _size = (0, 0)

    @staticmethod
    @abstractmethod
    def play_on(board: Board, memory: Any, fruit_seed: int, log: Ints) -> int:
        """A kernel that calls `engine.play_on` with `choose`."""

    @abstractmethod
    def new_memory(self, board: Board) -> Any:
        """The arrays that `choose` works in during one game."""

    def start(self, seat: Seat) -> None:
        self.seed, self.memory = seat.seed, None

    def act(self, view: View) -> Move:
        self.board, log = view._board, np.zeros(1, np.uint8)
        return MOVES[log.item()] if self.run(self.board.copy(), 0, log) else view.heading

    def run(self, board: Board, fruit_seed: int, log: Ints) -> int:
        size = board.item(WIDTH), board.item(CELLS)
        if self.memory is None or size != self._size:
            self.memory, self._size = self.new_memory(board), size
        return self.play_on(board, self.memory, fruit_seed, log)


class PlanningBot(CompiledBot):
    """One whose plan holds only while its own moves are played, and nobody takes over."""

    after: Board
    """The board that its last move led to."""

    def run(self, board: Board, fruit_seed: int, log: Ints) -> int:
        if self.memory is not None and _snake(board) != _snake(self.after):
            self.memory = None
        count = super().run(board, fruit_seed, log)
        self.after = board.copy()
        return count


def _snake(board: Board) -> tuple[int, bytes]:
    return board.item(HEADING), engine.body(board).tobytes()
