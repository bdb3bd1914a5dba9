"""A beam search for the most rewarding walk of one stack."""

import math

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.bots.planner.plans.expansion import scouting_value
from sparring.games.generals.bots.planner.state import BEAM, HUNTING, SETTLING
from sparring.games.generals.engine.layout import NOWHERE
from sparring.games.generals.kit.state import WALL, State

_DETOUR_COST = 0.4
"""What a step away from the nearest land to take counts against a walk that is not yet done."""
_HUNTING_PULL = 2.5


@kernel
def search_walk(state: State, start: int, army: float, longest: int, style: int) -> None:
    """Leave the walk in `state.walk`. It never crosses itself, and never loses a fight."""
    beam, weights = state.walk.beam, state.weights
    root = beam[0]
    root.tile, root.before, root.army, root.value, root.trail = start, NOWHERE, army, 0, _bit(start)
    army_price = state.stack_army * army / (army + weights.half_value_stack)
    kill = state.win * min(1.0, 0.25 * army / state.garrison)
    pull = (
        _HUNTING_PULL if style == HUNTING else 0 if style == SETTLING else weights.pull_to_general
    )
    kill *= style != SETTLING
    best, best_value, width = 0, -math.inf, 1
    for depth in range(longest):
        count = 0
        for index in range(depth * BEAM, depth * BEAM + width):
            step = beam[index]
            for direction in range(4):
                tile = state.near[step.tile, direction]
                left = step.army + state.gain[tile]
                if state.side[tile] == WALL or left < 1 or step.army < 2:
                    continue
                if step.trail & _bit(tile) and _crosses(state, index, tile):
                    continue
                sight, find = scouting_value(state, tile, direction)
                value = step.value + state.worth[tile] + sight + kill * find * left / army
                value += army_price * state.gain[tile] - state.army_value[tile]
                promise = pull * state.aim_steps[tile] + _DETOUR_COST * state.edge_steps[tile]
                count = _keep(state, depth + 1, count, index, tile, left, value, value - promise)
        for index in range((depth + 1) * BEAM, (depth + 1) * BEAM + count):
            value = beam[index].rank - 0.5 * state.move_price * depth
            if value > best_value:
                best, best_value = index, value
        width = count
    _trace(state, best)


@inlined
def _bit(tile: int) -> int:
    """`trail` is a Bloom filter of a walk's tiles."""
    return 1 << (tile * 40503 >> 7 & 63)


@inlined
def _crosses(state: State, index: int, tile: int) -> bool:
    while index != NOWHERE and state.walk.beam[index].tile != tile:
        index = state.walk.beam[index].before
    return index != NOWHERE


@inlined
def _keep(
    state: State,
    depth: int,
    count: int,
    before: int,
    tile: int,
    army: float,
    value: float,
    rank: float,
) -> int:
    """Keep the best walk to each tile, and the best `BEAM` of those. Returns how many are kept."""
    beam, first = state.walk.beam, depth * BEAM
    slot = first
    for index in range(first, first + count):
        if beam[index].tile == tile:
            slot = index
            break
        if beam[index].rank < beam[slot].rank:
            slot = index
    else:
        if count < BEAM:
            slot, count = first + count, count + 1
            beam[slot].rank = -math.inf
    step = beam[slot]
    if rank > step.rank:
        step.tile, step.before, step.army, step.value, step.rank = tile, before, army, value, rank
        step.trail = beam[before].trail | _bit(tile)
    return count


@kernel
def _trace(state: State, index: int) -> None:
    walk = state.walk
    walk.length = index // BEAM
    for depth in range(walk.length - 1, -1, -1):
        step = walk.beam[index]
        index = step.before
        walk.tile[depth] = step.tile
        for direction in range(4):
            if state.near[walk.beam[index].tile, direction] == step.tile:
                walk.sight[depth], walk.find[depth] = scouting_value(state, step.tile, direction)
