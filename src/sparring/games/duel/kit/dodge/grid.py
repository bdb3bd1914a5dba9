"""The places where the head could be, and the shots that would hit the body there, slice by slice.

The grid is laid through the head, so standing still is one of its paths. It is a flat array in
which z varies slowest and y fastest, so what a shot nears in one slice is a short stretch of it.
Cells beyond the podium are closed, and at least one closed cell ends each row, so a step along an
axis is a fixed stride that never wraps round.
"""

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sparring.core.kernels import inlined, kernel, macro
from sparring.games.duel.engine import body
from sparring.games.duel.engine.geometry import along, between, get, length, limited, minus
from sparring.games.duel.engine.units import Vector

Array: TypeAlias = NDArray[Any]

SPACING = 0.15
MOST_SHOTS = 63
"""Each has a bit. Of more, those that come near the podium last are left out."""
MARGIN = 0.03
"""A shot that passes this close counts as a hit."""
_NEAR_MISS = 0.2
"""One that passes this close is a near miss, which costs a little."""
_HEIGHTS = 2 + math.ceil((body.HIGHEST - body.LOWEST) / SPACING)
_F = np.float32


class Grid(NamedTuple):
    strides: tuple[int, int, int]
    places: Array
    """Shaped (3, cells). A cell just beyond the podium's edge lies on the edge."""
    closed: Array
    """By cell: 0, or infinity."""
    marks: Array
    """Shaped (slices, cells): a bit for each shot that hits a body whose head is there."""
    near_misses: Array
    """Likewise: the damage of the shots that pass close by, the more the closer."""
    gaps: Array
    """Room to work in: by cell, how far one shot passes from the body."""


class Paths(NamedTuple):
    """Shots at the edges of the slices. Each array has a row a shot."""

    fronts: Array
    backs: Array
    """Both are shaped (shots, slices + 1, 3). They differ for a beam."""
    radii: Array
    """Shaped (shots, slices). Below 0 where the shot is not in flight."""
    spans: Array
    """A bar reaches this far to both sides of its path."""
    damages: Array


def new_grid(podium: float, slices: int) -> Grid:
    side = 2 + math.ceil(2 * podium / SPACING)
    cells = (side + 1) * side * _HEIGHTS
    return Grid(
        (side * _HEIGHTS, _HEIGHTS, 1),
        np.empty((3, cells), _F),
        np.empty(cells),
        np.empty((slices, cells), np.int64),
        np.empty((slices, cells), _F),
        np.empty(cells, _F),
    )


def new_paths(shots: int, slices: int) -> Paths:
    edges = shots, slices + 1, 3
    shapes = edges, edges, (shots, slices), (shots, 3), (shots,)
    return Paths(*(np.zeros(shape) for shape in shapes))


@kernel
def lay(grid: Grid, head: Vector, podium: float) -> int:
    """Lay the grid through `head`, and return that cell."""
    x, y, z = _confined(head, podium)
    slab, row, _ = grid.strides
    first_x, first_z = int((x + podium) / SPACING + 0.5), 1 + int((z + podium) / SPACING + 0.5)
    first_y = int((y - body.LOWEST) / SPACING + 0.5)
    for i in range(len(grid.closed) // slab):
        for k in range(slab // row):
            for j in range(row):
                steps = float(k - first_x), float(j - first_y), float(i - first_z)
                wish, cell = along((x, y, z), steps, SPACING), i * slab + k * row + j
                place = _confined(wish, podium)
                inside = 0 < i < slab // row and k < slab // row - 1 and j < row - 1
                is_open = inside and length(minus(place, wish)) <= SPACING / 2
                grid.places[0, cell], grid.places[1, cell], grid.places[2, cell] = place
                grid.closed[cell] = 0 if is_open else math.inf
    return first_z * slab + first_x * row + first_y


@inlined
def _confined(place: Vector, podium: float) -> Vector:
    x, _, z = limited((place[0], 0.0, place[2]), podium)
    return x, min(max(place[1], body.LOWEST), body.HIGHEST), z


@kernel
def mark(grid: Grid, paths: Paths, podium: float, shots: Array) -> int:
    """Mark the shots that come near. Returns how many do; `shots` gets the shot of each bit."""
    for moment in range(len(grid.marks)):
        for cell in range(len(grid.closed)):
            grid.marks[moment, cell] = grid.near_misses[moment, cell] = 0
    count = 0
    for moment in range(len(grid.marks)):
        for shot in range(len(paths.damages)):
            back, front = get(paths.backs[shot, moment]), get(paths.fronts[shot, moment + 1])
            radius, span = paths.radii[shot, moment], get(paths.spans[shot])
            room = podium + body.TORSO_RADIUS + _NEAR_MISS + radius + length(span)
            if radius < 0 or _is_far(back, front, room):
                continue
            bit = 0
            while bit < count and shots[bit] != shot:
                bit += 1
            if bit == MOST_SHOTS:
                continue
            shots[bit], count = shot, max(count, bit + 1)
            if span == (0.0, 0.0, 0.0):
                _mark_capsule(grid, moment, back, front, radius, bit, paths.damages[shot])
                continue
            copies = 1 + min(int(length(minus(front, back)) / SPACING), 100)
            for copy in range(copies):
                middle = between(back, front, (copy + 0.5) / copies)
                one, other = along(middle, span, -1.0), along(middle, span, 1.0)
                _mark_capsule(grid, moment, one, other, radius, bit, paths.damages[shot] / copies)
    return count


@inlined
def _is_far(a: Vector, b: Vector, room: float) -> bool:
    return (
        min(a[0], b[0]) > room
        or max(a[0], b[0]) < -room
        or (min(a[2], b[2]) > room or max(a[2], b[2]) < -room)
    )


@kernel
def _mark_capsule(
    grid: Grid, moment: int, a: Vector, b: Vector, radius: float, bit: int, damage: float
) -> None:
    """The torso is taken for three balls, which makes the loop over the cells one of vectors."""
    room, slab = radius + body.TORSO_RADIUS + _NEAR_MISS, grid.strides[0]
    low, high = min(a[2], b[2]) - room, max(a[2], b[2]) + room
    low, high = min(low, low / body.HIP_SHARE), max(high, high / body.HIP_SHARE)
    middle = grid.places[2, slab // 2 :: slab]  # Near enough the z of each slab.
    first, last = 1, len(middle) - 1
    while first < last and middle[first] < low:
        first += 1
    while first < last and middle[last - 1] > high:
        last -= 1
    begin, end = first * slab, last * slab
    xs, ys, zs = grid.places[0][begin:end], grid.places[1][begin:end], grid.places[2][begin:end]
    marks, near_misses = grid.marks[moment][begin:end], grid.near_misses[moment][begin:end]
    way, gaps = minus(b, a), grid.gaps
    line = _single(a), _single(way), _F(1 / (length(way) ** 2 + 1e-9))
    head_room, torso_room = _F(radius + body.HEAD_RADIUS), _F(radius + body.TORSO_RADIUS + 0.01)
    for cell in range(len(xs)):
        x, y, z = xs[cell], ys[cell], zs[cell]
        chest = _squared_gap(line, x, y - _F(body.CHEST_DROP), z)
        lean = _F((1 + body.HIP_SHARE) / 2)
        belly = _squared_gap(
            line, x * lean, y - _F((body.CHEST_DROP + body.HIP_DROP) / 2), z * lean
        )
        lean = _F(body.HIP_SHARE)
        hips = _squared_gap(line, x * lean, y - _F(body.HIP_DROP), z * lean)
        torso = np.sqrt(_lesser(chest, _lesser(belly, hips))) - torso_room
        gaps[cell] = _lesser(np.sqrt(_squared_gap(line, x, y, z)) - head_room, torso)
    for cell in range(len(xs)):  # A loop of its own, as 64-bit marks halve the vectors' lanes.
        marks[cell] |= 1 << bit if gaps[cell] < _F(MARGIN) else 0
        closeness = _F(1) - _lesser(gaps[cell] * _F(1 / _NEAR_MISS), _F(1))
        near_misses[cell] += _F(damage) * closeness * closeness


@inlined
def _single(vector: Vector) -> tuple[Any, Any, Any]:
    return _F(vector[0]), _F(vector[1]), _F(vector[2])


@macro
def _lesser(a: Any, b: Any) -> Any:
    return a if a < b else b


@macro
def _squared_gap(line: Any, x: Any, y: Any, z: Any) -> Any:
    start, way, inverse = line
    dx, dy, dz = x - start[0], y - start[1], z - start[2]
    share = _lesser((dx * way[0] + dy * way[1] + dz * way[2]) * inverse, _F(1))
    share = share if share > 0 else _F(0)
    dx, dy, dz = dx - share * way[0], dy - share * way[1], dz - share * way[2]
    return dx * dx + dy * dy + dz * dz
