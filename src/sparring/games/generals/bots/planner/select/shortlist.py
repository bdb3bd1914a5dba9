"""Choosing among the plans.

Each has a score, less the danger that its first move leaves us in. The best go on a shortlist, and
the ranker, a network trained by self-play, has the last word.
"""

import math

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.bots.planner.plans.proposals import propose
from sparring.games.generals.bots.planner.select.ranker import SHORTLIST, Ranker, rerank
from sparring.games.generals.bots.planner.state import MAX_PLANS, OPEN, STRIKE, WAIT
from sparring.games.generals.engine.combat import marching
from sparring.games.generals.engine.layout import NOWHERE, Record
from sparring.games.generals.engine.turn import CYCLE
from sparring.games.generals.kit.state import MINE, State
from sparring.games.generals.kit.threats import assess

_WAIT_PENALTY = 0.5
"""Taken from the score of waiting, which is for when every move is a blunder."""
_WORTH_HALVING = 16
_SAFETY = 3


@kernel
def choose(state: State, ranker: Ranker) -> None:
    """Leave the plan to follow in `state.chosen`, and clear the list."""
    _offer_half(state)
    penalty = _WAIT_PENALTY * (1 + state.weights.plan_length_offset)
    propose(state, WAIT, NOWHERE, NOWHERE, -penalty, 1)
    for plan in state.plan[: state.plans]:
        plan.score += _current_plan_bonus(state, plan)
    _weigh_dangers(state)
    _shortlist(state, ranker)
    best = ranker.listed[0]
    sure = state.plan[best].kind == STRIKE and state.plan[best].odds == 1
    if state.turn < CYCLE or sure:
        ranker.count = 0
    else:
        best = rerank(state, ranker, state.weights.instinct)
    state.chosen = state.plan[best]
    state.plans = 0


@kernel
def _offer_half(state: State) -> None:
    """The best plan that would empty our general might do with half."""
    best = NOWHERE
    for index in range(state.plans):
        plan = state.plan[index]
        if plan.source == state.home and (best == NOWHERE or plan.score > state.plan[best].score):
            best = index
    if best != NOWHERE and state.army[state.home] >= _WORTH_HALVING and state.plans < MAX_PLANS - 1:
        state.plan[state.plans] = state.plan[best]
        plan, kept = state.plan[state.plans], state.army[state.home] // 2
        plan.half, plan.odds, plan.score = True, 0, min(plan.score, 0.5 * plan.score, 0.4)
        plan.army, plan.left, plan.guard = plan.army - kept, plan.left - kept, plan.guard - kept
        state.plans += 1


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
def _same_move(one: Record, other: Record) -> bool:
    return bool(
        one.source == other.source and one.target == other.target and one.half == other.half
    )


@kernel
def _weigh_dangers(state: State) -> None:
    """Only a move that could matter to our general's safety is tried out, and each only once."""
    idle = state.threat
    for index in range(state.plans):
        plan = state.plan[index]
        plan.peril, plan.deadline = idle.peril, idle.moves
        if plan.source != NOWHERE:
            spare = idle.slack - state.army[plan.source] > _SAFETY
            far = state.home_steps[plan.source] > idle.reach + 2 and plan.target != idle.tile
            twin = 0
            while not _same_move(state.plan[twin], plan):
                twin += 1
            if twin < index:
                plan.peril, plan.deadline = state.plan[twin].peril, state.plan[twin].deadline
            elif not (spare or far):
                _try_out(state, plan)
        plan.danger = _danger(state, plan)


@kernel
def _try_out(state: State, plan: Record) -> None:
    source, target = plan.source, plan.target
    before, held, side = state.force[source], state.force[target], state.side[target]
    sent = marching(state.army[source], plan.half != 0)
    state.force[source] -= sent
    state.force[target] = held + sent if side == MINE else abs(held - sent)
    state.side[target] = MINE if sent > held else side
    assess(state, state.probe, state.weights.attack_route_trust)
    state.force[source], state.force[target], state.side[target] = before, held, side
    plan.peril, plan.deadline = state.probe.peril, state.probe.moves


@inlined
def _hazard(state: State, plan: Record) -> float:
    """The chance that we are killed after the plan's first move."""
    peril = 1.0 * plan.peril
    if not state.exposed[state.home]:
        peril *= max(state.weights.unseen_home_risk, min(1.0, 1 - 0.15 * (plan.deadline - 2)))
    return float(peril * (1 - plan.odds) if plan.moves <= plan.deadline else peril)


@inlined
def _danger(state: State, plan: Record) -> float:
    hazard = _hazard(state, plan)
    weights = state.weights
    cost = weights.visible_threat * state.loss * hazard / (1 + weights.plan_length_offset)
    if plan.moves > plan.deadline:  # We would never collect what it earns.
        cost += max(0, plan.score) * min(1, 2 * hazard)
    return float(cost)


@kernel
def _shortlist(state: State, ranker: Ranker) -> None:
    """Best first. Of plans of one kind that begin alike, only the best is listed.

    A plan much riskier than the first is left off: the ranker has learned against bots that miss
    kills, and would gamble on that.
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
            struck[index] |= plan.kind == listed.kind and _same_move(plan, listed)
