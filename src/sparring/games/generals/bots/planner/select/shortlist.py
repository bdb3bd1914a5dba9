"""Choosing among the plans.

Each has a score, less the danger that its first move leaves us in. The best go on a shortlist, and
the ranker, a network trained by self-play, has the last word.
"""

import math

from sparring.core.kernels import array, called_with, inlined, kernel
from sparring.games.generals.bots.planner.plans.proposals import same_move, undisturbed
from sparring.games.generals.bots.planner.select.ranker import RANKER, SHORTLIST, Ranker, rerank
from sparring.games.generals.bots.planner.state import OPEN, SHIFT, STATE, STRIKE
from sparring.games.generals.engine.layout import NOWHERE, Ints, Record
from sparring.games.generals.kit.state import State


@called_with(array(STATE), array(RANKER))
@kernel
def choose(states: Ints, rankers: Ints) -> tuple[int, int, bool]:
    """Leave the plan to follow in `state.chosen`, and return its first move."""
    state, ranker = states[0], rankers[0]
    for plan in state.plan[: state.plans]:
        plan.score += _current_plan_bonus(state, plan)
        plan.danger = _danger(state, plan)
    _shortlist(state, ranker)
    best = ranker.listed[0]
    sure = state.plan[best].kind == STRIKE and state.plan[best].odds == 1
    if undisturbed(state) or sure:
        ranker.count = 0
    else:
        best = rerank(state, ranker, state.weights.instinct)
    state.chosen = state.plan[best]
    return state.chosen.source, state.chosen.target, state.chosen.half != 0


@inlined
def _current_plan_bonus(state: State, plan: Record) -> float:
    last = state.chosen
    if plan.source == NOWHERE or plan.kind == OPEN:
        return 0.0
    if plan.source == last.target and plan.target == last.source:
        return float(-0.3 * abs(plan.score) - 0.02)
    same = plan.kind == last.kind and (plan.goal == last.goal or plan.base == last.base)
    edge = 0.5 * same + 0.5 * (plan.source == last.target)
    return float(edge * state.weights.current_plan_bonus * (abs(plan.score) + 0.02))


@inlined
def _hazard(state: State, plan: Record) -> float:
    """The chance that we are killed after the plan's first move."""
    peril = 1.0 * plan.peril
    if not state.exposed[state.home]:
        peril *= max(state.weights.unseen_home_risk, min(1.0, 1 - 0.15 * (plan.deadline - 2)))
    # If both generals fall at once, the players trade places.
    first = 1 if plan.moves < plan.deadline else (plan.moves == plan.deadline) * (1 - state.winning)
    return float(peril * (1 - plan.odds * first))


@inlined
def _danger(state: State, plan: Record) -> float:
    hazard = _hazard(state, plan)
    weights = state.weights
    cost = weights.visible_threat * state.loss * hazard / (1 + weights.plan_length_offset)
    # We would never collect what it earns. A shift's score is borrowed from the best plan's.
    if plan.moves >= plan.deadline or plan.kind == SHIFT:
        cost += max(0, plan.score) * min(1, 2 * hazard)
    return float(cost)


@kernel
def _shortlist(state: State, ranker: Ranker) -> None:
    """Best first. Of plans of one kind that begin alike, only the best is listed.

    A plan much riskier than the first is left off: the ranker has learned partly against bots that
    miss kills, and might gamble on that.
    """
    struck = state.steps
    struck[: state.plans] = False
    ranker.count = 0
    while ranker.count < SHORTLIST:
        best, best_net = NOWHERE, -math.inf
        for index in range(state.plans):
            net = state.plan[index].score - state.plan[index].danger
            if not struck[index] and (best == NOWHERE or net > best_net):
                best, best_net = index, net
        if best == NOWHERE:
            break
        ranker.listed[ranker.count] = best
        ranker.count += 1
        limit = _hazard(state, state.plan[ranker.listed[0]]) + state.weights.daring
        for index in range(state.plans):
            plan, listed = state.plan[index], state.plan[best]
            struck[index] |= _hazard(state, plan) > limit
            struck[index] |= plan.kind == listed.kind and same_move(plan, listed)
