"""Monte Carlo tree search with UCT (Kocsis and Szepesvari, 2006), over information sets.

Each simulation starts from a fresh sample of what is hidden (Cowling, Powley and Whitehouse, 2012).
A node belongs to a seat's view, not to a state, so no seat in the tree acts on what it cannot see.
Where nothing is hidden, that is plain UCT with transpositions.
"""

import contextlib
import math
from typing import Any

from pydantic import Field

from sparring.core.overlay import Overlay
from sparring.search.base import AnyState, Appraisal, OutOfBudgetError, Search, SearchOptions

_FEWEST, _MOST, _STEPS = 200, 1000, 5000
"""By default the simulations go on until they have played this many steps, within these bounds."""


class _Node:
    """A seat's choice. The lists have an entry a move."""

    __slots__ = "moves", "seat", "totals", "visits"

    def __init__(self, seat: int, moves: list[Any]) -> None:
        self.seat, self.moves = seat, moves
        self.visits, self.totals = [0] * len(moves), [0.0] * len(moves)

    def select(self, exploration: float) -> int:
        """UCB1: each move once, and then the one with the highest upper confidence bound."""
        if (count := sum(self.visits)) < len(self.moves):
            return count
        weight = exploration * math.sqrt(math.log(count))
        bounds = [
            total / visits + weight / math.sqrt(visits)
            for total, visits in zip(self.totals, self.visits, strict=True)
        ]
        return bounds.index(max(bounds))


class Mcts(Search):
    """Monte Carlo tree search with random playouts. It samples what it cannot see."""

    class Options(SearchOptions):
        simulations: int | None = Field(
            None,
            ge=1,
            le=1_000_000,
            description="Simulations for each move. "
            f"Default: {_FEWEST} to {_MOST:,}, more if they are short.",
        )
        exploration: float = Field(
            1.4, ge=0, le=5, description="UCT's constant, for values from -1 to 1."
        )
        discount: float = Field(
            0.998, ge=0.9, le=1, description="The discount a step. Below 1, a sooner win is better."
        )

    options: Options

    def choose(self, view: Any, moves: list[Any]) -> Appraisal:
        self.root = root = _Node(self.seat, moves)
        count = 0
        self._tree: dict[tuple[int, int, bytes], _Node] = {}
        self._lowest, self._highest = math.inf, -math.inf
        with contextlib.suppress(OutOfBudgetError):
            while self._goes_on(count, len(moves)):
                self._simulate(root, self.game.sample_state(view, self.rng))
                count += 1
        self._tree.clear()
        best = max(range(len(moves)), key=lambda i: (root.visits[i], root.totals[i]))
        value = root.totals[best] / max(root.visits[best], 1)
        self.thought = Overlay(
            text=f"{count:,} simulations, value {value:.3g}",
            winning=self.chance_of_winning(value),
            moves=[(move, n / count) for move, n in zip(moves, root.visits, strict=True) if n],
        )
        return Appraisal(moves[best], value)

    def _goes_on(self, count: int, moves: int) -> bool:
        if self.options.simulations:
            return count < self.options.simulations
        return count < _MOST and (count < max(_FEWEST, moves) or self.steps < _STEPS)

    def _simulate(self, root: _Node, state: AnyState) -> None:
        began = self.steps
        path = self._descend(root, state)
        self.playout(state)
        outcome, seats = state.outcome, {node.seat for node, _ in path}
        values = {s: self.payoff(outcome, s) if outcome else self.estimate(state, s) for s in seats}
        discount = 1.0 if self.measure else self.options.discount ** (self.steps - began)
        for node, choice in path:
            node.visits[choice] += 1
            node.totals[choice] += discount * values[node.seat]
        self._lowest = min(self._lowest, values[self.seat])
        self._highest = max(self._highest, values[self.seat])

    def _descend(self, node: _Node, state: AnyState) -> list[tuple[_Node, int]]:
        """Select, and add as many nodes as there are seats: others' views may all be new."""
        exploration = self.options.exploration
        if self.measure and self._highest > self._lowest:
            # A measure has a scale of its own. The range seen so far is taken for half of it.
            exploration *= self._highest - self._lowest
        path, new_nodes = [], 0
        while True:
            path.append((node, choice := node.select(exploration)))
            self.play(state, node.moves[choice])
            seat = self.mover(state)
            if seat is None or new_nodes >= len(self.sides):
                return path
            view = state.view(seat)
            key = len(path), seat, self.key(view)  # With the depth, repeated views make no cycle.
            if key not in self._tree:
                self._tree[key] = _Node(seat, self.shuffled_moves(view))
                new_nodes += 1
            node = self._tree[key]
