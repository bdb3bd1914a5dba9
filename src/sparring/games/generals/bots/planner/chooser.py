"""Choosing among the plans: the best score, less what its first move does to our safety."""

import math

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.bots.planner.mind import (
    EXPAND,
    GUARD,
    INTERCEPT,
    MINE,
    OPEN,
    RAID,
    STRIKE,
    WAIT,
    Mind,
)
from sparring.games.generals.bots.planner.plans import propose
from sparring.games.generals.bots.planner.threats import assess
from sparring.games.generals.engine.layout import NOWHERE, Record

_IDLENESS = 0.5
"""Taken from the score of waiting, which is for when every move is a blunder."""


@kernel
def choose(mind: Mind) -> None:
    """Leave the plan to follow in `mind.chosen`, and clear the list."""
    propose(mind, WAIT, NOWHERE, NOWHERE, -_IDLENESS * (1 + mind.weights.patience), 1)
    plans = mind.plan[: mind.plans]
    for plan in plans:
        plan.score += _loyalty(mind, plan) + _taste(mind, plan.kind)
    best, best_score = 0, -math.inf
    for _ in range(len(plans)):  # Best first: peril is dear to work out, and only ever subtracts.
        index = 0
        for other in range(len(plans)):
            if plans[other].score > plans[index].score:
                index = other
        plan = plans[index]
        if plan.score <= best_score:
            break
        net = plan.score - _danger(mind, plan)
        if net > best_score:
            best, best_score = index, net
        plan.score = -math.inf
    mind.chosen = plans[best]
    mind.chosen.score = best_score
    mind.plans = 0


@inlined
def _taste(mind: Mind, kind: int) -> float:
    weights = mind.weights
    taste = weights.taste_expand * (kind == EXPAND) + weights.taste_raid * (kind == RAID)
    taste += weights.taste_strike * (kind == STRIKE) + weights.taste_guard * (kind == GUARD)
    return float(taste + weights.taste_intercept * (kind == INTERCEPT))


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


@kernel
def _danger(mind: Mind, plan: Record) -> float:
    """Try the plan's first move, and price the worst attack that is then left open."""
    source, target, probe = plan.source, plan.target, mind.probe
    if source == NOWHERE:
        assess(mind, probe, 1)
    else:
        before, held, side = mind.force[source], mind.force[target], mind.side[target]
        sent = before // 2 if plan.half else before - 1
        mind.force[source] -= sent
        mind.force[target] = held + sent if side == MINE else abs(held - sent)
        mind.side[target] = MINE if sent > held else side
        assess(mind, probe, 1)
        mind.force[source], mind.force[target], mind.side[target] = before, held, side
    peril = probe.peril
    if probe.tile == NOWHERE:
        return 0.0
    if not mind.exposed[mind.home]:
        peril *= max(mind.weights.unaware, 1 - 0.15 * (probe.length - 3))
    cost = mind.weights.alarm * mind.loss * peril / (1 + mind.weights.patience)
    if plan.moves <= probe.moves:
        return float(cost * (1 - plan.odds))  # We get there first.
    return float(cost + max(0, plan.score) * min(1, 2 * peril))  # We would never get there.
