"""Choosing among the plans.

Each has a score, less the danger that its first move leaves us in. The best go on a shortlist, and
the judge, a network trained by self-play, has the last word.
"""

import math

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.bots.planner.judge import SHORTLIST, Judge, deliberate
from sparring.games.generals.bots.planner.mind import MAX_PLANS, MINE, OPEN, STRIKE, WAIT, Mind
from sparring.games.generals.bots.planner.plans import propose
from sparring.games.generals.bots.planner.threats import assess
from sparring.games.generals.engine.combat import marching
from sparring.games.generals.engine.layout import NOWHERE, Record
from sparring.games.generals.engine.turn import CYCLE

_IDLENESS = 0.5
"""Taken from the score of waiting, which is for when every move is a blunder."""
_WORTH_HALVING = 16
_SAFETY = 3


@kernel
def choose(mind: Mind, judge: Judge) -> None:
    """Leave the plan to follow in `mind.chosen`, and clear the list."""
    _offer_half(mind)
    propose(mind, WAIT, NOWHERE, NOWHERE, -_IDLENESS * (1 + mind.weights.patience), 1)
    for plan in mind.plan[: mind.plans]:
        plan.score += _loyalty(mind, plan)
    _weigh_dangers(mind)
    _shortlist(mind, judge)
    best = judge.listed[0]
    sure = mind.plan[best].kind == STRIKE and mind.plan[best].odds == 1
    if mind.turn < CYCLE or sure:
        judge.count = 0
    else:
        best = deliberate(mind, judge, mind.weights.instinct)
    mind.chosen = mind.plan[best]
    mind.plans = 0


@kernel
def _offer_half(mind: Mind) -> None:
    """The best plan that would empty our general might do with half."""
    best = NOWHERE
    for index in range(mind.plans):
        plan = mind.plan[index]
        if plan.source == mind.home and (best == NOWHERE or plan.score > mind.plan[best].score):
            best = index
    if best != NOWHERE and mind.army[mind.home] >= _WORTH_HALVING and mind.plans < MAX_PLANS - 1:
        mind.plan[mind.plans] = mind.plan[best]
        plan, kept = mind.plan[mind.plans], mind.army[mind.home] // 2
        plan.half, plan.odds, plan.score = True, 0, min(plan.score, 0.5 * plan.score, 0.4)
        plan.army, plan.left, plan.guard = plan.army - kept, plan.left - kept, plan.guard - kept
        mind.plans += 1


@inlined
def _loyalty(mind: Mind, plan: Record) -> float:
    last = mind.chosen
    if plan.source == NOWHERE or plan.kind == OPEN:
        return 0.0
    if plan.source == last.target and plan.target == last.source:
        return float(-0.3 * abs(plan.score) - 0.02)
    same = plan.kind == last.kind and (plan.goal == last.goal or plan.base == last.base)
    edge = 0.5 * same + 0.5 * (plan.source == last.target)
    return float(edge * mind.weights.loyalty * (abs(plan.score) + 0.02))


@inlined
def _same_move(one: Record, other: Record) -> bool:
    return bool(
        one.source == other.source and one.target == other.target and one.half == other.half
    )


@kernel
def _weigh_dangers(mind: Mind) -> None:
    """Only a move that could matter to our general's safety is tried out, and each only once."""
    idle = mind.threat
    for index in range(mind.plans):
        plan = mind.plan[index]
        plan.peril, plan.deadline = idle.peril, idle.moves
        if plan.source != NOWHERE:
            spare = idle.slack - mind.army[plan.source] > _SAFETY
            far = mind.home_steps[plan.source] > idle.reach + 2 and plan.target != idle.tile
            twin = 0
            while not _same_move(mind.plan[twin], plan):
                twin += 1
            if twin < index:
                plan.peril, plan.deadline = mind.plan[twin].peril, mind.plan[twin].deadline
            elif not (spare or far):
                _try_out(mind, plan)
        plan.danger = _danger(mind, plan)


@kernel
def _try_out(mind: Mind, plan: Record) -> None:
    source, target = plan.source, plan.target
    before, held, side = mind.force[source], mind.force[target], mind.side[target]
    sent = marching(mind.army[source], plan.half != 0)
    mind.force[source] -= sent
    mind.force[target] = held + sent if side == MINE else abs(held - sent)
    mind.side[target] = MINE if sent > held else side
    assess(mind, mind.probe)
    mind.force[source], mind.force[target], mind.side[target] = before, held, side
    plan.peril, plan.deadline = mind.probe.peril, mind.probe.moves


@inlined
def _hazard(mind: Mind, plan: Record) -> float:
    """The chance that we are killed after the plan's first move."""
    peril = 1.0 * plan.peril
    if not mind.exposed[mind.home]:
        peril *= max(mind.weights.unaware, min(1.0, 1 - 0.15 * (plan.deadline - 2)))
    return float(peril * (1 - plan.odds) if plan.moves <= plan.deadline else peril)


@inlined
def _danger(mind: Mind, plan: Record) -> float:
    hazard = _hazard(mind, plan)
    cost = mind.weights.alarm * mind.loss * hazard / (1 + mind.weights.patience)
    if plan.moves > plan.deadline:  # We would never collect what it earns.
        cost += max(0, plan.score) * min(1, 2 * hazard)
    return float(cost)


@kernel
def _shortlist(mind: Mind, judge: Judge) -> None:
    """Best first. Of plans of one kind that begin alike, only the best is listed.

    A plan much riskier than the first is left off: the judge has learned against bots that miss
    kills, and would gamble on that.
    """
    struck = mind.steps
    struck[: mind.plans] = False
    judge.count = 0
    while judge.count < SHORTLIST:
        best, best_net = NOWHERE, -math.inf
        for index in range(mind.plans):
            net = mind.plan[index].score - mind.plan[index].danger
            if not struck[index] and (best == NOWHERE or net > best_net):
                best, best_net = index, net
        if best == NOWHERE:
            break
        judge.listed[judge.count] = best
        judge.count += 1
        limit = _hazard(mind, mind.plan[judge.listed[0]]) + mind.weights.daring
        for index in range(mind.plans):
            plan = mind.plan[index]
            struck[index] |= _hazard(mind, plan) > limit
            struck[index] |= plan.kind == mind.plan[best].kind and _same_move(plan, mind.plan[best])
