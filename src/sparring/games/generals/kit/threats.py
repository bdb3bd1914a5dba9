"""How close the enemy army that we know of is to taking our general."""

import math

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.engine.layout import NOWHERE, Record
from sparring.games.generals.kit.belief.board import defenceless, garrison, growth, hostile
from sparring.games.generals.kit.gather import (
    find_gathers,
    moves_needed,
    pick_gather,
    solve_knapsack,
)
from sparring.games.generals.kit.maths import clamp, sigmoid
from sparring.games.generals.kit.paths import (
    CHEAPEST,
    DIRECT,
    FASTEST,
    IMPASSABLE,
    add_root,
    grow_tree,
    price_steps,
    start_tree,
)
from sparring.games.generals.kit.state import ALLY, ENEMY, MINE, WALL, State

REACH = 16
"""Attacks of more moves than this are not looked for."""
ANY_TEAM = -1


@kernel
def assess(state: State, threat: Record, route_trust: float) -> None:
    """Find the worst attack that kills if we wait, and its peril if we do so for one half-turn.

    `route_trust` is the chance that it keeps to its route when we step into its way.
    """
    threat.tile, threat.peril, threat.excess, threat.moves, threat.reach = NOWHERE, 0, 0, 0, 0
    threat.slack = _rough_slack(state, ANY_TEAM)
    if threat.slack > 0:
        return
    threat.slack = math.inf
    for player in range(state.players):
        team, new = state.stats[player].team, hostile(state, player)
        for earlier in range(player):
            new &= state.stats[earlier].team != team
        slack = _rough_slack(state, team) if new else math.inf
        if slack > 0:
            threat.slack = min(threat.slack, slack)
        else:
            _assess_team(state, threat, team, route_trust)


@kernel
def _rough_slack(state: State, team: int) -> float:
    """Our general's army, less all of the team's that could arrive. Above 0, it is safe."""
    nearby = 0.0
    for tile in range(state.tiles):
        if state.home_steps[tile] <= REACH and _of_team(state, tile, team) and _known(state, tile):
            nearby += max(0, state.force[tile] - 1 - 0.5 * state.home_steps[tile])
    held = state.force[state.home] * (not defenceless(state, REACH))
    return float(held - nearby + 1e6 * (nearby == 0))


@kernel
def _assess_team(state: State, threat: Record, team: int, route_trust: float) -> None:
    """Enemies of each other cannot join their armies, and must fight through each other's land."""
    threat.reach = max(threat.reach, 2)
    for step_cost in (FASTEST, DIRECT, CHEAPEST):
        price_attack(state, team)
        for index in range(find_attacks(state, threat, step_cost, REACH)):
            attack = state.attack[index]
            error = 0 if state.visible[attack.tile] else 0.2 * attack.excess
            attack.peril = peril(state, attack, attack.moves - 1, route_trust, error)
            threat.slack = min(threat.slack, attack.slack)
            threat.reach = max(threat.reach, attack.moves)
            if attack.peril > threat.peril:
                threat.tile, threat.moves, threat.length = attack.tile, attack.moves, attack.length
                threat.excess, threat.peril = attack.excess, attack.peril
                for step in range(attack.length):
                    threat.route[step] = attack.route[step]


@kernel
def assess_after(
    state: State, threat: Record, source: int, target: int, sent: int, route_trust: float
) -> None:
    """`assess`, once we have moved `sent` armies. From a tile to itself, they are spent."""
    before, held, side = state.force[source], state.force[target], state.side[target]
    if side in (MINE, ALLY):  # An ally's tile becomes ours, unless it is their general.
        state.force[target] = held + sent
        taken = state.stats[state.owner[target]].general != target
    else:
        state.force[target], taken = abs(held - sent), sent > held
    state.side[target] = MINE if taken else side
    state.force[source] = before - sent
    assess(state, threat, route_trust)
    state.force[source], state.force[target], state.side[target] = before, held, side


@inlined
def _of_team(state: State, tile: int, team: int) -> bool:
    if state.side[tile] != ENEMY:
        return False
    owner = state.fog_stack.owner if tile == state.fog_stack.closest else state.owner[tile]
    return bool(team < 0 or team == state.stats[owner].team)


@inlined
def _known(state: State, tile: int) -> bool:
    owner = state.owner[tile]
    if tile == state.fog_stack.closest:
        return True
    return bool(state.visible[tile] and owner >= 0 and state.stats[owner].alive)


@kernel
def price_attack(state: State, team: int) -> None:
    """Fill `scratch` with what a stack of that team's gains by passing through each tile."""
    for tile in range(state.tiles + 1):
        force = state.force[tile]
        theirs = _of_team(state, tile, team)
        state.scratch[tile] = (force - 1) * _known(state, tile) if theirs else -force - 1


@kernel
def find_attacks(state: State, threat: Record, step_cost: int, reach: int) -> int:
    """Their gathers onto our general: the first that kills, and a slower one with more to spare.

    Call it after `price_attack`. They are left in `state.attack`, and their number is returned.
    """
    price_steps(state, state.scratch, step_cost)
    find_gathers(state, state.home, state.tile_cost, state.scratch, reach)
    found, best = 0, -math.inf
    for budget in range(1, reach + 1):
        spare = state.tree.table[0, budget] - garrison(state, state.home, budget)
        if budget == reach and found == 0:
            threat.slack, threat.reach = min(threat.slack, -spare - growth(state, budget)), reach
        if spare <= 0 or spare - 2 * budget <= best:
            continue
        found, best = min(found + 1, 2), spare - 2 * budget
        read_attack(state, state.attack[found - 1], budget, spare)
    return found


@kernel
def read_attack(state: State, attack: Record, moves: int, excess: float) -> None:
    """Fill in `attack` from the table of their gathers. Its route is that of its largest stack."""
    pick_gather(state, moves)
    stack = state.gather.tile[0]
    for tile in state.gather.tile[: state.gather.moves]:
        if state.scratch[tile] > state.scratch[stack]:
            stack = tile
    attack.tile, attack.moves, attack.excess, attack.length = stack, moves, excess, 0
    while stack != NOWHERE:
        attack.route[attack.length] = stack
        attack.length += 1
        stack = state.tree.parent[stack]


@kernel
def peril(state: State, attack: Record, moves: int, route_trust: float, error: float) -> float:
    """The chance that an attack kills, if we have `moves`, and its army is known within `error`.

    It goes on rising with the shortfall: they may yet err.
    """
    blur, chance = 0.1 + 0.25 * (attack.moves - 1) + error, 0.0
    for on_route in (False, True):
        gather_against(state, attack, on_route, moves)
        short = attack.excess - 0.5 - state.tree.table[0, moves]
        if not on_route:
            attack.slack = -short
        share = route_trust if on_route else 1 - route_trust
        tail = 0.3 * max(0, short + 2) / (short + 22 if short > -2 else 1)
        chance += share * (0.7 * sigmoid(short / blur) + tail)
        if short < -2 - 4 * blur:
            break
    return chance


@kernel
def find_defence(state: State, attack: Record) -> bool:
    """Leave in `state.gather` the shortest one that stops `attack`, or else the largest.

    Army that reaches our general is preferred, since no attack can go round it. Returns whether
    the gather is enough.
    """
    for on_route in (False, True):
        gather_against(state, attack, on_route, attack.moves)
        pick_gather(state, moves_needed(state, attack.excess, attack.moves))
        if state.tree.table[0, attack.moves] >= attack.excess:
            return True
    return False


@kernel
def gather_against(state: State, attack: Record, on_route: bool, moves: int) -> None:
    """Gather the army that can reach our general in `moves`, or else get in the attack's way."""
    merit = state.scratch
    for tile in range(state.tiles + 1):
        side = state.side[tile]
        merit[tile] = state.force[tile] - 1 if side == MINE else -state.force[tile] - 1
        merit[tile] *= side != ALLY
        fight = min(1000.0, max(0.0, -merit[tile]))  # Ten lost on the way weigh as a step.
        tile_cost = 1000 + int(100 * fight - 10 * clamp(merit[tile], 0.0, 50.0))
        state.tile_cost[tile] = IMPASSABLE if side == WALL else tile_cost
    shelters = not defenceless(state, attack.moves)  # Else only a fight on the way can stop it.
    start_tree(state, state.home if shelters else NOWHERE)
    for index in range(attack.length - 1):
        tile = attack.route[index]
        merit[tile] = min(0, merit[tile])  # Its army is already in the attacker's way.
        if on_route or not shelters:  # We can still hit a stack as it leaves a tile.
            early = max(0, attack.length - 2 - index)
            add_root(state, tile, early, 1000 * early)
    if not shelters:
        state.tile_cost[state.home] = IMPASSABLE
    grow_tree(state, state.tile_cost, moves)
    solve_knapsack(state, merit, moves)
