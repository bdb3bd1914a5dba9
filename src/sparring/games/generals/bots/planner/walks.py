"""A beam search for the most rewarding walk of one stack."""

import math

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.bots.planner.expansion import prospect
from sparring.games.generals.bots.planner.mind import BEAM, WALL, Mind
from sparring.games.generals.engine.layout import NOWHERE

_STRAY = 0.4
"""What a step away from the nearest land to take counts against a walk that is not yet done."""


@kernel
def search_walk(mind: Mind, start: int, army: float, longest: int) -> None:
    """Leave the walk in `mind.walk`. It never crosses itself, and never loses a fight."""
    beam, weights = mind.walk.beam, mind.weights
    root = beam[0]
    root.tile, root.before, root.army, root.value, root.trail = start, NOWHERE, army, 0, _bit(start)
    army_price = mind.muster * army / (army + weights.critical_mass)
    kill = mind.win * min(1.0, 0.25 * army / mind.garrison)
    best, best_value, width = 0, -math.inf, 1
    for depth in range(longest):
        count = 0
        for index in range(depth * BEAM, depth * BEAM + width):
            step = beam[index]
            for direction in range(4):
                tile = mind.near[step.tile, direction]
                left = step.army + mind.gain[tile]
                if mind.side[tile] == WALL or left < 1 or step.army < 2:
                    continue
                if step.trail & _bit(tile) and _crosses(mind, index, tile):
                    continue
                sight, find = prospect(mind, tile, direction)
                value = step.value + mind.worth[tile] + sight + kill * find * left / army
                value += army_price * mind.gain[tile] - mind.poise[tile]
                promise = weights.lure * mind.aim_steps[tile] + _STRAY * mind.edge_steps[tile]
                count = _keep(mind, depth + 1, count, index, tile, left, value, value - promise)
        for index in range((depth + 1) * BEAM, (depth + 1) * BEAM + count):
            value = beam[index].rank - 0.5 * mind.move_price * depth
            if value > best_value:
                best, best_value = index, value
        width = count
    _trace(mind, best)


@inlined
def _bit(tile: int) -> int:
    """`trail` is a Bloom filter of a walk's tiles."""
    return 1 << (tile * 40503 >> 7 & 63)


@inlined
def _crosses(mind: Mind, index: int, tile: int) -> bool:
    while index != NOWHERE and mind.walk.beam[index].tile != tile:
        index = mind.walk.beam[index].before
    return index != NOWHERE


@inlined
def _keep(
    mind: Mind,
    depth: int,
    count: int,
    before: int,
    tile: int,
    army: float,
    value: float,
    rank: float,
) -> int:
    """Keep the best walk to each tile, and the best `BEAM` of those. Returns how many are kept."""
    beam, first = mind.walk.beam, depth * BEAM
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
def _trace(mind: Mind, index: int) -> None:
    walk = mind.walk
    walk.length = index // BEAM
    for depth in range(walk.length - 1, -1, -1):
        step = walk.beam[index]
        index = step.before
        walk.tile[depth] = step.tile
        for direction in range(4):
            if mind.near[walk.beam[index].tile, direction] == step.tile:
                walk.sight[depth], walk.find[depth] = prospect(mind, step.tile, direction)
