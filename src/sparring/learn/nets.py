"""The nets for a game that names none: a ResNet for planes, and an MLP for anything else."""

import math

import torch
from torch import Tensor, nn


def default_net(
    shape: tuple[int, ...], actions: int, channels: int, blocks: int, hidden: int
) -> nn.Module:
    is_board = len(shape) in (2, 3) and min(shape[-2:]) > 2
    if is_board and channels:
        return ResNet(shape, actions, channels, blocks, hidden // 4 or 1)
    return Mlp(shape, actions, hidden)


def head(inputs: int, outputs: int) -> nn.Linear:
    """It starts near zero, so that the first policy is even, and the first value 0."""
    layer = nn.Linear(inputs, outputs)
    nn.init.normal_(layer.weight, std=0.01 / math.sqrt(inputs))
    nn.init.zeros_(layer.bias)
    return layer


class Mlp(nn.Module):
    def __init__(self, shape: tuple[int, ...], actions: int, hidden: int = 256) -> None:
        super().__init__()
        self.trunk = nn.Sequential(
            nn.Linear(math.prod(shape), hidden),
            nn.LayerNorm(hidden),  # So that the scale of the observations does not matter.
            nn.ReLU(),
            nn.Linear(hidden, hidden),
            nn.ReLU(),
        )
        self.policy, self.value = head(hidden, actions), head(hidden, 1)

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        features = self.trunk(observations.flatten(1))
        return self.policy(features), self.value(features).squeeze(1)


class ResidualBlock(nn.Module):
    """It starts as the identity, which lets the net do without normalisation."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.first = nn.Conv2d(channels, channels, 3, padding=1)
        self.second = nn.Conv2d(channels, channels, 3, padding=1)
        nn.init.normal_(self.second.weight, std=1e-3)

    def forward(self, x: Tensor) -> Tensor:
        return (self.second(self.first(x).relu_()) + x).relu_()  # type: ignore[no-any-return]


class ResNet(nn.Module):
    """Where there are as many actions as cells or more, each cell scores its own, in the order of
    the cells. Those left over, such as a pass, are scored from the whole board.
    """

    def __init__(
        self, shape: tuple[int, ...], actions: int, channels: int, blocks: int, hidden: int
    ) -> None:
        super().__init__()
        self.planes = (1, *shape)[-3:]
        cells = math.prod(shape[-2:])
        per_cell, rest = divmod(actions, cells)
        self.stem = nn.Conv2d(self.planes[0], channels, 3, padding=1)
        self.places = nn.Parameter(torch.zeros(channels, *shape[-2:]))
        self.blocks = nn.Sequential(*(ResidualBlock(channels) for _ in range(blocks)))
        self.squeeze = nn.Conv2d(channels, 4, 1)
        self.board = nn.Linear(4 * cells + 2 * channels, hidden)
        self.cells = head(channels, per_cell) if per_cell else None
        self.rest = head(hidden, rest + 1)
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        x = self.blocks((self.stem(observations.reshape(-1, *self.planes)) + self.places).relu())
        summary = self.squeeze(x).flatten(1), x.mean((2, 3)), x.amax((2, 3))
        rest = self.rest(self.board(torch.cat(summary, 1)).relu())
        own = [self.cells(x.permute(0, 2, 3, 1)).flatten(1)] if self.cells else []
        return torch.cat([*own, rest[:, 1:]], 1), rest[:, 0]


class Critic(nn.Sequential):
    """Corrects the net's values by what only a critic may know. It starts by changing nothing."""

    def __init__(self, features: int) -> None:
        last = nn.Linear(64, 1)
        nn.init.zeros_(last.weight), nn.init.zeros_(last.bias)
        super().__init__(nn.Linear(features, 64), nn.SiLU(), nn.Linear(64, 64), nn.SiLU(), last)

    def forward(self, features: Tensor, values: Tensor) -> Tensor:  # type: ignore[override]
        correction: Tensor = super().forward(features).squeeze(1)  # type: ignore[no-untyped-call]
        return values + correction
