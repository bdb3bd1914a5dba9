"""Training the Decision Transformer: predict each move of a window, told how the game ended."""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from sparring.arena.workers.pools import Pool, Serial
from sparring.core.errors import SparringError
from sparring.core.options import Options
from sparring.games.generals.learn.actions import WAIT
from sparring.games.generals.learn.datasets.dataset import Dataset
from sparring.games.generals.learn.datasets.games import sampled
from sparring.games.generals.learn.datasets.provenance import Provenance
from sparring.games.generals.learn.evaluation import progress
from sparring.games.generals.learn.features.names import PLANES_VERSION
from sparring.games.generals.learn.nets import example_planes
from sparring.games.generals.learn.trainers.dataset_sources import identity
from sparring.games.generals.learn.transformer import tokens
from sparring.games.generals.learn.transformer.net import HEADS, DecisionTransformer, OneStep
from sparring.learn.harness import descent
from sparring.learn.harness.config import RunConfig, Trained
from sparring.learn.harness.exporting import to_onnx
from sparring.learn.harness.muon import Muon
from sparring.learn.harness.prefetch import Prefetcher
from sparring.learn.harness.training import Training
from sparring.learn.losses import masked, normalisers, z_loss
from sparring.learn.play.runtime import ModelInfo

STEPS = 10_000
_CHECKS, _TESTS = 10, 5
_VALIDATION = "marks"  # The key of the latest figures in stored checkpoints.
_CHECK_BATCHES, _FINAL_BATCHES = 20, 200
_STEPS_A_MAP, _FEWEST_MAPS, _MOST_MAPS = 200, 4, 100
"""Of a test, which is thus kept to about a tenth of the run's time."""


class Settings(Options):
    context: int = Field(12, ge=1, le=1024, description="Decisions in a window.")
    width: int = Field(64, ge=16, le=4096, multiple_of=HEADS, description="Of a token.")
    layers: int = Field(2, ge=1, le=64, description="Blocks of attention.")
    wait: bool = Field(False, description="Whether it also learns when to wait.")
    late_waits: bool = Field(False, description="With `wait`, also after the opening.")
    batch: int = Field(192, ge=1, description="Decisions in a step, rounded up to whole windows.")
    rate: float = Field(0.004, gt=0, description="The highest learning rate.")


class Batch(NamedTuple):
    """Each leads with (windows, context)."""

    returns: Tensor
    planes: Tensor
    actions_taken: Tensor
    mask: Tensor
    action: Tensor

    def to(self, device: torch.device) -> "Batch":
        return Batch(*(each.to(device) for each in self))


class Windows:
    """Runs of one player's decisions, all equally likely. A batch has one size of map."""

    def __init__(self, dataset: Dataset, split: str, settings: Settings) -> None:
        if dataset.builds:
            raise SparringError(
                f"{dataset.path} has the competition's rules, and a transformer cannot build. "
                "Use `train clone`."
            )
        self._dataset, self._settings = dataset, settings
        self.count = -(-settings.batch // settings.context)
        """The windows of a batch."""
        by_shape = defaultdict(list)
        for number in dataset.games(split):
            game, actions = dataset.stored(number)
            decisions = sampled(actions, game.selected, settings.wait, settings.late_waits).sum(0)
            for player in np.flatnonzero(decisions >= settings.context):
                starts = decisions[player] - settings.context + 1
                by_shape[game.shape].append((number, player, starts))
        if not by_shape:
            raise SparringError(
                f"{dataset.path} has no player with {settings.context} moves in its {split} "
                "split. Add games, or lower --context."
            )
        self._groups = [np.array(rows) for rows in by_shape.values()]
        self._sizes = np.array([rows[:, 2].sum() for rows in self._groups])

    def draw(self, rng: np.random.Generator) -> Batch:
        context, wait = self._settings.context, self._settings.wait
        rows = self._groups[rng.choice(len(self._sizes), p=self._sizes / self._sizes.sum())]
        columns = []
        for game, player, starts in rng.choice(rows, self.count, p=rows[:, 2] / rows[:, 2].sum()):
            start = int(rng.integers(starts))
            run = self._dataset.trajectory(
                game, player, tokens.PLANES, wait, start, start + context, self._settings.late_waits
            )
            pixels = run.planes.transpose(0, 2, 3, 1)
            taken = tokens.action_features(run.planes, run.action)
            columns.append((tokens.returns(run.outcome), pixels, taken, run.mask, run.action))
        batch = Batch(*(torch.from_numpy(np.stack(c)) for c in zip(*columns, strict=True)))
        return batch._replace(planes=batch.planes.permute(0, 1, 4, 2, 3))  # Channels stay last.

    def stream(self, seed: int, start: int) -> Iterator[Batch]:
        """A batch depends only on the seed and its number, so a run can resume."""
        for number in itertools.count(start):
            yield self.draw(np.random.default_rng([seed, number]))


def metrics(net: DecisionTransformer, batch: Batch) -> dict[str, Tensor]:
    """The loss, and top-1 agreement where the player moved."""
    logits = net(batch.returns, batch.planes, batch.actions_taken).flatten(0, 1)
    mask, action = batch.mask.flatten(0, 1), batch.action.flatten()
    log_probs = masked(logits, mask)
    moved = action != log_probs.shape[1] + WAIT
    agreed = log_probs.detach()[:, :WAIT].argmax(1) == action
    loss = -log_probs.gather(1, action[:, None]).mean()
    top1 = agreed.sum() / moved.sum().clamp(min=1)
    return {"loss": loss, "top1": top1, "z_loss": z_loss(normalisers(logits, mask))}


@torch.no_grad()
def validate(
    net: DecisionTransformer, windows: Windows, batches: int, device: torch.device
) -> dict[str, float]:
    """On the same windows each time. `return_gain` is the loss added by lying about the return."""
    rng, rows = np.random.default_rng(0), []
    for _ in range(batches):
        batch = windows.draw(rng).to(device)
        told, lied = metrics(net, batch), metrics(net, batch._replace(returns=-batch.returns))
        rows.append(
            [told["loss"].item(), told["top1"].item(), (lied["loss"] - told["loss"]).item()]
        )
    means = map(fmean, zip(*rows, strict=True))
    return dict(zip(("val_loss", "val_top1", "return_gain"), means, strict=True))


def _build(run_config: RunConfig, settings: Settings) -> tuple[DecisionTransformer, Muon]:
    run_config.seed_torch()
    net = DecisionTransformer(settings.context, settings.width, settings.layers)
    return net, Muon(net, settings.rate)


def train(
    run_config: RunConfig,
    dataset: Dataset,
    settings: Settings,
    pool: Pool | None = None,
    test_games: int | None = None,
) -> Trained:
    training = Windows(dataset, "train", settings)
    validation = Windows(dataset, "validation", settings) if dataset.games("validation") else None
    net, optimizer = _build(run_config, settings)
    games, interface = len(dataset.games("train")), _interface(settings)
    facts = settings.model_dump(include={"context", "width", "wait", "late_waits"})
    fixed = settings.model_dump(exclude={"rate"} if settings.late_waits else {"rate", "late_waits"})
    info = ModelInfo(
        kind=tokens.KIND,
        planes=tokens.PLANES,
        planes_version=PLANES_VERSION,
        facts=facts | Provenance.of_dataset(dataset).as_facts(),
    )
    with (
        Training(
            run_config,
            info,
            net,
            optimizer,
            settings=fixed,
            inputs={"dataset": identity(dataset)},
            hints={"games": games + len(dataset.puzzle_games)},
            default_steps=STEPS,
        ) as run,
        Prefetcher(training.stream(run_config.seed, run.step), run.notes) as prefetcher,
    ):
        for _ in run.steps():
            batch = prefetcher.take().to(run.device)
            with run.autocast():
                figures = metrics(net, batch)
            run.descend(figures["loss"] + figures.pop("z_loss"))
            run.log(**figures)
            if validation and run.due(_CHECKS):  # It is kept to a small share of a short run.
                most = _FINAL_BATCHES if run.progress == 1 else _CHECK_BATCHES
                run.notes[_VALIDATION] = validate(
                    net, validation, min(most, 1 + run.step // 10), run.device
                )
                run.record(**run.notes[_VALIDATION])
            if run.due(_TESTS) and (count := _games_to_test(run, test_games)):
                model = to_onnx(OneStep(net), info, **interface)
                run.notes["test"] = progress.against_metrics(run, model, pool or Serial(), count)

        measured = run.notes.get(_VALIDATION, {}) | prefetcher.figures()
        if told := run.notes.get("test"):
            run.note(f"Against metrics: {told}.")
            measured["against metrics"] = told
        return run.export(
            OneStep(net),
            **interface,
            samples=run.step * training.count * settings.context,
            data=f"{games:,} games of the training split of {dataset.path.name}. "
            f"{dataset.header.credit}".strip(),
            figures=measured,
        )


def _games_to_test(run: Training, wanted: int | None) -> int:
    maps = min(run.step // _STEPS_A_MAP, _MOST_MAPS)
    if wanted is None and (maps >= _FEWEST_MAPS or run.progress == 1):
        return 2 * max(maps, _FEWEST_MAPS)
    return wanted or 0


def _interface(settings: Settings) -> dict[str, Any]:
    """The arguments of an export."""
    inputs = {
        "planes": torch.from_numpy(example_planes(tokens.PLANES)[:1]),
        "returns": torch.ones(settings.context),
        "states": torch.randn(settings.context, settings.width),
        tokens.ACTIONS_INPUT: torch.rand(settings.context, tokens.ACTION_SIZE),
        "now": torch.eye(settings.context)[-1],
    }
    return {"inputs": inputs, "outputs": ["policy", "state"], "dynamic": {"planes": [2, 3]}}


def overfit(run_config: RunConfig, dataset: Dataset, settings: Settings) -> tuple[float, float]:
    device = run_config.open_device()
    windows = Windows(dataset, "train", settings)
    batch = windows.draw(np.random.default_rng(run_config.seed)).to(device)
    net, optimizer = _build(run_config, settings)
    return descent.overfit(net.to(device), optimizer, lambda: metrics(net, batch)["loss"])
