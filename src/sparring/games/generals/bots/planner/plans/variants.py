"""Plans that earn nothing that we can count, and are there for the ranker to find a use for."""

import math

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.bots.planner.plans.proposals import (
    propose,
    propose_variant,
    undisturbed,
)
from sparring.games.generals.bots.planner.state import SHIFT, WAIT
from sparring.games.generals.engine.layout import NOWHERE
from sparring.games.generals.kit.expansion import captures, next_largest
from sparring.games.generals.kit.state import MINE, State

_WAIT_PENALTY = 0.5
"""Taken from the score of waiting, which is for when every move is a blunder."""
_WORTH_HALVING, _WORTH_SHIFTING = 16, 10
_BEHIND = 0.55
"""How far these start behind the best plan, in the inverse hyperbolic sine of twice the score."""


@kernel
def vary(state: State) -> None:
    from_home = from_afield = NOWHERE
    top = -_WAIT_PENALTY
    for index in range(state.plans):
        plan = state.plan[index]
        top = max(top, plan.score)
        if plan.source == state.home:
            from_home = _better(state, from_home, index)
        elif NOWHERE != plan.source != plan.target and state.side[plan.target] == MINE:
            from_afield = _better(state, from_afield, index)
    outsider = 0.5 * math.sinh(math.asinh(2.0 * min(top, 2.0)) - _BEHIND)
    _split(state, from_home, math.inf)
    if not undisturbed(state):
        _split(state, from_afield, outsider)
        _shift(state, outsider)
    propose(
        state, WAIT, NOWHERE, NOWHERE, -_WAIT_PENALTY * (1 + state.weights.plan_length_offset), 1
    )


@inlined
def _better(state: State, best: int, index: int) -> int:
    return index if best == NOWHERE or state.plan[index].score > state.plan[best].score else best


@kernel
def _split(state: State, index: int, most: float) -> None:
    """The plan, with half of its first stack left behind."""
    if index == NOWHERE or state.army[state.plan[index].source] < _WORTH_HALVING:
        return
    plan = state.plan[propose_variant(state, index)]
    kept = state.army[plan.source] // 2
    plan.half, plan.odds, plan.score = True, 0, min(plan.score, 0.5 * plan.score, 0.4, most)
    plan.army, plan.left = plan.army - kept, plan.left - kept
    plan.guard -= kept * state.cover[plan.source]


@kernel
def _shift(state: State, score: float) -> None:
    """Each step of our largest stack that no plan begins with: to dodge, shadow or fall back."""
    stack = next_largest(state, 1 << 62)[0]
    if stack == NOWHERE or state.army[stack] < _WORTH_SHIFTING:
        return
    for target in state.near[stack]:
        wanted = state.side[target] == MINE or captures(state, stack, target)
        for plan in state.plan[: state.plans]:
            wanted &= plan.source != stack or plan.target != target or plan.half != 0
        if wanted and (
            state.side[target] == MINE or state.worth[target] > 0.5 * state.force[target] - 2
        ):
            state.plan[propose(state, SHIFT, stack, target, 0.0, 1)].score = score
