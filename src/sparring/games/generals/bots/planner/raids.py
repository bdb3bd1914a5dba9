"""The everyday plan: gather to one tile, then walk on from it, taking land and scouting."""

import math

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.bots.planner.basics import likely
from sparring.games.generals.bots.planner.expansion import moves_left
from sparring.games.generals.bots.planner.gather import IMPASSABLE, grow, harvest, pick, plant
from sparring.games.generals.bots.planner.mind import FAR, FOE, GATHER, MINE, OPEN, RAID, Mind
from sparring.games.generals.bots.planner.plans import (
    BUDGETS,
    propose,
    propose_haul,
    score,
    standing,
)
from sparring.games.generals.bots.planner.walks import search_walk
from sparring.games.generals.engine.layout import NOWHERE

_LONGEST_WALK = 26
_SHORT_GATHER, _LONGEST_GATHER = 8, 32
_STACKS = 3


@kernel
def raid(mind: Mind) -> None:
    """While a plan is under way, it is worked out afresh each move and its rivals take turns."""
    chosen = mind.chosen
    busy = chosen.moves > 2 and chosen.kind != OPEN
    largest, ceiling = NOWHERE, 1 << 62
    for rank in range(_STACKS):
        stack, ceiling = _next_largest(mind, ceiling)
        if stack == NOWHERE or (rank > 0 and mind.army[stack] < 4):
            break
        largest = stack if rank == 0 else largest
        walking = chosen.kind == RAID and stack == chosen.target
        if walking or not busy or rank == mind.turn % _STACKS:
            search_walk(mind, stack, mind.force[stack], _LONGEST_WALK)
            mind.tree.nodes = 0
            _propose_best(mind, stack, 0, 0)

    current = chosen.base if chosen.kind == GATHER else NOWHERE
    if current != NOWHERE and mind.side[current] == MINE:
        _raid_from(mind, current)
    bases = (_front(mind, mind.home), _front(mind, largest), _breach(mind), largest)
    for index in range(len(bases)):
        base = bases[index]
        due = not busy or index == mind.turn % len(bases)
        for earlier in range(index):
            due &= bases[earlier] != base
        if due and base != NOWHERE and base != current:
            _raid_from(mind, base)


@inlined
def their_defence(mind: Mind, moves: int) -> float:
    """What the rival could bring home from under the fog, given `moves` of warning."""
    weights, theirs = mind.weights, mind.account[mind.rival]
    away = max(0, mind.hidden_stack - mind.garrison)
    called = min(1, weights.rally * moves) * away + moves * weights.scrape * mind.loose
    return float(min(called, theirs.hidden_army) + 0.5 * moves)


@kernel
def _next_largest(mind: Mind, ceiling: int) -> tuple[int, int]:
    """Our largest stack whose key is under `ceiling`, and its key."""
    best, best_key = NOWHERE, 0
    for tile in range(mind.tiles):
        key = (mind.army[tile] << 16) + tile
        if mind.side[tile] == MINE and mind.army[tile] > 1 and best_key < key < ceiling:
            best, best_key = tile, key
    return best, best_key


@kernel
def _front(mind: Mind, tile: int) -> int:
    """Where the way from `tile` to our aim first leaves our land."""
    while tile != NOWHERE:
        onward = NOWHERE
        for direction in range(4):
            near = mind.near[tile, direction]
            nearer = mind.side[near] == MINE and mind.aim_steps[near] < mind.aim_steps[tile]
            if nearer and (onward == NOWHERE or mind.gain[near] > mind.gain[onward]):
                onward = near
        if onward == NOWHERE:
            break
        tile = onward
    return tile


@kernel
def _breach(mind: Mind) -> int:
    """Our tile beside the enemy that is nearest home; before contact, nearest the aim."""
    best, nearest = NOWHERE, 2 * FAR
    for tile in range(mind.tiles):
        if mind.side[tile] == MINE:
            distance = FAR + mind.aim_steps[tile]
            for direction in range(4):
                if mind.side[mind.near[tile, direction]] == FOE:
                    distance = mind.home_steps[tile]
            if distance < nearest:
                best, nearest = tile, distance
    return best


@kernel
def _raid_from(mind: Mind, base: int) -> None:
    merit = mind.scratch
    for tile in range(mind.tiles):
        merit[tile] = mind.merit[tile]
    plant(mind, base)
    grow(mind, mind.toil, _LONGEST_GATHER)
    harvest(mind, merit, _LONGEST_GATHER)
    usual = min(_LONGEST_GATHER, max(10, moves_left(mind) * 3 // 5))
    search_walk(mind, base, mind.force[base] + mind.tree.table[0, usual], _LONGEST_WALK)

    overlap = False
    for tile in mind.walk.tile[: mind.walk.length]:
        if merit[tile] > 0:
            merit[tile], overlap = -IMPASSABLE, True
    if overlap:
        harvest(mind, merit, _LONGEST_GATHER)
    for shortest, longest in ((0, 0), (1, _SHORT_GATHER), (_SHORT_GATHER + 1, _LONGEST_GATHER)):
        _propose_best(mind, base, shortest, longest)
    if base != mind.home and merit[mind.home] > 0 and _needed_at_home(mind):
        merit[mind.home] = -IMPASSABLE
        harvest(mind, merit, _LONGEST_GATHER)
        _propose_best(mind, base, 1, _LONGEST_GATHER)


@inlined
def _needed_at_home(mind: Mind) -> bool:
    return bool(standing(mind, mind.home, 0, mind.guard[mind.home], 0) < -1)


@kernel
def _propose_best(mind: Mind, base: int, shortest: int, longest: int) -> None:
    """Choose how long to gather to `base`, and how far to follow `mind.walk` from there."""
    haul, walk = mind.haul, mind.walk
    best, best_budget, best_steps, best_value, tried = -math.inf, 0, 0, 0.0, shortest - 1
    for budget in BUDGETS:
        if shortest <= budget <= longest:
            pick(mind, budget)
            if haul.moves > tried:
                tried = haul.moves
                merit, steps, value = _follow(mind, base)
                if merit > best:
                    best, best_budget, best_steps, best_value = merit, budget, steps, value
    if best == -math.inf:
        return
    pick(mind, best_budget)
    moves = haul.moves + best_steps
    if haul.moves:
        plan = mind.plan[propose_haul(mind, GATHER, best_value, moves)]
        plan.army += mind.force[base]
        plan.guard += mind.guard[base]
    else:
        plan = mind.plan[propose(mind, RAID, base, walk.tile[0], best_value, moves)]
        plan.length, plan.land = 1, 0
    plan.left = plan.army
    for index in range(best_steps):
        tile = plan.route[plan.length] = plan.goal = walk.tile[index]
        plan.length += 1
        plan.left += mind.gain[tile]
        plan.land += mind.worth[tile]
        plan.find += walk.find[index]


@kernel
def _follow(mind: Mind, base: int) -> tuple[float, int, float]:
    """After `mind.haul`: the best score along the walk, the steps that it takes, and its value."""
    haul, walk, weights = mind.haul, mind.walk, mind.weights
    army, guard = mind.force[base] + haul.army, haul.guard + mind.guard[base]
    in_time = moves_left(mind) - haul.moves
    earned = haul.land * (1 if in_time >= 0 else weights.late_land) - haul.poise - mind.poise[base]
    best, best_steps, best_value, in_sight = -math.inf, 0, 0.0, 0
    if haul.moves:
        best_value = earned + standing(mind, base, army, guard, haul.moves)
        best = score(mind, best_value, haul.moves)
    for index in range(walk.length):
        tile = walk.tile[index]
        if army < 2 or army + mind.gain[tile] < 1:
            break
        army += mind.gain[tile]
        guard += mind.guard[tile]
        in_sight += in_sight > 0 or mind.foe_chance[tile] > 0.5
        earned += mind.worth[tile] * (1 if index < in_time else weights.late_land)
        earned += walk.sight[index] - mind.poise[tile]
        if walk.find[index] > 0:
            defence = mind.garrison + their_defence(mind, in_sight + 2) + 0.5 * haul.moves
            odds = likely((army - 4 - defence) / (1 + weights.doubt * defence))
            odds *= weights.blind_kill / (1 + weights.fade * (haul.moves + index)) ** 2
            earned += mind.win * walk.find[index] * odds
        value = earned + standing(mind, tile, army, guard, haul.moves + index + 1)
        merit = score(mind, value, haul.moves + index + 1)
        if merit > best:
            best, best_steps, best_value = merit, index + 1, value
    return best, best_steps, best_value
