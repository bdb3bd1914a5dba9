"""Self-play with PPO (Schulman and others, 2017), from a net that already plays.

The reward is the result, 1 or -1, plus the change in a potential of land, army and cities, which
leaves the best policy as it is (Ng, Harada and Russell, 1999). A small critic that sees through the
fog gives the advantages; it takes no part in play. A step is one round of games and its updates.
"""

import itertools
import time
from collections import deque
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from sparring.arena.bots.specs import BotSpec
from sparring.arena.workers.pools import Pool
from sparring.games.generals.engine.layout import Ints
from sparring.games.generals.learn.actions import WAIT, to_move
from sparring.games.generals.learn.advantages import gae
from sparring.games.generals.learn.datasets.dataset import Dataset
from sparring.games.generals.learn.datasets.provenance import Provenance
from sparring.games.generals.learn.harness import descent, inputs
from sparring.games.generals.learn.harness.config import RunConfig
from sparring.games.generals.learn.harness.muon import Muon
from sparring.games.generals.learn.harness.training import Training
from sparring.games.generals.learn.nets import PolicyNet, masked
from sparring.games.generals.learn.observer import Floats
from sparring.games.generals.learn.runtime import Model
from sparring.games.generals.learn.trainers import critic_features, imitation, rollouts
from sparring.games.generals.learn.trainers.replay_buffer import (
    ReplayBuffer,
    drill,
    forward,
    illegal_move_loss,
)
from sparring.games.generals.learn.trainers.rollouts import Duels, Episode, Rollout

KIND, ROUNDS = "ppo", 100
_PAST_SELVES = 6
"""Copies of the net that join the pool of rivals, at even steps of the run."""
_CRITIC_EPISODES, _CRITIC_STEPS, _CRITIC_BATCH, _CRITIC_RATE = 600, 60, 1024, 0.002
_DRILLS_KEPT = 150_000


@dataclass(frozen=True)
class PpoConfig:
    games: int = 24
    """In a round."""
    drills: int = 80
    """Games of the dataset whose checks are set in a round."""
    rate: float = 0.0004
    batch: int = 256
    sample_share: float = 0.5
    """Of a round's moves, as many as this are drawn to learn from."""
    clip: float = 0.2
    """How far one round may change the odds of a move."""
    discount: float = 0.999
    gae_lambda: float = 0.92
    """The λ of generalised advantage estimation, for each half-turn."""
    temperature: float = 0.5
    """At which the net explores, and so that of the policy that is improved."""
    undo_cost: float = 0.02
    """Taken from the advantage of a move that undoes the last. Its harm is too small to be seen."""
    value_weight: float = 0.3
    """Of the loss of the net's own chance of winning, which only viewers see."""
    drill_weight: float = 0.3
    self_play: float = 0.8
    """The share of games against itself, of which a quarter are against its past selves."""
    max_turns: int = 1000
    side: int | None = None
    """Of the maps. By default they have the ladder's sizes."""


class Moves(NamedTuple):
    """Those of a round, a row each."""

    memories: Ints
    actions: Ints
    probabilities: Floats
    advantages: Floats
    winning: Floats


def train(
    run_config: RunConfig,
    start: str,
    rivals: Sequence[BotSpec],
    data: Dataset | None,
    config: PpoConfig,
    pool: Pool,
) -> Path:
    """Improve the net `start`, and export it."""
    run_config.seed_torch()
    net, critic, drilled = imitation.load_net(start), _critic(), ReplayBuffer(_DRILLS_KEPT)
    recent = deque[tuple[Floats, float | None]](maxlen=_CRITIC_EPISODES)
    bots = inputs.TrackedBots(run_config.out, rivals, is_local=pool.is_local)
    with Training(
        run_config,
        KIND,
        net,
        Muon(net, config.rate),
        settings=imitation.settings_of(net),
        inputs=inputs.start(start, net) | inputs.bots("rivals", rivals) | inputs.dataset(data),
        bots=bots,
        hints={"start": Path(start).name},
        provenance=imitation.provenance_of(start) | Provenance.of_dataset(data),
        default_steps=ROUNDS,
        others={"critic": critic},
    ) as run:
        critic_optimizer = torch.optim.Adam(critic.parameters(), _CRITIC_RATE)
        for step in run.steps():
            began, model = time.perf_counter(), imitation.as_model(net, KIND)
            if step == 0 or run.due(_PAST_SELVES):
                run.arrays[f"self-{step:09}"] = torch.tensor(np.frombuffer(model._data, np.uint8))
            tasks = rollouts.plan(
                run.rng, config.games, lambda: _rival(run, len(rivals), config), config.side
            )
            rollout = Rollout(model, config.temperature, config.max_turns, bots.versions.specs)
            played = rollout.play(tasks, pool, bots.versions)
            episodes = list(itertools.chain(*played))
            _log_results(run, tasks, played)
            if data and config.drills:
                drill(run, model, data, config.drills, pool, drilled)

            moves = _moves(critic, episodes, config)  # Before the critic has seen how they ended.
            recent.extend((each.critic_inputs, each.outcome) for each in episodes)
            explained = _fit_critic(critic, critic_optimizer, recent, config, run.rng)
            run.log(explained_variance=explained)
            for rows, weights in _batches(moves, config, run.rng):
                loss, figures = _loss(net, moves, rows, weights, tasks[0].shape, config)
                if drilled:
                    figures["drill_loss"], _ = drilled.loss(net, 1 + config.batch // 4, run.rng)
                    loss = loss + config.drill_weight * figures["drill_loss"]
                run.descend(loss)
                run.log(**figures)
            run.notes["moves"] = run.notes.get("moves", 0) + len(moves.actions)
            run.log(moves_a_second=len(moves.actions) / (time.perf_counter() - began))

        about = (
            f"It began as `{Path(start).name}`, and made {run.notes.get('moves', 0):,} moves in "
            "games on generated maps against itself, its past selves and "
            + ", ".join(f"`{each.name}`" for each in rivals)
        )
        return imitation.export(run, net, f"{about}.{imitation.drilled_on(data)}", asdict(config))


def _rival(run: Training, bots: int, config: PpoConfig) -> Model | int | None:
    draw = run.rng.random()
    if draw < 0.75 * config.self_play:
        return None
    if draw < config.self_play:
        name = sorted(run.arrays)[run.rng.integers(len(run.arrays))]
        return Model.from_bytes(run.arrays[name].numpy().tobytes())
    return int(run.rng.integers(bots))


def _log_results(run: Training, tasks: Sequence[Duels], played: Sequence[list[Episode]]) -> None:
    for task, episodes in zip(tasks, played, strict=True):
        run.log(game_length=float(np.mean([len(each.actions) for each in episodes])))
        if task.rival is not None:
            score = np.mean([0.5 if each.outcome is None else each.outcome for each in episodes])
            name = "past_selves" if isinstance(task.rival, Model) else "bots"
            run.log(**{f"against_{name}": float(score)})


def advantages(
    values: Floats, potential: Floats, outcome: float | None, config: PpoConfig
) -> Floats:
    """Of each move. The arrays have an entry for each board, the last included.

    A finished game has no value and no potential left. One that was cut short keeps both.
    """
    values, potential, result = values.copy(), potential.copy(), np.zeros(len(values) - 1)
    if outcome is not None:
        values[-1], potential[-1], result[-1] = 0, 0, 2 * outcome - 1
    rewards = result + config.discount * potential[1:] - potential[:-1]
    return gae(rewards, values, config.discount, config.gae_lambda).astype(np.float32)


def undoing(played: Ints, height: int, width: int) -> Ints:
    """Whether each action walks the one before it backwards."""
    steps = [move and move[:2] for move in (to_move(each, width, height) for each in played)]
    pairs = itertools.pairwise([None, *steps])
    return np.array([last is not None and now == last[::-1] for last, now in pairs])


def _critic() -> nn.Module:
    """It starts at zero, so the potential alone gives the first round's advantages."""
    last = nn.Linear(64, 1)
    nn.init.zeros_(last.weight), nn.init.zeros_(last.bias)
    layers = nn.Linear(critic_features.SIZE, 64), nn.SiLU(), nn.Linear(64, 64), nn.SiLU(), last
    return nn.Sequential(*layers, nn.Flatten(0))


@torch.no_grad()
def _advantages_and_returns(
    critic: nn.Module, features: Floats, outcome: float | None, config: PpoConfig
) -> tuple[Floats, Floats]:
    """Each move's advantage, and its shaped TD(λ) return."""
    values = critic(_tensor(features, critic)).cpu().numpy()
    found = advantages(values, critic_features.potential(features), outcome, config)
    return found, values[:-1] + found


def _moves(critic: nn.Module, episodes: Sequence[Episode], config: PpoConfig) -> Moves:
    rows = []
    for each in episodes:
        found, returns = _advantages_and_returns(critic, each.critic_inputs, each.outcome, config)
        doubled = 1 + returns + critic_features.potential(each.critic_inputs[:-1])
        winning = np.clip(doubled / 2, 0, 1)
        found -= config.undo_cost * undoing(each.actions, *each.shape)
        rows.append((each.memories, each.actions, each.probabilities, found, winning))
    moves = Moves(*map(np.concatenate, zip(*rows, strict=True)))
    centred = moves.advantages - moves.advantages.mean()
    return moves._replace(advantages=centred / (centred.std() + 1e-6))


def _fit_critic(
    critic: nn.Module,
    optimizer: torch.optim.Optimizer,
    recent: Sequence[tuple[Floats, float | None]],
    config: PpoConfig,
    rng: np.random.Generator,
) -> float:
    """Returns the share of the variance of the returns that the critic explains."""
    states = _tensor(np.concatenate([features[:-1] for features, _ in recent]), critic)
    returns = [_advantages_and_returns(critic, *each, config)[1] for each in recent]
    wanted = _tensor(np.concatenate(returns), critic)
    for _ in range(_CRITIC_STEPS):
        rows = torch.from_numpy(rng.integers(len(wanted), size=_CRITIC_BATCH))
        error = functional.mse_loss(critic(states[rows]), wanted[rows])
        descent.descend(optimizer, error)
    return 1 - error.item() / (wanted.var(correction=0).item() + 1e-9)


def _batches(
    moves: Moves, config: PpoConfig, rng: np.random.Generator
) -> list[tuple[Ints, Floats]]:
    """Rows, drawn by the size of their gradients, and the weights that undo the bias of that.

    Most moves are all but certain or make no difference, and would cost as much as the others.
    """
    sizes = (np.abs(moves.advantages) * (1 - moves.probabilities)).astype(np.float64)
    sizes += 0.1 * sizes.mean() + 1e-9
    count = 1 + int(config.sample_share * len(sizes) / config.batch)
    drawn = rng.choice(len(sizes), (count, config.batch), p=sizes / sizes.sum())
    return [(rows, (sizes.mean() / sizes[rows]).astype(np.float32)) for rows in drawn]


def _loss(
    net: PolicyNet,
    moves: Moves,
    rows: Ints,
    weights: Floats,
    shape: tuple[int, int],
    config: PpoConfig,
) -> tuple[Tensor, dict[str, Tensor]]:
    logits, winning, mask = forward(net, moves.memories, rows, np.zeros_like(rows), shape)
    mask[:, WAIT] |= ~mask.any(1)
    action, before, advantage, won = (_tensor(each[rows], net) for each in moves[1:])
    log_probs, weight = masked(logits, mask), _tensor(weights, net)
    now = tempered_log_prob(log_probs, action, config.temperature)
    change = now - before.log()
    ratio = change.clamp(max=2).exp()
    clipped = ratio.clamp(1 - config.clip, 1 + config.clip)
    gain = (weight * torch.minimum(ratio * advantage, clipped * advantage)).mean()
    value_loss = functional.binary_cross_entropy_with_logits(winning, won)
    loss = config.value_weight * value_loss + illegal_move_loss(logits, log_probs, action) - gain
    with torch.no_grad():
        return loss, {
            "kl": (weight * (ratio - 1 - change)).mean(),
            "clipped": (weight * (ratio != clipped)).mean(),
            "entropy": -(weight * now).mean(),
        }


def tempered_log_prob(log_probs: Tensor, action: Tensor, temperature: float) -> Tensor:
    """From `masked` to each action's log-probability, as `action_probabilities` gives it."""
    moves, waits = log_probs[:, :WAIT], action == log_probs.shape[1] - 1
    move = action.masked_fill(waits, 0)[:, None]
    moving = moves.gather(1, move) - moves.log_softmax(1).gather(1, move)
    which = (moves / temperature).log_softmax(1).gather(1, move)
    return torch.where(waits, log_probs[:, WAIT], (moving + which)[:, 0])


def _tensor(array: Ints, beside: nn.Module) -> Tensor:
    return torch.from_numpy(array).to(next(beside.parameters()).device)


def overfit_one_batch(run_config: RunConfig, start: str, config: PpoConfig) -> tuple[float, float]:
    """Give its least likely moves an advantage, with no clipping: it must come to play them."""
    run_config.seed_torch()
    net = imitation.load_net(start).to(run_config.open_device())
    [task] = rollouts.plan(np.random.default_rng(run_config.seed), 1, lambda: None, config.side)
    episode = Rollout(imitation.as_model(net, KIND), 1, 100).play_here(task)[0]
    rows = np.argsort(episode.probabilities)[:16]

    def loss() -> Tensor:
        logits, _, mask = forward(net, episode.memories, rows, np.zeros_like(rows), task.shape)
        action = _tensor(episode.actions[rows], net)
        return -tempered_log_prob(masked(logits, mask), action, config.temperature).mean()

    return descent.overfit(net, Muon(net, 10 * config.rate), loss)
