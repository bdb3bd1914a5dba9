"""Buying neutral cities, and taking the enemy's."""

import math

from sparring.core.kernels import kernel
from sparring.games.generals.bots.planner.basics import clamp
from sparring.games.generals.bots.planner.gather import IMPASSABLE, grow, harvest, pick, plant
from sparring.games.generals.bots.planner.mind import BUY, FAR, FOE, FREE, MINE, SEIZE, TOWN, Mind
from sparring.games.generals.bots.planner.plans import propose_haul, score, standing
from sparring.games.generals.engine.layout import NOWHERE

_LONGEST = 32
_SPARE_MOVES = 4


@kernel
def besiege(mind: Mind) -> None:
    """Propose the city that we are already going for, and the most promising two of each kind."""
    current = mind.chosen.goal if mind.chosen.kind in (BUY, SEIZE) else NOWHERE
    if current != NOWHERE and mind.side[current] in (FREE, FOE):
        _propose(mind, current)
    largest = mind.home
    for tile in range(mind.tiles):
        if mind.side[tile] == MINE and mind.army[tile] > mind.army[largest]:
            largest = tile
    ours = mind.account[mind.me]
    for side in (FREE, FOE):
        if side == FREE and mind.chosen.moves > 2 and mind.turn % 3:
            continue  # Neutral cities can wait.
        ceiling = math.inf
        for _ in range(2):
            best, best_appeal = NOWHERE, -math.inf
            for tile in range(mind.tiles):
                if mind.ground[tile] != TOWN or mind.side[tile] != side or tile == current:
                    continue
                if mind.force[tile] < ours.army - ours.land:
                    appeal = _prize(mind, tile) - 0.4 * mind.force[tile] + 1e-4 * tile
                    appeal -= abs(tile // mind.width - largest // mind.width)
                    appeal -= abs(tile % mind.width - largest % mind.width)
                    if best_appeal < appeal < ceiling:
                        best, best_appeal = tile, appeal
            if best != NOWHERE:
                _propose(mind, best)
            ceiling = best_appeal


@kernel
def _prize(mind: Mind, city: int) -> float:
    weights, ours, theirs = mind.weights, mind.account[mind.me], mind.account[mind.rival]
    if mind.side[city] == FOE:
        return float(weights.foe_city + weights.attrition * mind.force[city])
    from_us = from_them = FAR
    for direction in range(4):
        near = mind.near[city, direction]
        from_us = min(from_us, mind.home_steps[near])
        from_them = min(from_them, mind.aim_steps[near])
    exposure = from_us / (from_us + from_them + 1) + 0.5 * mind.exposed[city]
    lead = (ours.army - theirs.army) / (30 + 0.1 * theirs.army)
    prize = weights.city - 0.25 * mind.force[city] - weights.city_exposure * exposure
    prize += weights.city_haste * (min(mind.turn, 400) / 100 - 1.5)
    prize += weights.city_match * clamp(theirs.producers - ours.producers, -1, 2)
    return float(prize + weights.city_lead * clamp(lead, -1.5, 1))


@kernel
def _propose(mind: Mind, city: int) -> None:
    merit = mind.scratch
    for tile in range(mind.tiles):
        merit[tile] = mind.gain[tile]
    plant(mind, city)
    grow(mind, mind.toil, _LONGEST)
    harvest(mind, merit, _LONGEST)
    _propose_best(mind, city)
    if standing(mind, mind.home, 0, mind.guard[mind.home], 0) < -1:
        merit[mind.home] = -IMPASSABLE
        harvest(mind, merit, _LONGEST)
        _propose_best(mind, city)


@kernel
def _propose_best(mind: Mind, city: int) -> None:
    """Only a gather that takes the city whole will do."""
    haul, prize, theirs = mind.haul, _prize(mind, city), mind.side[city] == FOE
    best, best_budget, best_value, tries = -math.inf, 0, 0.0, 0
    for budget in range(1, _LONGEST + 1):
        garrison = mind.force[city] + theirs * (budget // 2)
        left = mind.tree.table[0, budget] - garrison
        if left < 1 or tries == _SPARE_MOVES:
            continue
        tries += 1
        pick(mind, budget)
        value = prize + haul.land - haul.poise + standing(mind, city, left, haul.guard, haul.moves)
        if theirs:  # They can answer a slow attack, and retake a weak hold.
            value -= prize * (min(0.5, 0.02 * budget) + 0.3 * 10 / (10 + left))
        merit = score(mind, value, haul.moves)
        if merit > best:
            best, best_budget, best_value = merit, budget, value
    if best_budget:
        pick(mind, best_budget)
        propose_haul(mind, SEIZE if theirs else BUY, best_value, haul.moves)
