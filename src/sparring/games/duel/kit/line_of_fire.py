"""Whether a shot would reach the opponent, or be stopped on the way."""

import math
from collections.abc import Iterable

import numpy as np

from sparring.core.kernels import kernel
from sparring.games.duel.engine.flight import BARRIER, SHOT, axis, barrier_row, shot_row
from sparring.games.duel.engine.geometry import NEVER, Records, get, sweep_capsules, sweep_disc
from sparring.games.duel.messages import Fired, Placed

_SLICE = 0.1
"""Seconds over which a path counts as straight."""
_MARGIN = 0.03


def is_clear(shot: Fired, seconds: float, others: Iterable[Fired], discs: Iterable[Placed]) -> bool:
    """Whether `shot` meets none of them in the first `seconds` of its flight."""
    shots = np.array([shot_row(each) for each in (shot, *others)], SHOT)
    return not _meets(shots, seconds, np.array([barrier_row(disc) for disc in discs], BARRIER))


@kernel
def _meets(shots: Records, seconds: float, discs: Records) -> bool:
    shot, slices = shots[0], max(math.ceil(seconds / _SLICE), 1)
    radius = shot.radius + _MARGIN
    for index in range(slices):
        before = shot.born + seconds * index / slices
        after = before + seconds / slices
        a0, a1 = axis(shot, before), axis(shot, after)
        for nth in range(1, len(shots)):
            other = shots[nth]
            if before < other.born + other.life:
                b0, b1 = axis(other, before), axis(other, after)
                if sweep_capsules(a0, a1, b0, b1, radius + other.radius) < NEVER:
                    return True
        for disc in discs:
            face = get(disc.position), get(disc.normal)
            if before < disc.until and sweep_disc(a0, a1, radius, face, face, disc.radius) < NEVER:
                return True
    return False
