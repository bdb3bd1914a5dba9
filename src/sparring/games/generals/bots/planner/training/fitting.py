"""Fitting the two networks to examples, by AdamW in NumPy."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from scipy.special import expit, softmax

from sparring.games.generals.bots.planner.insight import GENERAL, MODELS, THEIRS, Models
from sparring.games.generals.bots.planner.training.examples import CANDIDATES, Examples, Floats
from sparring.games.generals.engine.layout import Ints, Record

Slope = Callable[[Floats, Ints], Floats]
"""From the logits of a batch and its indexes, the gradient of its loss."""

_RATE = 4e-3  # At the first step. It falls to 0 along a straight line.
_DECAY = 0.05  # Of the weights, times the rate. Examples from one game are much alike.
_BATCH = 128
_LAND_WEIGHT = 2.0  # Of the loss on who owns a tile, against that on the general's place.
_ARMY_WEIGHTS = np.array([4, 4, 1], np.float32)  # Who wins is far noisier than the shares.
_OUTLIERS = 0.001  # The share of each input's values, at each end, outside its allowed range.
_LAYERS = range(1, 4)


def fit(examples: Examples, epochs: int, rng: np.random.Generator) -> Models:
    def tile_slope(logits: Floats, batch: Ints) -> Floats:
        """A softmax over a uniform sample of the candidates has the same optimum as over all."""
        slope, searching = np.zeros_like(logits), examples.searching[batch]
        slope[:, :CANDIDATES, GENERAL] = softmax(logits[:, :CANDIDATES, GENERAL], axis=1)
        slope[:, 0, GENERAL] -= 1
        slope[~searching, :, GENERAL] = 0
        slope[..., THEIRS] = expit(logits[..., THEIRS]) - examples.theirs[batch]
        slope[searching, :CANDIDATES, THEIRS] = 0  # These are no fair sample of the fog.
        slope[..., THEIRS] *= _LAND_WEIGHT / logits.shape[1]
        return slope

    def army_slope(logits: Floats, batch: Ints) -> Floats:
        """Cross-entropy, which for a share as for a chance is least at the mean."""
        slope: Floats = (expit(logits) - examples.outcomes[batch]) * _ARMY_WEIGHTS
        return slope

    models = np.zeros(1, MODELS)[0]
    _descend(models["tiles"], examples.tiles, tile_slope, epochs, _BATCH, rng)
    _descend(models["armies"], examples.armies, army_slope, epochs, 4 * _BATCH, rng)
    return models


def _descend(
    net: Record, inputs: Floats, slope: Slope, epochs: int, size: int, rng: np.random.Generator
) -> None:
    """Fill in `net`. The scaling of its inputs is folded into its first layer at the end."""
    sample = inputs[rng.integers(len(inputs), size=10_000)].reshape(-1, inputs.shape[-1])
    sample = sample.astype(np.float32)
    net["low"], net["high"] = np.quantile(sample, [_OUTLIERS, 1 - _OUTLIERS], axis=0)
    sample = sample.clip(net["low"], net["high"])
    mean, scale = sample.mean(axis=0), 1 / np.maximum(sample.std(axis=0), 1e-2)

    weights = [net[f"weights{layer}"] for layer in _LAYERS]
    biases = [net[f"biases{layer}"] for layer in _LAYERS]
    for matrix in weights:
        matrix[...] = rng.normal(0, matrix.shape[1] ** -0.5, matrix.shape)
    parameters = weights + biases
    momenta, squares = ([np.zeros_like(part) for part in parameters] for _ in range(2))
    edges = [*range(0, len(inputs), size), len(inputs)]
    step, steps = 0, epochs * (len(edges) - 1)
    for _ in range(epochs):
        order = rng.permutation(len(inputs))
        for start, end in pairwise(edges):
            batch = order[start:end]
            x = (inputs[batch].astype(np.float32).clip(net["low"], net["high"]) - mean) * scale
            gradients = _gradients(weights, biases, x, slope, batch)
            rate, step = _RATE * (1 - step / steps), step + 1
            for part, gradient, momentum, square in zip(
                parameters, gradients, momenta, squares, strict=True
            ):
                momentum += 0.1 * (gradient - momentum)
                square += 0.01 * (gradient**2 - square)
                change = momentum / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)
                part -= rate * (change + _DECAY * part * (part.ndim == 2))
    weights[0] *= scale
    biases[0] -= weights[0] @ mean
    for part in parameters:
        part[np.abs(part) < 1e-8] = 0  # Those of a dead unit decay into slow, denormal numbers.


def _gradients(
    weights: list[Floats], biases: list[Floats], x: Floats, slope: Slope, batch: Ints
) -> list[Floats]:
    """Of the mean loss: for each of `weights`, and then for each of `biases`."""
    layers = [x.reshape(-1, x.shape[-1])]
    for matrix, bias in zip(weights[:-1], biases, strict=False):
        layers.append(np.maximum(layers[-1] @ matrix.T + bias, 0))
    logits = layers[-1] @ weights[-1].T + biases[-1]
    back = slope(logits.reshape(*x.shape[:-1], -1), batch).reshape(logits.shape) / len(batch)
    of_weights: list[Floats] = []
    of_biases: list[Floats] = []
    for index in reversed(range(len(weights))):
        of_weights.insert(0, back.T @ layers[index])
        of_biases.insert(0, np.ones(len(back), np.float32) @ back)
        if index:
            back = (back @ weights[index]) * (layers[index] > 0)
    return of_weights + of_biases
