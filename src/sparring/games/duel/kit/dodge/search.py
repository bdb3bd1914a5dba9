"""Breadth-first search through the slices of a marked grid.

From one slice to the next the head stays, or takes a step along any or all of the three axes. A
shot counts once, however many slices it touches, so a path has to carry the set that has hit it.

`_sweep` keeps only the cheapest path to each cell, with its set. That is exact whenever some path
is not hit at all. Otherwise a dearer path, which has already paid for a shot that is still to
touch it, could have won. So with up to `EXACT` shots, `_least_harmful` then tries every set of them
at once, a bit for each. With more, the damage is still the path's own, but may not be the least.
"""

import math
from typing import NamedTuple

import numpy as np

from sparring.core.bits import trailing_zeros
from sparring.core.kernels import inlined, kernel
from sparring.games.duel.kit.dodge.grid import Array, Grid

EXACT = 6
_DAMAGE = 1e6
"""What a point of damage costs. All other costs together are less."""
_STEP, _DELAY = 1.0, 0.05
"""What a step along one axis costs, and how much more for each slice that it is put off."""
_TIMING_ERROR = 0.5
"""A body is a little early or late, so it feels this share of the next and the last slice."""


class Workspace(NamedTuple):
    costs: Array
    """Shaped (slices + 2, cells). The last two rows are for the steps along single axes."""
    sets: Array
    """Shaped (3, cells)."""
    distance_cost: Array
    """By cell: what each slice there costs."""
    path: Array
    """The cell of each slice."""


def new_workspace(grid: Grid) -> Workspace:
    slices, cells = grid.marks.shape
    costs, sets = np.full((slices + 2, cells), math.inf), np.zeros((3, cells), np.int64)
    return Workspace(costs, sets, np.zeros(cells), np.zeros(slices, np.int64))


@kernel
def search(grid: Grid, work: Workspace, start: int, damages: Array) -> int:
    """Fill `work.path`, and return the set that hits it. `damages` has an entry a bit."""
    hits = _sweep(grid, work, start, damages, 0)
    if hits and len(damages) <= EXACT:
        least = _least_harmful(grid, work, start, damages)
        if _damage(damages, least) < _damage(damages, hits):
            hits = _sweep(grid, work, start, damages, least)
    return hits


@kernel
def _sweep(grid: Grid, work: Workspace, start: int, damages: Array, paid: int) -> int:
    """The shots in the set `paid` cost nothing."""
    costs, sets, slices = work.costs, work.sets, len(work.path)
    for cell in range(len(grid.closed)):
        costs[0, cell], sets[0, cell] = math.inf, paid
    costs[0, start] = 0
    for moment in range(slices):
        now, marks, hits = costs[moment], grid.marks[moment], sets[0]
        if moment:
            step, (z, x, y) = _STEP + _DELAY * moment, grid.strides
            _spread(costs[moment - 1], hits, costs[slices], sets[1], x, step)
            _spread(costs[slices], sets[1], costs[slices + 1], sets[2], z, step)
            _spread(costs[slices + 1], sets[2], now, hits, y, step)
        before, after = (
            grid.near_misses[max(moment - 1, 0)],
            grid.near_misses[min(moment + 1, slices - 1)],
        )
        near_misses, closed, distance_cost = (
            grid.near_misses[moment],
            grid.closed,
            work.distance_cost,
        )
        for cell in range(len(now)):
            spill = _TIMING_ERROR * (before[cell] + after[cell])
            now[cell] += closed[cell] + distance_cost[cell] + near_misses[cell] + spill
        for cell in range(len(now)):
            new = marks[cell] & ~hits[cell]
            if new and now[cell] < math.inf:
                now[cell] += _DAMAGE * _damage(damages, new)
                hits[cell] |= new
    return _trace(grid, work)


@kernel
def _spread(costs: Array, sets: Array, onward: Array, carried: Array, by: int, step: float) -> None:
    """Let every path stay, or take one step of the stride `by` either way."""
    for cell in range(by):
        onward[cell] = onward[len(onward) - 1 - cell] = math.inf
    inner = len(costs) - 2 * by
    here, ahead, own, next_set = costs[by:], costs[2 * by :], sets[by:], sets[2 * by :]
    best, kept = onward[by:], carried[by:]
    for cell in range(inner):
        behind, in_front, still = costs[cell] + step, ahead[cell] + step, here[cell]
        earlier, later, same = sets[cell], next_set[cell], own[cell]
        moved, brought = (behind, earlier) if behind < in_front else (in_front, later)
        best[cell] = moved if moved < still else still
        kept[cell] = brought if moved < still else same


@kernel
def _trace(grid: Grid, work: Workspace) -> int:
    """Walk back from the cheapest end, each time to the cell that it was cheapest to come from."""
    costs, last, (z, x, y) = work.costs, len(work.path) - 1, grid.strides
    cell = 0
    for other in range(len(grid.closed)):
        if costs[last, other] < costs[last, cell]:
            cell = other
    hits = 0
    for moment in range(last, 0, -1):
        work.path[moment], hits = cell, hits | grid.marks[moment, cell]
        least, step = math.inf, _STEP + _DELAY * moment
        for i in range(-1, 2):
            for k in range(-1, 2):
                for j in range(-1, 2):
                    other = max(work.path[moment] + i * x + k * z + j * y, 0)
                    if other < len(grid.closed):
                        cost = costs[moment - 1, other] + step * (abs(i) + abs(k) + abs(j))
                        if cost < least:
                            cell, least = other, cost
    work.path[0] = cell
    return int(hits | grid.marks[0, cell])


@kernel
def _least_harmful(grid: Grid, work: Workspace, start: int, damages: Array) -> int:
    """Bit `s` of a cell says that it can be reached while only shots of the set `s` hit."""
    reached, spare = work.sets[0], work.sets[1]
    for cell in range(len(reached)):
        reached[cell] = 0
    reached[start] = -1
    for moment in range(len(grid.marks)):
        for axis in range(3 if moment else 0):
            by = grid.strides[axis]
            for cell in range(len(reached)):
                spare[cell] = reached[cell]
            for cell in range(by, len(reached) - by):
                reached[cell] |= spare[cell - by] | spare[cell + by]
        for cell in range(len(reached)):
            if grid.closed[cell]:
                reached[cell] = 0
            elif grid.marks[moment, cell]:
                reached[cell] &= _supersets(grid.marks[moment, cell])
    survivors = 0
    for cell in range(len(reached)):
        survivors |= reached[cell]
    best = (1 << len(damages)) - 1
    for shots in range(1 << len(damages)):
        if survivors >> shots & 1 and _damage(damages, shots) < _damage(damages, best):
            best = shots
    return best


@inlined
def _supersets(shots: int) -> int:
    """A bit for each set that holds all of `shots`."""
    sets = -1
    for shot in range(EXACT):
        if shots >> shot & 1:
            sets &= _WITH[shot]
    return sets


_WITH = np.array(
    [sum(1 << shots for shots in range(64) if shots >> shot & 1) for shot in range(EXACT)],
    np.uint64,
).view(np.int64)


@inlined
def _damage(damages: Array, shots: int) -> float:
    total = 0.0
    while shots:
        total += damages[trailing_zeros(shots)]
        shots &= shots - 1
    return total
