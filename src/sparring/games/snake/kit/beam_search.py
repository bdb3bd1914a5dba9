"""A beam search for routes to the fruit after which the body still fits a tour.

Cut the board into 2×2 blocks. Each cell has two *tree moves*: one clockwise round its block, and
one that crosses into the next block. A tour of tree moves is a walk round a spanning tree of the
blocks, and every such tree gives one.

Each cell touches one block's centre, on the snake's right, and one block's corner, on its left. A
crossing moves to a new centre and keeps the corner; any other move does the reverse. So the body
draws a walk on the centres, which are branches of the tree, and one on the corners, which are gaps
between its branches; the board's edge counts as one corner. The body fits a tree if neither walk
closes a loop: if it comes back to a centre or a corner only the way that it left.
"""

from typing import Any, NamedTuple

import numpy as np

from sparring.core.kernels import inlined, kernel
from sparring.games.snake import engine
from sparring.games.snake.engine import (
    CELLS,
    DOWN,
    FRUIT,
    HEAD,
    HEADING,
    HEIGHT,
    LEFT,
    LENGTH,
    NOWHERE,
    RIGHT,
    UP,
    WIDTH,
    Board,
    Ints,
)
from sparring.games.snake.kit.walk import ENTER, SKIP, breadth_first

_LONG_AGO = -30_000
_EDGE = -1
"""The last entry of a row of `Beam.entered`: when the route was last at the board's edge."""


class Beam(NamedTuple):
    """Routes from the head, all of one length, which grow a move at a time."""

    to_fruit: Ints
    """By cell: the moves that an empty board would take."""
    entered: Ints
    """Shaped (2, routes, cells + 1), for even and odd lengths: when a cell was last entered."""
    ends: Ints
    parents: Ints
    """Both are shaped (length, routes): a route's last cell, and the route that it grew from."""
    candidates: Ints
    """Rows of (parent, cell)."""
    per_cell: Ints
    """By cell: how many routes end there."""
    per_distance: Ints
    """By distance from the fruit, likewise."""
    queue: Ints


def new_beam(board: Board, routes: int) -> Beam:
    cells = board.item(CELLS)
    to_fruit, per_cell, per_distance, queue = np.zeros((4, cells + 1), np.int32)
    ends, parents = np.zeros((2, cells + 1, routes), np.int16)
    entered = np.zeros((2, routes, cells + 1), np.int16)
    candidates = np.zeros((4 * routes, 2), np.int32)
    return Beam(to_fruit, entered, ends, parents, candidates, per_cell, per_distance, queue)


@inlined
def clockwise(board: Board, cell: int) -> int:
    """The move round the cell's block. The one that crosses is a left turn from it."""
    if engine.row(board, cell) & 1:
        return LEFT if engine.column(board, cell) & 1 else UP
    return DOWN if engine.column(board, cell) & 1 else RIGHT


@inlined
def is_tree_move(board: Board, cell: int, direction: int) -> bool:
    return (clockwise(board, cell) - direction) & 3 < 2


@kernel
def begin(board: Board, beam: Beam, freely: bool) -> None:
    """One route, of no moves. If `freely`, routes may make any moves."""
    entered, to_fruit = beam.entered[0, 0], beam.to_fruit
    entered[_EDGE] = _LONG_AGO
    for cell in range(board[CELLS]):
        stay = engine.stay(board, cell)
        entered[cell], to_fruit[cell] = stay - board[LENGTH] if stay else _LONG_AGO, NOWHERE
        if _is_at_edge(board, cell):
            entered[_EDGE] = max(entered[_EDGE], entered[cell])
    beam.ends[0, 0] = board[HEAD]
    to_fruit[board[FRUIT]] = 0
    breadth_first(board, board[FRUIT], beam.queue, _walk_back, (to_fruit, freely))


@inlined
def _walk_back(board: Board, context: Any, cell: int, direction: int, other: int) -> int:
    to_fruit, freely = context
    if to_fruit[other] != NOWHERE or not (freely or is_tree_move(board, other, direction ^ 2)):
        return SKIP
    to_fruit[other] = to_fruit[cell] + 1
    return ENTER


@kernel
def grow(
    board: Board, beam: Beam, routes: int, time: int, limit: int, freely: bool, crowding: int
) -> int:
    """Make move number `time` on each route that could reach the fruit by move `limit`.

    Those nearest the fruit are kept, and at most `crowding` in any other cell. Returns how many.
    """
    old, new, per_cell, per_distance = (
        beam.entered[~time & 1],
        beam.entered[time & 1],
        beam.per_cell,
        beam.per_distance,
    )
    count = 0
    for route in range(routes):
        cell = beam.ends[time - 1, route]
        for direction in range(4 if cell != board[FRUIT] else 0):
            target = engine.neighbour(board, cell, direction)
            if target == NOWHERE or (per_cell[target] >= crowding and target != board[FRUIT]):
                continue
            arrival, last = time + beam.to_fruit[target], old[route, target]
            backwards = direction == board[HEADING] ^ 2 if time == 1 else last == time - 2
            if arrival > limit or backwards or last > time - board[LENGTH]:
                continue
            if freely or _fits(board, old[route], cell, direction, arrival - board[LENGTH]):
                beam.candidates[count, 0], beam.candidates[count, 1] = route, target
                count += 1
                per_cell[target] += 1
                per_distance[beam.to_fruit[target]] += 1

    furthest, room = 0, len(new)
    while count > len(new) and per_distance[furthest] <= room:
        furthest, room = furthest + 1, room - per_distance[furthest]
    kept = 0
    for candidate in range(count):
        route, target = beam.candidates[candidate, 0], beam.candidates[candidate, 1]
        away = beam.to_fruit[target]
        per_cell[target] = per_distance[away] = 0
        if count > len(new) and away >= furthest:
            if away > furthest or not room:
                continue
            room -= 1
        source, copy = old[route], new[kept]
        for cell in range(len(copy)):
            copy[cell] = source[cell]
        copy[target] = time
        if _is_at_edge(board, target):
            copy[_EDGE] = time
        beam.ends[time, kept], beam.parents[time, kept] = target, route
        kept += 1
    return kept


@inlined
def _fits(board: Board, entered: Ints, cell: int, direction: int, oldest: int) -> bool:
    """Whether that move is a tree move, and closes no loop with cells entered since `oldest`."""
    if not is_tree_move(board, cell, direction):
        return False
    target = engine.neighbour(board, cell, direction)
    side = (direction + (3 if direction == clockwise(board, cell) else 1)) & 3
    way_out, ahead = (
        engine.neighbour(board, target, side),
        engine.neighbour(board, target, direction),
    )
    if way_out == NOWHERE:
        return True
    if ahead == NOWHERE:
        latest = entered[_EDGE]
    else:
        latest = max(entered[ahead], entered[engine.neighbour(board, ahead, side)])
    return bool(latest < oldest or entered[way_out] >= latest)


@inlined
def _is_at_edge(board: Board, cell: int) -> bool:
    x, y = engine.column(board, cell), engine.row(board, cell)
    return bool(x == 0 or y == 0 or x == board[WIDTH] - 1 or y == board[HEIGHT] - 1)
