"""Distances on the board. Walks follow a table of neighbours, so they wrap round a torus."""

import numpy as np

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.engine.layout import NOWHERE, Ints, Record
from sparring.games.generals.engine.tiles import neighbour

BLOCKED = -1
"""In `steps` before a search: a tile that no walk enters."""


@kernel
def list_neighbours(head: Record, near: Ints, outside: int) -> None:
    """Fill `near`, shaped (tiles, 4), with the tile above, below, left and right of each.

    Beyond an edge lies the index `outside`, or the tile itself if that is NOWHERE.
    """
    for tile in range(head.width * head.height):
        for direction in range(4):
            other = neighbour(head, tile, direction)
            if other in (NOWHERE, tile):
                other = tile if outside == NOWHERE else outside
            near[tile, direction] = other


@kernel
def breadth_first(
    near: Ints, steps: Ints, queue: Ints, sources: int, far: int, dead_ends: Ints | None
) -> int:
    """Walk from the first `sources` tiles of `queue` into all whose `steps` is `far`.

    Any other value is a wall, and stays. A walk ends before it is `far` steps long, and on entering
    a tile that is true in `dead_ends`. Returns how many tiles `queue` now lists, nearest first; it
    needs room for one more. No branch depends on a neighbour, and unsigned indices spare Numba's
    test for negative ones.
    """
    front, end, one = np.uint64(0), np.uint64(sources), np.uint64(1)
    while front < end:
        tile = np.uint64(queue[front])
        front += one
        further = steps[tile] + 1
        if further == far:
            break
        if dead_ends is not None and dead_ends[tile] and further > 1:
            continue
        for direction in range(4):
            other = np.uint64(near[tile, direction])
            fresh = steps[other] == far
            steps[other] += (further - far) * fresh
            queue[end] = other
            end += np.uint64(fresh)
    return int(end)


@kernel
def measure(near: Ints, steps: Ints, queue: Ints, tiles: int, far: int) -> int:
    """`breadth_first` from each tile whose `steps` is 0. Those that were BLOCKED come out `far`."""
    sources = np.uint64(0)
    for tile in range(tiles):
        queue[sources] = tile
        sources += np.uint64(steps[tile] == 0)
    reached = breadth_first(near, steps, queue, int(sources), far, None)
    for tile in range(tiles):
        steps[tile] = far if steps[tile] == BLOCKED else steps[tile]
    return reached


@inlined
def manhattan(width: int, one: int, other: int) -> int:
    """As on a flat board with no obstacles."""
    return abs(one // width - other // width) + abs(one % width - other % width)
