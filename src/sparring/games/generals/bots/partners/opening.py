"""The first 50 half-turns: the best of many random sets of walks from the general."""

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.bots.partners.state import FREE, MINE, Step, send, uniform
from sparring.games.generals.engine.layout import SWAMP, Record
from sparring.games.generals.engine.turn import CYCLE
from sparring.games.generals.kit.distances import manhattan

_TRIES = 600
_PLANNED_AT = 12  # No good opening moves sooner.


@kernel
def open_game(state: Record) -> Step:
    """The opening's move for now."""
    if state.turn >= _PLANNED_AT and not state.opened:
        state.opened, best = True, 0.0
        for _ in range(_TRIES):
            score = _try_opening(state, state.opening_pull)
            if score > best:
                best = score
                for turn in range(CYCLE):
                    state.opening[turn, 0] = state.draft[turn, 0]
                    state.opening[turn, 1] = state.draft[turn, 1]
    return send(state, state.opening[state.turn, 0], state.opening[state.turn, 1])


@kernel
def _try_opening(state: Record, opening_pull: float) -> float:
    """Write one opening to `draft`, and score it. `mark` is the walk that last crossed a tile.

    A move from the general to itself is a wait.
    """
    for tile in range(state.tiles):
        state.mark[tile] = -1 if state.side[tile] == MINE else 0
    launch = 16 + 2 * int(6 * uniform(state))
    pull = 4 * opening_pull * uniform(state)
    at, stack, home, walk = state.home, 0, state.army[state.home], 0
    score, nearest = 1.0, 0
    for turn in range(CYCLE):
        state.draft[turn, 0] = state.draft[turn, 1] = state.home
        if turn < state.turn:
            continue
        if stack == 0 and turn >= launch and home > 1:
            at, stack, home, walk = state.home, home - 1, 1, walk + 1
            state.mark[at] = walk
        if stack > 0:
            onward = _random_step(state, at, walk, pull)
            state.draft[turn, 0], state.draft[turn, 1] = at, onward
            if onward == at:
                stack = 0
            elif state.mark[onward] == 0:
                stack -= 1
                score += 1 + 0.02 * opening_pull * state.depth[onward]
                closer = _closer(state, state.home, onward)
                nearest = max(nearest, closer)
            at, state.mark[onward] = onward, walk
            launch = turn + 1 + int(2.5 * uniform(state) ** 3)
        home += turn & 1
    return score + opening_pull * nearest


@kernel
def _random_step(state: Record, at: int, walk: int, pull: float) -> int:
    onward, best = at, -1e9
    for direction in range(4):
        near = state.near[at, direction]
        if state.side[near] != MINE and (state.side[near] != FREE or state.army[near] > 0):
            continue
        if state.mark[near] != walk and not state.labels[near] & SWAMP:
            appeal = 2.0 * (state.mark[near] == 0) + uniform(state)
            appeal += 0.25 * (state.depth[near] - state.depth[at])
            appeal += pull * _closer(state, at, near)
            if appeal > best:
                onward, best = near, appeal
    return onward


@inlined
def _closer(state: Record, source: int, target: int) -> int:
    return manhattan(state.width, source, state.goal) - manhattan(state.width, target, state.goal)
