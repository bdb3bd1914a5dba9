"""What the chooser's network is told about the position, and about each plan.

Sizes enter as logarithms or as shares, so that one network serves small and large games.
"""

import math

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.bots.planner.basics import clamp, manhattan
from sparring.games.generals.bots.planner.expansion import moves_left
from sparring.games.generals.bots.planner.memory import hostile, produces
from sparring.games.generals.bots.planner.mind import (
    DEFEND,
    EXPAND,
    FAR,
    FOE,
    FREE,
    MINE,
    NEVER,
    TOWN,
    Mind,
)
from sparring.games.generals.engine.layout import NOWHERE, Ints, Record
from sparring.games.generals.engine.turn import CYCLE

SITUATION_FEATURES, PLAN_FEATURES = 40, 56
_KINDS = DEFEND - EXPAND + 1
KILL_ODDS = _KINDS + 4
"""Where that feature is among a plan's."""


@inlined
def size(amount: float) -> float:
    return 0.5 * math.log(1 + max(0.0, amount) / 2)


@inlined
def ratio(one: float, other: float) -> float:
    """From -2 to 2; near even, close to the logarithm of one over the other."""
    one, other = max(0.0, one), max(0.0, other)
    return 2 * (one - other) / (one + other + 6)


@inlined
def put(out: Ints, start: int, features: tuple[float, ...]) -> int:
    """Returns where the next features go. Numba takes at most 30 in a tuple."""
    for index in range(len(features)):
        out[start + index] = features[index]
    return start + len(features)


@inlined
def _steps(steps: int) -> float:
    return min(steps, 30) / 10


@kernel
def describe_situation(mind: Mind, out: Ints) -> None:
    """Also notes each side's largest stack, which `describe_plan` refers to."""
    ours, theirs, threat = mind.account[mind.me], mind.account[mind.rival], mind.threat
    largest, enemy, intrusion = mind.home, NOWHERE, FAR
    for tile in range(mind.tiles):
        if mind.side[tile] == MINE and mind.army[tile] > mind.army[largest]:
            largest = tile
        elif mind.side[tile] == FOE:
            intrusion = min(intrusion, mind.home_steps[tile])
            known = mind.force[tile] >= 4 and (mind.visible[tile] or tile == mind.ghost.lurk)
            if known and (enemy == NOWHERE or mind.force[tile] > mind.force[enemy]):
                enemy = tile
    mind.largest, mind.enemy_stack = largest, enemy
    movable, their_movable = ours.army - ours.land, theirs.army - theirs.land
    shown = mind.force[enemy] if enemy != NOWHERE else 0.0
    left = moves_left(mind)
    standing = (
        1 - 2 * left / CYCLE,
        max(0.0, 1 - left / 12),
        min(mind.turn, 600) / 250 - 1,
        3 * ratio(ours.land, theirs.land),
        3 * ratio(ours.army, theirs.army),
        2 * ratio(movable, their_movable),
        clamp(ours.producers - theirs.producers, -3, 3) / 1.5,
        4 * mind.winning - 2,
        size(movable) - 1.5,
        min(3.0, movable / ours.land) - 1,
    )
    forces = (
        2 * mind.hidden_stack / (their_movable + 3),
        ratio(mind.hidden_stack, mind.defence),
        ratio(mind.garrison, mind.army[largest]),
        2 * mind.army[largest] / (movable + 3),
        2 * mind.army[mind.home] / (movable + 3),
        _steps(mind.home_steps[largest]),
        2 * shown / (their_movable + 3),
        ratio(shown, mind.army[largest]),
        _steps(mind.home_steps[enemy]) - 2 if enemy != NOWHERE else 0.0,
        _steps(mind.warning) * 2 - 1,
        _steps(intrusion) - 1,
        _steps(mind.home_steps[mind.aim]) - 2,
        1.0 * mind.exposed[mind.home],
        1.0 * (theirs.general != NOWHERE),
        math.sqrt(1.0 * mind.chance[mind.aim]),
        1.0 * (theirs.contact_turn == NEVER),
        min(theirs.quiet, 40) / 20,
        0.0 if theirs.bought_at == NEVER else max(0.0, 2 - (mind.turn - theirs.bought_at) / 25),
        2 * math.sqrt(1.0 * threat.peril),
        clamp(threat.slack / 15, -2, 2),
        min(2.0, mind.captures / left),
        size(mind.captures),
    )
    strongest, everybody = 0, 1
    for player in range(mind.players):
        if hostile(mind, player) and mind.account[player].alive:
            strongest = max(strongest, mind.account[player].army)
            everybody += mind.account[player].army
    surroundings = (
        1.0 * (mind.bystanders > 0),
        min(mind.bystanders, 6) / 3,
        2 * (ratio(ours.army, strongest) - ratio(ours.army, theirs.army)),
        ratio(ours.army, everybody) - ratio(ours.army, theirs.army),
        clamp((mind.menace - mind.defence) / (5 + 0.4 * mind.lurking), -2, 2),
        size(ours.producers - 1) * 2,
        _steps(mind.aim_steps[largest]) - 1.5,
        max(0.0, 1 - abs(mind.turn - 72) / 25) * 2,  # The first rush.
    )
    put(out, put(out, put(out, 0, standing), forces), surroundings)


@kernel
def describe_plan(mind: Mind, plan: Record, out: Ints) -> None:
    ours, theirs, last = mind.account[mind.me], mind.account[mind.rival], mind.chosen
    for kind in range(_KINDS):
        out[kind] = plan.kind == EXPAND + kind
    waits = plan.source == NOWHERE
    source, target = (mind.home, mind.home) if waits else (int(plan.source), int(plan.target))
    goal, enemy = mind.home if waits else plan.goal, mind.enemy_stack
    sent = 0 if waits else mind.army[source] // 2 if plan.half else mind.army[source] - 1
    movable, their_movable = ours.army - ours.land + 3, theirs.army - theirs.land + 3
    weight, side, moves = math.sqrt(sent / movable) * 2, mind.side[target], plan.moves
    gap = 30 if enemy == NOWHERE else manhattan(mind, target, enemy)
    closing = 0 if enemy == NOWHERE else manhattan(mind, source, enemy) - gap
    outward = clamp(mind.home_steps[target] - mind.home_steps[source], -1, 1)
    onward = clamp(mind.aim_steps[source] - mind.aim_steps[target], -1, 1)
    whole_plan = (
        math.asinh(2.0 * plan.score),
        math.asinh(2.0 * plan.danger),
        2 * math.sqrt(1.0 * plan.peril),
        2 * plan.odds * (moves <= mind.threat.moves or mind.threat.tile == NOWHERE),
        2 * math.sqrt(1.0 * plan.odds),
        2 * math.sqrt(1.0 * plan.find),
        size(moves),
        size(plan.gathering),
        clamp((moves_left(mind) - moves) / 12, -1.5, 1.5),
        min(3.0, plan.land / moves),
        size(plan.land),
        size(plan.rate),
        2 * plan.army / movable,
        ratio(plan.army, their_movable),
        ratio(plan.left, mind.hidden_stack),
        ratio(plan.left, mind.garrison),
        2 * plan.left / movable,
        2 * plan.guard / (mind.defence + 3),
        _steps(mind.home_steps[goal]) - 1,
        _steps(mind.aim_steps[goal]) - 1,
        _steps(mind.aim_steps[plan.base if not waits else goal]) - 1,
        1.0 * (plan.kind == last.kind),
        1.0 * (plan.base == last.base or plan.goal == last.goal),
    )
    first_move = (
        1.0 * (source == last.target),
        weight * (source == last.target),
        1.0 * (source == last.target and target == last.source),
        1.0 * plan.half,
        weight,
        1.0 * (source == mind.largest),
        weight * (source == mind.home),
        1.0 * (produces(mind, source) and source != mind.home),
        1.0 * (target == mind.home),
        1.0 * outward,
        1.0 * onward,
        weight * outward,
        weight * onward,
        weight * _steps(mind.home_steps[target]),
        weight * clamp((mind.home_steps[target] - mind.warning) / 4, -1, 1),
        weight * clamp(closing, -1, 1),
        weight * max(0.0, 1 - gap / 5),
        1.0 * (side == FREE),
        1.0 * (side == FOE),
        size(mind.gain[target]),
        size(min(sent, mind.force[target])) * (side == FOE),
        1.0 * (side != MINE and sent <= mind.force[target]),
        1.0 * (mind.ground[goal] == TOWN and mind.side[goal] != MINE),
        weight * (mind.exposed[target] and not mind.exposed[source]),
    )
    put(out, put(out, _KINDS, whole_plan), first_move)
