"""Best-first minimax (Korf and Chickering, 1996) over a siege.

Both sides move at once. The search has us declare our move first, and the other side answer it, so
what it finds holds even against somebody who guesses right. Each step follows the best line from
one of our first moves to its end, and expands that. A value is the chance that the general falls.
"""

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.bots.planner.options import MOST_NODES
from sparring.games.generals.bots.planner.search.moves import (
    MOST_MOVES,
    evaluate,
    list_attacks,
    list_defences,
)
from sparring.games.generals.bots.planner.search.siege import MOVE, SIEGE, play, rewind
from sparring.games.generals.bots.planner.state import MAX_PLANS
from sparring.games.generals.engine.layout import NOWHERE, Record
from sparring.games.generals.kit.state import record, scalars

_CLEAR = 0.015  # A value this near 0 or 1 is not looked into.
_HASTE = 0.002  # A fall that comes a half-turn later counts for this much less.
_UNTRIED = 0.04  # Each further move of ours is first taken to be this much worse.
_EVEN_EFFORT = 0.03  # How far a first move falls behind with each step that is spent on it.
_LONGEST_LINE = 64

_NODE = record(
    ("move", MOVE),
    *scalars("i4", "parent", "child", "children"),  # The children lie side by side.
    ("value", "f4"),
    ("final", "u1"),
    ("replies", "u1"),  # At a position: the other side's moves, which answer each of ours.
    ("reply", MOVE, MOST_MOVES),
)
"""Node 0 is the position now. Its children are moves of ours, theirs are positions, and so on."""

SEARCH = record(
    ("siege", SIEGE),
    *scalars("i4", "attacking", "nodes", "evaluated", "deepest"),
    (
        "handicap",
        "f4",
        MAX_PLANS + MOST_MOVES + 1,
    ),  # Of each first move, in the search's attention.
    ("ours", MOVE, MOST_MOVES),
    ("line", "i4", _LONGEST_LINE),
    ("node", _NODE, (MOST_MOVES + 1) * (MOST_NODES + MOST_MOVES) + MAX_PLANS),
)


@kernel
def begin(search: Record, attacking: bool) -> int:
    """Start on `search.siege`. Returns how many moves of ours it suggests, in `search.ours`."""
    search.attacking, search.nodes, search.evaluated, search.deepest = attacking, 1, 0, 0
    root = search.node[0]
    root.parent, root.child, root.children = NOWHERE, 1, 0
    rewind(search.siege)
    return _list_moves(search, root)


@kernel
def first_move(search: Record, source: int, target: int, half: bool, value: float) -> int:
    """The node of a first move, in the siege's numbers. If it is new, `value` is its estimate."""
    root = search.node[0]
    for index in range(1, 1 + root.children):
        move = search.node[index].move
        if move.source == source and move.target == target and move.half == half:
            return index
    node = search.node[_new_node(search, 0, value)]
    node.move.source, node.move.target, node.move.half = source, target, half
    search.handicap[root.children] = 1
    return int(root.children)


@kernel
def run(search: Record, nodes: int) -> None:
    """Until so many positions have been evaluated, or every first move's best line is final."""
    sign = -1 if search.attacking else 1
    while search.evaluated < nodes:
        best, least = NOWHERE, 1e9
        for index in range(1, 1 + search.node[0].children):
            urgency = sign * search.node[index].value + search.handicap[index]
            if urgency < least and not search.node[index].final:
                best, least = index, urgency
        if best == NOWHERE:
            break
        search.handicap[best] += _EVEN_EFFORT
        _deepen(search, best)


@inlined
def _new_node(search: Record, parent: int, value: float) -> int:
    node = search.node[search.nodes]
    node.parent, node.children, node.value, node.final = parent, 0, value, False
    search.node[parent].children += 1
    search.nodes += 1
    return int(search.nodes - 1)


@kernel
def _list_moves(search: Record, position: Record) -> int:
    siege = search.siege
    evaluate(siege)
    search.evaluated += 1
    attacks = list_attacks(siege, search.ours if search.attacking else position.reply)
    defences = list_defences(siege, position.reply if search.attacking else search.ours)
    position.replies = defences if search.attacking else attacks
    return attacks if search.attacking else defences


@kernel
def _deepen(search: Record, first: int) -> None:
    line, length = search.line, 1
    line[0] = first
    while search.node[line[length - 1]].children:
        line[length] = _best_child(search, line[length - 1], length % 2 == 0)
        length += 1
    leaf = search.node[line[length - 1]]
    leaf.child = search.nodes
    if length % 2:
        _expand_move(search, length)
    else:
        _follow(search, length)
        worse = -_UNTRIED if search.attacking else _UNTRIED
        for rank in range(_list_moves(search, leaf)):
            child = _new_node(search, line[length - 1], leaf.value + rank * worse)
            search.node[child].move = search.ours[rank]
    for depth in range(length - 1, -1, -1):
        node = search.node[line[depth]]
        best = search.node[_best_child(search, line[depth], depth % 2 == 1)]
        node.value, node.final = best.value, best.final


@kernel
def _expand_move(search: Record, length: int) -> None:
    """Evaluate each answer to the move of ours that ends the line, until one refutes it."""
    siege, declared = search.siege, search.line[length - 1]
    position = search.node[search.node[declared].parent]
    search.deepest = max(search.deepest, (length + 1) // 2)
    for reply in position.reply[: position.replies]:
        search.line[length] = _new_node(search, declared, 1.0)
        child = search.node[search.line[length]]
        child.move = reply
        if not _follow(search, length + 1):
            child.value = evaluate(siege) if siege.turn < siege.deadline else 0.0
        search.evaluated += 1
        child.final = not _CLEAR < child.value < 1 - _CLEAR
        child.value *= 1 - _HASTE * length / 2
        if child.final and (child.value < 0.5) == search.attacking:
            break


@kernel
def _follow(search: Record, length: int) -> bool:
    """Play the line's first `length` nodes from the start. Returns whether the general falls."""
    rewind(search.siege)
    fallen = False
    for depth in range(0, length, 2):
        ours, theirs = search.node[search.line[depth]], search.node[search.line[depth + 1]]
        defence, attack = (theirs, ours) if search.attacking else (ours, theirs)
        fallen = play(search.siege, defence.move, attack.move)
    return fallen


@kernel
def _best_child(search: Record, parent: int, for_us: bool) -> int:
    node, sign = search.node[parent], 1 if for_us == (search.attacking != 0) else -1
    best = node.child
    for index in range(node.child + 1, node.child + node.children):
        if sign * search.node[index].value > sign * search.node[best].value:
            best = index
    return int(best)
