"""How Connect 4 is trained by default, and how a run is measured against the solver."""

import functools
from collections.abc import Mapping, Sequence
from random import Random
from typing import ClassVar

import numpy as np
from pydantic import Field
from torch import nn

from sparring.games.connect4.game import Connect4, random_opening
from sparring.games.connect4.learn.net import LineNet
from sparring.games.connect4.position import Position
from sparring.games.connect4.solver.solver import Solver
from sparring.learn.agent import Agent
from sparring.learn.play.runtime import Model
from sparring.search.puct import PuctSettings, Root

_LONGEST_OPENING = 8
_SOLVED_POSITIONS, _FEWEST_EMPTY, _MOST_EMPTY = 300, 12, 28
"""With no more empty cells than that, the solver takes milliseconds."""


class Connect4Agent(Agent):
    class Options(Agent.Options):
        channels: int = Field(0, ge=0, le=1024, description="Channels of a ResNet. 0 gives an MLP.")
        hidden: int = Field(192, ge=1, le=8192, description="Units in a layer of the MLP.")

    defaults: ClassVar[Mapping[str, Mapping[str, object]]] = {
        "ppo": {"samples": 8192, "batch": 512, "parallel": 128, "entropy": 0.03, "discount": 1},
        "alphazero": {
            "samples": 6000,
            "batch": 512,
            "parallel": 64,
            "rounds": 150,
            "optimizer": "muon",
            "rate": 0.003,
            "simulations": 96,
            "play_simulations": 256,
            "leaves": 4,
            "reuse": 10,
            "td_lambda": 0.6,
            "sampled_moves": 4,
        },
    }
    game: Connect4

    def default_net(self, shape: tuple[int, ...], actions: int) -> nn.Module:
        if self.options.channels or self.task.source:
            return super().default_net(shape, actions)
        return LineNet(shape, actions, self.options.hidden, self.options.blocks)

    def rivals(self) -> Sequence[str]:
        return ["minimax:depth=2", "mcts:playouts=100"]

    def test_opponents(self) -> Sequence[str]:
        return ["random", "mcts:playouts=1000"]

    def round_options(self, rng: np.random.Generator) -> Mapping[str, object]:
        """A match begins with random moves, and a game in the browser with none."""
        is_chosen = "opening" in self.request.options
        return {} if is_chosen else {"opening": int(rng.integers(_LONGEST_OPENING + 1))}

    def test_options(self) -> Mapping[str, object]:
        return {} if "opening" in self.request.options else {"opening": Connect4().options.opening}

    def measure(self, model: bytes, search: PuctSettings | None) -> Mapping[str, float]:
        """The share of moves that keep the game's value, where some move would give it away."""
        task, net, size = self.task, Model.from_bytes(model), self.game.options
        if not (solved := _solved_positions(size.width, size.height)):
            return {}
        views = [position for position, _ in solved]
        encoders = [task.encoder(self.game, view.to_move) for view in views]
        observations, masks, _ = task.observe(encoders, views)
        scores = {"value_kept": task.evaluate(net, observations)[0]}
        rng = np.random.default_rng(0)
        if search:
            roots = [*map(Root, encoders, views, observations, masks)]
            visits, _ = task.search(self.game, net, search).search(roots, rng)
            scores["value_kept_by_search"] = visits

        def share(scores: np.ndarray) -> float:
            actions = task.as_actions(task.draw(task.probabilities(scores, masks, 0), rng))
            pairs = zip(encoders, solved, actions, strict=True)
            return float(np.mean([e.move(view, a) in best for e, (view, best), a in pairs]))

        return {name: share(each) for name, each in scores.items()}


@functools.cache
def _solved_positions(width: int, height: int) -> list[tuple[Position, list[int]]]:
    """Different ones from random play, each with the moves that keep its value."""
    solver, rng, found = Solver(table=16), Random(0), dict[Position, list[int]]()
    cells = width * height
    empties = range(min(_FEWEST_EMPTY, cells // 3), min(_MOST_EMPTY, cells) + 1)
    for _ in range(4 * _SOLVED_POSITIONS):
        position = random_opening(Position("", width, height), cells - rng.choice(empties), rng)
        if position.empty <= _MOST_EMPTY and len(found) < _SOLVED_POSITIONS:
            best = solver.best_moves(position, weak=True)
            if len(best) < len(position.legal_moves()):
                found[position] = best
    return list(found.items())
