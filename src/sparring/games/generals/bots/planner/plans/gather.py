"""Gathering over trees.

Grow a cheapest-path forest from the places that the army should reach. A knapsack over it then
gives the best gather for every number of moves at once: each tile taken is one move to its parent.
"""

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.bots.planner.belief.memory import produces
from sparring.games.generals.bots.planner.state import MINE, State
from sparring.games.generals.engine.layout import NOWHERE, Ints

IMPASSABLE = 1 << 28
"""The cost of a tile that a tree must go around."""
_UNLINKED = -2


@kernel
def find_gathers(state: State, root: int, tile_cost: Ints, merit: Ints, moves: int) -> None:
    """The best gather to `root` for each number of moves up to `moves`, for `pick_gather`."""
    start_tree(state, root)
    grow_tree(state, tile_cost, moves)
    solve_knapsack(state, merit, moves)


@kernel
def start_tree(state: State, root: int) -> None:
    """Begin a new forest."""
    tree = state.tree
    for tile in range(state.tiles + 1):
        tree.cost[tile] = IMPASSABLE
    tree.roots = 0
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
def solve_knapsack(state: State, merit: Ints, budget: int) -> None:
    """Fill `tree.table`, whose first row is the most `merit` to be had in 0 to `budget` moves."""
    tree = state.tree
    _list_nodes(state, merit)
    tree.table[tree.nodes, : budget + 1] = 0
    for index in range(tree.nodes - 1, -1, -1):
        row, beyond = tree.table[index], tree.table[index + 1]
        without = tree.table[tree.skip[index]]
        own = merit[tree.node[index]]
        row[0] = 0
        for moves in range(budget):
            taken, left = own + beyond[moves], without[moves + 1]
            row[moves + 1] = taken if taken > left else left


@kernel
def _list_nodes(state: State, merit: Ints) -> None:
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


@kernel
def pick_gather(state: State, budget: int) -> None:
    """Read the best gather of at most `budget` moves out of the table, into `state.gather`."""
    tree, gather = state.tree, state.gather
    index = moves = 0
    army = land = army_value = guard = 0.0
    while index < tree.nodes and moves < budget:
        left = budget - moves
        if tree.table[index, left] > tree.table[tree.skip[index], left]:
            tile = tree.node[index]
            gather.tile[moves] = tile
            moves += 1
            army += state.gain[tile]
            land += state.worth[tile]
            army_value += state.army_value[tile]
            guard += state.guard[tile]
            index += 1
        else:
            index = tree.skip[index]
    gather.moves, gather.army, gather.land = moves, army, land
    gather.army_value, gather.guard = army_value, guard


@kernel
def order_gather(state: State) -> None:
    """Find the gather's first mover and its largest stack.

    Far leaves go first, and producers last, since they go on growing. A stack on the move goes on.
    """
    tree, gather = state.tree, state.gather
    gather.source = gather.heaviest = NOWHERE
    best = -IMPASSABLE
    for index in range(gather.moves):
        tile = gather.tile[index]
        if gather.heaviest == NOWHERE or state.gain[tile] > state.gain[gather.heaviest]:
            gather.heaviest = tile
        if index + 1 == gather.moves or tree.parent[gather.tile[index + 1]] != tile:
            urgency = _urgency(state, tile)
            if urgency > best:
                gather.source, best = tile, urgency


@inlined
def _urgency(state: State, tile: int) -> int:
    tree = state.tree
    urgency = int(tree.depth[tile]) - 50 * produces(state, tile)
    if state.side[tree.parent[tile]] != MINE:
        return urgency - 100  # Stay out of sight, and in one piece, until the rest has come.
    return urgency + 25 * int(tile == state.chosen.target)
