"""The flattest throw that an arm can make. A lob would give the opponent a second to step aside."""

import math
from typing import NamedTuple

from sparring.games.duel.bots.profile import Profile
from sparring.games.duel.engine import ballistics, body
from sparring.games.duel.engine.units import Vector
from sparring.games.duel.engine.vectors import UP, along, dot, length, minus, scaled, unit
from sparring.games.duel.messages import Began

WOUND_UP: Vector = (0.1, 0.2, 0.2)
"""The right hand, from its shoulder. Overarm, a throw passes above most of what is coming."""
_STRETCH = 0.93
"""The share of its reach at which a swing ends, which leaves the body room to move under it."""
_EARLY = 0.05
"""Seconds before the hand brakes at which it lets go, as the next decision may be that late."""


class Swing(NamedTuple):
    end: Vector
    """The hand goes here in a straight line, at `speed`."""
    speed: float
    seconds: float
    """From a standstill until it lets go."""
    release: Vector
    velocity: Vector
    """Where the hand then is, and how it moves."""


def plan_swing(profile: Profile, shoulder: Vector, hand: Vector, target: Vector) -> Swing:
    """Out of range, it throws as far as it can."""
    speed, offset, release = _top_speed(profile), minus(hand, shoulder), hand
    for _ in range(2):  # The direction depends on where it lets go, and that on the direction.
        way = minus(target, release)
        flight = _flight_seconds(way, speed) or math.sqrt(2 * length(way) / body.GRAVITY)
        direction = unit(along(way, UP, body.GRAVITY * flight**2 / 2))
        stroke = _stroke(offset, direction, profile.reach)
        seconds = stroke / speed - _EARLY
        release = along(hand, direction, stroke - speed * _EARLY - _run_up(speed) / 2)
    return Swing(along(hand, direction, stroke), speed, seconds, release, scaled(direction, speed))


def in_range(profile: Profile, began: Began) -> bool:
    """Whether a throw from the front of its podium carries to the middle of the other."""
    way = 0.0, ballistics.BURST_HEIGHT - body.STANDING, began.podium - began.distance
    return _flight_seconds(way, _top_speed(profile)) is not None


def _top_speed(profile: Profile) -> float:
    """A short arm has no room to gather all the speed that the profile allows."""
    force, stroke = body.HAND_ACCELERATION, _stroke(WOUND_UP, (0.0, 0.0, -1.0), profile.reach)
    lost = force * _EARLY / 2
    return min(profile.speed * body.HAND_SPEED, math.sqrt(lost**2 + force * stroke) - lost)


def _run_up(speed: float) -> float:
    return speed**2 / (2 * body.HAND_ACCELERATION)


def _stroke(offset: Vector, direction: Vector, reach: float) -> float:
    """How far a hand at `offset` from the shoulder can go in that direction."""
    ahead = dot(offset, direction)
    return math.sqrt(max(ahead**2 + (_STRETCH * reach) ** 2 - dot(offset, offset), 0)) - ahead


def _flight_seconds(way: Vector, hand_speed: float) -> float | None:
    """Along the lower of the two arcs. |way + g t²/2| = v t is a quadratic in t²."""
    g = body.GRAVITY
    half_sum = (body.THROW_BOOST * hand_speed) ** 2 - g * way[1]
    if half_sum < g * length(way):
        return None
    return math.sqrt(2 * (half_sum - math.sqrt(half_sum**2 - (g * length(way)) ** 2))) / g
