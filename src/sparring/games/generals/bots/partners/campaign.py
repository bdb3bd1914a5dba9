"""Gathering an army and marching it somewhere. A plan is drafted first, and then maybe adopted."""

from sparring.core.kernels import kernel
from sparring.games.generals.bots.partners.state import (
    MAX_PLAN,
    UNLIMITED,
    Step,
    garrisoned,
    route,
    send,
    spare,
)
from sparring.games.generals.engine.layout import NOWHERE
from sparring.games.generals.kit.gather import (
    moves_needed,
    order_gather,
    pick_gather,
    solve_knapsack,
)
from sparring.games.generals.kit.kills import find_kill
from sparring.games.generals.kit.paths import IMPASSABLE, add_root, grow_tree, start_tree
from sparring.games.generals.kit.state import CITY, ENEMY, FAR, HORIZON, MINE, State

_STEP_COST = 0.7  # In army. A march starts a step further back if that adds more than this.
_REINFORCEMENT = 0.5  # The help that their general is expected to get with each move.


@kernel
def draft_march(state: State, target: int, moves: int, deadline: int, need: int) -> float:
    """Draft a march on `target`, with up to `moves` more spent on feeding it.

    Feeding stops once it would take more than `deadline` moves to reach our border, or once `need`
    would be left after taking the target. Returns what would be left.
    """
    tree, start, best = state.tree, NOWHERE, -1e18
    route(state, target, MAX_PLAN)
    for tile in tree.node[: tree.nodes]:
        appeal = min(tree.carried[tile] + state.gain[target], need) - _STEP_COST * tree.depth[tile]
        if appeal > best and state.gain[tile] > 0 and tree.depth[tile] <= MAX_PLAN:
            start, best = tile, appeal
    state.drafted = 0
    if start == NOWHERE:
        return -UNLIMITED
    front = tile = start
    while tile != target:
        tile = tree.parent[tile]
        front = tile if state.side[tile] == MINE else front
    length = tree.depth[start] - tree.depth[front]
    carried, tile = tree.carried[start] + state.gain[target], start
    for index in range(length - 1, -1, -1):
        state.draft[index, 0], state.draft[index, 1] = tile, tree.parent[tile]
        tile = tree.parent[tile]
    state.drafted, state.root = length, front
    return float(carried + feed(state, front, min(moves, deadline - length), need - carried))


@kernel
def feed(state: State, root: int, moves: int, need: float) -> float:
    """Add a gather onto the draft, a tree that drains into `root`. Returns the army added."""
    total, limit = 0.0, min(state.drafted + moves, MAX_PLAN)
    while total < need and state.drafted < limit:
        budget = min(limit - state.drafted, HORIZON)
        start_tree(state, root)
        for index in range(state.drafted):
            add_root(state, state.draft[index, 0], 0, 0)
        grow_tree(state, state.walk_cost, budget)
        solve_knapsack(state, state.gain, budget)
        pick_gather(state, moves_needed(state, need - total, budget))
        for tile in state.gather.tile[: state.gather.moves]:
            state.draft[state.drafted, 0] = tile
            state.draft[state.drafted, 1] = state.tree.parent[tile]
            state.drafted += 1
        total += state.gather.army
        if state.gather.moves < HORIZON:
            break
    return total


@kernel
def adopt(state: State) -> None:
    """Make the draft of the last `draft_march` the plan."""
    state.planned = state.drafted
    for index in range(state.drafted):
        state.plan[index, 0], state.plan[index, 1] = state.draft[index, 0], state.draft[index, 1]
    state.main_stack = state.root


@kernel
def follow(state: State) -> Step:
    """The plan's next move that still makes sense."""
    while state.planned:
        state.planned -= 1
        source, target = state.plan[state.planned, 0], state.plan[state.planned, 1]
        step = send(state, source, target)
        if step and (state.side[target] != ENEMY or spare(state, source) > state.army[target]):
            return step
    return 0


@kernel
def march(state: State, target: int) -> Step:
    """Move the main stack toward `target`. 0 once it has arrived or is spent."""
    main_stack = state.main_stack
    if main_stack == target or state.side[main_stack] != MINE:
        return 0
    route(state, target, FAR)
    if state.tree.cost[main_stack] == IMPASSABLE:
        return 0
    onward = state.tree.parent[main_stack]
    if spare(state, main_stack) <= (state.force[onward] if state.gain[onward] < 0 else 1):
        return 0
    return send(state, main_stack, onward)


@kernel
def kill(state: State, within: int) -> Step:
    """The first move of the shortest gather that should take a general in `within` moves."""
    if find_kill(state, within, _REINFORCEMENT, False) == NOWHERE:
        return 0
    return first_move(state)


@kernel
def first_move(state: State) -> Step:
    """Of `state.gather`."""
    order_gather(state)
    source = state.gather.source
    return send(state, source, state.tree.parent[source])


@kernel
def best_city(state: State, farthest: int, neutral: bool) -> int:
    """The known city that is cheapest to take and hold. An enemy's counts for more."""
    city, best = NOWHERE, 1e18
    for tile in range(state.tiles):
        if state.ground[tile] != CITY:
            continue
        theirs = state.side[tile] == ENEMY
        depth = FAR
        for direction in range(4):
            depth = min(depth, state.home_steps[state.near[tile, direction]] + 1)
        if depth <= farthest and (theirs or (neutral and garrisoned(state, tile))):
            cost = state.force[tile] + 2 * depth - 30 * theirs
            if cost < best:
                city, best = tile, cost
    return city
