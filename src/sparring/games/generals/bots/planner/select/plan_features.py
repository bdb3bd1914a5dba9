"""What the ranker is told about each plan."""

import math

from sparring.core.kernels import kernel
from sparring.games.generals.bots.planner.belief.reserve import expected_stack, margin
from sparring.games.generals.bots.planner.plans.expansion import moves_left
from sparring.games.generals.bots.planner.plans.proposals import same_move
from sparring.games.generals.bots.planner.plans.raids import their_defence
from sparring.games.generals.bots.planner.select.scales import distance, put, ratio, size
from sparring.games.generals.bots.planner.state import (
    BLOCKING,
    BUY,
    DEFEND,
    EXPAND,
    FLANKING,
    HUNTING,
    INTERCEPT,
    NOT_SEARCHED,
    SEIZE,
    SETTLING,
    SHIFT,
)
from sparring.games.generals.engine.layout import NOWHERE, Ints, Record
from sparring.games.generals.kit.belief.board import produces
from sparring.games.generals.kit.distances import manhattan
from sparring.games.generals.kit.maths import clamp, sigmoid
from sparring.games.generals.kit.state import CITY, ENEMY, FREE, MINE, State

PLAN_FEATURES = 88
_KINDS = DEFEND - EXPAND + 1
KILL_ODDS = _KINDS + 4
"""Where that feature is among a plan's."""


@kernel
def describe_plan(state: State, plan: Record, behind: float, out: Ints) -> None:
    """`behind` is how far its prior is behind the best plan's."""
    ours, theirs, last = state.stats[state.me], state.stats[state.rival], state.chosen
    for kind in range(_KINDS):
        out[kind] = plan.kind == EXPAND + kind
    waits = plan.source == NOWHERE
    source, target = (state.home, state.home) if waits else (int(plan.source), int(plan.target))
    goal, enemy = state.home if waits else plan.goal, state.enemy_stack
    sent = 0 if waits else state.army[source] // 2 if plan.half else state.army[source] - 1
    movable, their_movable = ours.army - ours.land + 3, theirs.army - theirs.land + 3
    weight, side, moves = math.sqrt(sent / movable) * 2, state.side[target], plan.moves
    gap = 30 if enemy == NOWHERE else manhattan(state.width, target, enemy)
    closing = 0 if enemy == NOWHERE else manhattan(state.width, source, enemy) - gap
    outward = clamp(state.home_steps[target] - state.home_steps[source], -1, 1)
    onward = clamp(state.aim_steps[source] - state.aim_steps[target], -1, 1)
    whole_plan = (
        math.asinh(2.0 * plan.score),
        math.asinh(2.0 * plan.danger),
        2 * math.sqrt(1.0 * plan.peril),
        2 * plan.odds * (moves <= state.threat.moves or state.threat.tile == NOWHERE),
        2 * math.sqrt(1.0 * plan.odds),
        2 * math.sqrt(1.0 * plan.find),
        size(moves),
        size(plan.gathering),
        clamp((moves_left(state) - moves) / 12, -1.5, 1.5),
        min(3.0, plan.land / moves),
        size(plan.land),
        size(plan.rate),
        2 * plan.army / movable,
        ratio(plan.army, their_movable),
        ratio(plan.left, state.hidden_stack),
        ratio(plan.left, state.garrison),
        2 * plan.left / movable,
        2 * plan.guard / (state.defence + 3),
        distance(state.home_steps[goal]) - 1,
        distance(state.aim_steps[goal]) - 1,
        distance(state.aim_steps[plan.base if not waits else goal]) - 1,
        1.0 * (plan.kind == last.kind),
        1.0 * (plan.base == last.base or plan.goal == last.goal),
    )
    first_move = (
        1.0 * (source == last.target),
        weight * (source == last.target),
        1.0 * (source == last.target and target == last.source),
        1.0 * plan.half,
        weight,
        1.0 * (source == state.largest),
        weight * (source == state.home),
        1.0 * (produces(state, source) and source != state.home),
        1.0 * (target == state.home),
        1.0 * outward,
        1.0 * onward,
        weight * outward,
        weight * onward,
        weight * distance(state.home_steps[target]),
        weight * clamp((state.home_steps[target] - state.warning) / 4, -1, 1),
        weight * clamp(closing, -1, 1),
        weight * max(0.0, 1 - gap / 5),
        1.0 * (side == FREE),
        1.0 * (side == ENEMY),
        size(state.gain[target]),
        size(min(sent, state.force[target])) * (side == ENEMY),
        1.0 * (side != MINE and sent <= state.force[target]),
        1.0 * (state.ground[goal] == CITY and state.side[goal] != MINE),
        weight * (state.exposed[target] and not state.exposed[source]),
    )
    end = put(out, put(out, _KINDS, whole_plan), first_move)
    end = put(out, end, _sort(state, plan, behind))
    end = put(out, end, _placing(state, plan, source, target, sent, weight))
    put(out, end, _safety(state, plan, source, target, sent))


@kernel
def _sort(state: State, plan: Record, behind: float) -> tuple[float, ...]:
    """Its style, what the search has found, and how it stands among the others."""
    ours, last, agreeing = state.stats[state.me], state.chosen, -1
    for other in state.plan[: state.plans]:
        agreeing += same_move(other, plan)
    cost = max(0.0, plan.army - plan.left) * (plan.kind in (BUY, SEIZE))
    return (
        1.0 * (plan.kind == SHIFT),
        1.0 * (plan.source == plan.target != NOWHERE),
        1.0 * (plan.style == HUNTING),
        1.0 * (plan.style == SETTLING),
        1.0 * (plan.style == FLANKING),
        1.0 * (plan.style == BLOCKING),
        1.0 * (plan.kind == last.kind and plan.style == last.style),
        0.0 if plan.searched_peril == NOT_SEARCHED else 2.0 * plan.searched_peril - 1,
        0.0 if plan.searched_odds == NOT_SEARCHED else 2.0 * plan.searched_odds - 1,
        clamp(plan.slack / 15, -2, 2) - clamp(state.threat.slack / 15, -2, 2),
        min(3.0, behind / 4),
        2 * size(agreeing),
        3 * cost / (ours.army - ours.land + 3),
        size(plan.moves - plan.gathering),
    )


@kernel
def _placing(
    state: State, plan: Record, source: int, target: int, sent: int, weight: float
) -> tuple[float, ...]:
    """Where it leaves our army, against their largest stack and their sight."""
    enemy, closing, in_the_way, beyond = state.enemy_stack, 0.0, 0.0, 0.0
    if enemy != NOWHERE:
        steps, theirs = state.enemy_steps, state.home_steps[enemy]
        closing = clamp(steps[source] - steps[target], -1, 1)
        in_the_way = max(0.0, 1 - (steps[target] + state.home_steps[target] - theirs) / 6)
        beyond = clamp((state.home_steps[target] - theirs) / 4, -1, 1)
    beside = 0.0
    for near in state.near[target]:
        beside = max(beside, state.force[near] * (state.side[near] == ENEMY))
    seen, unopposed = 0, plan.length
    for step in range(plan.length - 1, -1, -1):
        seen += state.exposed[plan.route[step]]
        unopposed = step if state.enemy_chance[plan.route[step]] > 0.5 else unopposed
    goal = target if plan.source == NOWHERE else plan.goal
    return (
        weight * closing,
        weight * min(1.0, in_the_way),
        weight * beyond,
        weight * (1 + ratio(beside, sent)) * (beside >= 4),
        seen / max(1, plan.length),
        distance(unopposed),
        ratio(plan.left, state.garrison + their_defence(state, plan.length - unopposed + 2)),
        1.0 * (state.side[goal] == ENEMY and state.owner[goal] != state.rival),
        max(0.0, 2 - state.ally_steps[goal] / 6),
        weight * state.enemy_chance[target],
    )


@kernel
def _safety(state: State, plan: Record, source: int, target: int, sent: int) -> tuple[float, ...]:
    """What its first move, and the whole of it, do to our margin against a stack out of the fog."""
    stack, idle = expected_stack(state), plan.source == NOWHERE or plan.kind == DEFEND
    arrives = max(0.0, sent + min(0.0, state.gain[target]))
    moved = arrives * state.cover[target] - sent * state.cover[source]
    change = 0.0 if idle else state.cover[plan.goal] * max(0.0, plan.left - 1) - plan.guard
    now, after = margin(state, state.defence, stack), margin(state, state.defence + change, stack)
    stake, threat = 4 * sigmoid(now) * sigmoid(-now), state.threat
    return (
        2 * sigmoid(-after),
        4 * (sigmoid(after) - sigmoid(now)),
        stake * clamp(change / plan.moves, -3, 3),
        stake * math.asinh(moved / 3),
        sigmoid(-now) * size(plan.moves),
        clamp(8 * (threat.peril - plan.peril), -2, 2),
        math.asinh((plan.slack - threat.slack) / 2) * (threat.peril > 0.05) * 0.5,
        ratio(plan.army, state.force[plan.goal]) * (plan.kind == INTERCEPT),
    )
