"""Going for a general that we have seen."""

import math

from sparring.core.kernels import kernel
from sparring.games.generals.bots.planner.basics import likely, manhattan
from sparring.games.generals.bots.planner.gather import (
    IMPASSABLE,
    grow,
    harvest,
    order,
    pick,
    plant,
)
from sparring.games.generals.bots.planner.memory import hostile
from sparring.games.generals.bots.planner.mind import (
    FAR,
    FOE,
    HORIZON,
    MINE,
    ROCK,
    STRIKE,
    WALL,
    Mind,
)
from sparring.games.generals.bots.planner.plans import propose_haul, score, standing
from sparring.games.generals.bots.planner.raids import their_defence
from sparring.games.generals.engine.layout import DEFENSELESS, NOWHERE

_STEP_TOLLS = (4000, 20)
"""A step's toll against an army's 10: first the fastest ways in, then the cheapest."""
_LONGEST_RESCUE = 24
_SURE = 10
"""No longer strike is counted as certain."""
_CERTAINTY = 1000.0
"""A kill that all the army near their general could not stop comes before everything."""


@kernel
def strike(mind: Mind) -> None:
    for player in range(mind.players):
        general = mind.account[player].general
        if general == NOWHERE or not hostile(mind, player) or mind.side[general] != FOE:
            continue
        _count_rescuers(mind, general)
        for step_toll in _STEP_TOLLS:
            for tile in range(mind.tiles + 1):
                toll = max(step_toll // 2, step_toll - int(10 * max(mind.gain[tile], -1e5)))
                mind.toll[tile] = IMPASSABLE if mind.side[tile] == WALL else toll
            plant(mind, general)
            grow(mind, mind.toll, HORIZON)
            harvest(mind, mind.gain, HORIZON)
            _propose_best(mind, general)


@kernel
def _count_rescuers(mind: Mind, general: int) -> None:
    """By moves: the army in sight that they could bring home, and all that lies so near it."""
    merit = mind.scratch
    for tile in range(mind.tiles + 1):
        theirs = mind.side[tile] == FOE
        merit[tile] = (
            (mind.force[tile] - 1) * mind.visible[tile] if theirs else -mind.force[tile] - 1
        )
        mind.toll[tile] = IMPASSABLE if mind.side[tile] == WALL else 10 if theirs else 25
    plant(mind, general)
    grow(mind, mind.toll, _LONGEST_RESCUE)
    harvest(mind, merit, _LONGEST_RESCUE)
    mind.around[:], mind.fog_gap = 0, FAR
    for tile in range(mind.tiles):
        if not mind.visible[tile] and mind.ground[tile] != ROCK:
            mind.fog_gap = min(mind.fog_gap, manhattan(mind, tile, general))
        if merit[tile] > 0 and tile != general:
            mind.around[min(manhattan(mind, tile, general), HORIZON)] += merit[tile]
    for moves in range(1, HORIZON + 1):
        mind.rescue[moves] = mind.tree.table[0, min(moves, _LONGEST_RESCUE)]
        mind.around[moves] += mind.around[moves - 1]


@kernel
def _propose_best(mind: Mind, general: int) -> None:
    haul, weights = mind.haul, mind.weights
    best, best_budget, best_value, best_odds = -math.inf, 0, 0.0, 0.0
    for budget in range(1, HORIZON + 1):
        if mind.tree.table[0, budget] <= mind.tree.table[0, budget - 1]:
            continue
        pick(mind, budget)
        odds = _odds(mind, general)
        failure = haul.land - haul.poise + standing(mind, general, 0, haul.guard, haul.moves)
        failure += weights.attrition * min(haul.army, mind.force[general])
        value = odds * mind.win + (1 - odds) * failure + _CERTAINTY * (odds == 1)
        merit = score(mind, value, haul.moves)
        if merit > best:
            best, best_budget, best_value, best_odds = merit, budget, value, odds
    if best_budget:
        pick(mind, best_budget)
        plan = mind.plan[propose_haul(mind, STRIKE, best_value, haul.moves)]
        plan.odds = best_odds


@kernel
def _odds(mind: Mind, general: int) -> float:
    """The chance that `mind.haul` takes the general."""
    haul = mind.haul
    order(mind)
    warning, tile = 0, haul.heaviest
    while tile != general:
        warning += warning > 0 or mind.side[tile] != MINE or _watched(mind, tile)
        tile = mind.tree.parent[tile]
    if _watched(mind, haul.heaviest):
        warning = haul.moves
    seen = mind.visible[general]
    garrison = 0.0 if mind.rules & DEFENSELESS else mind.force[general]
    growth = (mind.turn + haul.moves - 1) // 2 - mind.turn // 2
    hidden = mind.account[mind.owner[general]].hidden_army * (mind.fog_gap <= haul.moves)
    shown, in_the_way = garrison if seen else 1, 0.0
    for tile in haul.tile[: haul.moves]:  # Paid for in the haul, so it cannot defend as well.
        if mind.side[tile] == FOE and mind.visible[tile]:
            in_the_way += max(0, mind.force[tile] - 1)
    in_reach = min(mind.around[haul.moves] - in_the_way, mind.rescue[haul.moves])
    if haul.moves <= _SURE and haul.army > shown + growth + hidden + in_reach:
        return 1.0
    unseen = max(0.0, their_defence(mind, warning) - 0.5 * warning) * (mind.fog_gap <= warning)
    help_in_sight = min(mind.around[warning] - in_the_way, mind.rescue[warning], 2 * warning)
    help_in_sight = max(0, help_in_sight, mind.rescue[warning] - in_the_way)
    guessed = unseen + 0.5 * help_in_sight + garrison * (not seen)
    margin = haul.army - 0.5 - garrison - growth - unseen - help_in_sight
    blur = 0.1 + 0.15 * (haul.moves - 1) + mind.weights.doubt * guessed
    return 0.99 * likely(margin / blur) * math.exp(-mind.weights.fade * (haul.moves - 1))


@kernel
def _watched(mind: Mind, tile: int) -> bool:
    watched = False
    for direction in range(4):
        near = mind.near[tile, direction]
        corner = mind.near[near, (2, 3, 1, 0)[direction]]
        watched |= mind.side[near] == FOE or mind.side[corner] == FOE
    return watched
