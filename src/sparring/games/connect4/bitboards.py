"""Sets of cells as the bits of one integer.

Each column takes `height + 1` bits, from the bottom up. The spare bit on top is never a stone, so
no line runs from one column into the next. On the usual board:

     6 13 20 27 34 41 48   (spare)
     5 12 19 26 33 40 47
     .  .  .  .  .  .  .
     0  7 14 21 28 35 42

The functions here use nothing but bit operators. Python runs them on its own integers, and the
kernels compile the same source for 64-bit integers and for vectors of them.
"""

import functools
from dataclasses import dataclass
from typing import Any, TypeAlias

from sparring.core.errors import UsageError

Cells: TypeAlias = Any
Steps: TypeAlias = Any


@dataclass(frozen=True, slots=True)
class Shape:
    """The size of a board, and the sets of cells that follow from it."""

    width: int
    height: int
    cells: int
    """How many there are."""
    bottom: int
    board: int
    columns: tuple[int, ...]
    steps: tuple[int, int, int]
    """From a cell to the next along a falling, a level and a rising line. Upwards it is 1."""

    def mirrored(self, cells: int) -> int:
        stride = self.height + 1
        column, image = (1 << stride) - 1, 0
        for _ in range(self.width):
            image, cells = image << stride | cells & column, cells >> stride
        return image

    def key(self, mine: int, taken: int) -> int:
        """One number for a position, its mirror image, and both with the colours swapped.

        `mine` are the stones of the player to move, whichever colour that is.
        """
        return min(mine + taken, self.mirrored(mine + taken))


@functools.cache
def shape_of(width: int, height: int) -> Shape:
    if min(width, height) < 1 or width * (height + 1) > 64:
        rule = "width × (height + 1) must be at most 64, and each side at least 1"
        raise UsageError(f"There is no {width}×{height} board: {rule}.")
    feet = [1 << column * (height + 1) for column in range(width)]
    columns = tuple((foot << height) - foot for foot in feet)
    # A narrow board has only upright lines, and may be too tall to shift by three columns.
    steps = (height, height + 1, height + 2) if width >= 4 else (1, 1, 1)
    return Shape(width, height, width * height, sum(feet), sum(columns), columns, steps)


def fours(stones: Cells, step: int) -> Cells:
    """The first cell of each line of four `stones` that runs in one direction."""
    pairs = stones & (stones >> step)
    return pairs & (pairs >> 2 * step)


def threats(stones: Cells, steps: Steps) -> Cells:
    """Where one more stone would make four. The caller drops cells that are taken or off board."""
    found = (stones << 1) & (stones << 2) & (stones << 3)
    for direction in range(3):
        step = steps[direction]
        before, after = stones << step, stones >> step
        found |= before & (stones << 2 * step) & (after | (stones << 3 * step))
        found |= after & (stones >> 2 * step) & (before | (stones >> 3 * step))
    return found
