"""Trying an encoder and a net before any training, so that a fault in either is named."""

import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from sparring.core.conformance.parts import check_encoders
from sparring.core.conformance.playthrough import ConformanceError
from sparring.core.encoder import Floats
from sparring.core.errors import SparringError, UsageError
from sparring.learn.play import user_code
from sparring.learn.play.task import Task

_GAMES, _ENOUGH = 5, 100
"""Random games, of which no more are begun after so many observations."""


def check_encoder(task: Task) -> Floats:
    """Returns some of its observations."""
    seen: list[Floats] = []
    with _blaming(f"The encoder {task.name}"):
        for seed in range(_GAMES):
            encoders = [task.encoder(task.game, seat) for seat in range(task.players)]
            seen += check_encoders(task.game, encoders, seed, casts=True)
            if len(seen) >= _ENOUGH:
                break
    if not seen:
        raise UsageError(f"The encoder {task.name} never decides on a move.")
    return np.array([seen[at] for at in np.linspace(0, len(seen) - 1, 5).astype(int)])


def built(make: Any, shape: tuple[int, ...], actions: int) -> nn.Module:
    name = f"The net {getattr(make, '__name__', type(make).__name__)}"
    if isinstance(make, nn.Module):
        raise UsageError(f"{name} is already made. Give its class, which takes shape and actions.")
    with _blaming(f"{name}, given the shape {shape} and {actions} actions,"):
        net = make(shape, actions)
    if not isinstance(net, nn.Module):
        raise UsageError(f"{name} must be a torch.nn.Module, not {_described(net)}.")
    return net


def check_net(net: nn.Module, observations: Floats, actions: int) -> None:
    name = f"The net {type(net).__name__}"
    net.eval()
    for batch in observations, observations[:1]:
        with _blaming(f"{name}, given observations shaped {batch.shape},"):
            outputs = net(torch.from_numpy(batch.copy()))
        if not (isinstance(outputs, tuple | list) and len(outputs) == 2):
            raise UsageError(f"{name} must give logits and values, not {_described(outputs)}.")
        wanted = {"logits": (len(batch), actions), "values": (len(batch),)}
        for (what, shape), output in zip(wanted.items(), outputs, strict=True):
            if not (isinstance(output, Tensor) and output.shape == shape):
                raise UsageError(
                    f"{name} must give {what} with the shape {shape} for a batch of {len(batch)}, "
                    f"not {_described(output)}."
                )
            if not output.isfinite().all():
                raise UsageError(f"{name} gave {what} that are NaN or infinite.")
        if not outputs[0].requires_grad:
            raise UsageError(f"{name} gave logits that have no gradient.")
    net.train()


def _described(value: Any) -> str:
    if isinstance(value, Tensor):
        return f"a tensor with the shape {tuple(value.shape)}"
    return f"a {type(value).__name__}"


@contextlib.contextmanager
def _blaming(what: str) -> Iterator[None]:
    try:
        yield
    except ConformanceError as error:
        raise UsageError(f"{what} is wrong: {error}.") from None
    except SparringError:
        raise
    except Exception as error:
        raise user_code.failure(f"{what} failed", error) from None
