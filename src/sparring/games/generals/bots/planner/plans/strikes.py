"""Going for a general that we have seen."""

import math

from sparring.core.kernels import kernel
from sparring.games.generals.bots.planner.basics import sigmoid
from sparring.games.generals.bots.planner.belief.memory import hostile
from sparring.games.generals.bots.planner.plans.gather import (
    IMPASSABLE,
    find_gathers,
    order_gather,
    pick_gather,
)
from sparring.games.generals.bots.planner.plans.proposals import end_value, propose_gather, score
from sparring.games.generals.bots.planner.plans.raids import their_defence
from sparring.games.generals.bots.planner.state import (
    ENEMY,
    FAR,
    HORIZON,
    MINE,
    MOUNTAIN,
    STRIKE,
    WALL,
    State,
)
from sparring.games.generals.engine.layout import DEFENSELESS, NOWHERE
from sparring.games.generals.kit.distances import manhattan

_STEP_COSTS = (4000, 20)
"""A step's cost against an army's 10: first the fastest ways in, then the cheapest."""
_LONGEST_RESCUE = 24
_SURE = 10
"""No longer strike is counted as certain."""
_CERTAINTY = 1000.0
"""A kill that all the army near their general could not stop comes before everything."""


@kernel
def strike(state: State) -> None:
    for player in range(state.players):
        general = state.stats[player].general
        if general == NOWHERE or not hostile(state, player) or state.side[general] != ENEMY:
            continue
        _count_rescuers(state, general)
        for step_cost in _STEP_COSTS:
            for tile in range(state.tiles + 1):
                tile_cost = max(step_cost // 2, step_cost - int(10 * max(state.gain[tile], -1e5)))
                state.tile_cost[tile] = IMPASSABLE if state.side[tile] == WALL else tile_cost
            find_gathers(state, general, state.tile_cost, state.gain, HORIZON)
            _propose_best(state, general)


@kernel
def _count_rescuers(state: State, general: int) -> None:
    """By moves: the army in sight that they could bring home, and all that lies so near it."""
    merit = state.scratch
    for tile in range(state.tiles + 1):
        theirs = state.side[tile] == ENEMY
        force = state.force[tile]
        merit[tile] = (force - 1) * state.visible[tile] if theirs else -force - 1
        state.tile_cost[tile] = IMPASSABLE if state.side[tile] == WALL else 10 if theirs else 25
    find_gathers(state, general, state.tile_cost, merit, _LONGEST_RESCUE)
    state.around[:], state.fog_gap = 0, FAR
    for tile in range(state.tiles):
        if not state.visible[tile] and state.ground[tile] != MOUNTAIN:
            state.fog_gap = min(state.fog_gap, manhattan(state.width, tile, general))
        if merit[tile] > 0 and tile != general:
            state.around[min(manhattan(state.width, tile, general), HORIZON)] += merit[tile]
    for moves in range(1, HORIZON + 1):
        state.rescue[moves] = state.tree.table[0, min(moves, _LONGEST_RESCUE)]
        state.around[moves] += state.around[moves - 1]


@kernel
def _propose_best(state: State, general: int) -> None:
    gather, weights = state.gather, state.weights
    best, best_budget, best_value, best_odds = -math.inf, 0, 0.0, 0.0
    for budget in range(1, HORIZON + 1):
        if state.tree.table[0, budget] <= state.tree.table[0, budget - 1]:
            continue
        pick_gather(state, budget)
        odds = _odds(state, general)
        failure = gather.land - gather.army_value
        failure += end_value(state, general, 0, gather.guard, gather.moves)
        failure += weights.general_damage * min(gather.army, state.force[general])
        value = odds * state.win + (1 - odds) * failure + _CERTAINTY * (odds == 1)
        merit = score(state, value, gather.moves)
        if merit > best:
            best, best_budget, best_value, best_odds = merit, budget, value, odds
    if best_budget:
        pick_gather(state, best_budget)
        plan = state.plan[propose_gather(state, STRIKE, best_value, gather.moves)]
        plan.odds = best_odds


@kernel
def _odds(state: State, general: int) -> float:
    """The chance that `state.gather` takes the general."""
    gather = state.gather
    order_gather(state)
    warning, tile = 0, gather.heaviest
    while tile != general:
        warning += warning > 0 or state.side[tile] != MINE or _watched(state, tile)
        tile = state.tree.parent[tile]
    if _watched(state, gather.heaviest):
        warning = gather.moves
    seen = state.visible[general]
    garrison = 0.0 if state.rules & DEFENSELESS else state.force[general]
    growth = (state.turn + gather.moves - 1) // 2 - state.turn // 2
    hidden = state.stats[state.owner[general]].hidden_army * (state.fog_gap <= gather.moves)
    shown, in_the_way = garrison if seen else 1, 0.0
    for tile in gather.tile[: gather.moves]:  # Paid for in the gather, so it cannot defend as well.
        if state.side[tile] == ENEMY and state.visible[tile]:
            in_the_way += max(0, state.force[tile] - 1)
    in_reach = min(state.around[gather.moves] - in_the_way, state.rescue[gather.moves])
    if gather.moves <= _SURE and gather.army > shown + growth + hidden + in_reach:
        return 1.0
    unseen = max(0.0, their_defence(state, warning) - 0.5 * warning) * (state.fog_gap <= warning)
    help_in_sight = min(state.around[warning] - in_the_way, state.rescue[warning], 2 * warning)
    help_in_sight = max(0, help_in_sight, state.rescue[warning] - in_the_way)
    guessed = unseen + 0.5 * help_in_sight + garrison * (not seen)
    margin = gather.army - 0.5 - garrison - growth - unseen - help_in_sight
    blur = 0.1 + 0.15 * (gather.moves - 1) + state.weights.hidden_army_error * guessed
    decay = math.exp(-state.weights.kill_odds_decay * (gather.moves - 1))
    return 0.99 * sigmoid(margin / blur) * decay


@kernel
def _watched(state: State, tile: int) -> bool:
    watched = False
    for direction in range(4):
        near = state.near[tile, direction]
        corner = state.near[near, (2, 3, 1, 0)[direction]]
        watched |= state.side[near] == ENEMY or state.side[corner] == ENEMY
    return watched
