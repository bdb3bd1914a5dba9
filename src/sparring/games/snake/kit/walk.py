"""The breadth-first walk over a board."""

from collections.abc import Callable
from typing import Any

from sparring.core.kernels import macro
from sparring.games.snake.engine import NOWHERE, Board, Ints, neighbour

SKIP, ENTER, STOP = range(3)


@macro
def breadth_first(
    board: Board, origin: int, queue: Ints, visit: Callable[..., int], context: Any
) -> int:
    """The cell for which `visit(board, context, cell, direction, other)` says `STOP`, or `NOWHERE`.

    It is asked about each neighbour of each cell entered, and must `ENTER` no cell twice.
    """
    queue[0], done, queued = origin, 0, 1
    while done < queued:
        cell = queue[done]
        done += 1
        for direction in range(4):
            other = neighbour(board, cell, direction)
            answer = SKIP if other == NOWHERE else visit(board, context, cell, direction, other)
            if answer == STOP:
                return other
            if answer == ENTER:
                queue[queued] = other
                queued += 1
    return NOWHERE
