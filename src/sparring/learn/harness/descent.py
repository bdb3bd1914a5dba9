"""One guarded step of gradient descent, and the check that a net can learn at all."""

import math
from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from sparring.core.errors import SparringError

_WARM_UP, _FLOOR = 0.02, 0.02
_OVERFITTED = 0.1


class DivergedError(SparringError):
    pass


def descend(optimizer: Optimizer, loss: Tensor, clip: float = 1.0) -> float:
    """Returns the gradient's norm. A NaN is caught before it reaches the weights."""
    optimizer.zero_grad()
    torch.autograd.backward(loss)
    weights = [each for group in optimizer.param_groups for each in group["params"]]
    norm = nn.utils.clip_grad_norm_(weights, clip).item()
    for what, number in (("loss", loss.item()), ("gradient", norm)):
        if not math.isfinite(number):
            raise DivergedError(f"The {what} turned {'NaN' if math.isnan(number) else 'infinite'}.")
    optimizer.step()
    return norm


def schedule(progress: float) -> float:
    """The share of the learning rate to use: a short warm-up, then half a cosine."""
    cosine = _FLOOR + (1 - _FLOOR) * (1 + math.cos(math.pi * progress)) / 2
    return cosine * min(1, 0.1 + progress / _WARM_UP)


def overfit(
    net: nn.Module, optimizer: Optimizer, loss_of: Callable[[], Tensor], steps: int = 300
) -> tuple[float, float]:
    """Learn one batch by heart, and return the first and last loss. A net that cannot is broken."""
    net.train()
    first = last = math.nan
    for step in range(steps):
        loss = loss_of()
        descend(optimizer, loss)
        last = loss.item()
        first = first if step else last
        if last < _OVERFITTED * first:
            return first, last
    raise SparringError(
        f"The net did not learn one batch: in {steps} steps its loss went from {first:.4g} to "
        f"{last:.4g}. Check --rate, and look at the data."
    )
