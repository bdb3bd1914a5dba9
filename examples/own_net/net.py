"""A net of your own for generals.io. encoder.py has the commands that train it."""

import torch
from torch import nn


class DilatedNet(nn.Module):
    """Each layer looks twice as far as the last, so a tile's moves depend on 15×15 tiles."""

    def __init__(self, shape, actions, channels=24):
        super().__init__()
        self.stem = nn.Conv2d(shape[0], channels, 1)
        self.layers = nn.ModuleList(
            nn.Conv2d(channels, channels, 3, padding=reach, dilation=reach) for reach in (1, 2, 4)
        )
        self.moves = nn.Linear(channels, 8)
        self.wait = nn.Linear(channels, 1)
        self.value = nn.Linear(channels, 1)

    def forward(self, observations):
        """From (batch, planes, rows, columns) to logits (batch, actions) and values (batch,)."""
        x = self.stem(observations).relu()
        for layer in self.layers:
            x = x + layer(x).relu()
        board = x.mean((2, 3))
        # Tile by tile, the actions are four directions with the whole stack, then with half of it.
        # The last action waits.
        moves = self.moves(x.permute(0, 2, 3, 1)).flatten(1)
        return torch.cat([moves, self.wait(board)], 1), self.value(board).squeeze(1).tanh()
