"""What the player sees: everything but where the next fruit will appear."""

from collections.abc import Sequence
from itertools import pairwise
from operator import index
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparring.core.errors import SparringError
from sparring.games.snake import engine
from sparring.games.snake.engine import NOWHERE, Board
from sparring.games.snake.moves import MAX_SIDE, MIN_SIDE, MOVES, Move, as_move


class View:
    """One position. A cell is `row * width + column`, with row 0 at the top."""

    __slots__ = ("_board",)

    def __init__(self, board: Board) -> None:
        """Views come from a game, or from `View.of`."""
        self._board = board

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (bytearray(self._board),)  # Several times as fast as an array.

    @classmethod
    def of(
        cls,
        width: int,
        height: int,
        body: Sequence[int],
        heading: Move | str,
        fruit: int | None,
        moves: int = 0,
    ) -> "View":
        """Make a position. `body` starts at the head. An impossible one raises `SparringError`."""
        if not (MIN_SIDE <= width <= MAX_SIDE and MIN_SIDE <= height <= MAX_SIDE):
            raise SparringError(f"Each side of a board has {MIN_SIDE} to {MAX_SIDE} cells.")
        cells, covered = range(width * height), set(map(index, body))
        if not covered or len(covered) < len(body) or not covered.issubset(cells):
            raise SparringError("The body must be one or more different cells of the board.")
        for a, b in pairwise(body):
            if abs(a % width - b % width) + abs(a // width - b // width) != 1:
                raise SparringError(f"The body is broken between cells {a} and {b}.")
        full = len(body) == len(cells)
        if fruit in covered or (fruit is not None if full else fruit not in cells):
            raise SparringError("The fruit must be on a free cell.")
        if not 0 <= moves <= len(cells) ** 2:
            raise SparringError(f"No game on this board lasts {moves} moves.")
        board, fruit = engine.new_board(width, height), NOWHERE if fruit is None else fruit
        engine.lay(board, np.array(body, np.int64), int(as_move(heading)), int(fruit), int(moves))
        return cls(board)

    @property
    def width(self) -> int:
        """The number of columns."""
        return self._board.item(engine.WIDTH)

    @property
    def height(self) -> int:
        """The number of rows."""
        return self._board.item(engine.HEIGHT)

    @property
    def head(self) -> int:
        """The cell of the snake's head."""
        return self._board.item(engine.HEAD)

    @property
    def heading(self) -> Move:
        """The direction in which the snake is going."""
        return MOVES[self._board.item(engine.HEADING)]

    @property
    def fruit(self) -> int | None:
        """The cell of the fruit. It is None only once the board is full."""
        cell = self._board.item(engine.FRUIT)
        return None if cell == NOWHERE else cell

    @property
    def length(self) -> int:
        """The number of cells that the snake covers."""
        return self._board.item(engine.LENGTH)

    @property
    def score(self) -> int:
        """The number of fruit eaten."""
        return self.length - 1

    @property
    def moves(self) -> int:
        """The number of moves made so far."""
        return self._board.item(engine.MOVES)

    @property
    def body(self) -> list[int]:
        """The snake's cells, from the head to the tail."""
        cells: list[int] = engine.body(self._board).tolist()
        return cells

    @property
    def grid(self) -> NDArray[np.int32]:
        """Shaped (height, width): 0 where free, 1 at the tail, and so on up to the head."""
        return engine.stays(self._board).reshape(self.height, self.width)

    def neighbour(self, cell: int, move: Move) -> int | None:
        """The next cell in that direction, or None beyond a wall."""
        if not 0 <= cell < self._board.item(engine.CELLS):
            raise IndexError(f"Cell {cell} is not on the board.")
        target = engine.neighbour(self._board, int(cell), int(as_move(move)))
        return None if target == NOWHERE else target

    def safe_moves(self) -> list[Move]:
        """Return the moves that do not end the game at once. Reversing is not among them."""
        return [MOVES[move] for move in range(4) if engine.is_safe(self._board, move)]

    def _repr_html_(self) -> str:
        from sparring.core.notebook import grid_html
        from sparring.core.registry import load_game

        return grid_html(load_game("snake"), self)

    def __str__(self) -> str:
        marks = ["o" if stay else "." for stay in self.grid.flat]
        marks[self.head] = "^>v<"[self.heading]
        if self.fruit is not None:
            marks[self.fruit] = "*"
        rows = range(0, len(marks), self.width)
        return "\n".join("".join(marks[start : start + self.width]) for start in rows)


def _unpickled(board: bytearray) -> View:
    return View(np.frombuffer(board, np.int32))
