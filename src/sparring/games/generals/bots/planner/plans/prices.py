"""Pricing the board for this half-turn: what each tile costs to cross, and is worth to take."""

import math

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.bots.planner.basics import clamp, measure, passable, spread
from sparring.games.generals.bots.planner.belief.memory import hostile, produces
from sparring.games.generals.bots.planner.plans.gather import IMPASSABLE
from sparring.games.generals.bots.planner.state import (
    ALLY,
    CITY,
    DESERT,
    ENEMY,
    FAR,
    FREE,
    MINE,
    SWAMP,
    WALL,
    State,
)
from sparring.games.generals.engine.layout import NOWHERE
from sparring.games.generals.engine.turn import CYCLE

_FRESH = 6
"""For this many half-turns, a stack that went into the fog is treated as if we saw it."""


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
    state.bystanders = 0
    for player in range(state.players):
        enemy = hostile(state, player) and state.stats[player].alive
        state.bystanders += enemy and player != state.rival
    if state.bystanders:
        state.win *= weights.crowd_win
        state.stack_army *= weights.crowd_stack_army
    ours = state.stats[state.me]
    loose = min(4, ours.army / ours.land - 2)
    state.move_price = weights.move_price + weights.move_price_growth * loose
    _take_aim(state)
    _estimate_forces(state)
    _place_fog_stack(state)
    _price_tiles(state)


@inlined
def army_value(state: State, tile: int, army: float) -> float:
    """The value of having `army` on `tile`. It is convex, which is what makes gathering pay."""
    movable = max(0.0, army - 1)
    half = state.weights.half_value_stack
    return float(state.place_value[tile] * movable * movable / (movable + half))


@kernel
def _take_aim(state: State) -> None:
    """Aim at the thickest patch of belief, or, with none left, at the nearest enemy land."""
    chance, best, best_mass = state.chance, state.home, -math.inf
    for tile in range(state.tiles):
        mass = -1e-5 * state.home_steps[tile] - (state.side[tile] != ENEMY)
        if chance[tile] > 0:
            mass = 1 + chance[tile]
            for direction in range(4):
                near = state.near[tile, direction]
                mass += chance[near] + chance[state.near[near, (2, 3, 1, 0)[direction]]]
            mass += 0.3 * (mass - 1) * (tile == state.aim)
        if mass > best_mass and passable(state, tile):
            best, best_mass = tile, mass
    state.aim = best
    measure(state, state.aim_steps, best, False)
    for tile in range(state.tiles):
        capturable = state.side[tile] in (FREE, ENEMY) and passable(state, tile)
        state.edge_steps[tile] = 0 if capturable and state.ground[tile] != SWAMP else FAR
    spread(state, state.edge_steps, False)


@kernel
def _estimate_forces(state: State) -> None:
    theirs = state.stats[state.rival]
    state.loose = max(0, theirs.hidden_army - state.hidden_stack) / max(1, theirs.hidden_land)
    typical = 1 + state.loose
    for tile in range(state.tiles):
        force = max(0.0, float(state.army[tile]))  # A custom map may hold negative garrisons.
        if state.visible[tile] or state.side[tile] == WALL:
            pass
        elif state.side[tile] == FREE:
            force += state.enemy_chance[tile] * typical
        elif produces(state, tile):
            stats = state.stats[state.owner[tile]]
            usual = state.garrison if tile == theirs.general else min(force, typical + 12)
            trust = math.exp((state.seen_at[tile] - state.turn) / 20)
            force = min(trust * force + (1 - trust) * usual, stats.hidden_army + 1)
        else:
            force = min(force, 2 * typical)
        state.force[tile] = force


@kernel
def _place_fog_stack(state: State) -> None:
    """Suppose the worst of a stack in the fog: that it has been walking toward our general."""
    fog_stack = state.fog_stack
    fog_stack.closest = NOWHERE
    if fog_stack.tile == NOWHERE:
        return
    age = state.turn - fog_stack.turn
    measure(state, state.steps, fog_stack.tile, True)
    for tile in range(state.tiles):
        could = state.steps[tile] <= age + state.visible[fog_stack.tile] and not state.visible[tile]
        closest = fog_stack.closest
        if could and (closest == NOWHERE or state.home_steps[tile] < state.home_steps[closest]):
            fog_stack.closest = tile
    if fog_stack.closest != NOWHERE and age < _FRESH:
        state.side[fog_stack.closest] = ENEMY
        state.force[fog_stack.closest] = max(state.force[fog_stack.closest], fog_stack.army - age)


@kernel
def _price_tiles(state: State) -> None:
    weights = state.weights
    span = min(state.home_steps[state.aim], 60) + 10
    for tile in range(state.tiles):
        side, force, ground = state.side[tile], state.force[tile], state.ground[tile]
        discount = weights.rear_discount * min(1.2, state.aim_steps[tile] / span)
        state.place_value[tile] = state.stack_army * (1 - discount)
        state.army_value[tile] = state.worth[tile] = state.guard[tile] = 0
        if side == MINE:
            gain = force - 1
            state.army_value[tile] = army_value(state, tile, force)
            walk_cost = 30 if gain < 1 else 20 - int(min(gain, 8))
        elif side == ALLY:
            gain, walk_cost = 0.0, 60
        else:
            gain = -force - 1
            walk_cost = 35 + int(5 * min(force, 1000)) if side != WALL else IMPASSABLE
            state.worth[tile] = _worth(state, tile)
        if ground == SWAMP:
            gain, walk_cost = min(gain, gain - (side != MINE)), walk_cost + 30
        state.gain[tile] = state.merit[tile] = gain
        state.walk_cost[tile] = walk_cost
    state.walk_cost[state.tiles] = IMPASSABLE


@inlined
def _worth(state: State, tile: int) -> float:
    weights, ground, theirs = state.weights, state.ground[tile], state.enemy_chance[tile]
    if ground in (SWAMP, DESERT):
        return 0.0
    worth = 1 + theirs * (weights.enemy_land - 1)
    if state.side[tile] == ENEMY:
        worth += weights.enemy_near_home * max(0, 1 - state.home_steps[tile] / 7)
        worth += weights.enemy_city * (ground == CITY)
    return float(worth)
