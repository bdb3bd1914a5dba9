"""Gathering over trees.

Grow a cheapest-path forest from the places that the army should reach. A knapsack over it then
gives the best haul for every number of moves at once: each tile taken is one move to its parent.
"""

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.bots.planner.memory import produces
from sparring.games.generals.bots.planner.mind import MINE, Mind
from sparring.games.generals.engine.layout import NOWHERE, Ints

IMPASSABLE = 1 << 28
"""The toll of a tile that a tree must go around."""
_UNLINKED = -2


@kernel
def plant(mind: Mind, root: int) -> None:
    """Begin a new forest."""
    tree = mind.tree
    for tile in range(mind.tiles + 1):
        tree.cost[tile] = IMPASSABLE
    tree.roots = 0
    add_root(mind, root, 0, 0)


@kernel
def add_root(mind: Mind, root: int, depth: int, cost: int) -> None:
    """A root with a `depth` reaches that much less far."""
    tree = mind.tree
    tree.root[tree.roots] = root
    tree.roots += 1
    tree.cost[root], tree.depth[root], tree.parent[root] = cost, depth, NOWHERE


@kernel
def grow(mind: Mind, toll: Ints, reach: int) -> None:
    """Link each tile within `reach` steps to a root, by the path with the least `toll`."""
    tree, queue, size = mind.tree, mind.queue, mind.tiles + 1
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
            near = mind.near[tile, direction]
            cost = tree.cost[tile] + toll[near]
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
def harvest(mind: Mind, merit: Ints, budget: int) -> None:
    """Fill `tree.table`, whose first row is the most `merit` to be had in 0 to `budget` moves."""
    tree = mind.tree
    _list_nodes(mind, merit)
    tree.table[tree.nodes, : budget + 1] = 0
    for index in range(tree.nodes - 1, -1, -1):
        row, without, beyond = (
            tree.table[index],
            tree.table[tree.skip[index]],
            tree.table[index + 1],
        )
        own = merit[tree.node[index]]
        row[0] = 0
        for moves in range(budget):
            taken, left = own + beyond[moves], without[moves + 1]
            row[moves + 1] = taken if taken > left else left


@kernel
def _list_nodes(mind: Mind, merit: Ints) -> None:
    """List in pre-order the tiles that lead to any merit. `skip` jumps over a node's subtree."""
    tree = mind.tree
    for tile in range(mind.tiles):
        tree.child[tile], tree.sibling[tile] = NOWHERE, _UNLINKED
    for leaf in range(mind.tiles):
        if merit[leaf] > 0 and tree.cost[leaf] < IMPASSABLE:
            tile = leaf
            while tree.sibling[tile] == _UNLINKED and tree.parent[tile] != NOWHERE:
                parent = tree.parent[tile]
                tree.sibling[tile], tree.child[parent] = tree.child[parent], tile
                tile = parent
    place, nodes = mind.queue, 0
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
def pick(mind: Mind, budget: int) -> None:
    """Read the best gather of at most `budget` moves out of the table, into `mind.haul`."""
    tree, haul = mind.tree, mind.haul
    index = moves = 0
    army = land = poise = guard = 0.0
    while index < tree.nodes and moves < budget:
        left = budget - moves
        if tree.table[index, left] > tree.table[tree.skip[index], left]:
            tile = tree.node[index]
            haul.tile[moves] = tile
            moves += 1
            army += mind.gain[tile]
            land += mind.worth[tile]
            poise += mind.poise[tile]
            guard += mind.guard[tile]
            index += 1
        else:
            index = tree.skip[index]
    haul.moves, haul.army, haul.land, haul.poise, haul.guard = moves, army, land, poise, guard


@kernel
def order(mind: Mind) -> None:
    """Find the haul's first mover and its largest stack.

    Far leaves go first, and producers last, since they go on growing. A stack on the move goes on.
    """
    tree, haul = mind.tree, mind.haul
    haul.source = haul.heaviest = NOWHERE
    best = -IMPASSABLE
    for index in range(haul.moves):
        tile = haul.tile[index]
        if haul.heaviest == NOWHERE or mind.gain[tile] > mind.gain[haul.heaviest]:
            haul.heaviest = tile
        if index + 1 == haul.moves or tree.parent[haul.tile[index + 1]] != tile:
            urgency = _urgency(mind, tile)
            if urgency > best:
                haul.source, best = tile, urgency


@inlined
def _urgency(mind: Mind, tile: int) -> int:
    tree = mind.tree
    urgency = int(tree.depth[tile]) - 50 * produces(mind, tile)
    if mind.side[tree.parent[tile]] != MINE:
        return urgency - 100  # Stay out of sight, and in one piece, until the rest has come.
    return urgency + 25 * int(tile == mind.chosen.target)
