"""The kernels that `Kit` calls.

Each takes an array of one state, since Numba needs 50 µs to unbox so large a record by itself. A
plan's moves go into `out`, as rows of source and target, and their number is returned.
"""

import math

import numpy as np

from sparring.core.kernels import array, called_with, kernel
from sparring.games.generals.engine.combat import marching
from sparring.games.generals.engine.layout import NOWHERE, Ints
from sparring.games.generals.kit import paths
from sparring.games.generals.kit.belief.board import garrison, growth, produces
from sparring.games.generals.kit.expansion import find_walk, list_captures
from sparring.games.generals.kit.gather import find_gathers, list_moves, pick_gather
from sparring.games.generals.kit.kills import find_kill, known_general
from sparring.games.generals.kit.opening import LINES, open_game
from sparring.games.generals.kit.paths import CHEAPEST, FASTEST, IMPASSABLE
from sparring.games.generals.kit.state import ENEMY, FAR, MINE, STATE, WALL, State
from sparring.games.generals.kit.threats import assess, assess_after, find_defence

_ROUTE_TRUST, _OPENING_SPREAD, _LEAST_WORTH = 0.5, 0.2, 1e-6
_STATES, _ROWS, _TILES = array(STATE), array(np.int32, 2), array(np.int64)


@called_with(_STATES, array(np.int16))
@kernel
def distances(states: Ints, steps: Ints) -> None:
    """A garrisoned neutral city is reached, but not walked through."""
    state = states[0]
    paths.spread(state, steps, False)
    for tile in range(state.tiles):
        state.steps[tile] = steps[tile]
    for tile in range(state.tiles):
        if steps[tile] == FAR and state.side[tile] != WALL:
            for near in state.near[tile]:
                if near < state.tiles and not paths.passable(state, tile):
                    steps[tile] = min(steps[tile], state.steps[near] + 1)


@called_with(_STATES, int, int, _ROWS)
@kernel
def path(states: Ints, source: int, target: int, out: Ints) -> int:
    state, count = states[0], 0
    paths.start_tree(state, target)
    paths.grow_tree(state, state.walk_cost, FAR)
    while state.tree.cost[source] < IMPASSABLE and source != target:
        out[count, 0], out[count, 1] = source, state.tree.parent[source]
        source, count = state.tree.parent[source], count + 1
    return count


@called_with(_STATES, int, int, float, _TILES, _ROWS)
@kernel
def gather(states: Ints, target: int, moves: int, need: float, keep: Ints, out: Ints) -> int:
    """The best of three trees: one that keeps to our land, the shortest, and the richest."""
    state, merit = states[0], states[0].scratch
    best, best_worth = 0, -math.inf
    for tile in range(state.tiles):
        merit[tile] = state.gain[tile]
    for tile in keep:
        merit[tile] = -IMPASSABLE
    for step_cost in (0, FASTEST, CHEAPEST):
        paths.price_steps(state, merit, step_cost)
        for tile in range(state.tiles * (step_cost == 0)):
            state.tile_cost[tile] = state.walk_cost[tile]
        for tile in keep:
            state.tile_cost[tile] = IMPASSABLE
        find_gathers(state, target, state.tile_cost, merit, moves)
        enough = 1
        while enough < moves and state.tree.table[0, enough] + _held(state, target, enough) < need:
            enough += 1
        pick_gather(state, enough)
        length = state.gather.moves
        worth = min(need, state.gather.army + _held(state, target, length)) - 1e-3 * length
        if length and worth > best_worth:
            best, best_worth = length, worth
            list_moves(state, out)
    return best


@kernel
def _held(state: State, tile: int, moves: int) -> float:
    """The army on a tile when the last of so many moves arrives: negative unless it is ours."""
    if state.side[tile] == ENEMY and known_general(state, state.owner[tile]) == tile:
        return float(-garrison(state, tile, moves))
    grown = growth(state, moves) * produces(state, tile) * (state.side[tile] == ENEMY)
    return float(state.gain[tile] + 1 - grown)


@called_with(_STATES, _ROWS)
@kernel
def outcome(states: Ints, moves: Ints) -> float:
    """What we would hold on the last move's target, or minus infinity if a move cannot be made."""
    state, spare = states[0], states[0].scratch
    if state.side[moves[0, 0]] != MINE:
        return -math.inf
    for tile in range(state.tiles):
        spare[tile] = state.gain[tile]
    for row in range(len(moves)):
        source, target = moves[row, 0], moves[row, 1]
        adjacent = False
        for near in state.near[source]:
            adjacent |= near == target
        if spare[source] <= 0 or state.side[target] == WALL or not adjacent:
            return -math.inf
        sent = (spare[source] + 1) // 2 if moves[row, 2] else spare[source]
        spare[source] -= sent
        spare[target] += sent
    return float(spare[target] - state.gain[target] + _held(state, target, len(moves)))


@called_with(_STATES)
@kernel
def opening(states: Ints) -> tuple[int, int]:
    return open_game(states[0], LINES, _OPENING_SPREAD)


@called_with(_STATES, _ROWS)
@kernel
def captures(states: Ints, out: Ints) -> int:
    return list_captures(states[0], out)


@called_with(_STATES, array(np.float32), _TILES, _ROWS)
@kernel
def expand(states: Ints, worth: Ints, keep: Ints, out: Ints) -> int:
    """`keep` must list no tile twice."""
    state, kept = states[0], states[0].tree.table[:, 0]
    for index, tile in enumerate(keep):
        kept[index], state.gain[tile] = state.gain[tile], -IMPASSABLE
    count = find_walk(state, worth, _LEAST_WORTH)
    for index, tile in enumerate(keep):
        state.gain[tile] = kept[index]
    for row in range(count):
        out[row, 0], out[row, 1] = state.queue[row], state.queue[row + 1]
    return count


@called_with(_STATES, _ROWS)
@kernel
def threat(states: Ints, out: Ints) -> tuple[int, bool]:
    """The attack is left in `state.threat`. Returns the defence, and whether it holds."""
    state = states[0]
    assess(state, state.threat, _ROUTE_TRUST)
    if state.threat.tile == NOWHERE:
        return 0, True
    holds = find_defence(state, state.threat)
    count = state.gather.moves
    list_moves(state, out)
    return count, holds


@called_with(_STATES, int, int, bool, int)
@kernel
def peril(states: Ints, source: int, target: int, half: bool, spent: int) -> float:
    """After a move, or after `spent` armies have gone from `source` if it is the target too."""
    state = states[0]
    sent = spent if source == target else marching(state.army[source], half)
    assess_after(state, state.threat, source, target, sent, _ROUTE_TRUST)
    return float(state.threat.peril)


@called_with(_STATES, int, float, bool, _ROWS)
@kernel
def kill(states: Ints, within: int, margin: float, certain: bool, out: Ints) -> int:
    state = states[0]
    if find_kill(state, within, margin, certain) == NOWHERE:
        return 0
    count = state.gather.moves
    list_moves(state, out)
    return int(count)
