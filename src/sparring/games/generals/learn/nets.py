"""The policy nets: a trunk that looks at the board, and heads for the move and the result.

Only a few dozen tiles can move. So every tile gets cheap logits from the trunk, and the tiles that
hold a stack get more from a small MLP, which weighs each step with the same weights whatever its
direction. With no trunk that MLP is the whole policy. Nothing depends on the size of the map.
"""

import itertools
import math
from typing import Any, Self

import msgspec
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from sparring.core.errors import UsageError, unknown
from sparring.games.generals import Board, generate
from sparring.games.generals.engine.tiles import COLUMN_STEP, ROW_STEP
from sparring.games.generals.learn.actions import PER_TILE
from sparring.games.generals.learn.features.names import first_scalar, plane_names, reads_table
from sparring.games.generals.learn.features.scales import ARMY_SCALE
from sparring.games.generals.learn.observer import Floats, Observer
from sparring.learn.nets import ResidualBlock

_STACK = math.log1p(1.5) / ARMY_SCALE
"""Between the armies 1 and 2 in the plane `own_army`."""


class Design(msgspec.Struct, frozen=True, kw_only=True):
    """All that decides a net's shape. It is stored with its weights."""

    planes: str = "full"
    without: tuple[str, ...] = ()
    """Planes that the net is not shown."""
    channels: tuple[int, ...] = (16, 24, 32)
    """Of each level of the trunk, which halves the grid: none is an MLP, and one a plain ResNet."""
    blocks: int = 1
    """Residual blocks on each level below the first, or on the only one."""
    hidden: int = 48
    wait: bool = False
    """Whether it has learned when to wait."""

    def __post_init__(self) -> None:
        names = plane_names(self.planes)
        for name in self.without:
            if name not in names:
                raise unknown("plane", name, names)
        if min((*self.channels, self.hidden, self.blocks)) < 1:
            raise UsageError("A net needs at least 1 channel, block and hidden unit.")

    @property
    def reads_table(self) -> bool:
        """Whether it is a `StackNet`."""
        return reads_table(self.planes, self.channels)

    @classmethod
    def of(cls, settings: dict[str, Any]) -> Self:
        return msgspec.convert(
            {k: settings[k] for k in cls.__struct_fields__ if k in settings}, cls
        )


def example_planes(planes: str) -> Floats:
    """A batch of two, on which to export a net."""
    board, observers = Board(generate(0, width=19, height=18)), [Observer(planes), Observer(planes)]
    for _ in range(4):  # Until the generals can move.
        board.step()
    for player, observer in enumerate(observers):
        observer.see(board.view(player))
    return np.ascontiguousarray([observer.planes() for observer in observers])


class PolicyNet(nn.Module):
    """From planes to logits for every action, unmasked, and the logit of winning."""

    shown: Tensor

    def __init__(self, design: Design) -> None:
        super().__init__()
        self._design, names, hidden = design, plane_names(design.planes), design.hidden
        self.hides = bool(design.without)
        self.register_buffer("shown", torch.tensor([float(n not in design.without) for n in names]))
        self.trunk = _Trunk(len(names), design.channels, design.blocks) if design.channels else None
        local, deep = (design.channels[0], design.channels[-1]) if design.channels else (0, 0)
        self.board = nn.Sequential(
            nn.Linear(len(names) + 2 * deep, hidden),
            nn.ReLU(),
            nn.Linear(hidden, hidden),
            nn.ReLU(),
        )
        self.tiles = nn.Linear(local or len(names), PER_TILE)
        self.steps = Steps(names[: first_scalar(names)], local, hidden)
        self.wait, self.winning = nn.Linear(hidden, 1), nn.Linear(hidden, 1)
        nn.init.constant_(self.tiles.bias, -4.0)
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    @property
    def design(self) -> Design:
        """As a property it is no setting of the layer, so nets of one shape share their export."""
        return self._design

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        pixels = planes.permute(0, 2, 3, 1).contiguous()
        if self.hides:
            pixels = pixels * self.shown
        summary, features = [pixels.mean((1, 2))], None
        if self.trunk is not None:
            features, deepest = self.trunk(pixels)
            summary += [deepest.mean((2, 3)), deepest.amax((2, 3))]
        board = self.board(torch.cat(summary, 1))
        logits = self.tiles(pixels if features is None else features).flatten(0, 2)
        stacks, scores = self.steps(pixels, features, board)
        logits = logits.scatter_add(0, stacks, scores)
        logits = torch.cat((logits.reshape(planes.shape[0], -1), self.wait(board)), 1)
        return logits.float(), self.winning(board).squeeze(1).float()


class _Trunk(nn.Module):
    """A U-Net of residual blocks. Most of its work is on the coarse levels, which are cheap."""

    def __init__(self, planes: int, channels: tuple[int, ...], blocks: int) -> None:
        super().__init__()
        self.stem = nn.Linear(planes, channels[0])
        pairs = list(itertools.pairwise(channels))
        self.top = nn.Sequential(
            *(ResidualBlock(channels[0]) for _ in range(0 if pairs else blocks))
        )
        self.down = nn.ModuleList(
            nn.Sequential(
                nn.Conv2d(fine, coarse, 3, stride=2, padding=1),
                nn.ReLU(inplace=True),
                *(ResidualBlock(coarse) for _ in range(blocks)),
            )
            for fine, coarse in pairs
        )
        self.up = nn.ModuleList(nn.Conv2d(coarse, fine, 3, padding=1) for fine, coarse in pairs)

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """Each tile's features, with channels last, and the coarsest level."""
        levels = [self.top(self.stem(pixels).relu_().permute(0, 3, 1, 2))]
        for down in self.down:
            levels.append(down(levels[-1]))
        x = levels[-1]
        for up, fine in zip(self.up[::-1], levels[-2::-1], strict=True):
            x = functional.interpolate(up(x), fine.shape[2:]).add_(fine).relu_()
        return x.permute(0, 2, 3, 1), levels[-1]


class Steps(nn.Module):
    """Scores the four steps of each stack, whole and half, from the tiles at both ends."""

    offsets: Tensor

    def __init__(self, names: tuple[str, ...], local: int, hidden: int) -> None:
        super().__init__()
        self._planes = len(names)
        self._near = _span(names, "near_")
        self._haul = _span(names, "haul_")
        relations = 2 + len(names[self._near]) + len(names[self._haul])
        self.register_buffer("offsets", torch.tensor([ROW_STEP, COLUMN_STEP]))
        self.source = nn.Linear(len(names) + local, hidden)
        self.board = nn.Linear(hidden, hidden, bias=False)
        self.target = nn.Linear(len(names) + local + relations, hidden, bias=False)
        self.middle = nn.Linear(hidden, hidden // 2 or 1)
        self.score = nn.Linear(hidden // 2 or 1, 2)
        nn.init.constant_(self.score.bias, 4.0)

    def forward(
        self, pixels: Tensor, features: Tensor | None, board: Tensor
    ) -> tuple[Tensor, Tensor]:
        """For each action of each stack: its tile, as a flat index into the batch, and a score."""
        height, width = pixels.shape[1], pixels.shape[2]
        at = (pixels[..., 0] > _STACK).nonzero()
        sample, row, column = at[:, :1], at[:, 1:2], at[:, 2:]
        rows, columns = row + self.offsets[0], column + self.offsets[1]
        on_board = (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)
        top = sample * height
        sources, targets = (top + row) * width + column, ((top + rows) * width + columns) * on_board

        # Below, each tensor is shaped (stacks, 1 or 4 directions, features).
        take, tiles = functional.embedding, pixels.flatten(0, 2)[:, : self._planes]
        exists = on_board[..., None].to(pixels.dtype)
        here, there = take(sources, tiles), take(targets, tiles) * exists
        sources_see, targets_see = [here], [there, self._relate(here, there)]
        if features is not None:
            features = features.flatten(0, 2)
            sources_see.append(take(sources, features))
            targets_see.append(take(targets, features) * exists.to(features.dtype))
        shared = _apply(self.source, sources_see) + take(sample, self.board(board))
        x = _apply(self.target, targets_see).add_(shared)
        scores = self.score(self.middle(x.relu_()).relu())
        return sources.expand(-1, PER_TILE), scores.transpose(1, 2).reshape(-1, PER_TILE)

    def _relate(self, here: Tensor, there: Tensor) -> Tensor:
        """What is hard to learn from two logarithms: who wins the fight, and which way is down."""
        sent = (here[..., :1] * ARMY_SCALE).exp() - 2
        garrison = ((there[..., 1:2] + there[..., 2:3]) * ARMY_SCALE).exp() - 1
        spare = sent - garrison - 0.5
        nearer = (there[..., self._near] - here[..., self._near]).sign()
        richer = (4 * (there[..., self._haul] - here[..., self._haul])).clamp(-1.0, 1.0)
        return torch.cat((spare.clamp(-0.5, 0.5), spare / (sent + garrison), nearer, richer), 2)


def _apply(layer: nn.Linear, parts: list[Tensor]) -> Tensor:
    """`layer(torch.cat(parts, -1))`, with no copy and no gradient for parts that need none."""
    edges = itertools.accumulate((part.shape[-1] for part in parts), initial=0)
    weights = [layer.weight[:, start:end] for start, end in itertools.pairwise(edges)]
    total = functional.linear(parts[0], weights[0], layer.bias)
    for part, weight in zip(parts[1:], weights[1:], strict=True):
        total = total.add_(functional.linear(part, weight))
    return total


def _span(names: tuple[str, ...], prefix: str) -> slice:
    found = [at for at, name in enumerate(names) if name.startswith(prefix)]
    return slice(found[0], found[-1] + 1) if found else slice(0, 0)
