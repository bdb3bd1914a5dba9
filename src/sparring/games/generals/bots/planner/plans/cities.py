"""Buying neutral cities, and taking the enemy's."""

import math

from sparring.core.kernels import kernel
from sparring.games.generals.bots.planner.plans.proposals import (
    end_value,
    needed_at_home,
    price_gather,
    propose_gather,
    score,
)
from sparring.games.generals.bots.planner.state import BUY, SEIZE
from sparring.games.generals.engine.layout import NOWHERE
from sparring.games.generals.kit.distances import manhattan
from sparring.games.generals.kit.gather import find_gathers, solve_knapsack
from sparring.games.generals.kit.maths import clamp
from sparring.games.generals.kit.paths import IMPASSABLE
from sparring.games.generals.kit.state import CITY, ENEMY, FAR, FREE, MINE, State

_LONGEST = 32
_SPARE_MOVES = 4


@kernel
def take_cities(state: State) -> None:
    """Propose the city that we are already going for, and the most promising two of each kind."""
    current = state.chosen.goal if state.chosen.kind in (BUY, SEIZE) else NOWHERE
    if current != NOWHERE and state.side[current] in (FREE, ENEMY):
        _propose(state, current)
    largest = state.home
    for tile in range(state.tiles):
        if state.side[tile] == MINE and state.army[tile] > state.army[largest]:
            largest = tile
    ours = state.stats[state.me]
    for side in (FREE, ENEMY):
        if side == FREE and state.chosen.moves > 2 and state.turn % 3:
            continue  # Neutral cities can wait.
        ceiling = math.inf
        for _ in range(2):
            best, best_appeal = NOWHERE, -math.inf
            for tile in range(state.tiles):
                if state.ground[tile] != CITY or state.side[tile] != side or tile == current:
                    continue
                if state.force[tile] < ours.army - ours.land:
                    appeal = (
                        prize(state, tile, state.force[tile])
                        - 0.4 * state.force[tile]
                        + 1e-4 * tile
                    )
                    appeal -= manhattan(state.width, tile, largest)
                    if best_appeal < appeal < ceiling:
                        best, best_appeal = tile, appeal
            if best != NOWHERE:
                _propose(state, best)
            ceiling = best_appeal


@kernel
def prize(state: State, city: int, cost: float) -> float:
    """What a city is worth, beyond the army that it costs."""
    weights, ours, theirs = state.weights, state.stats[state.me], state.stats[state.rival]
    if state.side[city] == ENEMY:
        return float(weights.enemy_city + weights.general_damage * cost)
    from_us = from_them = FAR
    for direction in range(4):
        near = state.near[city, direction]
        from_us = min(from_us, state.home_steps[near])
        from_them = min(from_them, state.aim_steps[near])
    exposure = from_us / (from_us + from_them + 1) + 0.5 * state.exposed[city]
    lead = (ours.army - theirs.army) / (30 + 0.1 * theirs.army)
    worth = weights.city - 0.25 * cost - weights.city_exposure_cost * exposure
    worth += weights.crowd_city * (state.bystanders > 0)
    worth += weights.city_late_bonus * (min(state.turn, 400) / 100 - 1.5)
    worth += weights.city_deficit_bonus * clamp(theirs.producers - ours.producers, -1, 2)
    return float(worth + weights.city_lead_bonus * clamp(lead, -1.5, 1))


@kernel
def _propose(state: State, city: int) -> None:
    merit = state.scratch
    for tile in range(state.tiles):
        merit[tile] = state.gain[tile]
    find_gathers(state, city, state.walk_cost, merit, _LONGEST)
    _propose_best(state, city)
    if needed_at_home(state):
        merit[state.home] = -IMPASSABLE
        solve_knapsack(state, merit, _LONGEST)
        _propose_best(state, city)


@kernel
def _propose_best(state: State, city: int) -> None:
    """Only a gather that takes the city whole will do."""
    gather, worth, theirs = (
        state.gather,
        prize(state, city, state.force[city]),
        state.side[city] == ENEMY,
    )
    best, best_budget, best_value, tries = -math.inf, 0, 0.0, 0
    for budget in range(1, _LONGEST + 1):
        garrison = state.force[city] + theirs * (budget // 2)
        left = state.tree.table[0, budget] - garrison
        if left < 1 or tries == _SPARE_MOVES:
            continue
        tries += 1
        price_gather(state, budget)
        value = worth + state.gather_land - state.gather_army_value
        value += end_value(state, city, left, state.gather_guard, gather.moves)
        if theirs:  # They can answer a slow attack, and retake a weak hold.
            value -= worth * (min(0.5, 0.02 * budget) + 0.3 * 10 / (10 + left))
        merit = score(state, value, gather.moves)
        if merit > best:
            best, best_budget, best_value = merit, budget, value
    if best_budget:
        price_gather(state, best_budget)
        propose_gather(state, SEIZE if theirs else BUY, best_value, gather.moves)
