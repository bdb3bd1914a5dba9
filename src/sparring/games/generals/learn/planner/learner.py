"""Gradient descent on one of the planner's networks, by AdamW in NumPy."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparring.games.generals.engine.layout import Record

Floats = NDArray[np.floating[Any]]

_LAYERS = range(1, 4)


class Learner:
    """Changes the weights of `net` in place."""

    def __init__(self, net: Record, decay: float) -> None:
        """`decay` is the share of each weight that is lost in a step, over the learning rate."""
        self.weights: list[Floats] = [net[f"weights{layer}"] for layer in _LAYERS]
        self.biases: list[Floats] = [net[f"biases{layer}"] for layer in _LAYERS]
        self._decay, self._steps = decay, 0
        self._momenta, self._squares = (
            [np.zeros_like(part) for part in self.weights + self.biases] for _ in range(2)
        )
        self._layers: list[Floats] = []

    def randomise(self, rng: np.random.Generator) -> None:
        for matrix in self.weights:
            matrix[...] = rng.normal(0, matrix.shape[1] ** -0.5, matrix.shape)

    def forward(self, inputs: Floats) -> Floats:
        """The last axis holds the features, and then the outputs."""
        self._layers = [inputs.reshape(-1, inputs.shape[-1])]
        for matrix, bias in zip(self.weights[:-1], self.biases, strict=False):
            layer = self._layers[-1] @ matrix.T
            layer += bias
            self._layers.append(np.maximum(layer, 0, out=layer))
        outputs = self._layers[-1] @ self.weights[-1].T + self.biases[-1]
        return outputs.reshape(*inputs.shape[:-1], -1)

    def descend(self, grad: Floats, rate: float) -> None:
        """One step, given the gradient of the loss by the outputs of the last `forward`."""
        back: Floats = grad.reshape(len(self._layers[0]), -1).astype(np.float32)
        of_weights: list[Floats] = []
        of_biases: list[Floats] = []
        for index in reversed(range(len(self.weights))):
            of_weights.insert(0, back.T @ self._layers[index])
            of_biases.insert(0, np.ones(len(back), np.float32) @ back)
            if index:
                back = back @ self.weights[index]
                back *= self._layers[index] > 0
        self._steps += 1
        for part, gradient, momentum, square in zip(
            self.weights + self.biases,
            of_weights + of_biases,
            self._momenta,
            self._squares,
            strict=True,
        ):
            momentum += 0.1 * (gradient - momentum)
            square += 0.01 * (gradient**2 - square)
            change = momentum / (1 - 0.9**self._steps)
            change /= np.sqrt(square / (1 - 0.99**self._steps)) + 1e-8
            part -= rate * (change + self._decay * part * (part.ndim == 2))
            part[np.abs(part) < 1e-8] = 0  # A dead unit's would decay into slow, denormal numbers.
