"""Training the value net: first on the score of `metrics`, then on its own games.

Both stages have two losses. The *level* of a board is fitted through the whole net. But a move is
chosen by differences that are a hundredth of the error in the level, so the *order* of the next
boards of one view is fitted as well, through the dense layers.
"""

import dataclasses
from collections.abc import Callable, Sequence
from functools import partial
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
import torch
from pydantic import Field
from scipy.special import expit, softmax
from torch import Tensor
from torch.nn import functional

from sparring.arena.workers.pools import Pool, Serial
from sparring.core.options import Options
from sparring.core.seeds import derive
from sparring.core.text import counted
from sparring.games.generals.learn.datasets.provenance import Provenance
from sparring.games.generals.learn.evaluation import progress
from sparring.games.generals.learn.value import games
from sparring.games.generals.learn.value.games import Game
from sparring.games.generals.learn.value.lookahead import (
    CHANGES_SIZE,
    FINE,
    PLANES,
    PLANES_NAME,
    PLANES_VERSION,
    STANDING_SIZE,
    Floats,
)
from sparring.games.generals.learn.value.net import ValueNet
from sparring.learn import losses
from sparring.learn.harness import descent
from sparring.learn.harness.config import RunConfig, Trained
from sparring.learn.harness.exporting import to_onnx
from sparring.learn.harness.training import Training
from sparring.learn.play.advantages import gae
from sparring.learn.play.runtime import ModelInfo

INFO = ModelInfo(
    kind="value", planes=PLANES_NAME, planes_version=PLANES_VERSION, facts=Provenance().as_facts()
)
EPISODES, TEST_GAMES = 400, 200
_TESTS = 5  # Times in a run that the net is measured.
_EARLY_TEST = 20  # The episode after which the net is always measured.
_POINT = 0.03  # The logit that one point of a `metrics` standing is taken for.
_SHARPNESS = 5  # Of the order that `metrics` teaches: `FINE` steps to a factor of e in its score.


class Settings(Options):
    fit: int = Field(10, ge=1, description="Episodes of `metrics` self-play to fit first.")
    games: int = Field(10, ge=1, description="Games in an episode.")
    trace: float = Field(0.96, ge=0, le=1, description="The λ of TD(λ), for each half-turn.")
    rate: float = Field(0.002, gt=0, description="The highest learning rate in self-play.")
    fit_rate: float = Field(0.01, gt=0, description="The same, in the fit.")
    updates: int = Field(12, ge=1, description="Gradient steps on an episode of self-play.")
    fit_updates: int = Field(60, ge=1, description="The same, in the fit.")
    batch: int = Field(1024, ge=1, description="Views in a gradient step.")
    boards: int = Field(64, ge=1, description="Whole boards in a gradient step.")
    clip: float = Field(0.2, gt=0, description="How far one episode may move a move's odds.")


class Views(NamedTuple):
    """Each view of an episode, with its siblings: the next boards that were kept."""

    standing: Tensor
    boards: Tensor
    changes: Tensor
    logits: Tensor
    level: Tensor
    """The label of the chosen board."""
    order: Tensor
    """In the fit, the wanted logit of each sibling. In self-play, the advantage."""


class Episode(NamedTuple):
    views: Views
    whole: Tensor
    """The views whose chosen boards are in `planes`."""
    planes: Tensor


def metrics_labels(game: Game) -> tuple[Floats, Floats]:
    gains, standing = game.scores[..., :-1], game.scores[..., -1]
    order = _SHARPNESS * np.arcsinh(gains)
    return expit(_POINT * standing + FINE * order[..., 0]), order


def bellman_labels(game: Game, td_lambda: float) -> tuple[Floats, Floats]:
    """The TD(λ) return of each chosen board, and how far it is above what was expected.

    One side's win is the other's loss, so each board is judged from both views at once.
    """
    weights = softmax(game.logits / FINE, -1)
    expected = (weights * np.nan_to_num(game.logits, neginf=0)).sum(-1)
    chance = expit((expected[:, 0] - expected[:, 1]) / 2)
    last = chance[-1] if game.result is None else game.result
    advantage = gae(0, np.append(chance, last), 1, td_lambda)
    label = np.clip(chance + advantage, 0, 1)
    return np.stack([label, 1 - label], 1), np.stack([advantage, -advantage], 1)


def gather(
    played: Sequence[Game], label: Callable[[Game], tuple[Floats, Floats]], device: torch.device
) -> Episode:
    def joined(arrays: Sequence[Floats]) -> Tensor:
        return torch.from_numpy(np.concatenate(arrays)).flatten(0, 1).float().to(device)

    rows = [
        (game.standing, game.boards, game.changes, game.logits, *label(game)) for game in played
    ]
    starts = np.cumsum([0, *(len(game.logits) for game in played)])
    turns = np.concatenate([game.whole + at for game, at in zip(played, starts, strict=False)])
    side = max(max(game.planes.shape[-2:]) for game in played)
    planes = [
        np.pad(game.planes, [(0, 0)] * 3 + [(0, side - size) for size in game.planes.shape[-2:]])
        for game in played
    ]
    whole = torch.from_numpy((2 * turns[:, None] + (0, 1)).ravel()).to(device)
    return Episode(Views(*map(joined, zip(*rows, strict=True))), whole, joined(planes))


def level_loss(net: ValueNet, episode: Episode, picks: Any) -> Tensor:
    """How far the net's chance is from the label, as a Kullback-Leibler divergence."""
    views, at = episode.views, episode.whole[picks]
    logit = net.logit(net.convolve(episode.planes[picks]), views.standing[at], views.changes[at, 0])
    label = views.level[at]
    floor = functional.binary_cross_entropy(label, label)
    return functional.binary_cross_entropy_with_logits(logit, label) - floor


def preferences(net: ValueNet, views: Views) -> Tensor:
    """The log-probability of drawing each sibling."""
    standing = views.standing[:, None].expand(-1, games.SIBLINGS, -1)
    return _odds(net.logit(views.boards, standing, views.changes) / FINE, views)


def _odds(scores: Tensor, views: Views) -> Tensor:
    return scores.masked_fill(views.logits.isinf(), -1e4).log_softmax(1)


def fit_order(net: ValueNet, views: Views) -> dict[str, Tensor]:
    ours, wanted = preferences(net, views), _odds(views.order, views)
    loss = functional.kl_div(ours, wanted, reduction="batchmean", log_target=True)
    picked = views.order.gather(1, ours.argmax(1, keepdim=True))[:, 0]
    return {"order_loss": loss, "agreement": (picked >= views.order[:, 0] - 0.01).float().mean()}


def improve_order(net: ValueNet, views: Views, clip: float) -> dict[str, Tensor]:
    """Raise a board over its siblings if its label beat them, by a bounded step, as PPO does."""
    ours, before = preferences(net, views), _odds(views.logits / FINE, views)
    advantage = views.order / (views.order.square().mean().sqrt() + 1e-6)
    return {
        "order_loss": losses.ppo_loss(ours[:, 0], before[:, 0], advantage, clip).loss,
        "entropy": losses.entropy(ours).mean(),
        "drift": (before.exp() * (before - ours)).sum(1).mean(),
    }


def train(
    run_config: RunConfig,
    settings: Settings,
    pool: Pool | None = None,
    test_games: int | None = None,
) -> Trained:
    """A step of `run_config` is an episode of self-play. The fit is a run of its own, in `fit`."""
    pool, test_games = pool or Serial(), TEST_GAMES if test_games is None else test_games
    run_config.seed_torch()
    net = ValueNet()
    fit = dataclasses.replace(
        run_config, out=run_config.out / "fit", steps=settings.fit, minutes=None
    )
    optimizer = torch.optim.Adam(net.parameters(), settings.rate)
    fixed = settings.model_dump(exclude={"rate", "fit_rate"})
    with Training(run_config, INFO, net, optimizer, settings=fixed, default_steps=EPISODES) as run:
        if not run.step:
            run.note("Fitting the net to the score of metrics.")
            run.charge(_fit(fit, net, settings, pool))
            _test(run, net, pool, test_games)
        for _ in run.steps():
            episode = _play(run, net, settings, pool, FINE)
            order = partial(improve_order, clip=settings.clip)
            _learn(run, net, episode, order, settings, settings.updates)
            if run.step == _EARLY_TEST or run.due(_TESTS):
                _test(run, net, pool, test_games)
        scores = run.notes.get("scores", {})
        return _export(
            run,
            net,
            f"Games that it played itself on generated maps: {settings.fit * settings.games:,} of "
            f"`metrics` against `metrics`, then {run.step * settings.games:,} of self-play.",
            {f"against `metrics` after {step} episodes": score for step, score in scores.items()},
        )


def _fit(run_config: RunConfig, net: ValueNet, settings: Settings, pool: Pool) -> float:
    """Returns the CPU seconds of earlier starts, which the run around it has not counted."""
    optimizer = torch.optim.Adam(net.parameters(), settings.fit_rate)
    fixed = settings.model_dump(include={"games", "fit_updates", "batch", "boards"})
    with Training(run_config, INFO, net, optimizer, settings=fixed) as run:
        earlier = run.cpu_seconds
        for _ in run.steps():
            episode = _play(run, net, settings, pool, None)
            _learn(run, net, episode, fit_order, settings, settings.fit_updates)
        played = f"{run.step * settings.games:,} games of `metrics` against itself."
        _export(run, net, played, {})
    return earlier


def _play(
    run: Training, net: ValueNet, settings: Settings, pool: Pool, temperature: float | None
) -> Episode:
    seeds = [derive(run.seed, str(temperature), run.step, n) for n in range(settings.games)]
    played = list(pool.map(partial(games.self_play, _packed(net), temperature=temperature), seeds))
    run.log(game_length=fmean(len(game.logits) for game in played))
    run.notes["moves"] = run.notes.get("moves", 0) + sum(2 * len(game.logits) for game in played)
    label = (
        metrics_labels if temperature is None else partial(bellman_labels, td_lambda=settings.trace)
    )
    return gather(played, label, run.device)


def _learn(
    run: Training,
    net: ValueNet,
    episode: Episode,
    order: Callable[[ValueNet, Views], dict[str, Tensor]],
    settings: Settings,
    updates: int,
) -> None:
    for _ in range(updates):
        level = level_loss(net, episode, run.rng.integers(len(episode.whole), size=settings.boards))
        picks = run.rng.integers(len(episode.views.level), size=settings.batch)
        figures = order(net, Views(*(each[picks] for each in episode.views)))
        run.descend(level + figures["order_loss"])
        run.log(level_loss=level, **figures)


def _test(run: Training, net: ValueNet, pool: Pool, count: int) -> None:
    if count:
        told = progress.against_metrics(run, to_onnx(net, INFO, **_interface()), pool, count)
        run.notes.setdefault("scores", {})[str(run.step)] = told
        run.note(f"Against metrics after {counted(run.step, 'episode')}: {told}.")


def _packed(net: ValueNet) -> Floats:
    return net.packed().detach().cpu().numpy()


def _interface() -> dict[str, Any]:
    """The arguments of an export."""
    sizes = {"planes": (PLANES, 20, 24), "standing": (STANDING_SIZE,), "changes": (CHANGES_SIZE,)}
    return {
        "inputs": {name: torch.rand(2, *size) for name, size in sizes.items()},
        "outputs": ["chance", "weights"],
        "dynamic": {"planes": [0, 2, 3], "standing": [0], "changes": [0]},
    }


def _export(run: Training, net: ValueNet, data: str, figures: dict[str, str]) -> Trained:
    moves = run.notes.get("moves", 0)
    return run.export(net, **_interface(), samples=moves, data=data, figures=figures)


def overfit(run_config: RunConfig, settings: Settings) -> tuple[float, float]:
    run_config.seed_torch()
    device = run_config.open_device()
    net = ValueNet().to(device)
    episode = gather([games.self_play(_packed(net), run_config.seed, None)], metrics_labels, device)
    views = Views(*(each[episode.whole] for each in episode.views))
    return descent.overfit(
        net,
        torch.optim.Adam(net.parameters(), settings.fit_rate),
        lambda: level_loss(net, episode, slice(None)) + fit_order(net, views)["order_loss"],
    )
