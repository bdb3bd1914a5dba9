"""Behaviour cloning: learn the recorded move, and who won. It trains `mlp` and `resnet`."""

import itertools
import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import torch
from torch import Tensor

from sparring.games.generals.learn import imitation
from sparring.games.generals.learn.actions import WAIT
from sparring.games.generals.learn.dataset import Dataset, Samples
from sparring.games.generals.learn.harness import Course, Training, overfit, seed_everything
from sparring.games.generals.learn.loader import Loader
from sparring.games.generals.learn.muon import Muon
from sparring.games.generals.learn.nets import Design, PolicyNet

_CHECKS = 8
_CHECKED, _TESTED = 4_000, 60_000
"""Held-out samples at each check along the way, and at the end. Never over a share of the run."""
_OVERFIT_BATCH = 16


@dataclass(frozen=True)
class Cloning:
    batch: int = 128
    rate: float = 0.004
    weighting: Literal["none", "outcome", "advantage"] = "none"
    """Count a move more if its player won, or won against the net's own expectation."""
    sharpness: float = 1.5
    """A move's weight is `exp(sharpness * that)`."""
    value: float = 0.3
    """The weight of the loss of the chance of winning."""
    legality: float = 0.2
    """The weight of the loss that teaches the rules."""


def train(course: Course, data: Dataset, design: Design, config: Cloning) -> Path:
    """Train until the course's budget is spent, by default for one epoch, and export the net."""
    seed_everything(course.seed)
    net = PolicyNet(design)
    loader = _loader(data, "train", design, config.batch, course.seed)
    with Training(
        course,
        "resnet" if design.channels else "mlp",
        net,
        Muon(net, config.rate),
        settings=imitation.settings_of(net, batch=config.batch, weighting=config.weighting),
        default_steps=-(-loader.samples // config.batch),
    ) as run:
        batches, tally = loader.stream(run.step), Counter[str](run.notes)
        for _ in run.steps():
            began = time.perf_counter()
            samples = next(batches)
            loaded = time.perf_counter()
            with run.autocast():
                losses = imitation.losses(net, samples)
            run.descend(_total(losses, config))
            run.log(loss=losses.policy.mean(), top1=losses.right.float().mean())
            run.log(value_loss=losses.value.mean(), illegal_loss=losses.illegal.mean())
            spent = {"loading": loaded - began, "working": time.perf_counter() - began}
            tally.update(spent, samples=len(samples.action))
            run.notes.update(tally)
            if run.due(_CHECKS) and data.games("validation"):
                most = min(_CHECKED, tally["samples"] // _CHECKS)
                checked = measure(net, _held_out(data, "validation", design, most))
                run.record(**{f"val_{name}": checked[name] for name in ("loss", "top1")})

        figures: dict[str, float | str] = {"samples": f"{tally['samples']:,}", **asdict(config)}
        figures["loader's share of the time"] = tally["loading"] / tally["working"]
        if data.games("test"):
            tested = measure(net, _held_out(data, "test", design, min(_TESTED, tally["samples"])))
            figures |= {f"test {name}": value for name, value in tested.items()}
            run.note(f"Top-1 on {tested['moves']:,} moves of the test split: {tested['top1']:.1%}.")
        about = f"{len(data.games('train')):,} games. {data.header.credit}"
        return imitation.export(run, net, about.strip(), figures)


def overfit_one_batch(
    course: Course, data: Dataset, design: Design, config: Cloning
) -> tuple[float, float]:
    seed_everything(course.seed)
    net = PolicyNet(design).to(course.open_device())
    samples = next(_loader(data, "train", design, _OVERFIT_BATCH, course.seed).stream())
    return overfit(
        net, Muon(net, config.rate), lambda: _total(imitation.losses(net, samples), config)
    )


def _total(losses: imitation.Losses, config: Cloning) -> Tensor:
    policy = losses.policy
    if config.weighting != "none":
        good = losses.outcome if config.weighting == "outcome" else losses.surprise
        weights = (config.sharpness * good).exp()
        policy = policy * weights / weights.mean()
    return (policy + config.legality * losses.illegal + config.value * losses.value).mean()


@torch.no_grad()
def measure(net: PolicyNet, batches: Iterable[Samples]) -> dict[str, float]:
    """Agreement with recorded moves, and how often the best of all moves is a legal one."""
    totals = Counter[str]()
    for samples in batches:
        logits, winning = net(torch.from_numpy(samples.planes).to(net.shown.device))
        moves, rows = logits[:, :WAIT].cpu().numpy(), np.arange(len(samples.action))
        legal = np.where(samples.mask[:, :WAIT], moves, -np.inf)
        chosen = legal[rows, samples.action]
        better = (legal >= chosen[:, None]).sum(1) - 1
        totals.update(
            moves=len(rows),
            loss=float((torch.from_numpy(legal).logsumexp(1).numpy() - chosen).sum()),  # type: ignore[call-overload]
            top1=int((better < 1).sum()),
            top5=int((better < 5).sum()),
            legal=int(samples.mask[rows, moves.argmax(1)].sum()),
            winner=int(((winning > 0).cpu().numpy() == samples.outcome).sum()),
        )
    count = totals.pop("moves")
    return {"moves": count} | {name: total / count for name, total in totals.items()}


def _loader(data: Dataset, split: str, design: Design, batch: int, seed: int) -> Loader:
    return Loader(data, split, batch, planes=design.planes, wait=design.wait, seed=seed)


def _held_out(data: Dataset, split: str, design: Design, most: int) -> Iterable[Samples]:
    """The same moves each time, with no waits among them."""
    loader = Loader(data, split, 128, planes=design.planes)
    return itertools.islice(loader, 1 + most // loader.batch_size)
