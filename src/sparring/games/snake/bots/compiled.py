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
    """A kernel `choose(board, mind)` picks each move. It is never given the game's luck.

    `act` runs the same loop as a whole game does, for one move on a copy of the board, so the two
    ways of playing cannot differ.
    """

    seed = 0
    mind: Any = None
    board: Board
    """What `act` last saw."""
    _size = (0, 0)

    @staticmethod
    @abstractmethod
    def play_on(board: Board, mind: Any, luck: int, log: Ints) -> int:
        """A kernel that calls `engine.play_on` with `choose`."""

    @abstractmethod
    def new_mind(self, board: Board) -> Any:
        """The arrays that `choose` works in during one game."""

    def start(self, seat: Seat) -> None:
        self.seed, self.mind = seat.seed, None

    def act(self, view: View) -> Move:
        self.board, log = view._board, np.zeros(1, np.uint8)
        return MOVES[log.item()] if self.run(self.board.copy(), 0, log) else view.heading

    def run(self, board: Board, luck: int, log: Ints) -> int:
        size = board.item(WIDTH), board.item(CELLS)
        if self.mind is None or size != self._size:
            self.mind, self._size = self.new_mind(board), size
        return self.play_on(board, self.mind, luck, log)


class PlanningBot(CompiledBot):
    """One whose mind holds only while its own moves are played, which a coach's are not."""

    after: Board
    """The board that its last move led to."""

    def run(self, board: Board, luck: int, log: Ints) -> int:
        if self.mind is not None and _snake(board) != _snake(self.after):
            self.mind = None
        count = super().run(board, luck, log)
        self.after = board.copy()
        return count


def _snake(board: Board) -> tuple[int, bytes]:
    return board.item(HEADING), engine.body(board).tobytes()
