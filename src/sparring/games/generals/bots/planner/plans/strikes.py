"""Going for a general that we have seen."""

import math

from sparring.core.kernels import kernel
from sparring.games.generals.bots.planner.plans.proposals import (
    end_value,
    price_gather,
    propose_gather,
    score,
)
from sparring.games.generals.bots.planner.plans.raids import their_defence
from sparring.games.generals.bots.planner.state import STRIKE
from sparring.games.generals.engine.layout import NOWHERE
from sparring.games.generals.kit import kills
from sparring.games.generals.kit.belief.board import garrison
from sparring.games.generals.kit.gather import order_gather
from sparring.games.generals.kit.maths import sigmoid
from sparring.games.generals.kit.paths import CHEAPEST, FASTEST
from sparring.games.generals.kit.state import ENEMY, HORIZON, MINE, State

_CERTAINTY = 1000.0
"""A kill that all the army near their general could not stop comes before everything."""
_LONG = 12
"""Beside a strike of more moves than this, a quicker and smaller one is offered."""


@kernel
def strike(state: State) -> None:
    for player in range(state.players):
        general = kills.known_general(state, player)
        if general != NOWHERE:
            kills.count_rescuers(state, general)
            for step_cost in (FASTEST, CHEAPEST):
                kills.gather_onto(state, general, step_cost, HORIZON)
                moves = _propose_best(state, general, HORIZON)
                if moves > _LONG:
                    _propose_best(state, general, 2 * moves // 3)


@kernel
def _propose_best(state: State, general: int, longest: int) -> int:
    """Returns its length."""
    gather, weights = state.gather, state.weights
    best, best_budget, best_value, best_odds = -math.inf, 0, 0.0, 0.0
    for budget in range(1, longest + 1):
        if state.tree.table[0, budget] <= state.tree.table[0, budget - 1]:
            continue
        price_gather(state, budget)
        odds = _odds(state, general)
        failure = state.gather_land - state.gather_army_value
        failure += end_value(state, general, 0, state.gather_guard, gather.moves)
        failure += weights.general_damage * min(gather.army, state.force[general])
        value = odds * state.win + (1 - odds) * failure + _CERTAINTY * (odds == 1)
        merit = score(state, value, gather.moves)
        if merit > best:
            best, best_budget, best_value, best_odds = merit, budget, value, odds
    if best_budget:
        price_gather(state, best_budget)
        plan = state.plan[propose_gather(state, STRIKE, best_value, gather.moves)]
        plan.odds = best_odds
    return best_budget


@kernel
def _odds(state: State, general: int) -> float:
    """The chance that `state.gather` takes the general."""
    if kills.is_certain(state, general):
        return 1.0
    gather = state.gather
    order_gather(state)
    warning, tile = 0, gather.heaviest
    while tile != general:
        warning += warning > 0 or state.side[tile] != MINE or _watched(state, tile)
        tile = state.tree.parent[tile]
    if _watched(state, gather.heaviest):
        warning = gather.moves
    seen, held = state.visible[general], garrison(state, general, gather.moves)
    in_the_way = kills.in_the_way(state)
    unseen = max(0.0, their_defence(state, warning) - 0.5 * warning) * (state.fog_gap <= warning)
    help_in_sight = min(state.around[warning] - in_the_way, state.rescue[warning], 2 * warning)
    help_in_sight = max(0, help_in_sight, state.rescue[warning] - in_the_way)
    guessed = unseen + 0.5 * help_in_sight + held * (not seen)
    margin = gather.army - 0.5 - held - unseen - help_in_sight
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
