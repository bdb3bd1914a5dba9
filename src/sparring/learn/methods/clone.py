"""Behaviour cloning: learn the recorded move, and how the game went. A step is one update."""

import copy
import math
from collections import Counter
from collections.abc import Iterable
from typing import Literal

import torch
from pydantic import Field
from torch import Tensor, nn

from sparring.learn.agent import Agent
from sparring.learn.harness import descent
from sparring.learn.harness.config import Trained
from sparring.learn.harness.prefetch import Prefetcher
from sparring.learn.play.examples import Examples
from sparring.learn.trainer import Hyperparameters, Plan, Setup, Trainer, new_optimizer

_CHECKED, _TESTED = 4_000, 60_000
"""Samples measured at each check along the way, and at the end. Never over a share of the run."""


class Config(Hyperparameters):
    rate: float = Field(0.002, gt=0, description="The highest learning rate.")
    batch: int = Field(128, ge=1, description="Samples in an update.")
    value_weight: float = Field(0.3, ge=0, description="The weight of the value loss.")

    epochs: float = Field(10, gt=0, description="The epochs of a run that has no budget.")
    weighting: Literal["none", "outcome", "advantage"] = Field(
        "none", description="Count a move more if its player won, or did better than expected."
    )
    sharpness: float = Field(1.5, ge=0, description="The inverse temperature of `weighting`.")
    checks: int = Field(40, ge=1, description="Times that it is measured on held-out games.")
    keep_best: bool = Field(True, description="The model is the net that did best on those.")


def train(setup: Setup, config: Config) -> Trained:
    agent = setup.agent
    games = agent.recorded_games(config.batch, setup.run_config.seed)
    keeps_best = config.keep_best and games.has("validation")
    best = copy.deepcopy(agent.net)
    plan = Plan(
        kind="clone",
        counter="samples",
        default_steps=math.ceil(config.epochs * games.samples / config.batch),
        settings={"batch": config.batch, "weighting": config.weighting},
        sources={"dataset": games.identity},
        others={"best": best} if keeps_best else {},
    )
    with (
        Trainer(setup, config, plan) as run,
        Prefetcher(games.stream(run.step), run.notes) as prefetcher,
    ):
        for _ in run.steps():
            batch = prefetcher.take()
            with run.autocast():
                loss, figures = _loss(agent, batch, config)
            run.descend(loss)
            run.log(**figures)
            run.count(len(batch))
            if run.due(config.checks) and games.has("validation"):
                most = _CHECKED if keeps_best else min(_CHECKED, run.samples // config.checks)
                checked = measure(agent, games.held_out("validation", most), run.exported)
                run.record(val_loss=checked["loss"], val_top1=checked["top1"])
                if keeps_best and checked["loss"] < run.notes.get("best", [math.inf])[0]:
                    run.notes["best"] = [checked["loss"], run.step]
                    best.load_state_dict(run.exported.state_dict())
            if keeps_best and run.progress == 1:
                run.exported = best  # For the last test too.

        results: dict[str, float | str] = {"samples": f"{run.samples:,}", **prefetcher.figures()}
        if keeps_best:
            run.exported, results["the step that is kept"] = best, run.notes["best"][1]
        if games.has("test"):
            tested = measure(agent, games.held_out("test", min(_TESTED, run.samples)), run.exported)
            results |= {f"test {name}": value for name, value in tested.items()}
            results["test games"] = remark = games.remark(run)
            top1 = f"Top-1 on {tested['moves']:,} moves of the test split: {tested['top1']:.1%}."
            run.note(f"{top1} {remark}")
        return run.finish(games.about, results)


def _loss(agent: Agent, batch: Examples, config: Config) -> tuple[Tensor, dict[str, Tensor]]:
    outputs, returns = agent.forward(batch), agent.tensor(batch.values)
    own = agent.example_weights(batch)
    weights = torch.ones_like(returns) if own is None else agent.tensor(own)
    if config.weighting != "none":
        expected = agent.expected(outputs.values.detach()) * (config.weighting == "advantage")
        good = (returns - expected) / (2 * returns.std(correction=0).clamp(min=1))
        weights = weights * (config.sharpness * (good - good.max())).exp()
    figures = {
        "loss": -outputs.chosen().mean(),
        "top1": (outputs.ranks() == 0).float().mean(),
        "value_loss": agent.value_losses(outputs.values, returns).mean(),
    }
    loss = (
        config.value_weight * figures["value_loss"]
        - (weights * outputs.chosen()).sum() / weights.sum()
    )
    return loss + outputs.penalty(config.legality), figures


@torch.no_grad()
def measure(
    agent: Agent, batches: Iterable[Examples], net: nn.Module | None = None
) -> dict[str, float]:
    """The agreement with the recorded moves of `net`, or else of the agent's own."""
    totals, net = Counter[str](), net or agent.net
    net.eval()
    for batch in batches:
        ranks = (outputs := agent.forward(batch, net=net)).ranks()
        sums = {"loss": -outputs.chosen(), "top1": ranks < 1, "top5": ranks < 5}
        sums |= agent.more_agreement(outputs, batch)
        totals.update({name: each.sum().item() for name, each in sums.items()}, moves=len(batch))
    net.train()
    count = totals.pop("moves")
    return {"moves": count} | {name: total / count for name, total in totals.items()}


def overfit(setup: Setup, config: Config) -> tuple[float, float]:
    agent = setup.agent
    batch = next(agent.recorded_games(32, setup.run_config.seed).stream(0)).distinct(16)
    agent.net.to(setup.run_config.open_device())
    optimizer = new_optimizer(agent.net, config)
    return descent.overfit(agent.net, optimizer, lambda: _loss(agent, batch, config)[0])
