"""The inputs of an evolved net: five features for each move, and three of the whole board.

They describe the board, and none says what to do. `docs/inside/nets.md` defines each.
"""

from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sparring.core.kernels import inlined, kernel
from sparring.games.snake.engine import (
    CELLS,
    DOWN,
    FRUIT,
    HEAD,
    HEADING,
    HEIGHT,
    LENGTH,
    MOVES,
    NOWHERE,
    RIGHT,
    UP,
    WIDTH,
    Board,
    column,
    distance,
    is_safe,
    neighbour,
    row,
    segment,
    stay,
)
from sparring.games.snake.kit.walk import ENTER, SKIP, breadth_first

Frame: TypeAlias = Literal["head", "board"]
Workspace: TypeAlias = NDArray[np.int32]

MOVE_NAMES: dict[Frame, tuple[str, ...]] = {
    "head": ("left", "straight", "right"),
    "board": ("up", "right", "down", "left"),
}
EACH_MOVE = ("blocked", "tail", "fruit", "splits", "parity")
OVERALL = ("fill", "hunger", "sealed")
_BLOCKED, _TAIL, _FRUIT, _SPLITS, _PARITY = range(len(EACH_MOVE))
_EACH = len(EACH_MOVE)

# A workspace holds the length and the move of the last meal; by region, whether it touches the
# tail; then three planes by cell: its region (0 until found), its distance from that region's
# origin, and a queue.
_FED_LENGTH, _FED_AT, _TOUCHES_TAIL, _PLANES = 0, 1, 2, 8
_FRUIT_REGION = 1


def input_names(frame: Frame) -> list[str]:
    return [f"{move}: {name}" for move in MOVE_NAMES[frame] for name in EACH_MOVE] + [*OVERALL]


def new_workspace(board: Board) -> Workspace:
    """For games on boards of this size."""
    return np.zeros(_PLANES + 3 * int(board[CELLS]), np.int32)


@inlined
def direction_of(board: Board, move: int, moves: int) -> int:
    """Where output number `move` leads, in the frame that has that many `moves`."""
    return move if moves == 4 else int(board[HEADING] + move - 1) & 3


@kernel
def compute_features(
    board: Board, work: Workspace, moves: int, inputs: NDArray[np.float64]
) -> None:
    """Fill `inputs` for the frame that has that many `moves`. Call it once before every move."""
    cells = board[CELLS]
    region, path = work[_PLANES : _PLANES + cells], work[_PLANES + cells : _PLANES + 2 * cells]
    for cell in range(cells):
        region[cell] = 0
    _flood(board, work, board[FRUIT], _FRUIT_REGION)
    shortest = cells
    for direction in range(4):
        cell = neighbour(board, board[HEAD], direction)
        if is_safe(board, direction) and region[cell] == _FRUIT_REGION:
            shortest = min(shortest, path[cell])
    sealed, regions = shortest == cells, _FRUIT_REGION

    for index in range(_EACH * moves):
        inputs[index] = 0
    for move in range(moves):
        direction, at = direction_of(board, move, moves), _EACH * move
        if not is_safe(board, direction):
            inputs[at + _BLOCKED] = 1
            continue
        cell = neighbour(board, board[HEAD], direction)
        if not region[cell] and not stay(board, cell):
            regions += 1
            _flood(board, work, cell, regions)
        inputs[at + _TAIL] = stay(board, cell) or work[_TOUCHES_TAIL + region[cell]]
        if sealed:
            now = distance(board, board[HEAD], board[FRUIT])
            inputs[at + _FRUIT] = distance(board, cell, board[FRUIT]) < now
        elif region[cell] == _FRUIT_REGION:
            inputs[at + _FRUIT] = 2 / (2 + path[cell] - shortest)
        inputs[at + _SPLITS] = _splits(board, cell, direction)
        inputs[at + _PARITY] = _to_right_wall(board, cell, direction) & 1

    if board[LENGTH] != work[_FED_LENGTH] or board[MOVES] <= work[_FED_AT]:
        work[_FED_LENGTH], work[_FED_AT] = board[LENGTH], board[MOVES]
    hunger, at = board[MOVES] - work[_FED_AT], _EACH * moves
    inputs[at], inputs[at + 1] = board[LENGTH] / cells, hunger / (hunger + cells)
    inputs[at + 2] = sealed


@kernel
def _flood(board: Board, work: Workspace, origin: int, number: int) -> None:
    """Mark the free cells that are joined to `origin` as that region, breadth first."""
    cells = board[CELLS]
    region, path, queue = work[_PLANES:], work[_PLANES + cells :], work[_PLANES + 2 * cells :]
    region[origin], path[origin] = number, 0
    breadth_first(board, origin, queue, _visit, (region, path, number))
    tail, touches_tail = segment(board, board[LENGTH] - 1), False
    for direction in range(4):
        cell = neighbour(board, tail, direction)
        touches_tail |= cell != NOWHERE and region[cell] == number
    work[_TOUCHES_TAIL + number] = touches_tail


@inlined
def _visit(board: Board, context: Any, cell: int, direction: int, other: int) -> int:
    region, path, number = context
    if region[other] or stay(board, other):
        return SKIP
    region[other], path[other] = number, path[cell] + 1
    return ENTER


@inlined
def _splits(board: Board, cell: int, direction: int) -> bool:
    """Whether a head on `cell` would part the open cells around it from one another."""
    ahead = neighbour(board, cell, direction)
    groups = int(_is_open(board, ahead))
    for turn in (1, 3):
        side = neighbour(board, cell, (direction + turn) & 3)
        if _is_open(board, side):
            corner = neighbour(board, side, direction)
            groups += not (_is_open(board, ahead) and _is_open(board, corner))
    return groups > 1


@inlined
def _is_open(board: Board, cell: int) -> bool:
    return cell != NOWHERE and stay(board, cell) <= 1


@inlined
def _to_right_wall(board: Board, cell: int, direction: int) -> int:
    """The cells between `cell` and the wall on the right of a snake that faces that way."""
    if direction == UP:
        return int(board[WIDTH] - 1 - column(board, cell))
    if direction == RIGHT:
        return int(board[HEIGHT] - 1 - row(board, cell))
    return column(board, cell) if direction == DOWN else row(board, cell)
