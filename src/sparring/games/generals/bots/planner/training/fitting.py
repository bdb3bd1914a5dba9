"""Fitting the two networks to examples."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from scipy.special import expit, softmax

from sparring.games.generals.bots.planner.insight import GENERAL, MODELS, THEIRS, Models
from sparring.games.generals.bots.planner.training.examples import CANDIDATES, Examples
from sparring.games.generals.bots.planner.training.learner import Floats, Learner
from sparring.games.generals.engine.layout import Ints, Record

Slope = Callable[[Floats, Ints], Floats]
"""From the logits of a batch and its indexes, the gradient of its loss."""

_RATE = 4e-3  # At the first step. It falls to 0 along a straight line.
_DECAY = 0.05  # Of the weights, times the rate. Examples from one game are much alike.
_BATCH = 128
_LAND_WEIGHT = 2.0  # Of the loss on who owns a tile, against that on the general's place.
_ARMY_WEIGHTS = np.array([4, 4, 1], np.float32)  # Who wins is far noisier than the shares.
_OUTLIERS = 0.001  # The share of each input's values, at each end, outside its allowed range.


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

    learner = Learner(net, _DECAY)
    learner.randomise(rng)
    edges = [*range(0, len(inputs), size), len(inputs)]
    step, steps = 0, epochs * (len(edges) - 1)
    for _ in range(epochs):
        order = rng.permutation(len(inputs))
        for start, end in pairwise(edges):
            batch = order[start:end]
            x = (inputs[batch].astype(np.float32).clip(net["low"], net["high"]) - mean) * scale
            gradient = slope(learner.forward(x), batch) / len(batch)
            learner.descend(gradient, _RATE * (1 - step / steps))
            step += 1
    net["weights1"] *= scale
    net["biases1"] -= net["weights1"] @ mean
