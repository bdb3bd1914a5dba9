"""Labelled examples, as a teacher or a drill gives them, and the loss on them."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from sparring.arena.workers.pools import Pool
from sparring.core.errors import SparringError
from sparring.games.generals.engine.layout import Ints
from sparring.games.generals.learn.actions import TRANSPOSE, WAIT, count
from sparring.games.generals.learn.datasets.dataset import Dataset
from sparring.games.generals.learn.features.planes import plane_names
from sparring.games.generals.learn.harness.training import Training
from sparring.games.generals.learn.loader import turn_actions
from sparring.games.generals.learn.nets import PolicyNet, masked
from sparring.games.generals.learn.observer import render
from sparring.games.generals.learn.runtime import Model
from sparring.games.generals.learn.trainers.drills import Drill

_LEGALITY = 0.2


class Examples(NamedTuple):
    """Of one size of map, with a row a position."""

    memories: Ints
    answers: Ints
    """Shaped (positions, answers): each of a row is right."""


class ReplayBuffer:
    """The newest `capacity` positions. They are too large for a checkpoint, and are not in it."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._held: dict[tuple[int, int], Examples] = {}

    def __len__(self) -> int:
        return sum(len(each.answers) for each in self._held.values())

    def add(self, shape: tuple[int, int], new: Examples) -> None:
        if not len(new.answers):
            return
        if shape in self._held:
            new = Examples(*map(np.concatenate, zip(self._held[shape], new, strict=True)))
        self._held[shape] = new
        if len(self) > self._capacity:
            share = 0.9 * self._capacity / len(self)
            for size, held in self._held.items():
                kept = max(1, int(share * len(held.answers)))
                self._held[size] = Examples(*(each[-kept:].copy() for each in held))

    def loss(self, net: PolicyNet, size: int, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
        """On a random batch, under random symmetries; and how often the first choice is right."""
        counts = np.array([len(each.answers) for each in self._held.values()])
        height, width = list(self._held)[rng.choice(len(counts), p=counts / counts.sum())]
        memories, answers = self._held[height, width]
        rows, transposed = rng.integers(len(answers), size=size), int(rng.integers(2))
        symmetries = rng.integers(TRANSPOSE, size=size) + TRANSPOSE * transposed
        shape = (width, height) if transposed else (height, width)
        right = np.where(answers[rows] == count(*shape) - 1, WAIT, answers[rows]).ravel()
        repeated = symmetries.repeat(answers.shape[1])
        turn_actions(right, np.full_like(right, height), height * width, repeated, *shape)

        logits, _, mask = forward(net, memories, rows, symmetries, shape)
        log_probs, ordered = masked(logits, mask), np.sort(right.reshape(size, -1))
        good = torch.from_numpy(ordered).to(mask.device)
        repeats = torch.from_numpy(np.diff(ordered, prepend=-1) == 0).to(mask.device)
        loss = -log_probs.gather(1, good).masked_fill(repeats, -torch.inf).logsumexp(1).mean()
        hits = (good == log_probs.argmax(1, keepdim=True)).any(1)
        return loss + illegal_move_loss(logits, log_probs, good[:, 0]), hits.float().mean()


def forward(
    net: PolicyNet, memories: Ints, rows: Ints, symmetries: Ints, shape: tuple[int, int]
) -> tuple[Tensor, Tensor, Tensor]:
    """The net's two outputs for these rows, and their masks."""
    planes, mask = render(memories, rows, symmetries, shape, len(plane_names(net.design.planes)))
    mask[:, WAIT] = net.design.wait
    device = net.shown.device
    logits, winning = net(torch.from_numpy(planes).to(device))
    return logits, winning, torch.from_numpy(mask).to(device)


def illegal_move_loss(logits: Tensor, log_probs: Tensor, legal: Tensor) -> Tensor:
    """Keeps the unmasked choice legal: it is what the mask adds to a `legal` action's odds."""
    unmasked = functional.cross_entropy(logits, legal)
    return _LEGALITY * (unmasked - functional.nll_loss(log_probs, legal))


def drill(
    run: Training, model: Model, data: Dataset, games: int, pool: Pool, buffer: ReplayBuffer
) -> None:
    """Set the net the checks of some training games, and keep what it should have played."""
    if not (numbers := data.games("train")):
        raise SparringError(f"{data.path} has no game in its train split. Add more.")
    order = np.random.default_rng(run.seed).permutation(numbers)
    chosen = order.take(range((run.step - 1) * games, run.step * games), mode="wrap").tolist()
    tasks = [(*data.stored(number), int(run.rng.integers(2**62))) for number in chosen]
    positions = right = 0
    for drilled in pool.map(Drill(model), tasks):
        buffer.add(drilled.shape, Examples(drilled.memories, drilled.answers))
        positions, right = positions + len(drilled.answers), right + drilled.right
    if positions:
        run.log(drills_right=right / positions, drills=len(buffer))
