"""Finding a tour that a snake's body lies along. See `tours` for what a tour is."""

from typing import Any, NamedTuple

import numpy as np

from sparring.core.chance import draw
from sparring.core.kernels import inlined, kernel
from sparring.games.snake import engine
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
from sparring.games.snake.kit.tours import CORNER, follow, in_loop
from sparring.games.snake.kit.walk import ENTER, SKIP, STOP, breadth_first


class TourWorkspace(NamedTuple):
    """Each array has an entry a cell."""

    links: Ints
    """A bit for each direction in which the cell is joined to its neighbour."""
    fixed: Ints
    """The links that must stay."""
    marks: Ints
    queue: Ints


def new_tour_workspace(board: Board) -> TourWorkspace:
    return TourWorkspace(*np.zeros((4, board[CELLS]), np.int32))


@kernel
def find_tour(board: Board, work: TourWorkspace, seed: int, tour: Ints) -> bool:
    """Look for a tour that the body lies along. `tour` is changed only if one is found.

    Cover the board with loops, one of which holds the body, and then join them. This finds a tour
    whenever the body fits a spanning tree of the 2x2 blocks, and often when it does not.
    """
    if not _fix_body(board, work):
        return False
    _initial_links(board, work)
    for cell in range(board[CELLS]):
        while in_loop(board, cell) == cell and _count(work.links[cell]) < 2:
            if not _add_link(board, work, cell):
                return False
    if not _join_loops(board, work, seed):
        return False
    _trace(board, work.links, tour)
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
def _fix_body(board: Board, work: TourWorkspace) -> bool:
    """False if the body rules out the place of the corner and its twin."""
    fixed, twin = work.fixed, in_loop(board, CORNER)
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
def _initial_links(board: Board, work: TourWorkspace) -> None:
    """A first guess at the links: a ring in each block, opened wherever the body crosses over."""
    links, fixed, width = work.links, work.fixed, board[WIDTH]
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
            if lengthwise & 1:  # Between blocks: the way back, beside one that the body takes.
                beside = cell - stride if crosswise & 1 else cell + stride
                wanted = beside < board[CELLS] and fixed[beside] >> direction & 1 == 1
            else:  # Within a block: its side, unless the body crosses there.
                outward = (RIGHT + DOWN - direction) ^ (0 if crosswise & 1 else 2)
                wanted = (fixed[cell] | fixed[other]) >> outward & 1 == 0
            if wanted and _count(links[cell]) < 2 and _count(links[other]) < 2:
                _toggle(board, links, cell, other)


@kernel
def _add_link(board: Board, work: TourWorkspace, start: int) -> bool:
    """Give `start` one more link, along an augmenting path of links to make and to break."""
    came_from = work.marks
    for cell in range(board[CELLS]):
        came_from[cell] = NOWHERE
    came_from[start] = start
    cell = breadth_first(board, start, work.queue, _alternate, (work, start))
    while cell != NOWHERE and cell != start:
        _toggle(board, work.links, cell, came_from[cell])
        cell = came_from[cell]
    return cell == start


@inlined
def _alternate(board: Board, context: Any, cell: int, direction: int, other: int) -> int:
    work, start = context
    making = engine.distance(board, cell, start) & 1 == 0
    ways = ~work.links[cell] if making else work.links[cell] & ~work.fixed[cell]
    if not ways >> direction & 1 or work.marks[other] != NOWHERE or in_loop(board, other) != other:
        return SKIP
    work.marks[other] = cell
    return STOP if making and _count(work.links[other]) < 2 else ENTER


@kernel
def _join_loops(board: Board, work: TourWorkspace, seed: int) -> bool:
    """Where two loops run side by side, swap those two links for the two that cross over.

    Squares between two blocks go first, which keeps to tree moves; at first only a random few.
    """
    links, parent, width = work.links, work.marks, board[WIDTH]
    loops = _label_loops(board, links, parent)
    sweep, before = 0, loops
    while loops > 1 and (sweep < 3 or loops < before):
        before = loops
        for a in range(board[CELLS] - width):
            x, y = engine.column(board, a), engine.row(board, a)
            if x == width - 1 or (sweep < 2 and (x ^ y) & 1 == 0):
                continue
            b, c, d = a + 1, a + width, a + width + 1
            here, across = links[a] & ~work.fixed[a], links[d] & ~work.fixed[d]
            if here & (across >> 2 | across << 2) & (1 << RIGHT | 1 << DOWN) == 0:
                continue
            first, second = _root(parent, a), _root(parent, d)
            if first != second and (sweep > 0 or draw(seed, a, 2) == 0):
                parent[first] = second
                loops -= 1
                for one, other in ((a, b), (b, d), (d, c), (c, a)):
                    _toggle(board, links, one, other)
        sweep += 1
    return loops == 1


@kernel
def _label_loops(board: Board, links: Ints, parent: Ints) -> int:
    """Point each cell at the first one of its loop, and count the loops."""
    for cell in range(board[CELLS]):
        parent[cell] = NOWHERE
    loops = 0
    for start in range(board[CELLS] & 1, board[CELLS]):
        loops += parent[start] == NOWHERE
        cell, back = start, 0
        while parent[cell] == NOWHERE:
            parent[cell] = start
            direction = _first(links[cell] & ~back)
            cell, back = engine.neighbour(board, cell, direction), 1 << (direction ^ 2)
    return loops


@inlined
def _root(parent: Ints, cell: int) -> int:
    while parent[cell] != cell:
        parent[cell] = parent[parent[cell]]
        cell = parent[cell]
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
