"""Proximal policy optimisation (Schulman and others, 2017), with masks and self-play.

A step is one round of games, and the updates that follow it. Each seat's decisions are an episode
of their own, so it is all one whether seats move alone, in turn or at once.
"""

import itertools
import math
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional

from sparring.core.encoder import Floats
from sparring.learn import losses
from sparring.learn.agent import Agent
from sparring.learn.harness import descent
from sparring.learn.harness.config import Trained
from sparring.learn.play.episodes import Episode
from sparring.learn.play.examples import Examples, Ints, joined
from sparring.learn.trainer import Plan, SelfPlay, Setup, Trainer, new_optimizer, sample_episodes

_CRITIC_NUMBERS, _CRITIC_STEPS, _CRITIC_BATCH, _CRITIC_RATE = 10**7, 60, 1024, 0.002


class Config(SelfPlay):
    epochs: float = Field(
        3, gt=0, description="Samples learned from, for each decision of a round."
    )
    keep: float = Field(
        1, gt=0, le=1, description="Learn only from this share, whose advantages are the largest."
    )
    prioritized: bool = Field(False, description="Draw decisions by the size of their gradients.")
    clip: float = Field(0.2, gt=0, description="How far one round may change a move's odds.")
    discount: float = Field(0.99, gt=0, le=1, description="The discount for each decision.")
    gae_lambda: float = Field(0.9, ge=0, le=1, description="The λ of GAE. Lower trusts the values.")
    entropy: float = Field(0.01, ge=0, description="The weight of the bonus for exploring.")
    temperature: float = Field(1, gt=0, description="The policy's temperature in training.")


def train(setup: Setup, config: Config) -> Trained:
    agent = setup.agent
    critic = _Critic(agent, config)
    plan = Plan(kind="ppo", counter="moves", default_steps=config.rounds, others=critic.modules)
    with Trainer(setup, config, plan) as run:
        agent.net.eval()  # Dropout or batch statistics would make it another policy than played.
        for _ in run.steps():
            model = agent.model()
            episodes = run.play(model, config, temperature=config.temperature, critic=True)
            side_losses = agent.side_loss(run, model, setup.pool, config.batch)

            estimates = [
                episode.advantages(config.discount, config.gae_lambda, values)
                for episode, values in zip(episodes, critic.values(episodes), strict=True)
            ]
            advantages, returns = map(np.concatenate, zip(*estimates, strict=True))
            run.log(explained_variance=1 - float(advantages.var() / (returns.var() + 1e-9)))
            critic.fit(episodes, run.rng)  # Only now, or it would know how these games ended.
            advantages -= np.concatenate([np.zeros(len(e)) + agent.move_costs(e) for e in episodes])
            advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-6)
            examples = replace(joined([each.examples for each in episodes]), values=returns)
            before = np.concatenate([each.log_probs for each in episodes])

            for rows, weights in _batches(advantages, before, config, run.rng):
                batch = agent.task.unpack(examples[rows])
                with run.autocast():
                    loss, figures = _loss(
                        agent, batch, before[rows], advantages[rows], weights, config
                    )
                run.descend(loss + next(side_losses, 0))
                run.log(**figures)
            run.count(len(examples))
        rivals = run.opponents_in_words(config)
        return run.finish(f"It made {run.samples:,} moves in its own games{rivals}.")


def _loss(
    agent: Agent,
    batch: Examples,
    before: Floats,
    advantages: Floats,
    weights: Floats,
    config: Config,
) -> tuple[Tensor, dict[str, Tensor]]:
    outputs, weight = agent.forward(batch, config.temperature), agent.tensor(weights)
    surrogate = losses.ppo_loss(
        outputs.chosen(), agent.tensor(before), agent.tensor(advantages), config.clip, weight
    )
    entropy = (weight * outputs.entropy()).mean()
    value_loss = (weight * agent.value_losses(outputs.values, agent.tensor(batch.values))).mean()
    loss = surrogate.loss + config.value_weight * value_loss - config.entropy * entropy
    figures = {"kl": surrogate.kl, "clipped": surrogate.clipped, "entropy": entropy}
    return loss + outputs.penalty(config.legality), figures | {"value_loss": value_loss}


def _batches(
    advantages: Floats, log_probs: Floats, config: Config, rng: np.random.Generator
) -> Iterator[tuple[Ints, Floats]]:
    """Rows, and the weights that undo the bias of drawing them by priority.

    In a long game most moves are all but certain or make no difference, and cost as much.
    """
    size = len(advantages)
    shape = 1 + int(config.epochs * size / config.batch), config.batch
    kept = np.sort(np.argsort(-np.abs(advantages))[: math.ceil(config.keep * size)])
    priorities = np.ones(size)
    if config.prioritized:
        priorities = (np.abs(advantages) * (1 - np.exp(log_probs))).astype(np.float64)
        priorities += 0.1 * priorities.mean() + 1e-9
        drawn = rng.choice(kept, shape, p=priorities[kept] / priorities[kept].sum())
    else:
        epochs = itertools.chain.from_iterable(rng.permutation(kept) for _ in itertools.count())
        drawn = np.fromiter(epochs, np.int64, shape[0] * shape[1]).reshape(shape)
    usual = priorities[kept].mean()
    return ((rows, (usual / priorities[rows]).astype(np.float32)) for rows in drawn)


class _Critic:
    """Where the encoder has `critic_features`, a small net on them corrects the net's own values.

    It may see what the seat cannot, and takes no part in play.
    """

    def __init__(self, agent: Agent, config: Config) -> None:
        self._agent, self._config, self._recent = agent, config, deque[Episode]()
        self.modules: dict[str, nn.Module] = {}
        if size := agent.task.count_features():
            self._net = self.modules["critic"] = agent.new_critic(size)
            self._optimizer = torch.optim.Adam(self._net.parameters(), _CRITIC_RATE)

    @torch.no_grad()
    def values(self, episodes: Sequence[Episode]) -> list[Floats]:
        if not self.modules:
            return [each.values for each in episodes]
        tensor = self._agent.tensor
        return [self._net(tensor(e.features), tensor(e.values)).cpu().numpy() for e in episodes]

    def fit(self, episodes: Sequence[Episode], rng: np.random.Generator) -> None:
        """On the last few rounds, since one has few results."""
        if not self.modules:
            return
        recent, config = self._recent, self._config
        recent.extend(each.without_observations() for each in episodes)
        while len(recent) > 1 and sum(each.features.size for each in recent) > _CRITIC_NUMBERS:
            recent.popleft()
        columns = [
            (
                e.features[:-1],
                e.examples.values,
                e.advantages(config.discount, config.gae_lambda, v)[1],
            )
            for e, v in zip(recent, self.values(recent), strict=True)
        ]
        features, values, returns = (
            self._agent.tensor(np.concatenate(each)) for each in zip(*columns, strict=True)
        )
        for _ in range(_CRITIC_STEPS):
            rows = torch.from_numpy(rng.integers(len(returns), size=_CRITIC_BATCH))
            error = functional.mse_loss(self._net(features[rows], values[rows]), returns[rows])
            descent.descend(self._optimizer, error)


def overfit(setup: Setup, config: Config) -> tuple[float, float]:
    """Give some of its least likely moves an advantage, unclipped: it must come to play them."""
    agent, episodes = setup.agent, sample_episodes(setup)
    order = np.argsort(np.concatenate([each.log_probs for each in episodes]))
    batch = agent.task.unpack(joined([each.examples for each in episodes])[order[:256]]).distinct(
        16
    )
    optimizer = new_optimizer(agent.net, config.model_copy(update={"rate": 10 * config.rate}))
    return descent.overfit(
        agent.net, optimizer, lambda: -agent.forward(batch, config.temperature).chosen().mean()
    )
