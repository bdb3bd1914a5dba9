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
from sparring.games.generals.bots.planner.state import BLOCKING, DEFEND, GUARD, INTERCEPT, USUAL
from sparring.games.generals.engine.layout import NOWHERE
from sparring.games.generals.kit.belief.board import produces
from sparring.games.generals.kit.gather import find_gathers, moves_needed
from sparring.games.generals.kit.state import ENEMY, MINE, WALL, State
from sparring.games.generals.kit.threats import assess, gather_against

_LONGEST_CHASE = 12
_LONGEST_GUARD = 20
_INVADER = 6
_BLOCK_STEPS = 8
_BLOCK_WORTH = 0.7  # Against a hit: the invader may turn away.
_NEGLIGIBLE, _LOST = 0.005, 0.7
_LAST_RESORT = 2.0  # In tiles: enough to come before idle moves.


@kernel
def defend(state: State) -> None:
    assess(state, state.threat, state.weights.attack_route_trust)
    if state.threat.peril > _NEGLIGIBLE:
        _block(state)
    _intercept(state)
    if state.risk > 0.2:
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
    if threat.peril > _LOST:
        _gather_anyway(state)
    for direction in range(4):
        for target in (threat.tile, state.home):
            source = state.near[target, direction]
            if state.side[source] == MINE and state.army[source] > 1:
                propose(state, DEFEND, source, target, 0.0, 1)


@kernel
def _gather_anyway(state: State) -> None:
    """It is too late if they come straight on. But they may not know the way, or may wait."""
    find_gathers(state, state.home, state.walk_cost, state.gain, _LONGEST_GUARD)
    price_gather(state, moves_needed(state, state.threat.excess, _LONGEST_GUARD))
    if state.gather.moves and state.gather.army >= state.threat.excess:
        propose_gather(state, DEFEND, _LAST_RESORT, 1)


@kernel
def _offer_far_stack(state: State) -> None:
    stack = state.gather.heaviest
    if stack != state.gather.source and state.side[stack] == MINE and state.army[stack] > 1:
        propose(state, DEFEND, stack, state.tree.parent[stack], 0.0, 1)


@kernel
def _intercept(state: State) -> None:
    """Meet each of the two most pressing invaders early, and step into the way of the first."""
    ceiling = math.inf
    for rank in range(2):
        invader, urgency = NOWHERE, 0.0
        for tile in range(state.tiles):
            if state.side[tile] == ENEMY and state.visible[tile] and state.army[tile] >= _INVADER:
                steps = min(state.home_steps[tile], state.ally_steps[tile])
                depth = state.aim_steps[tile] / (state.aim_steps[tile] + steps + 1)
                size = state.army[tile] * (0.4 + depth) + 1e-6 * tile
                if urgency < size < ceiling and not produces(state, tile):
                    invader, urgency = tile, size
        if invader == NOWHERE or (rank and urgency < 0.3 * ceiling):
            return
        ceiling = urgency
        for tile in range(state.tiles + 1):
            outer = state.side[tile] != WALL and state.home_steps[tile] > state.home_steps[invader]
            state.tile_cost[tile] = state.walk_cost[tile] + 12 * outer
        find_gathers(state, invader, state.tile_cost, state.gain, _LONGEST_CHASE)
        _propose_fight(state, invader, urgency, USUAL)
        ahead = _ahead_of(state, invader)
        if rank == 0 and state.army[invader] >= 2 * _INVADER and ahead != NOWHERE:
            find_gathers(state, ahead, state.walk_cost, state.gain, _LONGEST_CHASE)
            _propose_fight(state, invader, _BLOCK_WORTH * urgency, BLOCKING)


@kernel
def _ahead_of(state: State, invader: int) -> int:
    """A tile of ours that lies a few steps ahead of it, on its way to our general."""
    tile, ahead = invader, NOWHERE
    for step in range(_BLOCK_STEPS):
        onward = tile
        for near in state.near[tile]:
            nearer = near < state.tiles and state.home_steps[near] < state.home_steps[tile]
            if nearer and (onward == tile or state.force[near] < state.force[onward]):
                onward = near
        tile = onward
        ahead = tile if state.side[tile] == MINE and (step < 3 or ahead == NOWHERE) else ahead
    return ahead


@kernel
def _propose_fight(state: State, invader: int, urgency: float, style: int) -> None:
    """The gather that scores best, and the best of those that destroy the whole stack."""
    gather, size = state.gather, state.force[invader]
    best = whole = (-math.inf, 0, 0.0)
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
        best = (merit, budget, value) if merit > best[0] else best
        whole = (merit, budget, value) if merit > whole[0] and gather.army >= size else whole
    for _, budget, value in (best, whole if whole[1] != best[1] else (0.0, 0, 0.0)):
        if budget:
            price_gather(state, budget)
            state.plan[propose_gather(state, INTERCEPT, value, gather.moves)].style = style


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
