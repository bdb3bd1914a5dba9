"""How the ranker tries plans other than its best.

A plan pays only if it is followed for a while, so noise that is drawn afresh for every move would
show little but the cost of dithering. The kind of plan is drawn with Gumbel noise that is kept for
some half-turns, and the plan of that kind with fresh noise: each choice is still a draw from the
softmax. Now and then the kinds are also brought closer together, so that a strike or a city that
the scores are sure of is put to the test.
"""

import math

import numpy as np

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.bots.planner.state import (
    DEFEND,
    HUNTING,
    SETTLING,
    SHIFT,
    WAIT,
)
from sparring.games.generals.engine.layout import Ints, Record
from sparring.games.generals.kit.maths import uniform
from sparring.games.generals.kit.state import State

_KINDS = SHIFT + 3
"""Walks for the general and for land count as kinds of their own."""
_KEPT = 10
"""The mean number of choices for which the noise is kept."""
_WARM_SHARE, _WARM = 0.15, 2.5
"""How often the kinds are drawn at a higher temperature, and that temperature."""

NOISE = np.dtype([("temperature", "f4"), ("gumbel", "f4", _KINDS), ("mass", "f8", _KINDS)])


@kernel
def explore(states: Ints, rankers: Ints, noises: Ints) -> tuple[int, int, bool]:
    """Choose again from the ranker's shortlist. What the temperature adds goes into the priors."""
    state, ranker, noise = states[0], rankers[0], noises[0]
    if noise.temperature == 0 or uniform(state) < 1 / _KEPT:
        noise.temperature = _WARM if uniform(state) < _WARM_SHARE else 1
        for kind in range(_KINDS):
            noise.gumbel[kind] = _gumbel(state)
    top, mass = ranker.logits[ranker.choice], noise.mass
    mass[:] = 1e-300
    for case in range(ranker.count):
        mass[_kind(state.plan[ranker.listed[case]])] += math.exp(1.0 * ranker.logits[case] - top)
    best = (-math.inf, -math.inf)
    for case in range(ranker.count):
        kind = _kind(state.plan[ranker.listed[case]])
        logit = math.log(mass[kind])
        lift = 0.0 if kind in (WAIT, DEFEND, SHIFT) else logit * (1 / noise.temperature - 1)
        ranker.priors[case] += lift
        ranker.logits[case] += lift
        drawn = (logit + lift + noise.gumbel[kind], ranker.logits[case] + _gumbel(state))
        if drawn > best:
            best, ranker.choice = drawn, case
    state.chosen = state.plan[ranker.listed[ranker.choice]]
    return state.chosen.source, state.chosen.target, state.chosen.half != 0


@inlined
def _kind(plan: Record) -> int:
    return int(SHIFT + plan.style if plan.style in (HUNTING, SETTLING) else plan.kind)


@inlined
def _gumbel(state: State) -> float:
    return -math.log(-math.log(uniform(state) + 1e-12) + 1e-12)
