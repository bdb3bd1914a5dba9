"""One step of the world: bodies move, shots fly, and each shot meets whatever comes first."""

import numpy as np

from sparring.core.kernels import kernel
from sparring.games.duel.engine import body
from sparring.games.duel.engine.flight import axis
from sparring.games.duel.engine.geometry import (
    NEVER,
    Records,
    Segment,
    across,
    get,
    nearest,
    part_way,
    put,
    sweep_capsules,
    sweep_disc,
)
from sparring.games.duel.engine.motion import PARTS, move, torso

FLYING, EXPIRED, DESTROYED, BLOCKED, HIT, SHIELDED = range(6)
"""What became of a shot. The right hand's shield is `SHIELDED + 1`."""

ENDING = np.dtype(
    [
        ("id", "i8"),
        ("fate", "i8"),
        ("point", "f8", 3),  # Where it met a body, in that duellist's frame.
        ("when", "f8"),  # As a share of the step.
        ("ends", "f8", (4, 3)),  # Its axis before and after the step, in its target's frame.
    ]
)


@kernel
def advance(
    parts: Records,
    shots: Records,
    barriers: Records,
    endings: Records,
    count: int,
    before: float,
    now: float,
    distance: float,
) -> int:
    """Returns how many shots ended. They head `endings`, and the rest are packed in `shots`.

    `barriers` has a row for each seat.
    """
    move(parts)
    for index in range(count):
        shot, ending = shots[index], endings[index]
        for moment in range(2):
            front, back = _across(axis(shot, now if moment else before), distance)
            put(ending.ends[2 * moment], front)
            put(ending.ends[2 * moment + 1], back)
        ending.id = shot.id
        _meet_target(shot, ending, parts, barriers, before, now)
    for first in range(count):
        if shots[first].seat == 0 and _is_solid(shots[first], before):
            for second in range(count):
                if shots[second].seat == 1 and _is_solid(shots[second], before):
                    _collide(shots[first], endings[first], shots[second], endings[second], distance)
    ended = 0
    for index in range(count):
        if endings[index].fate != FLYING:
            endings[ended] = endings[index]
            ended += 1
        elif ended:
            shots[index - ended] = shots[index]
    return ended


@kernel
def _across(segment: Segment, distance: float) -> Segment:
    return across(segment[0], distance), across(segment[1], distance)


@kernel
def _swept(ending: Records) -> tuple[Segment, Segment]:
    ends = ending.ends
    return (get(ends[0]), get(ends[1])), (get(ends[2]), get(ends[3]))


@kernel
def _is_solid(shot: Records, time: float) -> bool:
    return bool(shot.toughness > 0 and time < shot.born + shot.life)


@kernel
def _meet_target(
    shot: Records, ending: Records, parts: Records, barriers: Records, before: float, now: float
) -> None:
    """A duellist's own body, shields and barriers let their shots through."""
    seat, (a0, a1), end = 1 - shot.seat, _swept(ending), shot.born + shot.life
    bursting = shot.blast > 0 and before >= end
    radius = shot.blast if bursting else shot.radius
    head0, head1 = get(parts[PARTS * seat].last_place), get(parts[PARTS * seat].place)
    when = sweep_capsules(a0, a1, (head0, head0), (head1, head1), radius + body.HEAD_RADIUS)
    lower = sweep_capsules(a0, a1, torso(head0), torso(head1), radius + body.TORSO_RADIUS)
    fate, when = HIT, min(when, lower)
    put(ending.point, nearest(part_way(a0, a1, min(when, 1.0)), head1))
    if not bursting:
        for hand in range(2):
            part = parts[PARTS * seat + 1 + hand]
            if part.shield:
                disc0 = get(part.last_place), get(part.last_aim)
                disc1 = get(part.place), get(part.aim)
                share = sweep_disc(a0, a1, radius, disc0, disc1, part.shield)
                if share <= when:
                    fate, when = SHIELDED + hand, share
        for slot in range(barriers.shape[1]):
            barrier = barriers[seat, slot]
            if before < barrier.until:
                disc = get(barrier.position), get(barrier.normal)
                share = sweep_disc(a0, a1, radius, disc, disc, barrier.radius)
                if share <= when:
                    fate, when = BLOCKED, share
    if when == NEVER:
        fate = EXPIRED if now >= end + (body.BLAST_SECONDS if shot.blast else 0.0) else FLYING
    ending.fate, ending.when = fate, when


@kernel
def _collide(one: Records, its: Records, other: Records, theirs: Records, distance: float) -> None:
    a0, a1 = _swept(its)
    b0, b1 = _swept(theirs)
    b0, b1 = _across(b0, distance), _across(b1, distance)
    when = sweep_capsules(a0, a1, b0, b1, one.radius + other.radius)
    if when < NEVER and when <= min(its.when, theirs.when):
        if one.toughness <= other.toughness:
            its.fate, its.when = DESTROYED, when
        if other.toughness <= one.toughness:
            theirs.fate, theirs.when = DESTROYED, when
