"""Taking land: the walk, by any of our stacks, that is worth the most for each move."""

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.bots.partners.mind import (
    FAR,
    FOE,
    FREE,
    MINE,
    WALL,
    Step,
    garrisoned,
    send,
)
from sparring.games.generals.engine.layout import CITY, DESERT, NOWHERE, SWAMP, Record
from sparring.games.generals.engine.turn import CYCLE

_STACKS = 4
_LONGEST_WALK = 16
_SETUP = 0.25  # Added to each walk's length, so that a long walk beats an equally rich short one.
_MOMENTUM = 1.09  # Favours the stack that moved last.
_LATE = 0.25  # The share of its worth that land keeps if it is taken after the coming bonus.
_ARMY_WORTH = 0.2  # In land, when choosing between two ways to one tile.
_CITY_WORTH = 25.0
_DOORSTEP = 4  # Enemy land this close to our general is worth more.


@kernel
def raid(mind: Record, least: float, leash: int) -> Step:
    """The first move of the best walk, if that yields `least` a move.

    Neutral land is worth 1. Land more than `leash` steps from home is worth little.
    """
    for tile in range(mind.tiles):
        mind.prize[tile] = _prize(mind, tile, leash)
    step, best = 0, least / (1 + _SETUP)
    for tile in range(mind.tiles):
        for way in range(4 if mind.side[tile] == MINE and mind.gain[tile] > 0 else 0):
            near = mind.near[tile, way]
            left = mind.gain[tile] + mind.gain[near]
            rate = mind.prize[near] / (1 + _SETUP) - 1e-4 * min(left, 100)
            if left >= 0 and rate > best:
                step, best = send(mind, tile, near), rate
    ceiling = 1 << 62
    for _ in range(_STACKS):
        stack, rank = NOWHERE, 2 << 16
        for tile in range(mind.tiles):
            if mind.side[tile] == MINE and rank < mind.gain[tile] << 16 | tile < ceiling:
                stack, rank = tile, mind.gain[tile] << 16 | tile
        if stack == NOWHERE:
            break
        ceiling = rank
        onward, rate = _best_walk(mind, stack)
        rate *= _MOMENTUM if stack == mind.last else 1.0
        if rate > best:
            step, best = send(mind, stack, onward), rate
    return step


@inlined
def _prize(mind: Record, tile: int, leash: int) -> float:
    side, labels, depth = mind.side[tile], mind.labels[tile], mind.depth[tile]
    if side not in (FREE, FOE) or labels & (SWAMP | DESERT) or garrisoned(mind, tile):
        return 0.0
    if labels & CITY:
        return _CITY_WORTH
    prize: float = 1.0 + 0.05 * (mind.seen[tile] == NOWHERE)
    if side == FOE:
        prize = mind.bite * (1 + 0.5 * max(0, _DOORSTEP + 1 - depth))
        prize += 0.02 * min(mind.army[tile], 20) * mind.visible[tile]
    if not mind.found:
        prize += mind.curiosity * mind.hunch[tile]
    return prize if depth <= leash else 0.3 * prize


@kernel
def _best_walk(mind: Record, stack: int) -> tuple[int, float]:
    """The first tile of the best direct walk from `stack`, and the walk's worth a move."""
    for tile in range(mind.tiles + 1):
        mind.steps[tile] = FAR
    mind.order[0], mind.steps[stack] = stack, 0
    mind.haul[stack], mind.worth[stack] = mind.gain[stack], 0.0
    in_time = CYCLE - mind.turn % CYCLE
    first, best, done, count = stack, 0.0, 0, 1
    while done < count:
        tile = mind.order[done]
        done += 1
        steps = mind.steps[tile] + 1
        rate = mind.worth[tile] / (steps - 1 + _SETUP)
        if rate > best:
            first, best = mind.parent[tile], rate
        for way in range(4 if steps <= _LONGEST_WALK and mind.haul[tile] > 0 else 0):
            near = mind.near[tile, way]
            if mind.steps[near] < steps or mind.side[near] == WALL or garrisoned(mind, near):
                continue
            haul = mind.haul[tile] + mind.gain[near]
            worth = mind.worth[tile] + mind.prize[near] * (1.0 if steps <= in_time else _LATE)
            if haul < 0:
                continue
            if mind.steps[near] == FAR:
                mind.order[count] = near
                count += 1
            elif worth - mind.worth[near] <= _ARMY_WORTH * (mind.haul[near] - haul):
                continue
            mind.steps[near], mind.haul[near], mind.worth[near] = steps, haul, worth
            mind.parent[near] = near if steps == 1 else mind.parent[tile]
    return first, best
