"""Bounds that need no search: what a player is sure of by only ever answering the other's moves.

Call a cell *even* if the number of cells above it is. With an even number of cells left, the
follower can claim every even cell that is not yet playable: answer each move in the cell above it,
or, if that cell is odd or missing, in another column whose playable cell is even. With an odd
number left, the follower needs a threat on an odd cell. Its column then ends there, and so in that
column the follower claims the odd cells instead.

If the cells that remain hold no four for the mover, the follower cannot lose.
"""

from typing import Any

from sparring.core.kernels import inlined
from sparring.games.connect4 import bitboards
from sparring.games.connect4.solver.simd import Vector, count, where
from sparring.games.connect4.solver.table import INFINITY

_fours = inlined(bitboards.fours)


@inlined
def above(board: Any, cells: Any) -> Any:
    """All that lies over any of `cells`."""
    return ((((board.guards - cells) | cells) & board.cells) << 1) & board.cells


@inlined
def follow_up(
    board: Any,
    follower: Vector,
    mover: int,
    threats: Vector,
    playable: Vector,
    left: int,
    target: int,
) -> tuple[Vector, Vector]:
    """A lower bound on the follower's score, and the mover's fours that spoil it.

    `threats` are the follower's, and `left` cells are empty. The bound is as sharp as it takes to
    tell whether `target` is reached.
    """
    empty = board.cells & ~(follower | mover)
    claimed = empty & ~playable
    if left & 1:
        odd = threats & claimed & ~board.even
        low = odd & board.deep[2]
        odd = where(low, low, odd)
        guard = board.guards & ~(board.guards - (odd & (0 - odd)))
        claimed &= board.even ^ (guard - (guard >> board.height))
        hopeless = odd == 0
    else:
        claimed &= board.even
        hopeless = claimed & 0
    stops = threats & claimed
    never = above(board, stops)
    theirs, mine = mover | empty & ~(claimed | never), follower | claimed
    soon = follower | claimed & board.deep[2 * max(0, target - 1)]
    dangers, wins = _fours(theirs, 1), stops & 0
    for direction in range(3):
        step = board.steps[direction]
        # A four that lies directly on one of the follower's comes too late.
        dangers |= _fours(theirs, step) & ~(_fours(mine, step) << 1)
        wins |= _fours(soon, step)
    bound = where(stops, 1 + (count(never) >> 1), 0)
    bound = where((wins != 0) & (bound < max(1, target)), max(1, target), bound)
    return where(dangers | hopeless, -INFINITY, bound), where(hopeless, 0, dangers)
