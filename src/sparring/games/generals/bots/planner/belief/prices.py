"""Pricing the board for this half-turn: what army is worth, and what each tile is worth to take."""

import math

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.engine.layout import NOWHERE
from sparring.games.generals.engine.turn import CYCLE
from sparring.games.generals.kit.belief.board import count_players, hostile
from sparring.games.generals.kit.maths import clamp
from sparring.games.generals.kit.paths import passable, spread
from sparring.games.generals.kit.state import (
    ALLY,
    CITY,
    DESERT,
    ENEMY,
    FAR,
    FREE,
    MINE,
    SWAMP,
    State,
)


@kernel
def price_board(state: State) -> None:
    weights = state.weights
    odds = clamp(state.winning, 0.15, 0.85)
    state.win = weights.win * (0.5 / odds) ** weights.odds_sensitivity
    state.loss = weights.loss * (0.5 / (1 - odds)) ** weights.odds_sensitivity
    exponent = weights.stack_army_phase * (state.turn % CYCLE / CYCLE - 0.5)
    exponent += weights.stack_army_lead * (2 * odds - 1)
    exponent += weights.stack_army_age * (min(state.turn, 500) / 250 - 1)
    state.stack_army = weights.stack_army * math.exp(exponent)
    enemies, state.allies = count_players(state)
    state.bystanders = max(0, enemies - 1)
    if state.bystanders:
        state.win *= weights.crowd_win
        state.stack_army *= weights.crowd_stack_army
    ours = state.stats[state.me]
    loose = min(4, ours.army / ours.land - 2)
    state.move_price = weights.move_price + weights.move_price_growth * loose
    _price_tiles(state)
    for tile in range(state.tiles):
        capturable = state.side[tile] in (FREE, ENEMY) and passable(state, tile)
        state.edge_steps[tile] = 0 if capturable and state.ground[tile] != SWAMP else FAR
    spread(state, state.edge_steps, False)
    _measure_allies(state)


@inlined
def army_value(state: State, tile: int, army: float) -> float:
    """The value of having `army` on `tile`. It is convex, which is what makes gathering pay."""
    movable = max(0.0, army - 1)
    half = state.weights.half_value_stack
    return float(state.place_value[tile] * movable * movable / (movable + half))


@kernel
def _measure_allies(state: State) -> None:
    for tile in range(state.tiles):
        state.ally_steps[tile] = FAR
    for player in range(state.players if state.allies else 0):
        general = state.stats[player].general
        if player != state.me and general != NOWHERE and not hostile(state, player):
            state.ally_steps[general] = 0
    if state.allies:
        spread(state, state.ally_steps, False)


@kernel
def _price_tiles(state: State) -> None:
    weights = state.weights
    span = min(state.home_steps[state.aim], 60) + 10
    for tile in range(state.tiles):
        discount = weights.rear_discount * min(1.2, state.aim_steps[tile] / span)
        state.place_value[tile] = state.stack_army * (1 - discount)
        state.army_value[tile] = state.worth[tile] = state.guard[tile] = 0
        state.merit[tile] = state.gain[tile]
        if state.side[tile] == MINE:
            state.army_value[tile] = army_value(state, tile, state.force[tile])
        elif state.side[tile] != ALLY:
            state.worth[tile] = _worth(state, tile)


@inlined
def _worth(state: State, tile: int) -> float:
    weights, ground, theirs = state.weights, state.ground[tile], state.enemy_chance[tile]
    if ground in (SWAMP, DESERT):
        return 0.0
    theirs *= weights.crowd_enemy_land if state.bystanders else 1
    worth = 1 + theirs * (weights.enemy_land - 1)
    if state.side[tile] == ENEMY:
        steps = min(state.home_steps[tile], state.ally_steps[tile] + 2)
        worth += weights.enemy_near_home * max(0, 1 - steps / 7)
        worth += weights.enemy_city * (ground == CITY)
    return float(worth)
