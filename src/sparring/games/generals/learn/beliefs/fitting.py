"""Fitting the two networks to examples."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from sparring.games.generals.engine.layout import Ints, Record
from sparring.games.generals.kit.belief.model import GENERAL, MODELS, THEIRS, Models
from sparring.games.generals.learn.beliefs.examples import CANDIDATES, Examples, Floats
from sparring.games.generals.learn.perceptron import Perceptron, randomise

Loss = Callable[[Tensor, Ints], Tensor]
"""From the logits of a batch and its indexes, the sum of its losses."""

_RATE = 4e-3  # At the first step. It falls to 0 along a straight line.
_DECAY = 0.05  # Of the weights, times the rate. Examples from one game are much alike.
_BATCH = 128
_LAND_WEIGHT = 2.0  # Of the loss on who owns a tile, against that on the general's place.
_SHARE_WEIGHT = 4.0  # Who wins is far noisier than the shares.
_SMALL_ARMY = 100  # Beyond this, an error in a share counts for more, as it is more army.
_OUTLIERS = 0.0002  # The share of each input's values, at each end, outside its allowed range.


def fit(examples: Examples, epochs: int, rng: np.random.Generator) -> Models:
    def tile_loss(logits: Tensor, batch: Ints) -> Tensor:
        """A softmax over a uniform sample of the candidates has the same optimum as over all."""
        searching = torch.from_numpy(examples.searching[batch])
        general = -logits[:, :CANDIDATES, GENERAL].log_softmax(1)[:, 0]
        theirs = torch.from_numpy(examples.theirs[batch]).float()
        weights = torch.full_like(theirs, _LAND_WEIGHT / logits.shape[1])
        weights[searching, :CANDIDATES] = 0  # These are no fair sample of the fog.
        return (general * searching).sum() + _cross_entropy(logits[..., THEIRS], theirs, weights)

    def army_loss(logits: Tensor, batch: Ints) -> Tensor:
        """Cross-entropy, which for a share as for a chance is least at the mean."""
        size = torch.from_numpy(sizes[batch]).float()
        weights = torch.stack([_SHARE_WEIGHT * size, _SHARE_WEIGHT * size, size**0], dim=1)
        return _cross_entropy(logits, torch.from_numpy(examples.outcomes[batch]), weights)

    sizes = np.maximum(1, examples.hidden / _SMALL_ARMY) ** 1.5
    sizes /= sizes.mean()
    models = np.zeros(1, MODELS)[0]
    _descend(models["tiles"], examples.tiles, tile_loss, epochs, _BATCH, rng)
    _descend(models["armies"], examples.armies, army_loss, epochs, 4 * _BATCH, rng)
    return models


def _cross_entropy(logits: Tensor, labels: Tensor, weights: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, labels, weights, reduction="sum")


def _descend(
    net: Record,
    inputs: Floats,
    loss: Loss,
    epochs: int,
    size: int,
    rng: np.random.Generator,
) -> None:
    """Fill in `net`. The scaling of its inputs is folded into its first layer at the end."""
    sample = inputs[rng.integers(len(inputs), size=50_000)].reshape(-1, inputs.shape[-1])
    sample = sample.astype(np.float32)
    net["low"], net["high"] = np.quantile(sample, [_OUTLIERS, 1 - _OUTLIERS], axis=0)
    sample = sample.clip(net["low"], net["high"])
    mean, scale = sample.mean(axis=0), 1 / np.maximum(sample.std(axis=0), 1e-2)

    randomise(net, rng)
    perceptron = Perceptron(net, _DECAY)
    edges = [*range(0, len(inputs), size), len(inputs)]
    step, steps = 0, epochs * (len(edges) - 1)
    for _ in range(epochs):
        order = rng.permutation(len(inputs))
        for start, end in pairwise(edges):
            batch = order[start:end]
            x = (inputs[batch].astype(np.float32).clip(net["low"], net["high"]) - mean) * scale
            total = loss(perceptron(torch.from_numpy(x)), batch)
            perceptron.descend(total / len(batch), _RATE * (1 - step / steps))
            step += 1
    net["weights1"] *= scale
    net["biases1"] -= net["weights1"] @ mean
