"""AlphaZero's tree search (Silver and others, 2018): a net gives the priors and rates the leaves.

It searches many positions at once, and several leaves of each, so that the net is asked in batches.
As in `mcts`, each simulation samples what is hidden, and a node belongs to a seat's view.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from time import perf_counter
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from sparring.core.contract import Game, State
from sparring.core.encoder import Encoder, Floats, Mask
from sparring.core.errors import UsageError
from sparring.core.records import encode
from sparring.core.sampling import WatchedRandom

Evaluate: TypeAlias = Callable[[Floats], tuple[Floats, Floats]]
"""From observations to logits, and to values for the seats that observed."""
_Encoders: TypeAlias = dict[int, Encoder[Any, Any]]

FIRST_PLAY_REDUCTION = 0.2
"""An action that has not been tried is taken to be this much worse than its node."""


@dataclass(frozen=True, slots=True)
class PuctSettings:
    simulations: int
    c_puct: float = 2.0
    """For values from -1 to 1."""
    noise: float = 0.0
    """The share of Dirichlet noise in the root's priors."""
    leaves: int = 4
    """Of one tree in a batch. A virtual loss keeps them apart."""
    discount: float = 1.0
    """Of the encoder's rewards in a one-player game. With more players only the result counts."""


class Root(NamedTuple):
    encoder: Encoder[Any, Any]
    """It has observed the view."""
    view: Any
    observation: Floats
    mask: Mask


def only_mover(game: Game[Any, Any], state: State[Any, Any]) -> int | None:
    """None once the game is over."""
    if len(seats := state.to_move) > 1:
        raise UsageError(
            f"AlphaZero needs one seat to move at a time, but {game.name} has simultaneous moves. "
            "Train it by ppo."
        )
    return seats[0] if seats else None


class _Node:
    """A seat's choice. The lists have an entry a legal action, and totals are that seat's."""

    def __init__(self, seat: int, view: Any, encoders: _Encoders, mask: Mask) -> None:
        self.seat, self.view, self.encoders = seat, view, encoders
        self.actions: list[int] = np.flatnonzero(mask).tolist()
        self.visits, self.totals = [0] * len(self.actions), [0.0] * len(self.actions)
        self.priors: list[float] = []
        """Empty while it waits for the net."""
        self.children: dict[tuple[int, bytes], _Node] = {}
        self.value = self.reward = 0.0

    def expand(self, logits: Floats, value: float) -> None:
        odds = np.exp((legal := logits[self.actions]) - legal.max())
        self.priors, self.value = (odds / odds.sum()).tolist(), value

    def select(self, c_puct: float, scale: float) -> int:
        count = sum(self.visits)
        untried = (self.value + sum(self.totals)) / (count + 1) - scale * FIRST_PLAY_REDUCTION
        weight = scale * c_puct * math.sqrt(count + 1)
        bounds = [
            (total / visits if visits else untried) + weight * prior / (1 + visits)
            for total, visits, prior in zip(self.totals, self.visits, self.priors, strict=True)
        ]
        return bounds.index(max(bounds))


_Path: TypeAlias = list[tuple[_Node, int]]


class Puct:
    """A game may name a subclass with a compiled `search`, as `Encoder.search`."""

    def __init__(
        self,
        game: Game[Any, Any],
        players: int,
        new_encoder: Callable[[int], Encoder[Any, Any]],
        evaluate: Evaluate,
        settings: PuctSettings,
    ) -> None:
        self.game, self.evaluate, self.settings = game, evaluate, settings
        self._sides, self._new_encoder = game.sides(players), new_encoder
        self._rivals = len(set(self._sides)) - 1

    def search(
        self, roots: Sequence[Root], rng: np.random.Generator, deadline: float = math.inf
    ) -> tuple[Floats, Floats]:
        """For each root, every action's visits, and the value of the most visited."""
        self._rng = WatchedRandom(int(rng.integers(2**62)))
        nodes = [_Node(e.seat, view, {e.seat: e}, mask) for e, view, _, mask in roots]
        priors, values = self.root_priors(roots, rng)
        for node, own, value in zip(nodes, priors, values.tolist(), strict=True):
            node.priors, node.value = own[node.actions].tolist(), value

        wanted = self.settings.simulations
        while unfinished := [node for node in nodes if sum(node.visits) < wanted]:
            waiting: list[tuple[_Path, _Node, Floats]] = []
            for root in unfinished:
                for _ in range(min(self.settings.leaves, wanted - sum(root.visits))):
                    if not self._simulate(root, waiting):
                        break
            if waiting:
                logits, values = self.evaluate(np.array([seen for *_, seen in waiting], np.float32))
                for (path, leaf, _), own, value in zip(waiting, logits, values, strict=True):
                    leaf.expand(own, float(value))
                    self._back_up(path, self._for_all_seats(leaf.seat, leaf.value), leaf.reward)
            if perf_counter() > deadline:
                break

        visits, best = np.zeros_like(priors), []
        for row, node in zip(visits, nodes, strict=True):
            row[node.actions] = node.visits
            count, total = max(zip(node.visits, node.totals, strict=True))
            best.append(total / count)
        return visits, np.array(best, np.float32)

    def root_priors(self, roots: Sequence[Root], rng: np.random.Generator) -> tuple[Floats, Floats]:
        """With the noise, and the net's values."""
        masks = np.array([root.mask for root in roots])
        logits, values = self.evaluate(np.array([root.observation for root in roots]))
        legal = np.where(masks, logits, -np.inf)
        odds = np.exp(legal - legal.max(1, keepdims=True))
        priors = odds / odds.sum(1, keepdims=True)
        if share := self.settings.noise:
            alpha = np.minimum(1, 10 / masks.sum(1, keepdims=True))
            noise = (rng.gamma(alpha, size=masks.shape) + 1e-12) * masks
            priors += share * (noise / noise.sum(1, keepdims=True) - priors)
        return priors.astype(np.float32), values

    def _simulate(self, root: _Node, waiting: list[tuple[_Path, _Node, Floats]]) -> bool:
        """Go down to a new leaf or to the end. False if that leaf is already `waiting`."""
        state, node = self.game.sample_state(root.view, self._rng), root
        if (mover := only_mover(self.game, state)) != root.seat and mover is not None:
            # Where views do not tell the seat, as in Nim, a sample may give another.
            root.encoders, root.seat = {mover: root.encoders[root.seat]}, mover
        path: _Path = []
        while node.priors:
            path.append((node, choice := node.select(self.settings.c_puct, self._scale(root))))
            state.play([node.encoders[node.seat].move(node.view, node.actions[choice])])
            if (seat := only_mover(self.game, state)) is None:
                self._add_virtual_loss(path)
                self._back_up(path, *self._result(node, state))
                return True
            key = choice, self._key(state, seat) if self._rng.used else b""
            if key not in node.children:
                encoder = (node.encoders.get(seat) or self._new_encoder(seat)).copy()
                observation = encoder.observe(view := state.view(seat))
                leaf = _Node(seat, view, node.encoders | {seat: encoder}, encoder.mask(view))
                leaf.reward = 0.0 if self._rivals else encoder.reward(view, None)
                node.children[key] = leaf
                self._add_virtual_loss(path)
                waiting.append((path, leaf, observation))
                return True
            node = node.children[key]
        return False

    def _key(self, state: State[Any, Any], seat: int) -> bytes:
        return encode((seat, self.game.view_to_json(state.view(seat))))

    def _scale(self, root: _Node) -> float:
        """A one-player game's rewards have a scale of their own."""
        return 1.0 if self._rivals else max(1.0, abs(root.value)) / 2

    def _result(self, node: _Node, state: State[Any, Any]) -> tuple[list[float], float]:
        """Each seat's value at the end, and the last reward."""
        outcome = state.outcome
        assert outcome is not None
        if self._rivals:
            return [2 * score - 1 for score in outcome.scores], 0.0
        encoder = node.encoders[node.seat].copy()
        encoder.observe(view := state.view(node.seat))
        return [0.0] * len(self._sides), encoder.reward(view, outcome)

    def _for_all_seats(self, seat: int, value: float) -> list[float]:
        """What its side does not win, the others share."""
        theirs = (1 - value) / max(1, self._rivals) - 1
        return [value if side == self._sides[seat] else theirs for side in self._sides]

    def _add_virtual_loss(self, path: _Path) -> None:
        for node, choice in path:
            node.visits[choice] += 1
            node.totals[choice] += min(0.0, node.value) - 1

    def _back_up(self, path: _Path, values: list[float], reward: float) -> None:
        for node, choice in reversed(path):
            if not self._rivals:
                values = [reward + self.settings.discount * value for value in values]
                reward = node.reward
            node.totals[choice] += values[node.seat] - (min(0.0, node.value) - 1)
