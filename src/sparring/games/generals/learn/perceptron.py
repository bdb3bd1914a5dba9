"""One of the planner's networks in PyTorch, which only its training needs."""

import math

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from sparring.games.generals.engine.layout import Record
from sparring.learn.harness import descent

_LAYERS = range(1, 4)


def randomise(net: Record, rng: np.random.Generator) -> None:
    for matrix in (net[f"weights{layer}"] for layer in _LAYERS):
        matrix[...] = rng.normal(0, matrix.shape[1] ** -0.5, matrix.shape)


class Perceptron(nn.Module):
    """Its parameters are the arrays of `net`, so the kernels play with what it has learned."""

    def __init__(self, net: Record, decay: float = 0) -> None:
        super().__init__()
        self.weights, self.biases = (
            nn.ParameterList(torch.from_numpy(net[f"{part}{layer}"]) for layer in _LAYERS)
            for part in ("weights", "biases")
        )
        self._optimizer = torch.optim.AdamW(self.weights, betas=(0.9, 0.99), weight_decay=decay)
        self._optimizer.add_param_group({"params": self.biases, "weight_decay": 0})

    def forward(self, x: Tensor) -> Tensor:
        """The last axis holds the features, and then the outputs."""
        *hidden, last = zip(self.weights, self.biases, strict=True)
        for weight, bias in hidden:
            x = functional.linear(x, weight, bias).relu()
        return functional.linear(x, *last)

    def descend(self, loss: Tensor, rate: float) -> None:
        for group in self._optimizer.param_groups:
            group["lr"] = rate
        descent.descend(self._optimizer, loss, clip=math.inf)
        for weight in self.weights:  # A dead unit's would decay into slow, denormal numbers.
            weight.data.copy_(functional.hardshrink(weight.data, 1e-8))
