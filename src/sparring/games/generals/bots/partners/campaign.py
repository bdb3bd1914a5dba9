"""Gathering an army and marching it somewhere. A plan is drafted first, and then maybe adopted."""

from sparring.core.kernels import kernel
from sparring.games.generals.bots.partners.paths import route
from sparring.games.generals.bots.partners.state import (
    ENEMY,
    FAR,
    MAX_PLAN,
    MINE,
    WALL,
    Step,
    garrisoned,
    send,
    spare,
)
from sparring.games.generals.engine.layout import CITY, NOWHERE, Record

_STEP_COST = 0.7  # In army. A march starts a step further back if that adds more than this.
_REINFORCEMENT = 0.9  # What their general is expected to gain, by growth or help, with each move.
_DEEPEST_DIP = -5  # A branch may cross this much loss on its way to something richer.


@kernel
def draft_march(state: Record, target: int, moves: int, deadline: int, need: int) -> int:
    """Draft a march on `target`, with up to `moves` more spent on feeding it.

    Feeding stops once it would take more than `deadline` moves to reach our border, or once `need`
    would be left after taking the target. Returns what would be left.
    """
    route(state, target, MAX_PLAN)
    start, best = NOWHERE, -1e18
    for index in range(state.reached):
        tile = state.order[index]
        if state.side[tile] == MINE and state.gain[tile] > 0 and tile != target:
            appeal = min(state.carried[tile], need) - _STEP_COST * state.steps[tile]
            if appeal > best and state.steps[tile] <= MAX_PLAN:
                start, best = tile, appeal
    state.drafted = 0
    if start == NOWHERE:
        return -FAR
    front = tile = start
    while tile != target:
        tile = state.parent[tile]
        front = tile if state.side[tile] == MINE else front
    length, carried = state.steps[start] - state.steps[front], state.carried[start]
    tile = start
    for index in range(length - 1, -1, -1):
        state.draft[index, 0], state.draft[index, 1] = tile, state.parent[tile]
        tile = state.parent[tile]
    state.drafted, state.root = length, front
    return int(carried + feed(state, front, min(moves, deadline - length), need - carried))


@kernel
def feed(state: Record, root: int, moves: int, need: int) -> int:
    """Grow the draft, a tree that drains into `root`, by its richest branches a move.

    Returns the army that they add. A later branch is played sooner, so none is left behind.
    """
    total, limit = 0, min(state.drafted + moves, MAX_PLAN)
    while total < need and state.drafted < limit:
        leaf = _richest_branch(state, root, limit - state.drafted, need - total)
        if leaf == NOWHERE:
            break
        total += state.carried[leaf]
        state.drafted += state.steps[leaf]
        for back in range(state.steps[leaf]):
            index = state.drafted - 1 - back
            state.draft[index, 0], state.draft[index, 1] = leaf, state.parent[leaf]
            leaf = state.parent[leaf]
    return total


@kernel
def _richest_branch(state: Record, root: int, moves: int, need: int) -> int:
    for tile in range(state.tiles + 1):
        state.steps[tile] = FAR
    count = state.drafted + 1
    for index in range(count):
        tile = state.draft[index, 0] if index < state.drafted else root
        state.order[index], state.steps[tile], state.carried[tile] = tile, 0, 0
    leaf, best, done = NOWHERE, 0.0, 0
    while done < count:
        tile = state.order[done]
        done += 1
        steps = state.steps[tile] + 1
        if steps > 1 and state.side[tile] == MINE and state.gain[tile] > 0:
            rate = min(state.carried[tile], need) / (steps - 0.9)
            if rate > best:
                leaf, best = tile, rate
        for direction in range(4 if steps <= moves else 0):
            near = state.near[tile, direction]
            carried = state.carried[tile] + state.gain[near]
            if state.side[near] == WALL or min(carried, state.gain[near]) < _DEEPEST_DIP:
                continue
            if state.steps[near] == FAR:
                state.order[count] = near
                count += 1
            elif state.steps[near] != steps or carried <= state.carried[near]:
                continue
            state.steps[near], state.carried[near], state.parent[near] = steps, carried, tile
    return leaf


@kernel
def adopt(state: Record) -> None:
    """Make the draft of the last `draft_march` the plan."""
    state.planned = state.drafted
    for index in range(state.drafted):
        state.plan[index, 0], state.plan[index, 1] = state.draft[index, 0], state.draft[index, 1]
    state.main_stack = state.root


@kernel
def follow(state: Record) -> Step:
    """The plan's next move that still makes sense."""
    while state.planned:
        state.planned -= 1
        source, target = state.plan[state.planned, 0], state.plan[state.planned, 1]
        step = send(state, source, target)
        if step and (state.side[target] != ENEMY or spare(state, source) > state.army[target]):
            return step
    return 0


@kernel
def march(state: Record, target: int) -> Step:
    """Move the main stack toward `target`. 0 once it has arrived or is spent."""
    main_stack = state.main_stack
    if main_stack == target or state.side[main_stack] != MINE:
        return 0
    route(state, target, FAR)
    if state.steps[main_stack] == FAR:
        return 0
    onward = state.parent[main_stack]
    if spare(state, main_stack) <= (state.army[onward] if state.gain[onward] < 0 else 1):
        return 0
    return send(state, main_stack, onward)


@kernel
def kill(state: Record, within: int) -> Step:
    """The first move of the shortest march that should take their general in `within` moves."""
    if not state.found:
        return 0
    route(state, state.goal, within)
    for index in range(1, state.reached):
        tile = state.order[index]
        steps = state.steps[tile]
        margin = 0 if steps == 1 else int(steps * _REINFORCEMENT)
        if state.side[tile] == MINE and state.gain[tile] > 0 and state.carried[tile] >= margin:
            onward = state.parent[tile]
            if state.gain[tile] + state.gain[onward] >= 0:
                return send(state, tile, onward)
    return 0


@kernel
def best_city(state: Record, farthest: int, neutral: bool) -> int:
    """The known city that is cheapest to take and hold. An enemy's counts for more."""
    city, best = NOWHERE, FAR
    for tile in range(state.tiles):
        if not state.labels[tile] & CITY:
            continue
        theirs = state.side[tile] == ENEMY
        depth = FAR
        for direction in range(4):
            depth = min(depth, state.depth[state.near[tile, direction]] + 1)
        if depth <= farthest and (theirs or (neutral and garrisoned(state, tile))):
            cost = state.army[tile] + 2 * depth - 30 * theirs
            if cost < best:
                city, best = tile, cost
    return city
