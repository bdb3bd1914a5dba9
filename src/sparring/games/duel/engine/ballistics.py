"""The shots that a weapon makes, each in the frame of the duellist who holds it."""

import math
from collections.abc import Iterator

from msgspec.structs import replace

from sparring.games.duel.engine import body
from sparring.games.duel.engine.units import ZERO, Vector
from sparring.games.duel.engine.vectors import (
    UP,
    across,
    along,
    cos_sin,
    cross,
    dot,
    length,
    rounded,
    scaled,
    unit,
)
from sparring.games.duel.messages import Fired
from sparring.games.duel.weapons import Weapon

BURST_HEIGHT = 1.25
"""A grenade bursts as it comes down through this height, or else on the floor."""
THROWN_DAMAGE, THROWN_RADIUS = 5, 0.1
"""Of an empty weapon."""
_OVERSHOOT, _LONGEST, _FINE = 1.6, 30.0, 1e4


def volley(
    weapon: Weapon, time: float, muzzle: Vector, aim: Vector, hand: int, distance: float
) -> Iterator[Fired]:
    """What one pull of the trigger fires. The caller gives out the ids."""
    right = unit(cross(aim, UP))  # This and `up` are as seen along the barrel.
    up = cross(right, aim)

    def sideways(x: float, y: float) -> Vector:
        return rounded(along(scaled(right, x), up, y), _FINE)

    flight = distance / weapon.speed
    swing = (2 * hand - 1) * 4 * weapon.curve / flight
    trail = round(weapon.length / weapon.speed, 4)
    for pellet in weapon.pattern:
        (cos_x, sin_x), (cos_y, sin_y) = (cos_sin(angle / 360) for angle in pellet.angle)
        heading = unit(along(aim, sideways(sin_x / cos_x, sin_y / cos_y), 1))
        cos, sin = cos_sin(pellet.phase / 360)
        cos, sin = cos * weapon.coil, sin * weapon.coil
        yield Fired(
            time,
            0,
            "me",
            weapon.name,
            weapon.damage,
            weapon.radius,
            position=rounded(along(muzzle, sideways(*pellet.offset), 1), _FINE),
            velocity=rounded(along(scaled(heading, weapon.speed), right, swing), _FINE),
            life=_life(distance, weapon.speed, trail),
            acceleration=sideways(-2 * swing / flight, 0),
            coil=(sideways(cos, sin), sideways(-sin, cos)),
            turns=weapon.turns,
            span=sideways(*pellet.span),
            trail=trail,
        )


def thrown(weapon: Weapon, time: float, hand: Vector, velocity: Vector) -> Fired:
    """A grenade, or any other weapon that is empty."""
    live = weapon.kind == "grenade"
    velocity = rounded(scaled(velocity, body.THROW_BOOST), _FINE)
    burst = _fall(hand[1] - BURST_HEIGHT, velocity[1]) if weapon.blast else 0.0
    return Fired(
        time,
        0,
        "me",
        weapon.name,
        weapon.damage if live else THROWN_DAMAGE,
        weapon.radius if live else THROWN_RADIUS,
        position=rounded(hand, _FINE),
        velocity=velocity,
        life=round(burst or _fall(hand[1], velocity[1]), 4),
        acceleration=(0.0, -body.GRAVITY, 0.0),
        blast=weapon.blast,
        thrown=True,
    )


def reflected(shot: Fired, time: float, shield: Vector, normal: Vector, distance: float) -> Fired:
    """`shot`, bounced off a shield. It flies straight from there, and no longer bursts."""
    coming = along(shot.velocity, shot.acceleration, time - shot.time)
    velocity = along(coming, normal, -2 * dot(coming, normal))
    return replace(
        shot,
        time=time,
        who="me",
        position=rounded(shield, _FINE),
        velocity=rounded(velocity, _FINE),
        life=_life(distance, length(velocity), shot.trail),
        acceleration=ZERO,
        coil=(ZERO, ZERO),
        turns=0.0,
        blast=0.0,
    )


def as_incoming(shot: Fired, distance: float) -> Fired:
    """The opponent's side of one's own shot."""
    return replace(
        shot,
        who="foe",
        position=rounded(across(shot.position, distance), _FINE),
        velocity=across(shot.velocity, 0),
        acceleration=across(shot.acceleration, 0),
        coil=(across(shot.coil[0], 0), across(shot.coil[1], 0)),
        span=across(shot.span, 0),
    )


def _life(distance: float, speed: float, trail: float) -> float:
    return round(min((distance + _OVERSHOOT) / max(speed, 0.1) + trail, _LONGEST), 4)


def _fall(height: float, rise: float) -> float:
    """The seconds until something comes down by `height`, or 0 if it never does."""
    square = rise * rise + 2 * body.GRAVITY * height
    return max(rise + math.sqrt(square), 0.0) / body.GRAVITY if square >= 0 else 0.0
