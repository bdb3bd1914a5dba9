"""Muon (Keller Jordan, 2024) for a net's matrices, and AdamW for the rest.

It makes each matrix's step orthogonal, which learns more from a sample than Adam does. PyTorch's
own takes no convolutions, and computes in bfloat16, which most CPUs only emulate.
"""

from typing import Any

import torch
from torch import Tensor, nn

_MOMENTUM, _DECAY = 0.9, 0.02
_NARROW = 8
"""A layer with no more outputs than this is a head, and is left to Adam."""
_QUINTIC, _ROUNDS = (3.4445, -4.7750, 2.0315), 5


class Muon(torch.optim.AdamW):
    def __init__(self, net: nn.Module, rate: float) -> None:
        matrices = [w for w in net.parameters() if w.dim() > 1 and len(w) > _NARROW]
        rest = [w for w in net.parameters() if w.dim() == 1 or len(w) <= _NARROW]
        groups = [{"params": rest}, {"params": matrices}]
        super().__init__(groups, rate, betas=(0.9, 0.98), weight_decay=0.0)

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        group = self.param_groups[1]
        for weight in group["params"]:
            if weight.grad is None:
                continue
            state = self.state[weight]
            if not state:
                state.update(step=torch.zeros(()), momentum=torch.zeros_like(weight))
            state["momentum"].lerp_(weight.grad, 1 - _MOMENTUM)
            update = _orthogonal(weight.grad.lerp(state["momentum"], _MOMENTUM).flatten(1))
            size = 0.2 * max(update.shape) ** 0.5  # That of a usual step of Adam.
            weight.mul_(1 - group["lr"] * _DECAY)
            weight.sub_(update.reshape(weight.shape), alpha=group["lr"] * size)
            weight.grad = None  # So Adam passes it over.
        super().step()


def _orthogonal(matrix: Tensor) -> Tensor:
    """Newton and Schulz's iteration, which brings every singular value near 1."""
    tall = matrix.shape[0] > matrix.shape[1]
    x: Tensor = (matrix.T if tall else matrix) / (torch.linalg.norm(matrix) + 1e-12)
    first, third, fifth = _QUINTIC
    for _ in range(_ROUNDS):
        square = x @ x.T
        x = torch.addmm(
            x, torch.addmm(square, square, square, beta=third, alpha=fifth), x, beta=first
        )
    return x.T if tall else x
