"""Training the ranker by proximal policy optimisation.

Each round plays some games with choices drawn from the ranker's softmax. A critic, which sees the
whole board, says how much better than expected things went after each choice, and the ranker is
moved toward the choices that did well. What is saved is an average of the last rounds' rankers.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from sparring.arena.workers.pools import Pool
from sparring.core import seeds
from sparring.games.generals.bots.planner.options import PlannerOptions
from sparring.games.generals.bots.planner.select import ranker as stored
from sparring.games.generals.bots.planner.select.ranker import LIMIT, RANKER_NET, VERSION
from sparring.games.generals.bots.planner.select.situation import SITUATION_FEATURES
from sparring.games.generals.kit.belief.network import network
from sparring.games.generals.kit.belief.weights import (
    Arrays,
    add_inputs,
    add_units,
    read_weights,
    write_weights,
)
from sparring.games.generals.learn.perceptron import Perceptron, randomise
from sparring.games.generals.learn.planner.critic_features import ADDED_SINCE_VERSION_1
from sparring.games.generals.learn.planner.episodes import CRITIC_FEATURES, Episode
from sparring.games.generals.learn.planner.rollouts import (
    FORMATS,
    PARTNERS,
    POOLED,
    Job,
    Rival,
    Rollout,
)
from sparring.learn import losses
from sparring.learn.harness.descent import schedule
from sparring.learn.opponents import Opponents
from sparring.learn.play.advantages import Floats, gae

_CRITIC_LAYERS = 192, 64
ACTOR_CRITIC = np.dtype(
    [
        ("plans", RANKER_NET["plans"]),
        ("critic", network(CRITIC_FEATURES, *_CRITIC_LAYERS, 1)),
        ("progress", [("rounds", "i8", (1,))]),
    ],
    align=True,
)
POOL = {name: Rival(name, {}) for name in (*PARTNERS, "neural")} | {
    "early rusher": Rival("rusher", {"gather": "6", "guard": "0", "alarm": "4"}),
    "heavy rusher": Rival("rusher", {"gather": "20", "guard": "0", "lead": "1"}),
    "bold turtle": Rival("turtle", {"punch": "0.3", "lead": "1"}),
    "bold expander": Rival("expander", {"gather": "18", "lead": "1.1"}),
}


@dataclass(frozen=True)
class Config:
    games: int = 256
    """In a round."""
    rate: float = 1.5e-3
    """The highest learning rate. It falls along half a cosine over the run."""
    batch: int = 2048
    epochs: int = 2
    clip: float = 0.2
    """How far a round may change the odds of a choice."""
    entropy_coef: float = 0.006
    """The reward for entropy, against advantages with a spread of 1. It falls with the rate."""
    discount: float = 0.9999
    """For each half-turn. With more haste, it would pay to gamble against the weak."""
    gae_lambda: float = 0.95
    """A choice is judged by about 1 / (1 - λ) half-turns of play, and then by the critic."""
    average: float = 0.9
    """The share of the saved ranker that is kept from one round to the next."""
    critic_rate: float = 9e-4
    """It falls to nothing within each round, so that the advantages come from a settled critic."""
    critic_lambda: float = 0.99
    buffer_size: int = 5000
    """Episodes. The states of one game are much alike, so the critic needs many games."""
    critic_steps: int = 160
    warm_up: int = 4
    """Rounds of a fresh file in which only the critic learns."""
    self_play: float = 0.4
    """The share of duels against itself, which are long and give two episodes each,"""
    past_selves: float = 0.3
    """and the share of those against its past selves."""
    rivals: Mapping[str, Rival] = field(default_factory=POOL.copy)
    nodes: int = 300
    """The search's budget in training, where time is short."""


@dataclass(frozen=True)
class Report:
    round: int
    scores: dict[str, float]
    """By opponent or format, with choices drawn at random and so below the ranker's best."""
    choices: int
    entropy: float
    kl: float
    """The Kullback-Leibler divergence from the ranker that played the round."""
    explained_variance: float
    """The share of the variance of results that the critic foresaw."""


@dataclass
class _Run:
    """What the pool of opponents keeps and asks of a run."""

    rng: np.random.Generator
    step: int = 1
    progress: float = 0.0
    notes: dict[str, Any] = field(default_factory=dict)
    arrays: dict[str, Tensor] = field(default_factory=dict)

    def due(self, times: int) -> bool:
        return self.progress * times >= len(self.arrays)

    def log(self, **values: float) -> None:
        pass


def fresh_nets(seed: int) -> Any:
    """A ranker that leaves every score as it is, and a critic that knows nothing."""
    nets = np.zeros(1, ACTOR_CRITIC)[0]
    for name in ("plans", "critic"):
        randomise(nets[name], np.random.default_rng([seed, len(name)]))
        nets[name]["weights3"] = 0
        nets[name]["low"], nets[name]["high"] = -LIMIT, LIMIT
    return nets


def save(nets: Any, path: Path) -> None:
    write_weights(nets, path, VERSION)


def load(path: Path) -> Any:
    return read_weights(path, ACTOR_CRITIC, VERSION, _from_version_1)


def _from_version_1(arrays: Arrays) -> None:
    stored.from_version_1(arrays)
    truth = {40 + place: count for place, count in ADDED_SINCE_VERSION_1.items()}
    add_inputs(arrays, "critic", {40: SITUATION_FEATURES - 40, **truth}, LIMIT)
    add_units(arrays, "critic", *_CRITIC_LAYERS)


def ranker_of(nets: Any) -> Any:
    models = np.zeros(1, RANKER_NET)
    models["plans"] = nets["plans"]
    return models


def train(
    nets: Any, config: Config, pool: Pool, seed: int, progress: Callable[[], float]
) -> Iterator[Report]:
    """Improve `nets` in place, a round at a time. `progress` says how much of the run has gone."""
    latest, run = ranker_of(nets)[0], _Run(np.random.default_rng(seed))
    ranker, critic = Perceptron(latest["plans"], decay=0.02), Perceptron(nets["critic"], decay=0.1)
    opponents = Opponents(run, list(config.rivals), config.self_play, config.past_selves)
    buffer: deque[Episode] = deque(maxlen=config.buffer_size)
    while True:
        done, run.progress = nets["progress"]["rounds"].item(), min(1, progress())
        rng = run.rng = np.random.default_rng([seed, done])
        opponents.remember(ranker_of(nets).tobytes())
        episodes, scores = _play(latest, opponents, config, pool, rng, seeds.derive(seed, done))

        values = [_values(critic, episode) for episode in episodes]
        results = np.concatenate([np.full(len(e.states), e.result) for e in episodes])
        error = np.mean((results - np.concatenate(values)) ** 2)
        explained_variance = float(1 - error / max(results.var(), 1e-6))
        advantages = [
            _advantages(value, episode.result, config.discount, config.gae_lambda)[episode.times]
            for value, episode in zip(values, episodes, strict=True)
        ]
        rate_scale = schedule(run.progress) * (done >= config.warm_up)
        entropy, kl = _fit_ranker(
            ranker, episodes, np.concatenate(advantages), config, rate_scale, rng
        )
        kept = min(config.average, 1 - 1 / run.step)
        for part in latest["plans"].dtype.names:
            nets["plans"][part] += (1 - kept) * (latest["plans"][part] - nets["plans"][part])

        buffer.extend(episode._replace(plans=episode.plans[:0].copy()) for episode in episodes)
        _fit_critic(critic, buffer, len(episodes), config, rng)
        nets["progress"]["rounds"] += 1
        run.step += 1
        yield Report(done + 1, scores, sum(map(len, advantages)), entropy, kl, explained_variance)


def _play(
    latest: Any,
    opponents: Opponents,
    config: Config,
    pool: Pool,
    rng: np.random.Generator,
    seed: int,
) -> tuple[list[Episode], dict[str, float]]:
    """A round's episodes, and its scores."""
    shares, rivals = np.array([*FORMATS.values()]), list(config.rivals.values())
    names, jobs = [], []
    for game, kind in enumerate(rng.choice([*FORMATS], config.games, p=shares / shares.sum())):
        names.append(name := opponents.draw() if kind in POOLED else None)
        rival = opponents.rival(name)
        met = rivals[rival] if isinstance(rival, int) else rival
        jobs.append(Job(seeds.derive(seed, "self-play", game), str(kind), met))
    rollout = Rollout(latest, PlannerOptions(nodes=config.nodes))
    episodes: list[Episode] = []
    by_rival, scores = defaultdict(list), defaultdict(list)
    for name, job, played in zip(names, jobs, pool.map(rollout, jobs), strict=True):
        episodes += played
        if len(played) == 1 and job.format != "late":
            past = isinstance(job.rival, bytes)
            scores["past" if past else name or job.format].append(won := played[0].result > 0)
            by_rival[name].append(won)
    for name, wins in by_rival.items():
        if name:
            opponents.report(name, wins)
    return episodes, {name: fmean(wins) for name, wins in sorted(scores.items())}


def _floats(array: Any) -> Tensor:
    return torch.from_numpy(array).float()


def _inputs(features: Any) -> Tensor:
    return _floats(features).clamp(-LIMIT, LIMIT)


@torch.no_grad()
def _values(critic: Perceptron, episode: Episode) -> Floats:
    values: Floats = critic(_inputs(episode.states))[:, 0].tanh().numpy()
    return values


def log_chances(ranker: Perceptron, situations: Any, plans: Any, priors: Any) -> Tensor:
    """Of each listed plan. The ranker's outputs correct the priors."""
    listed = np.isfinite(priors)
    inputs = np.hstack([np.repeat(situations, listed.sum(axis=1), axis=0), plans])
    corrections, mask = ranker(_inputs(inputs))[:, 0], torch.from_numpy(listed)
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
    rate_scale: float,
    rng: np.random.Generator,
) -> tuple[float, float]:
    """Returns the last pass's mean entropy and KL."""
    situations = np.concatenate([e.states[e.times, :SITUATION_FEATURES] for e in episodes])
    plans, priors, choices, chances = (
        np.concatenate([getattr(episode, name) for episode in episodes])
        for name in ("plans", "priors", "choices", "chances")
    )
    listed = np.isfinite(priors)
    rows = listed.cumsum().reshape(listed.shape) - 1  # Of `plans`.
    advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-6)
    for _ in range(config.epochs):
        entropies, kls = [], []
        order = rng.permutation(len(priors))
        for batch in np.array_split(order, max(1, len(order) // config.batch)):
            own = plans[rows[batch][listed[batch]]]
            log_probs = log_chances(ranker, situations[batch], own, priors[batch])
            taken = log_probs.gather(1, torch.from_numpy(choices[batch, None]))[:, 0]
            before, entropy = _floats(chances[batch] + 1e-9).log(), losses.entropy(log_probs).mean()
            surrogate = losses.ppo_loss(taken, before, _floats(advantages[batch]), config.clip)
            bonus = config.entropy_coef * (0.3 + 0.7 * rate_scale) * entropy
            ranker.descend(surrogate.loss - bonus, config.rate * rate_scale)
            entropies.append(entropy.item())
            kls.append(surrogate.kl.item())
    return fmean(entropies), fmean(kls)


def _fit_critic(
    critic: Perceptron,
    buffer: Sequence[Episode],
    new: int,
    config: Config,
    rng: np.random.Generator,
) -> None:
    """Fit the critic to TD(λ) returns, on the `new` episodes and a sample of the older ones."""
    picks = {*range(max(0, len(buffer) - new), len(buffer))}
    picks.update(rng.integers(len(buffer), size=3 * new).tolist())
    episodes = [buffer[index] for index in sorted(picks)]
    returns = []
    for episode in episodes:
        values = _values(critic, episode)
        returns.append(
            values + _advantages(values, episode.result, config.discount, config.critic_lambda)
        )
    states, targets = np.concatenate([e.states for e in episodes]), np.concatenate(returns)
    for step, batch in enumerate(rng.integers(len(states), size=(config.critic_steps, 1024))):
        # A value is the tanh of the output, and so twice the output is the logit of winning.
        logits, winning = 2 * critic(_inputs(states[batch]))[:, 0], _floats(1 + targets[batch]) / 2
        loss = functional.binary_cross_entropy_with_logits(logits, winning)
        critic.descend(loss, config.critic_rate * (1 - step / config.critic_steps))
