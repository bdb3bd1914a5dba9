"""Tours: closed paths through every cell. `tour[cell]` is the cell that comes next.

A snake that lies along a tour and follows it cannot crash, and meets each fruit within one lap.

A board with two odd sides has no tour. There the loop leaves out the top left corner, and passes
the corner's two neighbours by way of the cell between them, the corner's *twin*. Either of the two
can fill that place in the loop, so the snake takes the corner when the fruit is there.
"""

import numpy as np

from sparring.core.kernels import inlined, kernel
from sparring.games.snake import engine
from sparring.games.snake.engine import CELLS, FRUIT, HEAD, LENGTH, WIDTH, Board, Ints

CORNER = 0


def zigzag(width: int, height: int) -> Ints:
    """The cells in order: down the first column, and back up row by row."""
    grid = np.arange(width * height).reshape(height, width)
    if height % 2 and not width % 2:
        grid = grid.T
    top = 2 * (len(grid) % 2)  # With an odd number of rows, the top two go column by column.
    rows, columns = grid[top:, 1:][::-1].copy(), grid[:top, 1:].T[::-1].copy()
    rows[1::2], columns[::2] = rows[1::2, ::-1], columns[::2, ::-1]
    return np.concatenate([grid[top // 2 :, 0], rows.ravel(), columns.ravel()])


def along(board: Board, order: Ints) -> Ints | None:
    """The tour through `order`, in a direction that the snake lies in. None if there is none."""
    tour, twin = np.empty(board[CELLS], np.int32), in_loop(board, CORNER)
    body = engine.body(board)
    body[body == CORNER] = twin
    for cells in (order, order[::-1]):
        tour[cells] = np.roll(cells, -1)
        tour[CORNER] = tour[twin]
        if (tour[body[1:]] == body[:-1]).all() and engine.is_safe(board, follow(board, tour)):
            return tour
    return None


@inlined
def in_loop(board: Board, cell: int) -> int:
    """The cell itself, or the twin of a corner that is left out."""
    return int(board[WIDTH] + 1) if cell == CORNER and board[CELLS] & 1 else cell


@kernel
def follow(board: Board, tour: Ints) -> int:
    """The next move along the tour."""
    target = tour[board[HEAD]]
    if board[CELLS] & 1 and target == board[WIDTH] + 1:
        # Only a snake that has cut across the loop finds its tail in this place before the end.
        early = board[LENGTH] < board[CELLS] - 1
        if early and (engine.stay(board, CORNER) or engine.stay(board, target)):
            target = CORNER if engine.stay(board, CORNER) else target
        elif board[FRUIT] == CORNER:
            target = CORNER
    return engine.direction_to(board, board[HEAD], target)
