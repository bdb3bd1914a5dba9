"""Arithmetic on triples. None of these calls another, so that each can be compiled as it is."""

import math

from sparring.games.duel.engine.units import Vector

AHEAD: Vector = (0.0, 0.0, -1.0)
UP: Vector = (0.0, 1.0, 0.0)


def minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


def scaled(a: Vector, factor: float) -> Vector:
    return a[0] * factor, a[1] * factor, a[2] * factor


def along(a: Vector, direction: Vector, amount: float) -> Vector:
    return a[0] + direction[0] * amount, a[1] + direction[1] * amount, a[2] + direction[2] * amount


def between(a: Vector, b: Vector, share: float) -> Vector:
    return a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share, a[2] + (b[2] - a[2]) * share


def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def length(a: Vector) -> float:
    return math.sqrt(a[0] * a[0] + a[1] * a[1] + a[2] * a[2])


def unit(a: Vector) -> Vector:
    """Straight ahead, if `a` has no direction."""
    size = math.sqrt(a[0] * a[0] + a[1] * a[1] + a[2] * a[2])
    return (a[0] / size, a[1] / size, a[2] / size) if size > 1e-9 else AHEAD


def limited(a: Vector, most: float) -> Vector:
    size = math.sqrt(a[0] * a[0] + a[1] * a[1] + a[2] * a[2])
    return a if size <= most else (a[0] * most / size, a[1] * most / size, a[2] * most / size)


def rounded(a: Vector, parts: float) -> Vector:
    """To the nearest 1/`parts`, which keeps messages short."""
    return (
        math.floor(a[0] * parts + 0.5) / parts,
        math.floor(a[1] * parts + 0.5) / parts,
        math.floor(a[2] * parts + 0.5) / parts,
    )


def across(point: Vector, distance: float) -> Vector:
    """A point in the other duellist's frame. For a direction, give a distance of 0."""
    return 0.0 - point[0], point[1], 0.0 - distance - point[2]


def cos_sin(turns: float) -> tuple[float, float]:
    """Of an angle in whole turns, to 1e-9. Unlike the C library's, the same on every machine."""
    x = (turns - math.floor(turns + 0.5)) * (math.pi / 2)  # A quarter of the angle.
    q = x * x
    sin = x * (1 - q / 6 * (1 - q / 20 * (1 - q / 42 * (1 - q / 72 * (1 - q / 110)))))
    cos = math.sqrt(1 - sin * sin)
    cos, sin = cos * cos - sin * sin, 2 * sin * cos
    return cos * cos - sin * sin, 2 * sin * cos
