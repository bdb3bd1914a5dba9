"""Training the ranker by proximal policy optimisation.

Each round plays some games with choices drawn from the ranker's softmax. A critic, which sees the
whole board, says how much better than expected things went after each choice, and the ranker is
moved toward the choices that did well.
"""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from sparring.arena.workers.pools import Pool
from sparring.core import seeds
from sparring.games.generals.bots.planner.options import PlannerOptions
from sparring.games.generals.bots.planner.select.features import SITUATION_FEATURES
from sparring.games.generals.bots.planner.select.ranker import RANKER_NET, SHORTLIST, VERSION
from sparring.games.generals.kit.belief.network import network
from sparring.games.generals.kit.belief.weights import read_weights, write_weights
from sparring.games.generals.learn.planner.perceptron import Perceptron, randomise
from sparring.games.generals.learn.planner.rollouts import CRITIC_FEATURES, Episode, Rollout
from sparring.learn import losses
from sparring.learn.play.advantages import Floats, gae

ACTOR_CRITIC = np.dtype(
    [
        ("plans", RANKER_NET["plans"]),
        ("critic", network(CRITIC_FEATURES, 64, 32, 1)),
        ("progress", [("rounds", "i8", (1,))]),
    ],
    align=True,
)
_LIMIT = 4  # Every feature is held to within this of 0.


@dataclass(frozen=True)
class Config:
    games: int = 128
    """In a round."""
    rate: float = 1.5e-3
    batch: int = 768
    clip: float = 0.2
    """How far a round may change the odds of a choice."""
    entropy_coef: float = 0.003
    """The reward for entropy, against advantages with a spread of 1."""
    discount: float = 0.9993
    """For each half-turn, so that a quick win is better than a slow one."""
    gae_lambda: float = 0.95
    """A choice is judged by about 1 / (1 - λ) half-turns of play, and then by the critic."""
    critic_rate: float = 1e-3
    critic_lambda: float = 0.98
    buffer_size: int = 2000
    """Episodes. The states of one game are much alike, so the critic needs many games."""
    critic_steps: int = 200
    warm_up: int = 4
    """Rounds in which only the critic learns."""


@dataclass(frozen=True)
class Report:
    round: int
    scores: dict[str, float]
    """Against each opponent, with choices drawn at random and so below the ranker's best."""
    choices: int
    entropy: float
    kl: float
    """The Kullback-Leibler divergence from the ranker that played the round."""
    explained_variance: float
    """The share of the variance of results that the critic foresaw."""


def fresh_nets(seed: int) -> Any:
    """A ranker that leaves every score as it is, and a critic that knows nothing."""
    nets = np.zeros(1, ACTOR_CRITIC)[0]
    for name in ("plans", "critic"):
        randomise(nets[name], np.random.default_rng([seed, len(name)]))
        nets[name]["weights3"] = 0
        nets[name]["low"], nets[name]["high"] = -_LIMIT, _LIMIT
    return nets


def save(nets: Any, path: Path) -> None:
    write_weights(nets, path, VERSION)


def load(path: Path) -> Any:
    return read_weights(path, ACTOR_CRITIC, VERSION)


def ranker_of(nets: Any) -> Any:
    models = np.zeros(1, RANKER_NET)
    models["plans"] = nets["plans"]
    return models


def train(nets: Any, config: Config, pool: Pool, seed: int) -> Iterator[Report]:
    """Improve `nets` in place, a round at a time and without end."""
    ranker, critic = Perceptron(nets["plans"], decay=0.02), Perceptron(nets["critic"], decay=0.1)
    buffer: deque[Episode] = deque(maxlen=config.buffer_size)
    while True:
        done = nets["progress"]["rounds"].item()
        rng = np.random.default_rng([seed, done])
        games = [seeds.derive(seed, "self-play", done, game) for game in range(config.games)]
        played = pool.map(Rollout(ranker_of(nets), PlannerOptions()), games)
        episodes = [side for game in played for side in game]

        values = [_values(critic, episode) for episode in episodes]
        results = np.concatenate([np.full(len(e.states), e.result) for e in episodes])
        error = np.mean((results - np.concatenate(values)) ** 2)
        explained_variance = float(1 - error / max(results.var(), 1e-6))
        advantages = [
            _advantages(value, episode.result, config.discount, config.gae_lambda)[episode.times]
            for value, episode in zip(values, episodes, strict=True)
        ]
        rate = config.rate * (done >= config.warm_up)
        entropy, kl = _fit_ranker(ranker, episodes, np.concatenate(advantages), config, rate, rng)

        buffer.extend(episode._replace(plans=episode.plans[:0].copy()) for episode in episodes)
        _fit_critic(critic, buffer, config, rng)
        scores = defaultdict(list)
        for episode in episodes:
            scores[episode.opponent].append(max(0.0, episode.result))
        nets["progress"]["rounds"] += 1
        means = {name: float(np.mean(wins)) for name, wins in sorted(scores.items())}
        yield Report(done + 1, means, sum(map(len, advantages)), entropy, kl, explained_variance)


def _floats(array: Any) -> Tensor:
    return torch.from_numpy(array).float()


def _inputs(features: Any) -> Tensor:
    return _floats(features).clamp(-_LIMIT, _LIMIT)


@torch.no_grad()
def _values(critic: Perceptron, episode: Episode) -> Floats:
    values: Floats = critic(_inputs(episode.states))[:, 0].tanh().numpy()
    return values


def log_chances(ranker: Perceptron, situations: Any, plans: Any, priors: Any) -> Tensor:
    """Of each listed plan. The ranker's outputs correct the priors."""
    inputs = np.dstack([np.repeat(situations[:, None], SHORTLIST, axis=1), plans])
    listed = np.isfinite(priors)
    corrections, mask = ranker(_inputs(inputs[listed]))[:, 0], torch.from_numpy(listed)
    return losses.masked(_floats(priors).index_put((mask,), corrections, accumulate=True), mask)


def _advantages(values: Floats, result: float, discount: float, gae_lambda: float) -> Floats:
    """The result is the only reward, and no value is left after it."""
    rewards = np.append(np.zeros(len(values) - 1), result)
    return gae(rewards, np.pad(values, (0, 1)), discount, gae_lambda)


def _fit_ranker(
    ranker: Perceptron,
    episodes: Sequence[Episode],
    advantages: Floats,
    config: Config,
    rate: float,
    rng: np.random.Generator,
) -> tuple[float, float]:
    """One pass over the round's choices. Returns their mean entropy, and the KL at the end."""
    situations = np.concatenate([e.states[e.times, :SITUATION_FEATURES] for e in episodes])
    plans, priors, choices, chances = (
        np.concatenate([getattr(episode, name) for episode in episodes])
        for name in ("plans", "priors", "choices", "chances")
    )
    advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-6)
    entropies, kl = [], 0.0
    for batch in np.array_split(rng.permutation(len(plans)), max(1, len(plans) // config.batch)):
        log_probs = log_chances(ranker, situations[batch], plans[batch], priors[batch])
        taken = log_probs.gather(1, torch.from_numpy(choices[batch, None]))[:, 0]
        before, entropy = _floats(chances[batch] + 1e-9).log(), losses.entropy(log_probs).mean()
        surrogate = losses.ppo_loss(taken, before, _floats(advantages[batch]), config.clip)
        ranker.descend(surrogate.loss - config.entropy_coef * entropy, rate)
        entropies.append(entropy.item())
        kl = surrogate.kl.item()
    return float(np.mean(entropies)), kl


def _fit_critic(
    critic: Perceptron, buffer: Sequence[Episode], config: Config, rng: np.random.Generator
) -> None:
    """Fit the critic to TD(λ) returns, on the newest episodes and a sample of the older ones."""
    picks = {*range(max(0, len(buffer) - config.games), len(buffer))}
    picks.update(rng.integers(len(buffer), size=4 * config.games).tolist())
    episodes = [buffer[index] for index in sorted(picks)]
    returns = []
    for episode in episodes:
        values = _values(critic, episode)
        returns.append(
            values + _advantages(values, episode.result, config.discount, config.critic_lambda)
        )
    states, targets = np.concatenate([e.states for e in episodes]), np.concatenate(returns)
    for batch in rng.integers(len(states), size=(config.critic_steps, 512)):
        # A value is the tanh of the output, and so twice the output is the logit of winning.
        logits, winning = 2 * critic(_inputs(states[batch]))[:, 0], _floats(1 + targets[batch]) / 2
        loss = functional.binary_cross_entropy_with_logits(logits, winning)
        critic.descend(loss, config.critic_rate)
