"""Shots and barriers as records, and where a shot is at a given time."""

from typing import Any

import numpy as np

from sparring.core.kernels import kernel
from sparring.games.duel.engine.geometry import Records, Segment, along, cos_sin, get
from sparring.games.duel.engine.units import Vector
from sparring.games.duel.messages import Fired, Placed

SHOT = np.dtype(
    [(name, "i8") for name in ("id", "seat", "toughness")]
    + [(name, "f8") for name in ("born", "life", "damage", "radius", "turns", "trail", "blast")]
    + [(name, "f8", 3) for name in ("position", "velocity", "acceleration", "cos", "sin", "span")]
)
BARRIER = np.dtype(
    [("position", "f8", 3), ("normal", "f8", 3), ("radius", "f8"), ("born", "f8"), ("until", "f8")]
)


def shot_row(shot: Fired, seat: int = 0, toughness: int = 0) -> tuple[Any, ...]:
    numbers = shot.time, shot.life, shot.damage, shot.radius, shot.turns, shot.trail, shot.blast
    path = shot.position, shot.velocity, shot.acceleration, *shot.coil, shot.span
    return shot.id, seat, toughness, *numbers, *path


def barrier_row(barrier: Placed) -> tuple[Any, ...]:
    return barrier.position, barrier.normal, barrier.radius, barrier.time, barrier.until


@kernel
def centre(shot: Records, time: float) -> Vector:
    """The same as `Fired.at`."""
    age = min(max(time - shot.born, 0.0), shot.life)
    cos, sin = cos_sin(shot.turns * age) if shot.turns else (1.0, 0.0)
    velocity = along(get(shot.velocity), get(shot.acceleration), age / 2)
    point = along(get(shot.position), velocity, age)
    return along(along(point, get(shot.cos), cos), get(shot.sin), sin)


@kernel
def axis(shot: Records, time: float) -> Segment:
    """The segment inside the shot's capsule."""
    front = centre(shot, time)
    back = centre(shot, time - shot.trail) if shot.trail else front
    return along(front, get(shot.span), 1.0), along(back, get(shot.span), -1.0)
