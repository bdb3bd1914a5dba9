"""DAgger (Ross, Gordon and Bagnell, 2011): the net plays, and a teacher says what it would do.

A clone drifts into positions that no record shows, and there it knows nothing. Here it learns from
the very positions that it gets into. A step is one round of games, and the updates that follow it.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

from pydantic import Field
from torch import Tensor

from sparring.core.errors import SparringError
from sparring.learn.agent import Agent
from sparring.learn.harness import descent
from sparring.learn.harness.config import Trained
from sparring.learn.play.episodes import Episode
from sparring.learn.play.examples import Examples, ReplayBuffer, joined
from sparring.learn.trainer import Plan, SelfPlay, Setup, Trainer, new_optimizer, sample_episodes


class Config(SelfPlay):
    rate: float = Field(0.002, gt=0, description="The highest learning rate.")
    batch: int = Field(128, ge=1, description="Samples in an update.")
    rounds: int = Field(50, ge=1, description="The rounds of a run that has no budget.")
    samples: int = Field(1024, ge=1, description="The decisions of a round, roughly.")
    self_play: float = Field(0.5, ge=0, le=1, description="The share of games against itself.")
    past_selves: float = Field(0, ge=0, le=1, description="Of those, the share against past nets.")

    reuse: float = Field(10, gt=0, description="How often a position is learned from, on average.")
    capacity: int = Field(500_000, ge=1, description="The most positions that are kept.")
    temperature: float = Field(1, ge=0, description="The net's temperature in training.")
    teacher_until: float = Field(
        0.3,
        ge=0,
        le=1,
        description="The teacher makes ever fewer moves, for this share of the run.",
    )
    discount: float = Field(0.99, gt=0, le=1, description="The discount of the value targets.")


def train(setup: Setup, config: Config) -> Trained:
    agent, buffer, teacher = setup.agent, ReplayBuffer(config.capacity), len(setup.rivals)
    plan = Plan(kind="dagger", counter="positions", default_steps=config.rounds)
    with Trainer(setup, config, plan) as run:
        for _ in run.steps():
            model = agent.model()
            share = max(0, 1 - run.progress / config.teacher_until) if config.teacher_until else 0
            episodes = run.play(
                model, config, temperature=config.temperature, teacher=teacher, teacher_share=share
            )
            side_losses = agent.side_loss(run, model, setup.pool, config.batch)
            buffer.add(new := _labelled(agent, episodes, config))
            run.count(len(new))

            # Where a slow teacher shortens the round, updates are the cheap part.
            full = len(new) if config.games or not new else max(len(new), config.samples)
            for _ in range(math.ceil(config.reuse * full / config.batch)):
                batch = agent.task.unpack(buffer.sample(config.batch, run.rng), run.rng)
                with run.autocast():
                    loss, figures = _loss(agent, batch, config)
                run.descend(loss + next(side_losses, 0))
                run.log(**figures)
        name = setup.teachers[0].name
        if not run.samples:
            raise SparringError(f"{agent.task.name}.mask forbade every move of {name}.")
        return run.finish(f"`{name}` labelled {run.samples:,} positions of its own games.")


def _labelled(agent: Agent, episodes: Sequence[Episode], config: Config) -> Examples:
    """The net's value learns how the games went, for its viewers and for later training."""
    return joined(
        [
            agent.labelled(
                each, replace(each.with_returns(config.discount, 1), actions=each.labels)
            )
            for each in episodes
        ]
    )


def _loss(agent: Agent, batch: Examples, config: Config) -> tuple[Tensor, dict[str, Tensor]]:
    outputs = agent.forward(batch)
    cross_entropy = -outputs.chosen().mean()
    loss = cross_entropy + outputs.penalty(config.legality)
    if config.value_weight:
        value_losses = agent.value_losses(outputs.values, agent.tensor(batch.values))
        loss = loss + config.value_weight * value_losses.mean()
    return loss, {
        "loss": cross_entropy,
        "agreement": (outputs.ranks() == 0).float().mean(),
    }


def overfit(setup: Setup, config: Config) -> tuple[float, float]:
    agent = setup.agent
    examples = _labelled(agent, sample_episodes(setup, teacher=0), config)
    batch = agent.task.unpack(examples[:: 1 + len(examples) // 64]).distinct(16)
    optimizer = new_optimizer(agent.net, config)
    return descent.overfit(agent.net, optimizer, lambda: _loss(agent, batch, config)[0])
