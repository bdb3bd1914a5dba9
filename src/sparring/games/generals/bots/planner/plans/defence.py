"""Plans that keep our general and our land: blocks, interceptions, and a reserve at home."""

import math

from sparring.core.kernels import kernel
from sparring.games.generals.bots.planner.plans.proposals import (
    end_value,
    price_gather,
    propose,
    propose_gather,
    score,
)
from sparring.games.generals.bots.planner.state import DEFEND, GUARD, INTERCEPT
from sparring.games.generals.engine.layout import NOWHERE
from sparring.games.generals.kit.belief.board import produces
from sparring.games.generals.kit.gather import find_gathers, moves_needed
from sparring.games.generals.kit.state import ENEMY, MINE, WALL, State
from sparring.games.generals.kit.threats import assess, gather_against

_LONGEST_CHASE = 12
_LONGEST_GUARD = 20
_INVADER = 6
_NEGLIGIBLE = 0.005


@kernel
def defend(state: State) -> None:
    assess(state, state.threat, state.weights.attack_route_trust)
    if state.threat.peril > _NEGLIGIBLE:
        _block(state)
    _intercept(state)
    if state.risk > 0.5:
        _guard(state)


@kernel
def _block(state: State) -> None:
    """These earn nothing of themselves. Selection credits them with the peril that they end."""
    threat = state.threat
    for on_route in (False, True):
        gather_against(state, threat, on_route, threat.moves)
        enough = max(1, moves_needed(state, threat.excess, threat.moves))
        for budget in (enough, max(enough, threat.moves)):
            price_gather(state, budget)
            if state.gather.moves:
                propose_gather(state, DEFEND, 0.0, 1)
                _offer_far_stack(state)
    for direction in range(4):
        for target in (threat.tile, state.home):
            source = state.near[target, direction]
            if state.side[source] == MINE and state.army[source] > 1:
                propose(state, DEFEND, source, target, 0.0, 1)


@kernel
def _offer_far_stack(state: State) -> None:
    stack = state.gather.heaviest
    if stack != state.gather.source and state.side[stack] == MINE and state.army[stack] > 1:
        propose(state, DEFEND, stack, state.tree.parent[stack], 0.0, 1)


@kernel
def _intercept(state: State) -> None:
    """Meet the largest invader early, from the side of our general."""
    invader, urgency = NOWHERE, 0.0
    for tile in range(state.tiles):
        if state.side[tile] == ENEMY and state.visible[tile] and state.army[tile] >= _INVADER:
            depth = state.aim_steps[tile] / (state.aim_steps[tile] + state.home_steps[tile] + 1)
            size = state.army[tile] * (0.4 + depth)
            if size > urgency and not produces(state, tile):
                invader, urgency = tile, size
    if invader == NOWHERE:
        return
    for tile in range(state.tiles + 1):
        outer = state.side[tile] != WALL and state.home_steps[tile] > state.home_steps[invader]
        state.tile_cost[tile] = state.walk_cost[tile] + 12 * outer
    find_gathers(state, invader, state.tile_cost, state.gain, _LONGEST_CHASE)
    gather, size = state.gather, state.force[invader]
    best, best_budget, best_value = -math.inf, 0, 0.0
    for budget in range(1, _LONGEST_CHASE + 1):
        if state.tree.table[0, budget] <= state.tree.table[0, budget - 1]:
            continue
        price_gather(state, budget)
        killed = min(gather.army, size)
        value = state.weights.invader_damage * killed * urgency / size / (1 + 0.04 * budget)
        value *= state.weights.crowd_stack_army if state.bystanders else 1
        value += (
            state.gather_land
            - state.gather_army_value
            + state.worth[invader] * (gather.army > size)
        )
        value += end_value(state, invader, gather.army - killed, state.gather_guard, gather.moves)
        merit = score(state, value, gather.moves)
        if merit > best:
            best, best_budget, best_value = merit, budget, value
    if best_budget:
        price_gather(state, best_budget)
        propose_gather(state, INTERCEPT, best_value, gather.moves)


@kernel
def _guard(state: State) -> None:
    """Bring army home against a stack that we cannot see."""
    gather, home = state.gather, state.home
    find_gathers(state, home, state.walk_cost, state.merit, _LONGEST_GUARD)
    best, best_budget, best_value = -math.inf, 0, 0.0
    for budget in range(1, _LONGEST_GUARD + 1):
        price_gather(state, budget)
        if gather.moves == budget:
            value = state.gather_land - state.gather_army_value - state.army_value[home]
            army, guard = state.force[home] + gather.army, state.gather_guard + state.guard[home]
            value += end_value(state, home, army, guard, budget)
            merit = score(state, value, budget)
            if merit > best:
                best, best_budget, best_value = merit, budget, value
    if best_budget:
        price_gather(state, best_budget)
        propose_gather(state, GUARD, best_value, gather.moves)
