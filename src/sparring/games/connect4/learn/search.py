"""`Puct` on bitboards. Kernels choose the leaves of all trees, and back up the net's answers."""

import math
from collections.abc import Sequence
from time import perf_counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparring.core.encoder import Floats
from sparring.core.kernels import array, called_with, inlined, kernel
from sparring.games.connect4 import bitboards
from sparring.search.puct import FIRST_PLAY_REDUCTION, Puct, Root

_NODE = np.dtype(
    [("mine", "i8"), ("taken", "i8")]  # The stones of the player to move, and those of both.
    + [(name, "i4") for name in ("parent", "first", "children", "column", "visits", "status")]
    + [("prior", "f4"), ("total", "f4")]  # The total is for the player whose stone led here.
)
_NEW, _WAITING, _EXPANDED, _WON, _DRAWN = range(5)
_TREES, _RULES = array(_NODE, 2), (0, 0, 0, 0, array(np.int64))

_fours = inlined(bitboards.fours)


class Connect4Puct(Puct):
    def search(
        self, roots: Sequence[Root], rng: np.random.Generator, deadline: float = math.inf
    ) -> tuple[Floats, Floats]:
        settings, shape = self.settings, roots[0].view._shape
        rules = shape.width, shape.height, shape.board, shape.bottom, np.array(shape.steps)
        trees = np.empty((len(roots), 1 + shape.width * (1 + settings.simulations)), _NODE)
        stones = np.array([(root.view._mine, root.view._taken) for root in roots], np.int64)
        used = np.ones(len(roots), np.int64)
        _plant(trees, used, rules, stones, *self.root_priors(roots, rng))

        leaves = np.empty((len(roots) * settings.leaves, 2), np.int64)
        planes = np.empty((len(leaves), 2, shape.height, shape.width), np.float32)
        budget = settings.simulations, settings.leaves, float(settings.c_puct)
        while count := _choose_leaves(trees, rules, *budget, leaves, planes):
            _answer(trees, used, rules, leaves, *self.evaluate(planes[:count]))
            if perf_counter() > deadline:
                break
        visits = np.zeros((len(roots), shape.width), np.float32)
        values = np.empty(len(roots), np.float32)
        _report(trees, visits, values)
        return visits, values


@called_with(
    _TREES, array(np.int64), _RULES, array(np.int64, 2), array(np.float32, 2), array(np.float32)
)
@kernel
def _plant(
    trees: NDArray[Any], used: NDArray[Any], rules: Any, stones: Any, priors: Floats, values: Floats
) -> None:
    for index in range(len(trees)):
        root = trees[index, 0]
        root.mine, root.taken, root.visits = stones[index, 0], stones[index, 1], 1
        root.total = -values[index]
        used[index] = _expand(trees[index], 0, used[index], rules, priors[index])


@called_with(_TREES, _RULES, int, int, float, array(np.int64, 2), array(np.float32, 4))
@kernel
def _choose_leaves(
    trees: NDArray[Any],
    rules: Any,
    simulations: int,
    width: int,
    c_puct: float,
    leaves: NDArray[Any],
    planes: Floats,
) -> int:
    """Up to `width` of each tree. There are none only once every search is over."""
    count = 0
    for index in range(len(trees)):
        tree, first = trees[index], count
        while tree[0].visits <= simulations and count < first + width:
            at = 0
            while tree[at].status == _EXPANDED:
                at = _select(tree, at, c_puct)
            if tree[at].status == _WAITING:
                break
            _add_virtual_loss(tree, at)
            if tree[at].status == _NEW:
                tree[at].status, leaves[count, 0], leaves[count, 1] = _WAITING, index, at
                _paint(tree[at].mine, tree[at].taken, planes[count])
                count += 1
            else:
                _back_up(tree, at, -1.0 if tree[at].status == _WON else 0.0)
    return count


@called_with(
    _TREES, array(np.int64), _RULES, array(np.int64, 2), array(np.float32, 2), array(np.float32)
)
@kernel
def _answer(
    trees: NDArray[Any], used: NDArray[Any], rules: Any, leaves: Any, logits: Floats, values: Floats
) -> None:
    for row in range(len(values)):
        index, at, odds = leaves[row, 0], leaves[row, 1], logits[row]
        largest = odds[0]
        for logit in odds:
            largest = max(largest, logit)
        for column in range(len(odds)):
            odds[column] = math.exp(max(odds[column] - largest, -60))
        used[index] = _expand(trees[index], at, used[index], rules, odds)
        _back_up(trees[index], at, values[row])


@called_with(_TREES, array(np.float32, 2), array(np.float32))
@kernel
def _report(trees: NDArray[Any], visits: Floats, values: Floats) -> None:
    for index in range(len(trees)):
        tree = trees[index]
        best = tree[0].first
        for child in range(best, best + tree[0].children):
            visits[index, tree[child].column] = tree[child].visits
            if (tree[child].visits, tree[child].total) > (tree[best].visits, tree[best].total):
                best = child
        values[index] = tree[best].total / tree[best].visits


@inlined
def _select(tree: NDArray[Any], at: int, c_puct: float) -> int:
    node = tree[at]
    untried = -node.total / node.visits - FIRST_PLAY_REDUCTION
    weight, best, most = c_puct * math.sqrt(node.visits), 0, -math.inf
    for index in range(node.first, node.first + node.children):
        child = tree[index]
        mean = child.total / child.visits if child.visits else untried
        bound = mean + weight * child.prior / (1 + child.visits)
        if bound > most:
            best, most = index, bound
    return best


@inlined
def _expand(tree: NDArray[Any], at: int, used: int, rules: Any, odds: Floats) -> int:
    width, height, board, bottom, steps = rules
    node, total = tree[at], 0.0
    node.first, node.status = used, _EXPANDED
    for column in range(width):
        stone = (node.taken + bottom) & ((1 << height) - 1) << column * (height + 1)
        if stone:
            child, stones = tree[used], node.mine | stone
            child.mine, child.taken = node.mine ^ node.taken, node.taken | stone
            child.parent, child.column, child.prior = at, column, odds[column]
            child.visits, child.total = 0, 0
            lines = _fours(stones, 1) | _fours(stones, steps[0])
            lines |= _fours(stones, steps[1]) | _fours(stones, steps[2])
            child.status = _WON if lines else _DRAWN if child.taken == board else _NEW
            total, used = total + odds[column], used + 1
    node.children = used - node.first
    for index in range(node.first, used):
        tree[index].prior /= total
    return used


@inlined
def _add_virtual_loss(tree: NDArray[Any], at: int) -> None:
    while at:
        tree[at].visits += 1
        tree[at].total -= 1
        at = tree[at].parent
    tree[0].visits += 1


@inlined
def _back_up(tree: NDArray[Any], at: int, value: float) -> None:
    """`value` is for the player to move at the leaf."""
    while at:
        tree[at].total += 1 - value
        at, value = tree[at].parent, -value
    tree[0].total -= value


@inlined
def _paint(mine: int, taken: int, planes: Floats) -> None:
    """As `Connect4Encoder.observe` does."""
    _, height, width = planes.shape
    for row in range(height):
        for column in range(width):
            bit = column * (height + 1) + height - 1 - row
            planes[0, row, column] = mine >> bit & 1
            planes[1, row, column] = (mine ^ taken) >> bit & 1
