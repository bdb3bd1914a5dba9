"""Walking distances and cheapest paths on the remembered map."""

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.engine.layout import NOWHERE, Ints
from sparring.games.generals.kit import distances
from sparring.games.generals.kit.state import CITY, FAR, FREE, WALL, State

IMPASSABLE = 1 << 28
"""The cost of a tile that a path must go around."""
FASTEST, DIRECT, CHEAPEST = 4000, 100, 20
"""Costs of a step, against 10 for an army: for the shortest ways, for short ones that go round a
city, and for the richest."""

_TOKEN_GARRISON = 5
_UNLINKED = -2


@inlined
def passable(state: State, tile: int) -> bool:
    """Nobody walks through a neutral city on the way to somewhere else."""
    side = state.side[tile]
    if side == FREE and state.ground[tile] == CITY:
        return bool(state.army[tile] <= _TOKEN_GARRISON)
    return bool(side != WALL)


@kernel
def spread(state: State, steps: Ints, fog_only: bool) -> None:
    """Fill in walking distances. On entry `steps` is 0 at the sources and FAR elsewhere."""
    steps[state.tiles] = FAR
    for tile in range(state.tiles + 1):
        closed = not passable(state, tile) or (fog_only and state.visible[tile] != 0)
        steps[tile] = distances.BLOCKED if closed and steps[tile] else steps[tile]
    distances.measure(state.near, steps, state.queue, state.tiles + 1, FAR)


@kernel
def measure(state: State, steps: Ints, source: int, fog_only: bool) -> None:
    """Fill `steps` with each tile's walking distance from `source`."""
    for tile in range(state.tiles):
        steps[tile] = FAR
    steps[source] = 0
    spread(state, steps, fog_only)


@kernel
def price_steps(state: State, gain: Ints, step_cost: int) -> None:
    """Fill `tile_cost` for a stack that wins or loses `gain` on each tile."""
    for tile in range(state.tiles):
        cost = max(step_cost // 2, step_cost - int(10 * max(gain[tile], -1e5)))
        state.tile_cost[tile] = IMPASSABLE if state.side[tile] == WALL else cost
    state.tile_cost[state.tiles] = IMPASSABLE


@kernel
def find_paths(state: State, root: int, tile_cost: Ints, reach: int) -> None:
    """The cheapest path to `root` from each stack of ours within `reach` steps.

    `tree.node` lists the tiles of those paths. For each, `tree.parent` is the next one,
    `tree.depth` the steps to go, and `tree.carried` the army that would arrive.
    """
    tree = state.tree
    start_tree(state, root)
    grow_tree(state, tile_cost, reach)
    list_nodes(state, state.gain)
    tree.carried[root] = 0
    for tile in tree.node[: tree.nodes]:
        tree.depth[tile] = tree.depth[tree.parent[tile]] + 1
        tree.carried[tile] = tree.carried[tree.parent[tile]] + state.gain[tile]


@kernel
def start_tree(state: State, root: int) -> None:
    """Begin a new forest, with `root` unless that is NOWHERE."""
    tree = state.tree
    for tile in range(state.tiles + 1):
        tree.cost[tile] = IMPASSABLE
    tree.roots = 0
    if root != NOWHERE:
        add_root(state, root, 0, 0)


@kernel
def add_root(state: State, root: int, depth: int, cost: int) -> None:
    """A root with a `depth` reaches that much less far."""
    tree = state.tree
    tree.root[tree.roots] = root
    tree.roots += 1
    tree.cost[root], tree.depth[root], tree.parent[root] = cost, depth, NOWHERE


@kernel
def grow_tree(state: State, tile_cost: Ints, reach: int) -> None:
    """Link each tile within `reach` steps to a root, by the path with the least `tile_cost`."""
    tree, queue, size = state.tree, state.queue, state.tiles + 1
    front, end = 0, tree.roots
    for index in range(tree.roots):
        queue[index] = tree.root[index]
        tree.queued[tree.root[index]] = True  # For good: a root never gets a parent.
    while front != end:
        tile = queue[front]
        front = front + 1 if front + 1 < size else 0
        tree.queued[tile] = tree.parent[tile] == NOWHERE
        if tree.depth[tile] >= reach:
            continue
        for direction in range(4):
            near = state.near[tile, direction]
            cost = tree.cost[tile] + tile_cost[near]
            if cost < tree.cost[near] and not (tree.queued[near] and tree.parent[near] == NOWHERE):
                tree.cost[near], tree.parent[near] = cost, tile
                tree.depth[near] = tree.depth[tile] + 1
                if not tree.queued[near]:
                    tree.queued[near] = True
                    queue[end] = near
                    end = end + 1 if end + 1 < size else 0
    for index in range(tree.roots):
        tree.queued[tree.root[index]] = False


@kernel
def list_nodes(state: State, merit: Ints) -> None:
    """List in pre-order the tiles that lead to any merit. `skip` jumps over a node's subtree."""
    tree = state.tree
    for tile in range(state.tiles):
        tree.child[tile], tree.sibling[tile] = NOWHERE, _UNLINKED
    for leaf in range(state.tiles):
        if merit[leaf] > 0 and tree.cost[leaf] < IMPASSABLE:
            tile = leaf
            while tree.sibling[tile] == _UNLINKED and tree.parent[tile] != NOWHERE:
                parent = tree.parent[tile]
                tree.sibling[tile], tree.child[parent] = tree.child[parent], tile
                tile = parent
    place, nodes = state.queue, 0
    for index in range(tree.roots):
        root = tree.root[index]
        tile = tree.child[root]
        while tile != NOWHERE:
            tree.node[nodes], place[tile] = tile, nodes
            nodes += 1
            following = tree.child[tile]
            while following == NOWHERE and tile != root:
                tree.skip[place[tile]] = nodes
                following, tile = tree.sibling[tile], tree.parent[tile]
            tile = following
    tree.nodes = nodes
