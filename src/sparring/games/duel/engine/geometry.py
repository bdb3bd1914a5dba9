"""Distances between shapes, and the moment at which two moving shapes first touch."""

import math
from typing import Any, TypeAlias

from sparring.core.kernels import inlined, kernel
from sparring.games.duel.engine import vectors
from sparring.games.duel.engine.units import Vector

Records: TypeAlias = Any
"""A structured array, or one record of it."""
Segment: TypeAlias = tuple[Vector, Vector]

NEVER = 2.0
"""As a share of a step."""
TOUCH = 0.001
"""Shapes this close are touching."""

across, along, between = inlined(vectors.across), inlined(vectors.along), inlined(vectors.between)
dot, length, limited = inlined(vectors.dot), inlined(vectors.length), inlined(vectors.limited)
minus, scaled, unit = inlined(vectors.minus), inlined(vectors.scaled), inlined(vectors.unit)
cos_sin, rounded = inlined(vectors.cos_sin), inlined(vectors.rounded)


@inlined
def get(field: Any) -> Vector:
    return field[0], field[1], field[2]


@inlined
def put(field: Any, value: Vector) -> None:
    field[0], field[1], field[2] = value


@inlined
def _share(value: float) -> float:
    return min(max(value, 0.0), 1.0)


@kernel
def nearest(segment: Segment, point: Vector) -> Vector:
    axis = minus(segment[1], segment[0])
    share = dot(minus(point, segment[0]), axis) / (dot(axis, axis) + 1e-18)
    return along(segment[0], axis, _share(share))


@kernel
def segment_gap(one: Segment, other: Segment) -> float:
    """Start from the closest points of the two lines, then bring each onto its segment."""
    u, v, w = minus(one[1], one[0]), minus(other[1], other[0]), minus(other[0], one[0])
    uv, vv = dot(u, v), dot(v, v)
    skew = dot(u, u) * vv - uv * uv
    share = _share((dot(u, w) * vv - dot(v, w) * uv) / skew) if skew > 1e-12 else 0.0
    point = nearest(other, along(one[0], u, share))
    return length(minus(point, nearest(one, point)))


@kernel
def _point_disc_gap(offset: Vector, normal: Vector, radius: float) -> float:
    height = dot(offset, normal)
    beyond = max(length(along(offset, normal, -height)) - radius, 0.0)
    return math.sqrt(height * height + beyond * beyond)


@kernel
def disc_gap(segment: Segment, centre: Vector, normal: Vector, radius: float) -> float:
    """The distance to a disc is convex along a segment, so a ternary search finds its least."""
    a, b = minus(segment[0], centre), minus(segment[1], centre)
    while length(minus(a, b)) > TOUCH / 10:
        first, second = between(a, b, 0.45), between(a, b, 0.55)
        if _point_disc_gap(first, normal, radius) < _point_disc_gap(second, normal, radius):
            b = second
        else:
            a = first
    return _point_disc_gap(a, normal, radius)


@kernel
def part_way(before: Segment, after: Segment, share: float) -> Segment:
    return between(before[0], after[0], share), between(before[1], after[1], share)


@kernel
def _travel(before: Segment, after: Segment) -> float:
    return max(length(minus(after[0], before[0])), length(minus(after[1], before[1])))


@kernel
def sweep_capsules(a0: Segment, a1: Segment, b0: Segment, b1: Segment, radii: float) -> float:
    """When in a step two moving capsules first touch, or `NEVER`.

    Conservative advancement: a gap cannot close faster than the shapes move, so time may leap
    ahead by the gap over that speed. Nothing is skipped, however fast or thin it is.
    """
    speed, when = _travel(a0, a1) + _travel(b0, b1) + 1e-12, 0.0
    while when <= 1:
        gap = segment_gap(part_way(a0, a1, when), part_way(b0, b1, when)) - radii
        if gap < TOUCH:
            return when
        when += gap / speed
    return NEVER


@kernel
def sweep_disc(
    a0: Segment, a1: Segment, thickness: float, disc0: Segment, disc1: Segment, radius: float
) -> float:
    """The same for a capsule of radius `thickness` and a disc, given as (centre, normal)."""
    speed = _travel(a0, a1) + length(minus(disc1[0], disc0[0])) + 1e-12
    if length(minus(nearest(a0, disc0[0]), disc0[0])) > radius + thickness + speed + TOUCH:
        return NEVER
    speed += 1.1 * radius * length(minus(disc1[1], disc0[1]))
    when = 0.0
    while when <= 1:
        centre, normal = part_way(disc0, disc1, when)
        gap = disc_gap(part_way(a0, a1, when), centre, unit(normal), radius) - thickness
        if gap < TOUCH:
            return when
        when += gap / speed
    return NEVER
