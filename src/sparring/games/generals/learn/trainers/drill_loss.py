"""Learning from drills: positions with several right answers, of which any will do."""

from collections.abc import Iterator
from statistics import fmean

import numpy as np
import torch
from torch import Tensor

from sparring.arena.workers.pools import Pool
from sparring.core.errors import SparringError
from sparring.games.generals.learn.datasets.dataset import Dataset
from sparring.games.generals.learn.trainers.drills import Drill
from sparring.learn.agent import Agent
from sparring.learn.harness.training import Training
from sparring.learn.play.examples import Examples, ReplayBuffer

_KEPT, _LEGALITY = 150_000, 0.2


class Drills:
    def __init__(self, agent: Agent, data: Dataset) -> None:
        if not data.games("train"):
            raise SparringError(f"{data.path} has no game in its train split. Add more.")
        self._agent, self._data, self._buffer = agent, data, ReplayBuffer(_KEPT)

    def gather(self, run: Training, model: bytes, games: int, pool: Pool) -> None:
        """Set the net the checks of some training games, and keep what it should have played."""
        order = np.random.default_rng(run.seed).permutation(self._data.games("train"))
        chosen = order.take(range((run.step - 1) * games, run.step * games), mode="wrap").tolist()
        tasks = [(*self._data.stored(number), int(run.rng.integers(2**62))) for number in chosen]
        drill = Drill(model, self._agent.task.for_workers())
        if drilled := [each for found in pool.map(drill, tasks) for each in found]:
            self._buffer.add(*(each.example for each in drilled))
            run.log(drills_right=fmean(each.is_right for each in drilled), drills=len(self._buffer))

    def losses(self, run: Training, size: int) -> Iterator[Tensor]:
        """Each on a new batch."""
        while self._buffer:
            loss = self._loss(self._agent.task.unpack(self._buffer.sample(size, run.rng), run.rng))
            run.log(drill_loss=loss)
            yield loss

    def _loss(self, batch: Examples) -> Tensor:
        agent, answers = self._agent, np.sort(batch.actions)
        outputs, repeats = agent.forward(batch), np.diff(answers, prepend=-1) == 0
        right = outputs.log_probs.gather(1, agent.tensor(answers))
        any_right = right.masked_fill(agent.tensor(repeats), -torch.inf).logsumexp(1)
        return (_LEGALITY * outputs.illegal_loss() - any_right).mean()
