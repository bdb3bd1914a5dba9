"""Monte Carlo tree search: UCT, with random playouts that take a win or block one."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from sparring.core.chance import draw
from sparring.core.contract import Bot, Seat
from sparring.core.kernels import inlined, kernel
from sparring.core.options import Options
from sparring.core.overlay import Overlay
from sparring.core.seeds import derive
from sparring.games.connect4 import bitboards
from sparring.games.connect4.position import Position
from sparring.games.connect4.solver.simd import count

_NODE = np.dtype(
    [(name, "i8") for name in ("stone", "parent", "first", "children", "visits")]
    + [("points", "f8")]  # For the player whose stone led here.
)

_threats = inlined(bitboards.threats)


class MctsOptions(Options):
    playouts: int = Field(10_000, ge=1, le=1_000_000, description="Random playouts for each move.")
    curiosity: float = Field(
        0.7, ge=0, le=10, description="UCT's exploration constant: more favours little-tried moves."
    )


class Mcts(Bot[Position, int]):
    """Plays many quick games to the end, and more of them after the moves that do well."""

    Options = MctsOptions

    def __init__(self, options: MctsOptions | None = None) -> None:
        self.options, self._seed = options or MctsOptions(), 0

    def start(self, seat: Seat) -> None:
        self._seed = seat.seed

    def act(self, view: Position) -> int:
        shape, playouts = view._shape, self.options.playouts
        tree = np.zeros(1 + view.width * playouts, _NODE)
        rules = shape.board, shape.bottom, np.array(shape.steps)
        seed = derive(self._seed, *view.moves)
        _search(tree, rules, view._mine, view._taken, playouts, self.options.curiosity, seed)
        self._tried = {
            (int(node["stone"]).bit_length() - 1) // (view.height + 1) + 1: node.copy()
            for node in tree[1 : 1 + tree[0]["children"]]
        }
        return max(self._tried, key=lambda column: self._tried[column]["visits"])

    def overlay(self) -> Overlay:
        best = max(self._tried.values(), key=lambda node: node["visits"])
        shares = [(c, node["visits"] / self.options.playouts) for c, node in self._tried.items()]
        return Overlay(winning=best["points"] / best["visits"], moves=shares)


@kernel
def _search(
    tree: NDArray[Any],
    rules: Any,
    my_stones: int,
    all_stones: int,
    playouts: int,
    c_uct: float,
    seed: int,
) -> None:
    used = 1
    for playout in range(playouts):
        at, mine, taken, points = 0, my_stones, all_stones, -1.0
        while points < 0:
            moves, wins = _candidates(rules, mine, taken)
            if at and not (tree[at].visits and moves):
                points = 1 - _rollout(rules, mine, taken, seed, 64 * playout)
                break
            if not tree[at].children:
                used = _expand(tree, at, moves, used)
            at = _select(tree, at, c_uct)
            mine, taken = mine ^ taken, taken | tree[at].stone
            if wins:
                points = 1.0
        while at:
            tree[at].visits += 1
            tree[at].points += points
            at, points = tree[at].parent, 1 - points
        tree[0].visits += 1


@inlined
def _candidates(rules: Any, mine: int, taken: int) -> tuple[int, int]:
    """The moves to choose from, and the wins among them."""
    board, bottom, steps = rules
    playable = (taken + bottom) & board
    wins = playable & _threats(mine, steps)
    blocks = playable & _threats(mine ^ taken, steps)
    return wins if wins else blocks if blocks else playable, wins


@inlined
def _expand(tree: NDArray[Any], at: int, moves: int, used: int) -> int:
    tree[at].first, tree[at].children = used, count(moves)
    while moves:
        tree[used].stone, tree[used].parent = moves & -moves, at
        moves, used = moves & (moves - 1), used + 1
    return used


@inlined
def _select(tree: NDArray[Any], at: int, c_uct: float) -> int:
    best, most, log_visits = 0, -1.0, math.log(1 + tree[at].visits)
    for child in range(tree[at].first, tree[at].first + tree[at].children):
        visits = tree[child].visits
        if not visits:
            return child
        ucb = tree[child].points / visits + c_uct * math.sqrt(log_visits / visits)
        if ucb > most:
            best, most = child, ucb
    return best


@inlined
def _rollout(rules: Any, mine: int, taken: int, seed: int, place: int) -> float:
    """The points of the player to move."""
    points = 1.0
    while True:
        moves, wins = _candidates(rules, mine, taken)
        if wins or not moves:
            return points if wins else 0.5
        for _ in range(draw(seed, place + count(taken), count(moves))):
            moves &= moves - 1
        mine, taken, points = mine ^ taken, taken | moves & -moves, 1 - points
