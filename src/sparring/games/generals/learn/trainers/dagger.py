"""DAgger (Ross, Gordon and Bagnell, 2011): the net plays, and a teacher says what it would do.

A clone drifts into positions that no replay shows, and there it knows nothing. Here it learns from
the very positions that it gets into. A step is one round of games, and the updates that follow it.
"""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from sparring.arena.bots.specs import BotSpec
from sparring.arena.workers.pools import Pool
from sparring.games.generals.engine.turn import CYCLE
from sparring.games.generals.learn.actions import WAIT
from sparring.games.generals.learn.datasets.dataset import Dataset
from sparring.games.generals.learn.datasets.provenance import Provenance
from sparring.games.generals.learn.harness import descent, inputs
from sparring.games.generals.learn.harness.config import RunConfig
from sparring.games.generals.learn.harness.muon import Muon
from sparring.games.generals.learn.harness.training import Training
from sparring.games.generals.learn.trainers import imitation, replay_buffer, rollouts
from sparring.games.generals.learn.trainers.replay_buffer import Examples, ReplayBuffer
from sparring.games.generals.learn.trainers.rollouts import Episode, Rollout

KIND, ROUNDS = "dagger", 50


@dataclass(frozen=True)
class DaggerConfig:
    games: int = 16
    """In a round."""
    drills: int = 150
    """Games of the dataset whose checks are set in a round."""
    rate: float = 0.002
    batch: int = 128
    reuse: float = 2.0
    """How often a position is learned from, on average."""
    capacity: int = 150_000
    """Positions kept, at about 7 kB each."""
    drill_weight: float = 0.3
    temperature: float = 0.5
    max_turns: int = 800
    side: int | None = None
    """Of the maps. By default they have the ladder's sizes."""


def train(
    run_config: RunConfig,
    start: str,
    teacher: BotSpec,
    rivals: Sequence[BotSpec],
    data: Dataset | None,
    config: DaggerConfig,
    pool: Pool,
) -> Path:
    """Teach the net `start`, in games against itself and `rivals`, and export it."""
    run_config.seed_torch()
    net = imitation.load_net(start)
    roles = inputs.bots("teacher", [teacher]) | inputs.bots("rivals", rivals)
    bots = inputs.TrackedBots(run_config.out, [*rivals, teacher], is_local=pool.is_local)
    aggregated, drilled = ReplayBuffer(config.capacity), ReplayBuffer(config.capacity)
    with Training(
        run_config,
        KIND,
        net,
        Muon(net, config.rate),
        settings=imitation.settings_of(net),
        inputs=inputs.start(start, net) | roles | inputs.dataset(data),
        bots=bots,
        hints={"start": Path(start).name, "teacher": teacher.name},
        provenance=imitation.provenance_of(start) | Provenance.of_dataset(data),
        default_steps=ROUNDS,
    ) as run:

        def rival() -> int | None:
            return int(run.rng.integers(len(rivals))) if run.rng.random() < 0.5 else None

        for _ in run.steps():
            model = imitation.as_model(net, KIND)
            specs = bots.versions.specs
            rollout = Rollout(model, config.temperature, config.max_turns, specs, len(rivals))
            tasks = rollouts.plan(run.rng, config.games, rival, config.side)
            new = _labelled(itertools.chain(*rollout.play(tasks, pool, bots.versions)))
            aggregated.add(tasks[0].shape, new)
            run.notes["positions"] = run.notes.get("positions", 0) + len(new.answers)
            if data and config.drills:
                replay_buffer.drill(run, model, data, config.drills, pool, drilled)

            for _ in range(int(np.ceil(config.reuse * len(new.answers) / config.batch))):
                loss, agreement = aggregated.loss(net, config.batch, run.rng)
                run.log(loss=loss, agreement=agreement)
                if drilled:
                    extra, _ = drilled.loss(net, 1 + config.batch // 4, run.rng)
                    run.log(drill_loss=extra)
                    loss = loss + config.drill_weight * extra
                run.descend(loss)

        about = (
            f"It began as `{Path(start).name}`. `{teacher.name}` labelled "
            f"{run.notes.get('positions', 0):,} positions of its games on generated maps."
        )
        return imitation.export(run, net, about + imitation.drilled_on(data), asdict(config))


def overfit_one_batch(
    run_config: RunConfig, start: str, teacher: BotSpec, config: DaggerConfig
) -> tuple[float, float]:
    run_config.seed_torch()
    net = imitation.load_net(start).to(run_config.open_device())
    buffer = ReplayBuffer(config.capacity)
    [task] = rollouts.plan(np.random.default_rng(run_config.seed), 1, lambda: None, config.side)
    rollout = Rollout(imitation.as_model(net, KIND), 1, 100, [teacher], teacher=0)
    buffer.add(task.shape, _labelled(rollout.play_here(task)))
    return descent.overfit(
        net, Muon(net, config.rate), lambda: buffer.loss(net, 16, np.random.default_rng(0))[0]
    )


def _labelled(episodes: Iterable[Episode]) -> Examples:
    """In the opening the net is held to its own moves.

    `planner` plans an opening as a whole, and mostly tells a net that has left that plan to wait.
    """
    parts = []
    for each in episodes:
        own = np.where(each.probabilities < 1, each.actions, WAIT)  # A forced wait teaches nothing.
        labels = np.concatenate((own[:CYCLE], each.teacher_actions[CYCLE:]))
        parts.append((each.memories[labels != WAIT], labels[labels != WAIT, None]))
    return Examples(*map(np.concatenate, zip(*parts, strict=True)))
