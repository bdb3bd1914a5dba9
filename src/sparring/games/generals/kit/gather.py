"""Gathering over trees.

Grow a cheapest-path forest from the places that the army should reach. A knapsack over it then
gives the best gather for every number of moves at once: each tile taken is one move to its parent.
"""

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.engine.layout import NOWHERE, Ints
from sparring.games.generals.kit.belief.board import produces
from sparring.games.generals.kit.paths import IMPASSABLE, grow_tree, list_nodes, start_tree
from sparring.games.generals.kit.state import MINE, State


@kernel
def find_gathers(state: State, root: int, tile_cost: Ints, merit: Ints, moves: int) -> None:
    """The best gather to `root` for each number of moves up to `moves`, for `pick_gather`."""
    start_tree(state, root)
    grow_tree(state, tile_cost, moves)
    solve_knapsack(state, merit, moves)


@kernel
def solve_knapsack(state: State, merit: Ints, budget: int) -> None:
    """Fill `tree.table`, whose first row is the most `merit` to be had in 0 to `budget` moves."""
    tree = state.tree
    list_nodes(state, merit)
    tree.table[tree.nodes, : budget + 1] = 0
    for index in range(tree.nodes - 1, -1, -1):
        row, beyond = tree.table[index], tree.table[index + 1]
        without = tree.table[tree.skip[index]]
        own = merit[tree.node[index]]
        row[0] = 0
        for moves in range(budget):
            taken, left = own + beyond[moves], without[moves + 1]
            row[moves + 1] = taken if taken > left else left


@inlined
def moves_needed(state: State, army: float, budget: int) -> int:
    """The fewest moves in which the table has `army`, or else `budget`."""
    moves = 0
    while moves < budget and state.tree.table[0, moves] < army:
        moves += 1
    return moves


@kernel
def pick_gather(state: State, budget: int) -> None:
    """Read the best gather of at most `budget` moves out of the table, into `state.gather`."""
    tree, gather = state.tree, state.gather
    index = moves = 0
    army = 0.0
    while index < tree.nodes and moves < budget:
        left = budget - moves
        if tree.table[index, left] > tree.table[tree.skip[index], left]:
            tile = tree.node[index]
            gather.tile[moves] = tile
            moves += 1
            army += state.gain[tile]
            index += 1
        else:
            index = tree.skip[index]
    gather.moves, gather.army = moves, army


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
    return urgency + 25 * int(tile == state.last_target)


@kernel
def list_moves(state: State, out: Ints) -> None:
    """Write the gather's moves in order, as rows of source and target. This uses it up."""
    gather = state.gather
    for row in range(gather.moves):
        order_gather(state)
        out[row, 0], out[row, 1] = gather.source, state.tree.parent[gather.source]
        gather.moves, after = gather.moves - 1, False
        for index in range(gather.moves):
            after |= gather.tile[index] == gather.source
            gather.tile[index] = gather.tile[index + after]
