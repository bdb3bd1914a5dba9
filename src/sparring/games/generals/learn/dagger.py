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
from sparring.games.generals.learn import imitation, lessons, rollouts
from sparring.games.generals.learn.actions import WAIT
from sparring.games.generals.learn.dataset import Dataset
from sparring.games.generals.learn.harness import Course, Training, inputs, overfit, seed_everything
from sparring.games.generals.learn.lessons import Lessons, Shelf
from sparring.games.generals.learn.muon import Muon
from sparring.games.generals.learn.provenance import Provenance
from sparring.games.generals.learn.rollouts import Episode, Rollout

KIND, ROUNDS = "dagger", 50


@dataclass(frozen=True)
class Dagger:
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
    course: Course,
    start: str,
    teacher: BotSpec,
    rivals: Sequence[BotSpec],
    data: Dataset | None,
    config: Dagger,
    pool: Pool,
) -> Path:
    """Teach the net `start`, in games against itself and `rivals`, and export it."""
    seed_everything(course.seed)
    net = imitation.load_net(start)
    bots = inputs.bots("teacher", [teacher]) | inputs.bots("rivals", rivals)
    taught, drilled = Shelf(config.capacity), Shelf(config.capacity)
    with Training(
        course,
        KIND,
        net,
        Muon(net, config.rate),
        settings=imitation.settings_of(net),
        inputs=inputs.start(start, net) | bots | inputs.dataset(data),
        hints={"start": Path(start).name, "teacher": teacher.name},
        provenance=imitation.provenance_of(start) | Provenance.of_dataset(data),
        default_steps=ROUNDS,
    ) as run:

        def rival() -> BotSpec | None:
            return rivals[int(run.rng.integers(len(rivals)))] if run.rng.random() < 0.5 else None

        for _ in run.steps():
            model = imitation.as_model(net, KIND)
            play = Rollout(model, config.temperature, config.max_turns, teacher)
            tasks = rollouts.plan(run.rng, config.games, rival, config.side)
            new = _advice(itertools.chain(*pool.map(play, tasks)))
            taught.add(tasks[0].shape, new)
            run.notes["positions"] = run.notes.get("positions", 0) + len(new.answers)
            if data and config.drills:
                lessons.drill(run, model, data, config.drills, pool, drilled)

            for _ in range(int(np.ceil(config.reuse * len(new.answers) / config.batch))):
                loss, agreement = taught.loss(net, config.batch, run.rng)
                run.log(loss=loss, agreement=agreement)
                if drilled:
                    extra, _ = drilled.loss(net, 1 + config.batch // 4, run.rng)
                    run.log(drill_loss=extra)
                    loss = loss + config.drill_weight * extra
                run.descend(loss)

        about = (
            f"It began as `{Path(start).name}`. `{teacher.name}` marked "
            f"{run.notes.get('positions', 0):,} positions of its games on generated maps."
        )
        return imitation.export(run, net, about + imitation.drilled_on(data), asdict(config))


def overfit_one_batch(
    course: Course, start: str, teacher: BotSpec, config: Dagger
) -> tuple[float, float]:
    seed_everything(course.seed)
    net, shelf = imitation.load_net(start).to(course.open_device()), Shelf(config.capacity)
    [task] = rollouts.plan(np.random.default_rng(course.seed), 1, lambda: None, config.side)
    shelf.add(task.shape, _advice(Rollout(imitation.as_model(net, KIND), 1, 100, teacher)(task)))
    return overfit(
        net, Muon(net, config.rate), lambda: shelf.loss(net, 16, np.random.default_rng(0))[0]
    )


def _advice(episodes: Iterable[Episode]) -> Lessons:
    """In the opening the net is held to its own moves.

    `planner` plans an opening as a whole, and mostly tells a net that has left that plan to wait.
    """
    parts = []
    for each in episodes:
        own = np.where(each.chances < 1, each.actions, WAIT)  # A forced wait teaches nothing.
        advice = np.concatenate((own[:CYCLE], each.advice[CYCLE:]))
        parts.append((each.memories[advice != WAIT], advice[advice != WAIT, None]))
    return Lessons(*map(np.concatenate, zip(*parts, strict=True)))
