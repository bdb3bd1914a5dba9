"""The MLP on the planes `kit`, which it reads as a `stack_table`.

It sums up the stacks and the state of the game, and scores each step in that light, with the same
weights whatever its direction. Its shapes are fixed, so maps of all sizes share a batch.
"""

import torch
from torch import Tensor, nn

from sparring.games.generals.learn.features.kit_planes import TILE_PLANES
from sparring.games.generals.learn.features.names import KIT_TILES, PLAN_NAMES
from sparring.games.generals.learn.features.scales import UNIT
from sparring.games.generals.learn.features.stack_table import (
    GAME_NAMES,
    GAME_SIZE,
    SHAPE,
    STACKS,
    STEP_NAMES,
    STEP_SIZE,
)
from sparring.games.generals.learn.nets import Design

_PLANS = len(PLAN_NAMES)


class StackNet(nn.Module):
    """From a table to logits for its actions, unmasked, and the logit of winning."""

    scales: Tensor

    def __init__(self, design: Design) -> None:
        super().__init__()
        self._design, hidden, wide = design, design.hidden, 2 * design.hidden
        self.register_buffer("scales", _scales(design.without))
        self.stack = nn.Linear(TILE_PLANES, hidden)
        self.game = nn.Sequential(
            nn.Linear(GAME_SIZE + 2 * hidden, wide), nn.ReLU(), nn.Linear(wide, wide), nn.ReLU()
        )
        self.outlook = nn.Linear(wide, hidden + _PLANS)
        self.source = nn.Linear(hidden, hidden, bias=False)
        self.step = nn.Linear(STEP_SIZE, hidden, bias=False)
        self.middle = nn.Linear(hidden, hidden // 2 or 1)
        self.score = nn.Linear(hidden // 2 or 1, 2)
        self.wait, self.winning = nn.Linear(wide, 1), nn.Linear(wide, 1)
        self.score.bias.data = torch.tensor([0.0, -3.0])  # Half moves are rare.

    @property
    def design(self) -> Design:
        return self._design

    def forward(self, table: Tensor) -> tuple[Tensor, Tensor]:
        rows = table.float() * self.scales
        steps = rows[:, 1:, TILE_PLANES:].reshape(-1, STACKS, 4, STEP_SIZE)
        stacks = self.stack(rows[:, 1:, :TILE_PLANES].contiguous()).relu_()
        game = self.game(torch.cat((rows[:, 0, :GAME_SIZE], stacks[:, 0], 2 * stacks.mean(1)), 1))
        outlook = self.outlook(game)
        shared = self.source(stacks) + outlook[:, None, :-_PLANS]
        scores = self.score(self.middle(self.step(steps).add_(shared[:, :, None]).relu_()).relu_())
        # The state of the game also weighs each plan directly, which is most of what it decides.
        leaning = (steps[..., -_PLANS:] * outlook[:, None, None, -_PLANS:]).sum(3)
        logits = (scores.transpose(2, 3) + leaning[:, :, None]).flatten(1)
        return torch.cat((logits, self.wait(game)), 1), self.winning(game).squeeze(1).float()


def _scales(without: tuple[str, ...]) -> Tensor:
    """For each entry of a table. Those that are hidden have 0."""
    scales = torch.zeros(SHAPE)
    for rows, names in (scales[:1], GAME_NAMES), (scales[1:], KIT_TILES + 4 * STEP_NAMES):
        rows[:, : len(names)] = torch.tensor([(name not in without) / UNIT for name in names])
    return scales
