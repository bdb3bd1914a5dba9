"""Training the judge by proximal policy optimisation.

Each round plays some games with choices drawn from the judge's softmax. A critic, which sees the
whole board, says how much better than expected things went after each choice, and the judge is
moved toward the choices that did well.
"""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.signal import lfilter
from scipy.special import softmax

from sparring.arena.workers.pools import Pool
from sparring.core import seeds
from sparring.games.generals.bots.planner.judge import CHOOSER, SHORTLIST, VERSION
from sparring.games.generals.bots.planner.network import network
from sparring.games.generals.bots.planner.options import PlannerOptions
from sparring.games.generals.bots.planner.plan_features import SITUATION_FEATURES
from sparring.games.generals.bots.planner.training.bouts import CRITIC_FEATURES, Bout, Episode
from sparring.games.generals.bots.planner.training.learner import Floats, Learner
from sparring.games.generals.bots.planner.weights import read_weights, write_weights

PUPIL = np.dtype(
    [
        ("plans", CHOOSER["plans"]),
        ("critic", network(CRITIC_FEATURES, 64, 32, 1)),
        ("progress", [("rounds", "i8", (1,))]),
    ],
    align=True,
)
_LIMIT = 4  # Every feature is held to within this of 0.


@dataclass(frozen=True)
class Course:
    games: int = 128
    """In a round."""
    rate: float = 1.5e-3
    batch: int = 768
    clip: float = 0.2
    """How far a round may change the odds of a choice."""
    curiosity: float = 0.003
    """The reward for entropy, against advantages with a spread of 1."""
    discount: float = 0.9993
    """For each half-turn, so that a quick win is better than a slow one."""
    trace: float = 0.95
    """A choice is judged by about 1 / (1 - trace) half-turns of play, and then by the critic."""
    critic_rate: float = 1e-3
    critic_trace: float = 0.98
    critic_memory: int = 2000
    """Episodes. The states of one game are much alike, so the critic needs many games."""
    critic_steps: int = 200
    warm_up: int = 4
    """Rounds in which only the critic learns."""


@dataclass(frozen=True)
class Report:
    round: int
    scores: dict[str, float]
    """Against each opponent, with choices drawn at random and so below the judge's best."""
    choices: int
    entropy: float
    drift: float
    """The Kullback-Leibler divergence from the judge that played the round."""
    explained: float
    """The share of the variance of results that the critic foresaw."""


def fresh_pupil(seed: int) -> Any:
    """A judge that leaves every score as it is, and a critic that knows nothing."""
    pupil = np.zeros(1, PUPIL)[0]
    for name in ("plans", "critic"):
        Learner(pupil[name], 0).randomise(np.random.default_rng([seed, len(name)]))
        pupil[name]["weights3"] = 0
        pupil[name]["low"], pupil[name]["high"] = -_LIMIT, _LIMIT
    return pupil


def save(pupil: Any, path: Path) -> None:
    write_weights(pupil, path, VERSION)


def load(path: Path) -> Any:
    return read_weights(path, PUPIL, VERSION)


def chooser_of(pupil: Any) -> Any:
    models = np.zeros(1, CHOOSER)
    models["plans"] = pupil["plans"]
    return models


def practise(pupil: Any, course: Course, pool: Pool, seed: int) -> Iterator[Report]:
    """Improve `pupil` in place, a round at a time and without end."""
    judge, critic = Learner(pupil["plans"], decay=0.02), Learner(pupil["critic"], decay=0.1)
    memory: deque[Episode] = deque(maxlen=course.critic_memory)
    while True:
        done = pupil["progress"]["rounds"].item()
        rng = np.random.default_rng([seed, done])
        games = [seeds.derive(seed, "self-play", done, game) for game in range(course.games)]
        episodes = [
            side
            for game in pool.map(Bout(chooser_of(pupil), PlannerOptions()), games)
            for side in game
        ]

        values = [_values(critic, episode) for episode in episodes]
        results = np.concatenate([np.full(len(e.states), e.result) for e in episodes])
        explained = 1 - np.mean((results - np.concatenate(values)) ** 2) / max(results.var(), 1e-6)
        advantages = [
            _advantages(value, episode.result, course.discount, course.trace)[episode.times]
            for value, episode in zip(values, episodes, strict=True)
        ]
        rate = course.rate * (done >= course.warm_up)
        entropy, drift = _improve(judge, episodes, np.concatenate(advantages), course, rate, rng)

        memory.extend(episode._replace(plans=episode.plans[:0].copy()) for episode in episodes)
        _criticise(critic, memory, course, rng)
        scores = defaultdict(list)
        for episode in episodes:
            scores[episode.opponent].append(max(0.0, episode.result))
        pupil["progress"]["rounds"] += 1
        means = {name: float(np.mean(wins)) for name, wins in sorted(scores.items())}
        yield Report(done + 1, means, sum(map(len, advantages)), entropy, drift, float(explained))


def _inputs(features: Any) -> Floats:
    inputs: Floats = features.astype(np.float32).clip(-_LIMIT, _LIMIT)
    return inputs


def _values(critic: Learner, episode: Episode) -> Floats:
    values: Floats = np.tanh(critic.forward(_inputs(episode.states))[:, 0])
    return values


def _advantages(values: Floats, result: float, discount: float, trace: float) -> Floats:
    """Generalised advantage estimation."""
    surprises = np.append(discount * values[1:], result) - values
    advantages: Floats = lfilter([1], [1, -discount * trace], surprises[::-1])[::-1]
    return advantages


def _improve(
    judge: Learner,
    episodes: Sequence[Episode],
    advantages: Floats,
    course: Course,
    rate: float,
    rng: np.random.Generator,
) -> tuple[float, float]:
    """One pass over the round's choices. Returns their mean entropy, and the drift at the end."""
    situations = np.concatenate([e.states[e.times, :SITUATION_FEATURES] for e in episodes])
    plans, priors, verdicts, chances = (
        np.concatenate([getattr(episode, name) for episode in episodes])
        for name in ("plans", "priors", "verdicts", "chances")
    )
    advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-6)
    entropies, drift = [], 0.0
    for batch in np.array_split(rng.permutation(len(plans)), max(1, len(plans) // course.batch)):
        shared = np.repeat(situations[batch, None], SHORTLIST, axis=1)
        listed = np.isfinite(priors[batch])
        logits = priors[batch]
        logits[listed] += judge.forward(_inputs(np.dstack([shared, plans[batch]])[listed]))[:, 0]
        odds, taken = softmax(logits, axis=1), (np.arange(len(batch)), verdicts[batch])
        surprisal = -np.log(odds + 1e-12)
        entropy = (odds * surprisal).sum(axis=1, keepdims=True)
        change, advantage = odds[taken] / (chances[batch] + 1e-9), advantages[batch]
        within = np.where(advantage > 0, change < 1 + course.clip, change > 1 - course.clip)
        pull = within * np.minimum(change, 3) * advantage
        slope = odds * (pull[:, None] - course.curiosity * (surprisal - entropy))
        slope[taken] -= pull
        judge.descend(slope[listed] / len(batch), rate)
        entropies.append(entropy.mean())
        drift = float(np.mean(change - 1 - np.log(change + 1e-9)))
    return float(np.mean(entropies)), drift


def _criticise(
    critic: Learner, memory: Sequence[Episode], course: Course, rng: np.random.Generator
) -> None:
    """Fit the critic to TD(λ) returns, on the newest episodes and a sample of the older ones."""
    picks = {*range(max(0, len(memory) - course.games), len(memory))}
    picks.update(rng.integers(len(memory), size=4 * course.games).tolist())
    episodes = [memory[index] for index in sorted(picks)]
    returns = []
    for episode in episodes:
        values = _values(critic, episode)
        returns.append(
            values + _advantages(values, episode.result, course.discount, course.critic_trace)
        )
    states, targets = np.concatenate([e.states for e in episodes]), np.concatenate(returns)
    for batch in rng.integers(len(states), size=(course.critic_steps, 512)):
        values = np.tanh(critic.forward(_inputs(states[batch]))[:, 0])
        critic.descend((values - targets[batch]) / len(batch), course.critic_rate)
