"""The rules of Snake, as kernels.

A board is one flat `int32` array, so a copy is one `memcpy` and a batch is a 2-D array. It holds
only what a player may see. Where the fruit will appear is decided by a game's `fruit_seed`,
which is kept apart from the board and given to `reset` and `step`.

A cell is `row * width + column`, with row 0 at the top.
"""

import functools
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sparring.core.chance import draw
from sparring.core.kernels import inlined, kernel, macro

Board: TypeAlias = NDArray[np.int32]
Ints: TypeAlias = NDArray[Any]

NOWHERE = -1
UP, RIGHT, DOWN, LEFT = range(4)  # Clockwise: `(heading + 1) & 3` turns right, `^ 2` reverses.
PLAYING, WON, HIT_WALL, HIT_BODY, STALLED = range(5)

# The header: read these as `board[HEAD]`. The score is `board[LENGTH] - 1`.
WIDTH, HEIGHT, CELLS, HEAD, HEADING, LENGTH, FRUIT, MOVES, STATUS, _LEFT_BEHIND, _MASK = range(11)

# Then three planes. The head numbers the cells that it enters, from 1, and the tail counts those
# that it has left behind, so a move writes to no cell but the head's.
#   stamps  by cell: its number when it was last entered
#   places  by cell: its column, its row and a bit for each direction without a wall, a byte each
#   ring    by number & `_MASK`: the cell
_PLANES = 12


def new_board(width: int, height: int) -> Board:
    """An empty board, for `reset` or `lay` to put a snake on, any number of times."""
    return _empty(width, height).copy()


@functools.lru_cache(maxsize=16)
def _empty(width: int, height: int) -> Board:
    cells = width * height
    ring = 1 << (cells - 1).bit_length()
    board = np.zeros(_PLANES + 2 * cells + ring, np.int32)
    board[[WIDTH, HEIGHT, CELLS, _MASK]] = width, height, cells, ring - 1
    y, x = np.divmod(np.arange(cells), width)
    exits = (y > 0) << UP | (x < width - 1) << RIGHT | (y < height - 1) << DOWN | (x > 0) << LEFT
    board[_PLANES + cells : _PLANES + 2 * cells] = x | y << 8 | exits << 16
    return board


def stays(boards: Board) -> Board:
    """`stay` of every cell, for one board or along the last axis of several of one size."""
    stamps = boards[..., _PLANES : _PLANES + boards.item(CELLS)]
    moves: Board = np.maximum(stamps - boards[..., _LEFT_BEHIND, None], 0)
    return moves


def body(board: Board) -> Board:
    """Every `segment`, from the head to the tail."""
    gone, ring = board.item(_LEFT_BEHIND), board[_PLANES + 2 * board.item(CELLS) :]
    return ring.take(np.arange(gone + board.item(LENGTH), gone, -1) & board.item(_MASK))


@inlined
def column(board: Board, cell: int) -> int:
    return int(board[_PLANES + board[CELLS] + cell] & 255)


@inlined
def row(board: Board, cell: int) -> int:
    return int(board[_PLANES + board[CELLS] + cell] >> 8 & 255)


@inlined
def distance(board: Board, a: int, b: int) -> int:
    """The moves from one cell to another on an empty board."""
    return abs(column(board, a) - column(board, b)) + abs(row(board, a) - row(board, b))


@inlined
def neighbour(board: Board, cell: int, direction: int) -> int:
    """The next cell in that direction, or `NOWHERE` beyond a wall."""
    if not board[_PLANES + board[CELLS] + cell] >> 16 + direction & 1:
        return NOWHERE
    stride = 1 if direction & 1 else board[WIDTH]
    return int(cell + stride if (direction + 1) & 2 else cell - stride)


@inlined
def direction_to(board: Board, cell: int, target: int) -> int:
    """The direction from a cell to one of its neighbours."""
    if target > cell:
        return RIGHT if target == cell + 1 else DOWN
    return LEFT if target == cell - 1 else UP


@inlined
def stay(board: Board, cell: int) -> int:
    """For how many more moves the body covers a cell, if it does not grow.

    0 for a free cell, 1 for the tail, the length for the head. Move number `k` from now may enter
    a cell whose stay is at most `k`.
    """
    return max(0, int(board[_PLANES + cell] - board[_LEFT_BEHIND]))


@inlined
def segment(board: Board, index: int) -> int:
    """The cell of a part of the body: 0 is the head, and `length - 1` the tail."""
    number = board[_LEFT_BEHIND] + board[LENGTH] - index
    return int(board[_PLANES + 2 * board[CELLS] + (number & board[_MASK])])


@inlined
def is_safe(board: Board, direction: int) -> bool:
    """Whether the snake can go that way, and lives through the move."""
    target = neighbour(board, board[HEAD], direction)
    return direction != board[HEADING] ^ 2 and target != NOWHERE and stay(board, target) <= 1


@kernel
def reset(board: Board, fruit_seed: int) -> None:
    """Start a game: one segment on a random cell, not facing a wall, and the first fruit."""
    _clear(board)
    _enter(board, draw(fruit_seed, 0, board[CELLS]))
    attempt = 1
    while neighbour(board, board[HEAD], draw(fruit_seed, attempt, 4)) == NOWHERE:
        attempt += 1
    board[HEADING] = draw(fruit_seed, attempt, 4)
    _drop_fruit(board, fruit_seed)


@kernel
def lay(board: Board, body: Ints, heading: int, fruit: int, moves: int) -> None:
    """Set up a game in progress. `body` starts at the head."""
    _clear(board)
    for index in range(len(body) - 1, -1, -1):
        _enter(board, body[index])
    board[HEADING], board[FRUIT], board[MOVES] = heading, fruit, moves


@inlined
def step(board: Board, direction: int, fruit_seed: int) -> int:
    """Make a move in a game that is still `PLAYING`, and return its status.

    A fatal move is counted and turns the head, but leaves the body where it was.
    """
    if direction != board[HEADING] ^ 2:
        board[HEADING] = direction
    board[MOVES] += 1
    target = neighbour(board, board[HEAD], board[HEADING])
    status = PLAYING
    if target == NOWHERE:
        status = HIT_WALL
    elif stay(board, target) > 1:
        status = HIT_BODY
    else:
        if target != board[FRUIT]:
            board[_LEFT_BEHIND] += 1
            board[LENGTH] -= 1
        _enter(board, target)
        if board[LENGTH] == board[CELLS]:
            board[FRUIT], status = NOWHERE, WON
        else:
            if target == board[FRUIT]:
                _drop_fruit(board, fruit_seed)
            if board[MOVES] >= board[CELLS] * board[CELLS]:
                status = STALLED
    board[STATUS] = status
    return status


@macro
def play_on(
    choose: Callable[[Board, Any], int], memory: Any, board: Board, fruit_seed: int, log: Ints
) -> int:
    """Play `choose(board, memory)` until the game ends or `log` is full, and count the moves."""
    count = 0
    while board[STATUS] == PLAYING and count < len(log):
        log[count] = choose(board, memory)
        step(board, log[count], fruit_seed)
        count += 1
    return count


@inlined
def _clear(board: Board) -> None:
    for cell in range(board[CELLS]):
        board[_PLANES + cell] = 0
    board[LENGTH] = board[MOVES] = board[_LEFT_BEHIND] = 0
    board[STATUS] = PLAYING


@inlined
def _enter(board: Board, cell: int) -> None:
    board[HEAD] = cell
    board[LENGTH] += 1
    number = board[_LEFT_BEHIND] + board[LENGTH]
    board[_PLANES + cell] = number
    board[_PLANES + 2 * board[CELLS] + (number & board[_MASK])] = cell


@kernel
def _drop_fruit(board: Board, fruit_seed: int) -> None:
    """Draw cells until one is free. Each fruit has a sequence of its own."""
    attempt = board[LENGTH] << 32
    while stay(board, draw(fruit_seed, attempt, board[CELLS])):
        attempt += 1
    board[FRUIT] = draw(fruit_seed, attempt, board[CELLS])
