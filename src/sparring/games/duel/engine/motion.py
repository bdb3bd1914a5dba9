"""Moving heads and hands toward their targets, within the limits of a body."""

import math
from typing import Any

import numpy as np

from sparring.core.kernels import inlined, kernel
from sparring.games.duel.engine import body
from sparring.games.duel.engine.geometry import (
    Records,
    Segment,
    across,
    along,
    cos_sin,
    dot,
    get,
    length,
    limited,
    minus,
    put,
    rounded,
    scaled,
    unit,
)
from sparring.games.duel.engine.units import ZERO, Vector

STEP = 1 / body.STEPS_PER_SECOND
HEAD, PARTS = 0, 3
"""Seat s has its head at `PARTS * s`, and then its left and right hands."""
_INSIDE = 1e-6
"""Targets stay this far inside a limit, so that rounding never takes a part over it."""

PART = np.dtype(
    [
        ("target", "f8", 3),
        ("speed", "f8"),
        ("at", "f8", 3),
        ("turn", "f8"),  # Degrees a second.
        ("offset", "f8", 3),  # Of a head from the origin, of a hand from its shoulder.
        ("velocity", "f8", 3),  # Of the offset.
        ("place", "f8", 3),
        ("aim", "f8", 3),
        ("last_place", "f8", 3),
        ("last_aim", "f8", 3),
        ("shield", "f8"),  # The radius of the one that it holds, or 0.
    ]
)

_shoulder = inlined(body.shoulder)


@kernel
def move(parts: Records) -> None:
    for index in range(len(parts)):
        part, head = parts[index], parts[index - index % PARTS]
        is_head = index % PARTS == HEAD
        base = ZERO if is_head else _shoulder(get(head.place), index % PARTS - 1)
        drift = ZERO if is_head else get(head.velocity)
        _follow(part, minus(get(part.target), base), drift, is_head)
        place = along(base, get(part.offset), 1.0)
        put(part.last_place, get(part.place))
        put(part.last_aim, get(part.aim))
        put(part.place, place)
        put(part.aim, _turned(get(part.aim), unit(minus(get(part.at), place)), part.turn * STEP))


@kernel
def _follow(part: Records, wish: Vector, drift: Vector, is_head: bool) -> None:
    """One step toward the offset `wish`, making up for the `drift` of the shoulder.

    A part takes a velocity only if it could still brake to rest inside its region, and otherwise
    brakes. The regions are convex, so it never has to be stopped harder than a body can.
    """
    top = body.BODY_SPEED if is_head else body.HAND_SPEED
    force = body.BODY_ACCELERATION if is_head else body.HAND_ACCELERATION
    offset, velocity, kick = get(part.offset), get(part.velocity), force * STEP
    target = _confined(wish, is_head, _INSIDE)
    if target != wish:
        drift = ZERO
    way = minus(target, along(offset, drift, -STEP))
    braking = math.sqrt(kick * kick + 2 * force * length(way)) - kick
    wanted = limited(minus(scaled(unit(way), min(part.speed, braking)), drift), top)
    chosen = along(velocity, limited(minus(wanted, velocity), kick), 1.0)
    rest = along(offset, chosen, STEP + length(chosen) / (2 * force))
    if _confined(rest, is_head, 0.0) != rest:
        chosen = minus(velocity, limited(velocity, kick))
    put(part.velocity, chosen)
    put(part.offset, along(offset, chosen, STEP))


@kernel
def _confined(offset: Vector, is_head: bool, inset: float) -> Vector:
    if not is_head:
        return limited(offset, body.REACH - inset)
    x, _, z = limited((offset[0], 0.0, offset[2]), body.PODIUM_RADIUS - inset)
    return x, min(max(offset[1], body.LOWEST + inset), body.HIGHEST - inset), z


@kernel
def _turned(aim: Vector, wish: Vector, degrees: float) -> Vector:
    cos, sin = cos_sin(degrees / 360)
    agreement = dot(aim, wish)
    if agreement >= cos:
        return wish
    sideways = along(wish, aim, -agreement)
    if length(sideways) < 1e-6:  # Straight behind: any way round will do.
        sideways = (-aim[2], 0.0, aim[0]) if abs(aim[1]) < 0.9 else (0.0, aim[2], -aim[1])
    return unit(along(scaled(aim, cos), unit(sideways), sin))


@kernel
def torso(head: Vector) -> Segment:
    x, y, z = head
    return (x, y - body.CHEST_DROP, z), (x * body.HIP_SHARE, y - body.HIP_DROP, z * body.HIP_SHARE)


@kernel
def report(parts: Records, poses: Any, distance: float) -> int:
    """Write `poses[seat, 0]` in the seat's frame and `poses[seat, 1]` in the other's.

    Each is the six vectors of `Moved`. Returns a bit for each seat whose pose has changed.
    """
    changed = 0
    for index in range(2 * len(parts)):
        part, seat, row = parts[index // 2], index // (2 * PARTS), index % (2 * PARTS)
        vector = rounded(get(part.aim) if row % 2 else get(part.place), 1e4)
        if vector != get(poses[seat, 0, row]):
            changed |= 1 << seat
            put(poses[seat, 0, row], vector)
            put(poses[seat, 1, row], rounded(across(vector, 0.0 if row % 2 else distance), 1e4))
    return changed
