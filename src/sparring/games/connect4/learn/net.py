"""The default net. On so small a board a dense net is several times as quick as a ResNet, once it
is shown what convolutions would have to find: the lines of four, and the cells that complete one.
"""

import itertools

import torch
from torch import Tensor, nn

from sparring.learn.nets import head

_LINE = 4


def lines(height: int, width: int) -> Tensor:
    """Shaped (cells, lines): whether the cell is part of that line of four."""
    found = []
    starts = itertools.product(range(height), range(width), ((0, 1), (1, 0), (1, 1), (1, -1)))
    for row, column, (down, right) in starts:
        cells = [(row + down * step, column + right * step) for step in range(_LINE)]
        if cells[-1][0] < height and 0 <= cells[-1][1] < width:
            found.append([y * width + x for y, x in cells])
    members = torch.tensor(found, dtype=torch.long).reshape(-1, _LINE)
    return torch.zeros(len(found), height * width).scatter_(1, members, 1).T


class LineNet(nn.Module):
    members: Tensor
    below: Tensor
    floor: Tensor

    def __init__(self, shape: tuple[int, ...], actions: int, hidden: int, blocks: int) -> None:
        super().__init__()
        _, self.height, self.width = shape
        cells = self.height * self.width
        self.register_buffer("members", lines(self.height, self.width), persistent=False)
        self.register_buffer("below", torch.ones(cells).diag(-self.width)[:cells, :cells], False)
        self.register_buffer("floor", 1 - self.below.sum(0), persistent=False)
        features = 2 * (2 * cells + 3 * self.members.shape[1] + 2 * self.width) + cells
        self.stem = nn.Linear(features, hidden)
        self.blocks = nn.ModuleList(nn.Linear(hidden, hidden) for _ in range(blocks))
        self.head = head(hidden, actions + 1)

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        stones = observations.flatten(2)  # By player and cell.
        taken = stones.sum(1, keepdim=True)
        playable = (taken @ self.below + self.floor - taken).relu()
        counts = stones @ self.members
        unblocked = counts * (_LINE + 1) - _LINE * counts.sum(1, keepdim=True)
        ones, twos, threes = ((unblocked - fewer).clamp(0, 1) for fewer in range(3))
        threats = (threes @ self.members.T - 99 * taken).clamp(0, 1)
        urgent = torch.cat((threats * playable, threats * (playable @ self.below)), 1)
        by_column = urgent.reshape(-1, 4, self.height, self.width).sum(2)
        both = torch.cat((stones, ones, twos, threes, threats), 2)
        x = self.stem(torch.cat((both.flatten(1), by_column.flatten(1), playable.flatten(1)), 1))
        x = x.relu()
        for block in self.blocks:
            x = x + block(x).relu()
        out = self.head(x)
        return out[:, 1:], out[:, 0].tanh()
