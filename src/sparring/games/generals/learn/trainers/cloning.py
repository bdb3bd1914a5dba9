"""Behaviour cloning: learn the recorded move, and who won. It trains `mlp` and `resnet`."""

import itertools
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import torch
from torch import Tensor

from sparring.core.errors import UsageError
from sparring.games.generals.learn.actions import WAIT
from sparring.games.generals.learn.datasets.dataset import Dataset, Samples
from sparring.games.generals.learn.datasets.provenance import Provenance, on_split
from sparring.games.generals.learn.features.planes import plane_names
from sparring.games.generals.learn.harness import descent, inputs
from sparring.games.generals.learn.harness.config import RunConfig
from sparring.games.generals.learn.harness.muon import Muon
from sparring.games.generals.learn.harness.prefetch import Prefetcher
from sparring.games.generals.learn.harness.training import Training
from sparring.games.generals.learn.loader import Loader
from sparring.games.generals.learn.nets import Design, PolicyNet
from sparring.games.generals.learn.trainers import imitation

_CHECKS = 8
_CHECKED, _TESTED = 4_000, 60_000
"""Samples measured at each check along the way, and at the end. Never over a share of the run."""
_OVERFIT_BATCH = 16
_CLOSE = 6 / (6 + 10.5)
"""In the plane `threat_near`: within ten steps."""


@dataclass(frozen=True)
class CloningConfig:
    batch: int = 128
    rate: float = 0.004
    weighting: Literal["none", "outcome", "advantage"] = "none"
    """Count a move more if its player won, or won against the net's own expectation."""
    sharpness: float = 1.5
    """A move's weight is `exp(sharpness * that)`."""
    peril: float = 1.0
    """How much more a move counts when a stack close by could take the player's general."""
    value: float = 0.3
    """The weight of the loss of the chance of winning."""
    legality: float = 0.2
    """The weight of the loss that teaches the rules."""


def train(run_config: RunConfig, data: Dataset, start: Design | str, config: CloningConfig) -> Path:
    """Train a new net or a stored one until the budget is spent, by default for one epoch."""
    net = _begin(run_config, start, config)
    design, sources, provenance = net.design, inputs.dataset(data), Provenance.of_dataset(data)
    about, hints = f"{len(data.games('train')):,} games. {data.header.credit}".strip(), {}
    if isinstance(start, str):
        sources |= inputs.start(start, net)
        provenance |= imitation.provenance_of(start)
        about, hints = f"It began as `{Path(start).name}`. {about}", {"start": Path(start).name}
    loader = _loader(data, design, config.batch, run_config.seed)
    fixed = {"batch": config.batch, "weighting": config.weighting, "peril": config.peril}
    with (
        Training(
            run_config,
            "resnet" if design.channels else "mlp",
            net,
            Muon(net, config.rate),
            settings=imitation.settings_of(net, **fixed),
            inputs=sources,
            hints=hints,
            provenance=provenance,
            default_steps=-(-loader.samples // config.batch),
        ) as run,
        Prefetcher(loader.stream(run.step), run.notes) as prefetcher,
    ):
        for _ in run.steps():
            samples = prefetcher.take()
            with run.autocast():
                losses = imitation.losses(net, samples)
            run.descend(_total(losses, config, _peril_weights(samples, design, config)))
            run.log(loss=losses.policy.mean(), top1=losses.right.float().mean())
            run.log(value_loss=losses.value.mean(), illegal_loss=losses.illegal.mean())
            run.notes["samples"] = run.notes.get("samples", 0) + len(samples.action)
            if run.due(_CHECKS) and data.games("validation"):
                most = min(_CHECKED, run.notes["samples"] // _CHECKS)
                checked = measure(net, _same_moves(data, "validation", design, most))
                run.record(**{f"val_{name}": checked[name] for name in ("loss", "top1")})

        seen = run.notes["samples"]
        figures: dict[str, float | str] = {"samples": f"{seen:,}", **asdict(config)}
        figures |= prefetcher.figures()
        if data.games("test"):
            tested = measure(net, _same_moves(data, "test", design, min(_TESTED, seen)))
            figures |= {f"test {name}": value for name, value in tested.items()}
            figures["test games"] = remark = on_split(run.provenance, data, "test").remark
            top1 = f"Top-1 on {tested['moves']:,} moves of the test split: {tested['top1']:.1%}."
            run.note(f"{top1} {remark}")
        return imitation.export(run, net, about, figures)


def overfit_one_batch(
    run_config: RunConfig, data: Dataset, start: Design | str, config: CloningConfig
) -> tuple[float, float]:
    net = _begin(run_config, start, config).to(run_config.open_device())
    samples = next(_loader(data, net.design, _OVERFIT_BATCH, run_config.seed).stream())
    return descent.overfit(
        net, Muon(net, config.rate), lambda: _total(imitation.losses(net, samples), config)
    )


def _begin(run_config: RunConfig, start: Design | str, config: CloningConfig) -> PolicyNet:
    run_config.seed_torch()
    net = PolicyNet(start) if isinstance(start, Design) else imitation.load_net(start)
    if config.peril != 1 and "peril" not in plane_names(net.design.planes):
        raise UsageError("--peril needs the full planes.")
    return net


def _peril_weights(samples: Samples, design: Design, config: CloningConfig) -> Tensor | None:
    """Each sample's weight. Checks are rare, and one that is not answered loses the game."""
    if config.peril == 1:
        return None
    scalar = dict(zip(plane_names(design.planes), samples.planes[:, :, 0, 0].T, strict=True))
    in_peril = (scalar["peril"] > 0) & (scalar["threat_near"] > _CLOSE)
    return torch.from_numpy(np.where(in_peril, np.float32(config.peril), np.float32(1)))


def _total(
    losses: imitation.Losses, config: CloningConfig, peril_weights: Tensor | None = None
) -> Tensor:
    policy = losses.policy
    if peril_weights is not None:
        policy = policy * peril_weights.to(policy.device) / peril_weights.mean().item()
    if config.weighting != "none":
        good = losses.outcome if config.weighting == "outcome" else losses.advantage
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


def _loader(data: Dataset, design: Design, batch: int, seed: int) -> Loader:
    return Loader(data, "train", batch, planes=design.planes, wait=design.wait, seed=seed)


def _same_moves(data: Dataset, split: str, design: Design, most: int) -> Iterable[Samples]:
    """The same moves each time, with no waits among them."""
    loader = Loader(data, split, 128, planes=design.planes)
    return itertools.islice(loader, 1 + most // loader.batch_size)
