"""Two convolutions with a max-pool after the first, two dense layers, and a sigmoid."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from sparring.games.generals.learn.value.lookahead import (
    CHANGES_SIZE,
    CHANNELS,
    FINE,
    HIDDEN,
    PLANES,
    STANDING_SIZE,
    SUM_SCALE,
)

_COARSE_UNITS = 16


class ValueNet(nn.Module):
    """The chance of winning from a board, given as planes and as figures.

    Games differ by logits of several units, and the next boards of one view by hundredths. So that
    one learning rate suits both, fixed gains split the hidden units: the coarse ones hardly hear
    what the last move changed, and the fine ones hardly move the result.
    """

    gain_in: Tensor
    gain_out: Tensor

    def __init__(self) -> None:
        super().__init__()
        # With no bias and full padding, a board is worth the same in any margin of zeros.
        self.first = nn.Conv2d(PLANES, CHANNELS, 2, stride=2, bias=False)
        self.second = nn.Conv2d(CHANNELS, CHANNELS, 3, padding=2, bias=False)
        self.hidden = nn.Linear(CHANNELS + STANDING_SIZE + CHANGES_SIZE, HIDDEN)
        self.out = nn.Linear(HIDDEN, 1)
        gain_in, gain_out = torch.ones_like(self.hidden.weight), torch.ones_like(self.out.weight)
        gain_in[:_COARSE_UNITS, -CHANGES_SIZE:] = FINE
        gain_out[:, _COARSE_UNITS:] = 8 * FINE
        self.register_buffer("gain_in", gain_in, persistent=False)
        self.register_buffer("gain_out", gain_out, persistent=False)

    def convolve(self, planes: Tensor) -> Tensor:
        pooled = functional.max_pool2d(self.first(planes).relu(), 2)
        board: Tensor = self.second(pooled).relu().sum((2, 3)) * SUM_SCALE
        return board

    def logit(self, board: Tensor, standing: Tensor, changes: Tensor) -> Tensor:
        inputs = torch.cat([board, standing, changes], -1)
        hidden = functional.linear(inputs, self.hidden.weight * self.gain_in, self.hidden.bias)
        logit = functional.linear(hidden.relu(), self.out.weight * self.gain_out, self.out.bias)
        return logit.squeeze(-1)

    def forward(self, planes: Tensor, standing: Tensor, changes: Tensor) -> tuple[Tensor, Tensor]:
        """The chances, and the weights for `Lookahead`: a bot gets them with onnxruntime alone."""
        return self.logit(self.convolve(planes), standing, changes).sigmoid(), self.packed()

    def packed(self) -> Tensor:
        """All weights in one vector, laid out as `lookahead.NET`."""
        parts = (
            self.first.weight.permute(2, 3, 1, 0),
            self.second.weight.flip(2, 3).permute(1, 2, 3, 0),
            (self.hidden.weight * self.gain_in).T,
            self.hidden.bias,
            self.out.weight * self.gain_out,
            self.out.bias,
        )
        return torch.cat([part.reshape(-1) for part in parts])
