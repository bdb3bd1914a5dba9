"""What the ranker is told about the position, and about each plan.

Sizes enter as logarithms or as shares, so that one network serves small and large games.
"""

import math

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.bots.planner.plans.expansion import moves_left
from sparring.games.generals.bots.planner.state import DEFEND, EXPAND
from sparring.games.generals.engine.layout import NOWHERE, Ints, Record
from sparring.games.generals.engine.turn import CYCLE
from sparring.games.generals.kit.belief.board import hostile, produces
from sparring.games.generals.kit.distances import manhattan
from sparring.games.generals.kit.maths import clamp
from sparring.games.generals.kit.state import CITY, ENEMY, FAR, FREE, MINE, NEVER, State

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
def describe_situation(state: State, out: Ints) -> None:
    """Also notes each side's largest stack, which `describe_plan` refers to."""
    ours, theirs, threat = state.stats[state.me], state.stats[state.rival], state.threat
    largest, enemy, intrusion = state.home, NOWHERE, FAR
    for tile in range(state.tiles):
        if state.side[tile] == MINE and state.army[tile] > state.army[largest]:
            largest = tile
        elif state.side[tile] == ENEMY:
            intrusion = min(intrusion, state.home_steps[tile])
            located = state.visible[tile] or tile == state.fog_stack.closest
            known = state.force[tile] >= 4 and located
            if known and (enemy == NOWHERE or state.force[tile] > state.force[enemy]):
                enemy = tile
    state.largest, state.enemy_stack = largest, enemy
    movable, their_movable = ours.army - ours.land, theirs.army - theirs.land
    shown = state.force[enemy] if enemy != NOWHERE else 0.0
    left = moves_left(state)
    overall = (
        1 - 2 * left / CYCLE,
        max(0.0, 1 - left / 12),
        min(state.turn, 600) / 250 - 1,
        3 * ratio(ours.land, theirs.land),
        3 * ratio(ours.army, theirs.army),
        2 * ratio(movable, their_movable),
        clamp(ours.producers - theirs.producers, -3, 3) / 1.5,
        4 * state.winning - 2,
        size(movable) - 1.5,
        min(3.0, movable / ours.land) - 1,
    )
    forces = (
        2 * state.hidden_stack / (their_movable + 3),
        ratio(state.hidden_stack, state.defence),
        ratio(state.garrison, state.army[largest]),
        2 * state.army[largest] / (movable + 3),
        2 * state.army[state.home] / (movable + 3),
        _steps(state.home_steps[largest]),
        2 * shown / (their_movable + 3),
        ratio(shown, state.army[largest]),
        _steps(state.home_steps[enemy]) - 2 if enemy != NOWHERE else 0.0,
        _steps(state.warning) * 2 - 1,
        _steps(intrusion) - 1,
        _steps(state.home_steps[state.aim]) - 2,
        1.0 * state.exposed[state.home],
        1.0 * (theirs.general != NOWHERE),
        math.sqrt(1.0 * state.chance[state.aim]),
        1.0 * (theirs.contact_turn == NEVER),
        min(theirs.quiet, 40) / 20,
        0.0 if theirs.bought_at == NEVER else max(0.0, 2 - (state.turn - theirs.bought_at) / 25),
        2 * math.sqrt(1.0 * threat.peril),
        clamp(threat.slack / 15, -2, 2),
        min(2.0, state.captures / left),
        size(state.captures),
    )
    strongest, everybody = 0, 1
    for player in range(state.players):
        if hostile(state, player) and state.stats[player].alive:
            strongest = max(strongest, state.stats[player].army)
            everybody += state.stats[player].army
    surroundings = (
        1.0 * (state.bystanders > 0),
        min(state.bystanders, 6) / 3,
        2 * (ratio(ours.army, strongest) - ratio(ours.army, theirs.army)),
        ratio(ours.army, everybody) - ratio(ours.army, theirs.army),
        clamp((state.attack_size - state.defence) / (5 + 0.4 * state.hidden_threat), -2, 2),
        size(ours.producers - 1) * 2,
        _steps(state.aim_steps[largest]) - 1.5,
        max(0.0, 1 - abs(state.turn - 72) / 25) * 2,  # The first rush.
    )
    put(out, put(out, put(out, 0, overall), forces), surroundings)


@kernel
def describe_plan(state: State, plan: Record, out: Ints) -> None:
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
        _steps(state.home_steps[goal]) - 1,
        _steps(state.aim_steps[goal]) - 1,
        _steps(state.aim_steps[plan.base if not waits else goal]) - 1,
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
        weight * _steps(state.home_steps[target]),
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
    put(out, put(out, _KINDS, whole_plan), first_move)
