"""The pieces of the losses that several trainers share."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

FORBIDDEN = -1e9
"""The logit of an illegal action. Unlike minus infinity, it can be multiplied by 0."""
_LARGEST_CHANGE = 2.0


def masked(logits: Tensor, mask: Tensor, parts: Sequence[int] = ()) -> Tensor:
    """Log-probabilities among the legal actions, or among the legal choices of each part."""
    legal = logits.masked_fill(~mask, FORBIDDEN)
    if len(parts) < 2:
        return legal.log_softmax(-1)
    return torch.cat([part.log_softmax(-1) for part in torch.split(legal, [*parts], -1)], -1)


def entropy(log_probs: Tensor) -> Tensor:
    return -(log_probs.exp() * log_probs).sum(-1)


class Surrogate(NamedTuple):
    loss: Tensor
    kl: Tensor
    """An estimate of the divergence from the policy that acted."""
    clipped: Tensor
    """The share of the samples whose ratio has left the clip range."""


def ppo_loss(
    log_probs: Tensor, before: Tensor, advantages: Tensor, clip: float, weights: Tensor | float = 1
) -> Surrogate:
    """PPO's clipped objective (Schulman and others, 2017), as a mean over all the samples.

    `log_probs` are those of the actions taken, and `before` is what they were at the time.
    """
    change = log_probs - before
    ratio = change.clamp(max=_LARGEST_CHANGE).exp()  # Or one stale sample could swamp a batch.
    clipped = ratio.clamp(1 - clip, 1 + clip)
    loss = -(weights * torch.minimum(ratio * advantages, clipped * advantages)).mean()
    with torch.no_grad():
        kl = (weights * (ratio - 1 - change)).mean()
        return Surrogate(loss, kl, (weights * (ratio != clipped).float()).mean())
