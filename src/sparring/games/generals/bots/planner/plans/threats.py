"""How close the enemy army that we know of is to taking our general."""

import math

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.bots.planner.basics import sigmoid
from sparring.games.generals.bots.planner.plans.gather import (
    IMPASSABLE,
    add_root,
    find_gathers,
    grow_tree,
    pick_gather,
    solve_knapsack,
    start_tree,
)
from sparring.games.generals.bots.planner.state import ALLY, ENEMY, MINE, WALL, State
from sparring.games.generals.engine.layout import DEFENSELESS, NOWHERE, Record

REACH = 16
"""Attacks of more moves than this are left to the home reserve."""
_STEP_COSTS = (4000, 20)


@kernel
def assess(state: State, threat: Record) -> None:
    """Find the worst attack, given that our move of this half-turn has been made."""
    threat.tile, threat.peril, threat.excess, threat.moves, threat.reach = NOWHERE, 0, 0, 0, 0
    nearby = 0.0
    for tile in range(state.tiles):
        if state.side[tile] == ENEMY and state.home_steps[tile] <= REACH and _known(state, tile):
            nearby += max(0, state.force[tile] - 1 - 0.5 * state.home_steps[tile])
    threat.slack = state.force[state.home] * (not state.rules & DEFENSELESS) - nearby
    if threat.slack > 0 or nearby == 0:
        threat.slack += 1e6 * (nearby == 0)
        return
    threat.slack, threat.reach = math.inf, 2
    for step_cost in _STEP_COSTS:
        for index in range(_find_attacks(state, threat, step_cost)):
            attack = state.attack[index]
            attack.peril = _peril(state, attack)
            threat.slack = min(threat.slack, attack.slack)
            threat.reach = max(threat.reach, attack.moves)
            if attack.peril > threat.peril:
                threat.tile, threat.moves, threat.length = attack.tile, attack.moves, attack.length
                threat.excess, threat.peril = attack.excess, attack.peril
                for step in range(attack.length):
                    threat.route[step] = attack.route[step]


@inlined
def _known(state: State, tile: int) -> bool:
    owner = state.owner[tile]
    if tile == state.fog_stack.closest:
        return True
    return bool(state.visible[tile] and owner >= 0 and state.stats[owner].alive)


@kernel
def _find_attacks(state: State, threat: Record, step_cost: int) -> int:
    """Their gathers onto our general: the first that kills, and a slower one with more to spare."""
    merit, tree, gather = state.scratch, state.tree, state.gather
    for tile in range(state.tiles + 1):
        side, force = state.side[tile], state.force[tile]
        merit[tile] = (force - 1) * _known(state, tile) if side == ENEMY else -force - 1
        tile_cost = max(step_cost // 2, step_cost - int(10 * max(merit[tile], -1e5)))
        state.tile_cost[tile] = IMPASSABLE if side == WALL else tile_cost
    find_gathers(state, state.home, state.tile_cost, merit, REACH)
    garrison = 0.0 if state.rules & DEFENSELESS else state.force[state.home]
    found, best = 0, -math.inf
    for budget in range(1, REACH + 1):
        growth = (state.turn + budget - 1) // 2 - state.turn // 2
        spare = tree.table[0, budget] - garrison - growth
        if budget == REACH and found == 0:
            threat.slack, threat.reach = min(threat.slack, -spare - growth), REACH
        if spare <= 0 or spare - 2 * budget <= best:
            continue
        found, best = min(found + 1, 2), spare - 2 * budget
        pick_gather(state, budget)
        stack = gather.tile[0]
        for tile in gather.tile[: gather.moves]:
            if merit[tile] > merit[stack]:
                stack = tile
        attack = state.attack[found - 1]
        attack.tile, attack.moves, attack.excess, attack.length = stack, budget, spare, 0
        while stack != NOWHERE:
            attack.route[attack.length] = stack
            attack.length += 1
            stack = tree.parent[stack]
    return found


@kernel
def _peril(state: State, attack: Record) -> float:
    """The chance that an attack kills. It goes on rising with the shortfall: they may yet err."""
    blur = 0.1 + 0.25 * (attack.moves - 1)
    blur += 0 if state.visible[attack.tile] else 0.2 * attack.excess
    peril = 0.0
    for on_route in (False, True):
        gather_against(state, attack, on_route, attack.moves - 1)
        short = attack.excess - 0.5 - state.tree.table[0, attack.moves - 1]
        if not on_route:
            attack.slack = -short
        trust = state.weights.attack_route_trust
        share = trust if on_route else 1 - trust
        tail = 0.3 * max(0, short + 2) / (short + 22 if short > -2 else 1)
        peril += share * (0.7 * sigmoid(short / blur) + tail)
        if short < -2 - 4 * blur:
            break
    return peril


@kernel
def gather_against(state: State, attack: Record, on_route: bool, moves: int) -> None:
    """Gather the army that can reach our general in `moves`, or else get in the attack's way."""
    merit = state.scratch
    for tile in range(state.tiles + 1):
        side = state.side[tile]
        merit[tile] = state.force[tile] - 1 if side == MINE else -state.force[tile] - 1
        merit[tile] *= side != ALLY
        tile_cost = 1000 - int(10 * max(-1000.0, min(merit[tile], 50.0)))
        state.tile_cost[tile] = IMPASSABLE if side == WALL else tile_cost
    start_tree(state, state.home)
    for index in range(attack.length - 1):
        tile = attack.route[index]
        merit[tile] = min(0, merit[tile])  # Its army is already in the attacker's way.
        if on_route:  # We can still hit a stack in the half-turn in which it leaves a tile.
            early = max(0, attack.length - 2 - index)
            add_root(state, tile, early, 1000 * early)
    grow_tree(state, state.tile_cost, moves)
    solve_knapsack(state, merit, moves)
