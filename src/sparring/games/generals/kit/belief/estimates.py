"""From beliefs to one board to plan on: where to aim, and the army to expect on each tile."""

import math

from sparring.core.kernels import kernel
from sparring.games.generals.engine.layout import NOWHERE
from sparring.games.generals.kit.belief.board import produces
from sparring.games.generals.kit.paths import IMPASSABLE, measure, passable
from sparring.games.generals.kit.state import ALLY, ENEMY, FREE, MINE, SWAMP, WALL, State

_FRESH = 6
"""For this many half-turns, a stack that went into the fog is treated as if we saw it."""


@kernel
def estimate(state: State) -> None:
    _take_aim(state)
    _estimate_forces(state)
    _place_fog_stack(state)
    _count_gains(state)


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
def _count_gains(state: State) -> None:
    for tile in range(state.tiles):
        side, force = state.side[tile], state.force[tile]
        if side == MINE:
            gain = force - 1
            walk_cost = 30 if gain < 1 else 20 - int(min(gain, 8))
        elif side == ALLY:
            gain, walk_cost = 0.0, 60
        else:
            gain = -force - 1
            walk_cost = 35 + int(5 * min(force, 1000)) if side != WALL else IMPASSABLE
        if state.ground[tile] == SWAMP:
            gain, walk_cost = gain - (side != MINE), walk_cost + 30
        state.gain[tile], state.walk_cost[tile] = gain, walk_cost
    state.walk_cost[state.tiles] = IMPASSABLE
