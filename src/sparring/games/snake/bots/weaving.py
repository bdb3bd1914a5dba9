"""Finding a tour that a snake's body lies along. See `tours` for what a tour is."""

from typing import NamedTuple

import numpy as np

from sparring.core.chance import draw
from sparring.core.kernels import inlined, kernel
from sparring.games.snake import engine
from sparring.games.snake.bots.tours import CORNER, follow, in_loop
from sparring.games.snake.engine import (
    CELLS,
    DOWN,
    HEAD,
    LEFT,
    LENGTH,
    NOWHERE,
    RIGHT,
    UP,
    WIDTH,
    Board,
    Ints,
)


class Loom(NamedTuple):
    """Room for `weave`. Each array has an entry a cell."""

    links: Ints
    """A bit for each direction in which the cell is joined to its neighbour."""
    fixed: Ints
    """The links that must stay."""
    marks: Ints
    queue: Ints


def new_loom(board: Board) -> Loom:
    return Loom(*np.zeros((4, board[CELLS]), np.int32))


@kernel
def weave(board: Board, loom: Loom, seed: int, tour: Ints) -> bool:
    """Look for a tour that the body lies along. `tour` is changed only if one is found.

    Cover the board with loops, one of which holds the body, and then join them. This finds a tour
    whenever the body fits a spanning tree of the 2x2 blocks, and often when it does not.
    """
    if not _fix_body(board, loom):
        return False
    _ring_blocks(board, loom)
    for cell in range(board[CELLS]):
        while in_loop(board, cell) == cell and _count(loom.links[cell]) < 2:
            if not _add_link(board, loom, cell):
                return False
    if not _join_loops(board, loom, seed):
        return False
    _trace(board, loom.links, tour)
    return True


@inlined
def _count(links: int) -> int:
    return (links & 1) + (links >> 1 & 1) + (links >> 2 & 1) + (links >> 3)


@inlined
def _first(links: int) -> int:
    return UP if links & 1 else RIGHT if links & 2 else DOWN if links & 4 else LEFT


@kernel
def _toggle(board: Board, links: Ints, a: int, b: int) -> None:
    direction = engine.direction_to(board, a, b)
    links[a] ^= 1 << direction
    links[b] ^= 1 << (direction ^ 2)


@kernel
def _fix_body(board: Board, loom: Loom) -> bool:
    """False if the body rules out the place of the corner and its twin."""
    fixed, twin = loom.fixed, in_loop(board, CORNER)
    for cell in range(board[CELLS]):
        fixed[cell] = 0
    if twin != CORNER and engine.stay(board, CORNER) and engine.stay(board, twin):
        return False
    for index in range(1, board[LENGTH]):
        ahead, behind = engine.segment(board, index - 1), engine.segment(board, index)
        _toggle(board, fixed, in_loop(board, ahead), in_loop(board, behind))
    if twin == CORNER:
        return True
    above, beside = 1, board[WIDTH]
    fixed[twin] |= 1 << UP | 1 << LEFT
    fixed[above] |= 1 << DOWN
    fixed[beside] |= 1 << RIGHT
    return max(_count(fixed[twin]), _count(fixed[above]), _count(fixed[beside])) <= 2


@kernel
def _ring_blocks(board: Board, loom: Loom) -> None:
    """A first guess at the links: a ring in each block, opened wherever the body crosses over."""
    links, fixed, width = loom.links, loom.fixed, board[WIDTH]
    for cell in range(board[CELLS]):
        links[cell] = fixed[cell]
    for cell in range(board[CELLS]):
        x, y = engine.column(board, cell), engine.row(board, cell)
        for direction in range(RIGHT, DOWN + 1):
            other = engine.neighbour(board, cell, direction)
            if other == NOWHERE or links[cell] >> direction & 1 or in_loop(board, cell) != cell:
                continue
            lengthwise, crosswise = (x, y) if direction == RIGHT else (y, x)
            stride = width if direction == RIGHT else 1
            if lengthwise & 1:  # Between blocks: the lane back, beside one that the body takes.
                beside = cell - stride if crosswise & 1 else cell + stride
                wanted = beside < board[CELLS] and fixed[beside] >> direction & 1 == 1
            else:  # Within a block: its side, unless the body crosses there.
                outward = (RIGHT + DOWN - direction) ^ (0 if crosswise & 1 else 2)
                wanted = (fixed[cell] | fixed[other]) >> outward & 1 == 0
            if wanted and _count(links[cell]) < 2 and _count(links[other]) < 2:
                _toggle(board, links, cell, other)


@kernel
def _add_link(board: Board, loom: Loom, start: int) -> bool:
    """Give `start` one more link, along an augmenting path of links to make and to break."""
    links, came_from, queue = loom.links, loom.marks, loom.queue
    for cell in range(board[CELLS]):
        came_from[cell] = NOWHERE
    came_from[start] = queue[0] = start
    done, queued = 0, 1
    while done < queued:
        cell = queue[done]
        done += 1
        making = engine.distance(board, cell, start) & 1 == 0
        if not making and _count(links[cell]) < 2:
            while cell != start:
                _toggle(board, links, cell, came_from[cell])
                cell = came_from[cell]
            return True
        ways = ~links[cell] if making else links[cell] & ~loom.fixed[cell]
        for direction in range(4):
            other = engine.neighbour(board, cell, direction) if ways >> direction & 1 else NOWHERE
            if other != NOWHERE and came_from[other] == NOWHERE and in_loop(board, other) == other:
                came_from[other], queue[queued] = cell, other
                queued += 1
    return False


@kernel
def _join_loops(board: Board, loom: Loom, seed: int) -> bool:
    """Where two loops run side by side, swap those two links for the two that cross over.

    Squares between two blocks go first, which keeps to the lanes; at first only a random few.
    """
    links, leader, width = loom.links, loom.marks, board[WIDTH]
    loops = _name_loops(board, links, leader)
    sweep, before = 0, loops
    while loops > 1 and (sweep < 3 or loops < before):
        before = loops
        for a in range(board[CELLS] - width):
            x, y = engine.column(board, a), engine.row(board, a)
            if x == width - 1 or (sweep < 2 and (x ^ y) & 1 == 0):
                continue
            b, c, d = a + 1, a + width, a + width + 1
            here, across = links[a] & ~loom.fixed[a], links[d] & ~loom.fixed[d]
            if here & (across >> 2 | across << 2) & (1 << RIGHT | 1 << DOWN) == 0:
                continue
            first, second = _leader(leader, a), _leader(leader, d)
            if first != second and (sweep > 0 or draw(seed, a, 2) == 0):
                leader[first] = second
                loops -= 1
                for one, other in ((a, b), (b, d), (d, c), (c, a)):
                    _toggle(board, links, one, other)
        sweep += 1
    return loops == 1


@kernel
def _name_loops(board: Board, links: Ints, leader: Ints) -> int:
    """Point each cell at the first one of its loop, and count the loops."""
    for cell in range(board[CELLS]):
        leader[cell] = NOWHERE
    loops = 0
    for start in range(board[CELLS] & 1, board[CELLS]):
        loops += leader[start] == NOWHERE
        cell, back = start, 0
        while leader[cell] == NOWHERE:
            leader[cell] = start
            direction = _first(links[cell] & ~back)
            cell, back = engine.neighbour(board, cell, direction), 1 << (direction ^ 2)
    return loops


@inlined
def _leader(leader: Ints, cell: int) -> int:
    while leader[cell] != cell:
        leader[cell] = leader[leader[cell]]
        cell = leader[cell]
    return cell


@kernel
def _trace(board: Board, links: Ints, tour: Ints) -> None:
    """Give the one loop a direction: away from the neck, or for a lone head, any it can take."""
    head = in_loop(board, board[HEAD])
    behind = 1 << _first(links[head])
    if board[LENGTH] > 1:
        behind = 1 << engine.direction_to(board, head, in_loop(board, engine.segment(board, 1)))
    for _ in range(2):
        cell, back = head, behind
        for _ in range(board[CELLS] & ~1):
            direction = _first(links[cell] & ~back)
            tour[cell] = engine.neighbour(board, cell, direction)
            cell, back = tour[cell], 1 << (direction ^ 2)
        tour[CORNER] = tour[in_loop(board, CORNER)]
        if board[LENGTH] > 1 or engine.is_safe(board, follow(board, tour)):
            break
        behind ^= links[head]
