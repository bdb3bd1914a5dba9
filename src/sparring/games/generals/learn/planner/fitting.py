"""Fitting the two networks to examples."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from scipy.special import expit, softmax

from sparring.games.generals.bots.planner.belief.model import GENERAL, MODELS, THEIRS, Models
from sparring.games.generals.engine.layout import Ints, Record
from sparring.games.generals.learn.planner.examples import CANDIDATES, Examples
from sparring.games.generals.learn.planner.learner import Floats, Learner

LossGradient = Callable[[Floats, Ints], Floats]
"""From the logits of a batch and its indexes, the gradient of its loss."""

_RATE = 4e-3  # At the first step. It falls to 0 along a straight line.
_DECAY = 0.05  # Of the weights, times the rate. Examples from one game are much alike.
_BATCH = 128
_LAND_WEIGHT = 2.0  # Of the loss on who owns a tile, against that on the general's place.
_ARMY_WEIGHTS = np.array([4, 4, 1], np.float32)  # Who wins is far noisier than the shares.
_OUTLIERS = 0.001  # The share of each input's values, at each end, outside its allowed range.


def fit(examples: Examples, epochs: int, rng: np.random.Generator) -> Models:
    def tile_gradient(logits: Floats, batch: Ints) -> Floats:
        """A softmax over a uniform sample of the candidates has the same optimum as over all."""
        grad, searching = np.zeros_like(logits), examples.searching[batch]
        grad[:, :CANDIDATES, GENERAL] = softmax(logits[:, :CANDIDATES, GENERAL], axis=1)
        grad[:, 0, GENERAL] -= 1
        grad[~searching, :, GENERAL] = 0
        grad[..., THEIRS] = expit(logits[..., THEIRS]) - examples.theirs[batch]
        grad[searching, :CANDIDATES, THEIRS] = 0  # These are no fair sample of the fog.
        grad[..., THEIRS] *= _LAND_WEIGHT / logits.shape[1]
        return grad

    def army_gradient(logits: Floats, batch: Ints) -> Floats:
        """Cross-entropy, which for a share as for a chance is least at the mean."""
        grad: Floats = (expit(logits) - examples.outcomes[batch]) * _ARMY_WEIGHTS
        return grad

    models = np.zeros(1, MODELS)[0]
    _descend(models["tiles"], examples.tiles, tile_gradient, epochs, _BATCH, rng)
    _descend(models["armies"], examples.armies, army_gradient, epochs, 4 * _BATCH, rng)
    return models


def _descend(
    net: Record,
    inputs: Floats,
    grad: LossGradient,
    epochs: int,
    size: int,
    rng: np.random.Generator,
) -> None:
    """Fill in `net`. The scaling of its inputs is folded into its first layer at the end."""
    sample = inputs[rng.integers(len(inputs), size=10_000)].reshape(-1, inputs.shape[-1])
    sample = sample.astype(np.float32)
    net["low"], net["high"] = np.quantile(sample, [_OUTLIERS, 1 - _OUTLIERS], axis=0)
    sample = sample.clip(net["low"], net["high"])
    mean, scale = sample.mean(axis=0), 1 / np.maximum(sample.std(axis=0), 1e-2)

    learner = Learner(net, _DECAY)
    learner.randomise(rng)
    edges = [*range(0, len(inputs), size), len(inputs)]
    step, steps = 0, epochs * (len(edges) - 1)
    for _ in range(epochs):
        order = rng.permutation(len(inputs))
        for start, end in pairwise(edges):
            batch = order[start:end]
            x = (inputs[batch].astype(np.float32).clip(net["low"], net["high"]) - mean) * scale
            gradient = grad(learner.forward(x), batch) / len(batch)
            learner.descend(gradient, _RATE * (1 - step / steps))
            step += 1
    net["weights1"] *= scale
    net["biases1"] -= net["weights1"] @ mean
