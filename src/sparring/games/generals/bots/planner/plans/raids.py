"""The everyday plan: gather to one tile, then walk on from it, taking land and scouting."""

import math

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.bots.planner.plans.expansion import moves_left
from sparring.games.generals.bots.planner.plans.proposals import (
    BUDGETS,
    end_value,
    needed_at_home,
    price_gather,
    propose,
    propose_gather,
    score,
)
from sparring.games.generals.bots.planner.plans.walks import search_walk
from sparring.games.generals.bots.planner.state import (
    FLANKING,
    GATHER,
    HUNTING,
    OPEN,
    RAID,
    SETTLING,
    USUAL,
)
from sparring.games.generals.engine.layout import NOWHERE
from sparring.games.generals.kit.belief.board import defenceless
from sparring.games.generals.kit.distances import manhattan
from sparring.games.generals.kit.expansion import next_largest
from sparring.games.generals.kit.gather import find_gathers, solve_knapsack
from sparring.games.generals.kit.maths import sigmoid
from sparring.games.generals.kit.paths import IMPASSABLE
from sparring.games.generals.kit.state import ENEMY, FAR, MINE, State

_LONGEST_WALK = 26
_SHORT_GATHER, _LONGEST_GATHER = 8, 32
_STACKS = 3
_LARGE = 10  # A stack of this size is offered more than one walk.
_FLANK = 7  # The least distance between two fronts.


@kernel
def raid(state: State) -> None:
    """While a plan is under way, it is worked out afresh each move and its rivals take turns."""
    chosen = state.chosen
    busy = chosen.moves > 2 and chosen.kind != OPEN
    largest, ceiling = NOWHERE, 1 << 62
    for rank in range(_STACKS):
        stack, ceiling = next_largest(state, ceiling)
        if stack == NOWHERE or (rank > 0 and state.army[stack] < 4):
            break
        largest = stack if rank == 0 else largest
        walking = chosen.kind == RAID and stack == chosen.target
        due = not busy or rank == state.turn % _STACKS
        for style in (USUAL, HUNTING, SETTLING):
            large = rank == 0 and state.army[stack] >= _LARGE
            takes_turn = style == USUAL or (large and style == HUNTING + state.turn % 2)
            if (walking and style == chosen.style) or (takes_turn and (due or walking)):
                search_walk(state, stack, state.force[stack], _LONGEST_WALK, style)
                state.tree.nodes = 0
                _propose_best(state, stack, 0, 0, style)

    current = chosen.base if chosen.kind == GATHER else NOWHERE
    if current != NOWHERE and state.side[current] == MINE:
        _raid_from(state, current, chosen.style)
    front = _front(state, state.home)
    bases = (front, _front(state, largest), _border_tile(state), largest, _flank(state, front))
    for index in range(len(bases)):
        base = bases[index]
        due = not busy or index == state.turn % len(bases)
        for earlier in range(index):
            due &= bases[earlier] != base
        if due and base != NOWHERE and base != current:
            _raid_from(state, base, FLANKING if index == len(bases) - 1 else USUAL)


@inlined
def their_defence(state: State, moves: int) -> float:
    """What the rival could bring home from under the fog, given `moves` of warning."""
    weights, theirs = state.weights, state.stats[state.rival]
    away = max(0, state.hidden_stack - state.garrison)
    called = min(1, weights.enemy_recall_rate * moves) * away
    called += moves * weights.enemy_gather_rate * state.loose
    return float(min(called, theirs.hidden_army) + 0.5 * moves)


@kernel
def _front(state: State, tile: int) -> int:
    """Where the way from `tile` to our aim first leaves our land."""
    while tile != NOWHERE:
        onward = NOWHERE
        for direction in range(4):
            near = state.near[tile, direction]
            nearer = state.side[near] == MINE and state.aim_steps[near] < state.aim_steps[tile]
            if nearer and (onward == NOWHERE or state.gain[near] > state.gain[onward]):
                onward = near
        if onward == NOWHERE:
            break
        tile = onward
    return tile


@kernel
def _border_tile(state: State) -> int:
    """Our tile beside the enemy that is nearest home; before contact, nearest the aim."""
    best, nearest = NOWHERE, 2 * FAR
    for tile in range(state.tiles):
        if state.side[tile] == MINE:
            distance = FAR + state.aim_steps[tile]
            for direction in range(4):
                if state.side[state.near[tile, direction]] == ENEMY:
                    distance = state.home_steps[tile]
            if distance < nearest:
                best, nearest = tile, distance
    return best


@kernel
def _flank(state: State, front: int) -> int:
    """A second front: our border tile nearest the aim that is far from the first, and unseen."""
    best, nearest = NOWHERE, FAR
    for tile in range(state.tiles):
        if state.side[tile] == MINE and state.edge_steps[tile] == 1:
            distance = state.aim_steps[tile] + 3 * state.exposed[tile]
            if distance < nearest and manhattan(state.width, tile, front) >= _FLANK:
                best, nearest = tile, distance
    return best


@kernel
def _raid_from(state: State, base: int, style: int) -> None:
    merit = state.scratch
    for tile in range(state.tiles):
        merit[tile] = state.merit[tile]
    find_gathers(state, base, state.walk_cost, merit, _LONGEST_GATHER)
    usual = min(_LONGEST_GATHER, max(10, moves_left(state) * 3 // 5))
    search_walk(state, base, state.force[base] + state.tree.table[0, usual], _LONGEST_WALK, style)

    overlap = False
    for tile in state.walk.tile[: state.walk.length]:
        if merit[tile] > 0:
            merit[tile], overlap = -IMPASSABLE, True
    if overlap:
        solve_knapsack(state, merit, _LONGEST_GATHER)
    for shortest, longest in ((0, 0), (1, _SHORT_GATHER), (_SHORT_GATHER + 1, _LONGEST_GATHER)):
        _propose_best(state, base, shortest, longest, style)
    if base != state.home and merit[state.home] > 0 and needed_at_home(state):
        merit[state.home] = -IMPASSABLE
        solve_knapsack(state, merit, _LONGEST_GATHER)
        _propose_best(state, base, 1, _LONGEST_GATHER, style)


@kernel
def _propose_best(state: State, base: int, shortest: int, longest: int, style: int) -> None:
    """Choose how long to gather to `base`, and how far to follow `state.walk` from there."""
    gather, walk = state.gather, state.walk
    best, best_budget, best_steps, best_value, tried = -math.inf, 0, 0, 0.0, shortest - 1
    for budget in BUDGETS:
        if shortest <= budget <= longest:
            price_gather(state, budget)
            if gather.moves > tried:
                tried = gather.moves
                merit, steps, value = _follow(state, base)
                if merit > best:
                    best, best_budget, best_steps, best_value = merit, budget, steps, value
    if best == -math.inf:
        return
    price_gather(state, best_budget)
    moves = gather.moves + best_steps
    if gather.moves:
        plan = state.plan[propose_gather(state, GATHER, best_value, moves)]
        plan.army += state.force[base]
        plan.guard += state.guard[base]
    else:
        plan = state.plan[propose(state, RAID, base, walk.tile[0], best_value, moves)]
        plan.length, plan.land = 1, 0
    plan.left, plan.style = plan.army, style if style != FLANKING or gather.moves else USUAL
    for index in range(best_steps):
        tile = plan.route[plan.length] = plan.goal = walk.tile[index]
        plan.length += 1
        plan.left += state.gain[tile]
        plan.land += state.worth[tile]
        plan.find += walk.find[index]


@kernel
def _follow(state: State, base: int) -> tuple[float, int, float]:
    """After `state.gather`: the best score along the walk, its steps, and its value."""
    gather, walk, weights = state.gather, state.walk, state.weights
    army, guard = state.force[base] + gather.army, state.gather_guard + state.guard[base]
    in_time = moves_left(state) - gather.moves
    land = state.gather_land * (1 if in_time >= 0 else weights.late_land)
    earned = land - state.gather_army_value - state.army_value[base]
    best, best_steps, best_value, in_sight = -math.inf, 0, 0.0, 0
    if gather.moves:
        best_value = earned + end_value(state, base, army, guard, gather.moves)
        best = score(state, best_value, gather.moves)
    for index in range(walk.length):
        tile = walk.tile[index]
        if army < 2 or army + state.gain[tile] < 1:
            break
        army += state.gain[tile]
        guard += state.guard[tile]
        in_sight += in_sight > 0 or state.enemy_chance[tile] > 0.5
        earned += state.worth[tile] * (1 if index < in_time else weights.late_land)
        earned += walk.sight[index] - state.army_value[tile]
        if walk.find[index] > 0:
            defence = state.garrison + their_defence(state, in_sight + 2) + 0.5 * gather.moves
            defence *= 0.3 if defenceless(state, gather.moves + index) else 1
            odds = sigmoid((army - 4 - defence) / (1 + weights.hidden_army_error * defence))
            decay = (1 + weights.kill_odds_decay * (gather.moves + index)) ** 2
            odds *= weights.unseen_kill_trust / decay
            odds *= weights.crowd_kill_trust if state.bystanders else 1
            earned += state.win * walk.find[index] * odds
        value = earned + end_value(state, tile, army, guard, gather.moves + index + 1)
        merit = score(state, value, gather.moves + index + 1)
        if merit > best:
            best, best_steps, best_value = merit, index + 1, value
    return best, best_steps, best_value
