"""The pieces of the losses that several trainers share."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

FORBIDDEN = -1e9
"""The logit of an illegal action. Unlike minus infinity, it can be multiplied by 0."""
_LARGEST_CHANGE = 2.0
_Z_WEIGHT = 1e-4


def masked(logits: Tensor, mask: Tensor, parts: Sequence[int] = ()) -> Tensor:
    """Log-probabilities among the legal actions, or among the legal choices of each part."""
    legal = logits.masked_fill(~mask, FORBIDDEN)
    if len(parts) < 2:
        return legal.log_softmax(-1)
    return torch.cat([part.log_softmax(-1) for part in torch.split(legal, [*parts], -1)], -1)


def entropy(log_probs: Tensor) -> Tensor:
    """Of one choice. Where most actions are masked, `softmax` is quicker than `exp`."""
    return -(log_probs.softmax(-1) * log_probs).sum(-1)


def log_sum_exp(scores: Tensor) -> Tensor:
    """Of each row. PyTorch's own is several times slower where most actions are masked."""
    best = scores.argmax(1, keepdim=True)
    return scores.gather(1, best) - scores.log_softmax(1).gather(1, best)


def normalisers(logits: Tensor, mask: Tensor, parts: Sequence[int] = ()) -> Tensor:
    """The log-sum-exp of the legal logits, in a column for each part."""
    legal = torch.split(logits.masked_fill(~mask, FORBIDDEN), [*parts] or mask.shape[1], 1)
    return torch.cat([log_sum_exp(part) for part in legal], 1)


def z_loss(normalisers: Tensor) -> Tensor:
    """Holds the legal logits near 0, with the weight of PaLM (Chowdhery and others, 2022).

    Softmax ignores a common offset, so they could drift into the hundreds, where bfloat16 rounds
    their differences away.
    """
    return _Z_WEIGHT * normalisers.square().mean()


class Outputs(NamedTuple):
    """What a net makes of a batch. Each method but `penalty` gives a number for each example."""

    logits: Tensor
    log_probs: Tensor
    """Of every action, among the legal ones."""
    values: Tensor
    masks: Tensor
    actions: Tensor
    parts: Sequence[int]

    def chosen(self) -> Tensor:
        """The log-probability of the example's action."""
        return self.log_probs.gather(1, self.actions).sum(1)

    def entropy(self) -> Tensor:
        return torch.stack([entropy(part) for part in self._split()]).sum(0)

    def ranks(self) -> Tensor:
        """How many other actions the net likes as well as the example's. The worst part counts."""
        pairs = zip(self._split(), self.log_probs.gather(1, self.actions).T, strict=True)
        return torch.stack([(each >= own[:, None]).sum(1) - 1 for each, own in pairs]).amax(0)

    def illegal_loss(self) -> Tensor:
        """Of the probability that the net would give to illegal actions, were there no mask."""
        return self._illegal_loss(normalisers(self.logits, self.masks, self.parts))

    def penalty(self, legality: float) -> Tensor:
        """What every method adds to its loss. `legality` is the weight of `illegal_loss`."""
        legal = normalisers(self.logits, self.masks, self.parts)
        return z_loss(legal) + (legality * self._illegal_loss(legal).mean() if legality else 0)

    def _illegal_loss(self, legal: Tensor) -> Tensor:
        unmasked = torch.cat([log_sum_exp(part) for part in self._split(self.logits)], 1)
        return (unmasked - legal).sum(1)

    def _split(self, scores: Tensor | None = None) -> Sequence[Tensor]:
        return torch.split(self.log_probs if scores is None else scores, [*self.parts], 1)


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
