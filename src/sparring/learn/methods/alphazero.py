"""AlphaZero (Silver and others, 2018): a search improves on the net, and the net learns the search.

A step is one round of games, in which every move is searched, and the updates that follow it. The
policy's target is the search's visits. The value's is a TD(λ) return over the search's values,
which has far less noise than the result alone.
"""

import math
from dataclasses import replace

from pydantic import Field
from torch import Tensor

from sparring.learn.agent import Agent
from sparring.learn.harness import descent
from sparring.learn.harness.config import Trained
from sparring.learn.play.episodes import Episode
from sparring.learn.play.examples import Examples, ReplayBuffer, joined
from sparring.learn.trainer import Plan, SelfPlay, Setup, Trainer, new_optimizer, sample_episodes
from sparring.search.puct import PuctSettings

_FIRST_ROUNDS, _WINDOW = 4, 0.25
"""The buffer holds this many rounds and this share of all so far: early games soon go stale."""


class Config(SelfPlay):
    rate: float = Field(0.002, gt=0, description="The highest learning rate.")
    samples: int = Field(1024, ge=1, description="The decisions of a round, roughly.")
    self_play: float = Field(1, ge=0, le=1, description="The share of games against itself.")
    past_selves: float = Field(0, ge=0, le=1, description="Of those, the share against past nets.")
    value_weight: float = Field(1, ge=0, description="The weight of the value loss.")
    play_temperature: float = Field(0, ge=0, description="The model's temperature as a bot.")

    simulations: int = Field(24, ge=2, description="Simulations for each move in training.")
    play_simulations: int = Field(200, ge=0, description="The model's simulations as a bot.")
    c_puct: float = Field(2, gt=0, description="How far the search follows the net's priors.")
    noise: float = Field(0.25, ge=0, le=1, description="The share of noise in the root's priors.")
    leaves: int = Field(2, ge=1, description="Leaves of one tree that share a batch.")
    sampled_moves: int = Field(6, ge=0, description="Opening moves that are drawn by visits.")
    discount: float = Field(0.97, gt=0, le=1, description="The discount in a one-player game.")
    td_lambda: float = Field(0.8, ge=0, le=1, description="1 learns the result, and 0 the search.")
    reuse: float = Field(6, gt=0, description="How often a position is learned from, on average.")
    capacity: int = Field(1_000_000, ge=1, description="The most positions that are kept.")

    def search(self) -> PuctSettings:
        return PuctSettings(self.simulations, self.c_puct, self.noise, self.leaves, self.discount)


def train(setup: Setup, config: Config) -> Trained:
    agent, buffer, search = setup.agent, ReplayBuffer(config.capacity), config.search()
    plan = Plan(
        kind="alphazero",
        counter="moves",
        default_steps=config.rounds,
        facts={"simulations": config.play_simulations, "discount": config.discount},
        search=replace(search, noise=0),
    )
    agent.task.check_search()
    with Trainer(setup, config, plan) as run:
        for _ in run.steps():
            model = agent.model()
            episodes = run.play(model, config, search=search, sampled_moves=config.sampled_moves)
            side_losses = agent.side_loss(run, model, setup.pool, config.batch)
            run.count(new := sum(map(len, episodes)))
            buffer.capacity = min(config.capacity, int(_FIRST_ROUNDS * new + _WINDOW * run.samples))
            buffer.add(*(_examples(agent, each, config) for each in episodes))

            for _ in range(math.ceil(config.reuse * new / config.batch)):
                batch = agent.task.unpack(buffer.sample(config.batch, run.rng), run.rng)
                with run.autocast():
                    loss, figures = _loss(agent, batch, config)
                run.descend(loss + next(side_losses, 0))
                run.log(**figures)
        return run.finish(
            f"It searched {run.samples:,} positions of its own games"
            f"{run.opponents_in_words(config)}."
        )


def _examples(agent: Agent, episode: Episode, config: Config) -> Examples:
    """With rivals, only the result counts, as in the search."""
    if agent.task.players == 1:
        return episode.with_returns(config.discount, config.td_lambda)
    return episode.by_result().with_returns(1, config.td_lambda)


def _loss(agent: Agent, batch: Examples, config: Config) -> tuple[Tensor, dict[str, Tensor]]:
    """The policy's is its divergence from the visits, so both figures are 0 for a perfect net."""
    outputs, visits = agent.forward(batch), agent.tensor(batch.policies)
    divergence = (visits.xlogy(visits) - visits * outputs.log_probs).sum(1).mean()
    value_loss = agent.value_losses(outputs.values, agent.tensor(batch.values)).mean()
    loss = divergence + config.value_weight * value_loss + outputs.penalty(config.legality)
    return loss, {"policy_loss": divergence, "value_loss": value_loss}


def overfit(setup: Setup, config: Config) -> tuple[float, float]:
    setup.agent.task.check_search()
    agent, episodes = setup.agent, sample_episodes(setup, search=config.search(), sampled_moves=99)
    examples = joined([_examples(agent, each, config) for each in episodes])
    batch = agent.task.unpack(examples).distinct(16)
    optimizer = new_optimizer(agent.net, config)
    return descent.overfit(agent.net, optimizer, lambda: _loss(agent, batch, config)[0])
