"""Taking land: in one move, and by the walk that is worth the most for each of its moves."""

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.engine.layout import NOWHERE, Ints
from sparring.games.generals.engine.turn import CYCLE
from sparring.games.generals.kit.paths import passable
from sparring.games.generals.kit.state import ENEMY, FAR, FREE, MINE, State

_STACKS = 4
_LONGEST_WALK = 16
_SETUP = 0.25  # Added to each walk's length, so that a long walk beats an equally rich short one.
_MOMENTUM = 1.09  # Favours the stack that moved last.
_LATE = 0.25  # The share of its worth that land keeps if it is taken after the coming bonus.
_ARMY_WORTH = 0.2  # In land, when choosing between two ways to one tile.


@inlined
def captures(state: State, source: int, target: int) -> bool:
    """Whether all that can leave our tile `source` takes its neighbour `target`, and keeps it."""
    return bool(
        state.side[target] in (FREE, ENEMY) and state.gain[source] + state.gain[target] >= 0
    )


@kernel
def list_captures(state: State, out: Ints) -> int:
    """Write each as a row of source and target, and return how many. There are at most 4 a tile."""
    count = 0
    for source in range(state.tiles):
        for direction in range(4 if state.side[source] == MINE else 0):
            out[count, 0], out[count, 1] = source, state.near[source, direction]
            count += captures(state, source, state.near[source, direction])
    return count


@kernel
def find_walk(state: State, worth: Ints, least: float) -> int:
    """The best walk that yields `least` of `worth` a move: one capture, or by a large stack.

    Returns its number of moves. `state.queue` then lists its tiles, from the stack's own.
    """
    source, end, best = NOWHERE, NOWHERE, least / (1 + _SETUP)
    for tile in range(state.tiles):
        for direction in range(4 if state.side[tile] == MINE and state.gain[tile] > 0 else 0):
            near = state.near[tile, direction]
            left = state.gain[tile] + state.gain[near]
            rate = worth[near] / (1 + _SETUP) - 1e-4 * min(left, 100)
            if rate > best and captures(state, tile, near):
                source, end, best = tile, near, rate
    walker, ceiling = NOWHERE, 1 << 62
    for _ in range(_STACKS):
        stack, ceiling = next_largest(state, ceiling)
        if stack == NOWHERE or state.gain[stack] < 2:
            break
        rate = _best_walk(state, stack, worth)[1] * (_MOMENTUM if stack == state.last_target else 1)
        if rate > best:
            walker, best = stack, rate
    if walker == NOWHERE:
        state.queue[0], state.queue[1] = source, end
        return int(source != NOWHERE)
    end = _best_walk(state, walker, worth)[0]
    moves = int(state.steps[end])
    for step in range(moves, -1, -1):
        state.queue[step], end = end, state.tree.parent[end]
    return moves


@kernel
def next_largest(state: State, ceiling: int) -> tuple[int, int]:
    """Our stack that can send the most, of those whose key is under `ceiling`; and its key."""
    best, best_key = NOWHERE, 0
    for tile in range(state.tiles):
        key = (int(state.gain[tile]) << 16) + tile
        if state.side[tile] == MINE and state.gain[tile] > 0 and best_key < key < ceiling:
            best, best_key = tile, key
    return best, best_key


@kernel
def _best_walk(state: State, stack: int, worth: Ints) -> tuple[int, float]:
    """The last tile of the best direct walk from `stack`, and the walk's worth a move."""
    carried, earned = state.tree.carried, state.scratch
    for tile in range(state.tiles + 1):
        state.steps[tile] = FAR
    state.queue[0], state.steps[stack] = stack, 0
    carried[stack], earned[stack] = state.gain[stack], 0.0
    in_time = CYCLE - state.turn % CYCLE
    end, best, done, count = stack, 0.0, 0, 1
    while done < count:
        tile = state.queue[done]
        done += 1
        steps = state.steps[tile] + 1
        rate = earned[tile] / (steps - 1 + _SETUP)
        if rate > best:
            end, best = tile, rate
        for direction in range(4 if steps <= _LONGEST_WALK and carried[tile] > 0 else 0):
            near = state.near[tile, direction]
            left = carried[tile] + state.gain[near]
            if state.steps[near] < steps or left < 0 or not passable(state, near):
                continue
            total = earned[tile] + worth[near] * (1.0 if steps <= in_time else _LATE)
            if state.steps[near] == FAR:
                state.queue[count] = near
                count += 1
            elif total - earned[near] <= _ARMY_WORTH * (carried[near] - left):
                continue
            state.steps[near], carried[near], earned[near] = steps, left, total
            state.tree.parent[near] = tile
    return end, best
