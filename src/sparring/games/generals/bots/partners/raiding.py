"""Taking land: the walk, by any of our stacks, that is worth the most for each move."""

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.bots.partners.state import (
    ENEMY,
    FAR,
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
_NEAR_HOME = 4  # Enemy land this close to our general is worth more.


@kernel
def raid(state: Record, least: float, leash: int) -> Step:
    """The first move of the best walk, if that yields `least` a move.

    Neutral land is worth 1. Land more than `leash` steps from home is worth little.
    """
    for tile in range(state.tiles):
        state.prize[tile] = _prize(state, tile, leash)
    step, best = 0, least / (1 + _SETUP)
    for tile in range(state.tiles):
        for direction in range(4 if state.side[tile] == MINE and state.gain[tile] > 0 else 0):
            near = state.near[tile, direction]
            left = state.gain[tile] + state.gain[near]
            rate = state.prize[near] / (1 + _SETUP) - 1e-4 * min(left, 100)
            if left >= 0 and rate > best:
                step, best = send(state, tile, near), rate
    ceiling = 1 << 62
    for _ in range(_STACKS):
        stack, rank = NOWHERE, 2 << 16
        for tile in range(state.tiles):
            if state.side[tile] == MINE and rank < state.gain[tile] << 16 | tile < ceiling:
                stack, rank = tile, state.gain[tile] << 16 | tile
        if stack == NOWHERE:
            break
        ceiling = rank
        onward, rate = _best_walk(state, stack)
        rate *= _MOMENTUM if stack == state.last else 1.0
        if rate > best:
            step, best = send(state, stack, onward), rate
    return step


@inlined
def _prize(state: Record, tile: int, leash: int) -> float:
    side, labels, depth = state.side[tile], state.labels[tile], state.depth[tile]
    if side not in (FREE, ENEMY) or labels & (SWAMP | DESERT) or garrisoned(state, tile):
        return 0.0
    if labels & CITY:
        return _CITY_WORTH
    prize: float = 1.0 + 0.05 * (state.seen[tile] == NOWHERE)
    if side == ENEMY:
        prize = state.enemy_land * (1 + 0.5 * max(0, _NEAR_HOME + 1 - depth))
        prize += 0.02 * min(state.army[tile], 20) * state.visible[tile]
    if not state.found:
        prize += state.curiosity * state.likelihood[tile]
    return prize if depth <= leash else 0.3 * prize


@kernel
def _best_walk(state: Record, stack: int) -> tuple[int, float]:
    """The first tile of the best direct walk from `stack`, and the walk's worth a move."""
    for tile in range(state.tiles + 1):
        state.steps[tile] = FAR
    state.order[0], state.steps[stack] = stack, 0
    state.carried[stack], state.worth[stack] = state.gain[stack], 0.0
    in_time = CYCLE - state.turn % CYCLE
    first, best, done, count = stack, 0.0, 0, 1
    while done < count:
        tile = state.order[done]
        done += 1
        steps = state.steps[tile] + 1
        rate = state.worth[tile] / (steps - 1 + _SETUP)
        if rate > best:
            first, best = state.parent[tile], rate
        for direction in range(4 if steps <= _LONGEST_WALK and state.carried[tile] > 0 else 0):
            near = state.near[tile, direction]
            if state.steps[near] < steps or state.side[near] == WALL or garrisoned(state, near):
                continue
            carried = state.carried[tile] + state.gain[near]
            worth = state.worth[tile] + state.prize[near] * (1.0 if steps <= in_time else _LATE)
            if carried < 0:
                continue
            if state.steps[near] == FAR:
                state.order[count] = near
                count += 1
            elif worth - state.worth[near] <= _ARMY_WORTH * (state.carried[near] - carried):
                continue
            state.steps[near], state.carried[near], state.worth[near] = steps, carried, worth
            state.parent[near] = near if steps == 1 else state.parent[tile]
    return first, best
