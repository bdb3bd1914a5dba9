"""A dataset as examples to clone: through the loader for our nets, or through any encoder."""

import functools
import itertools
from collections.abc import Iterator

import numpy as np

from sparring.core.encoder import Mask
from sparring.core.records import Record
from sparring.games.generals.learn.datasets.dataset import Dataset, Samples
from sparring.games.generals.learn.datasets.games import SPLITS, sampled
from sparring.games.generals.learn.datasets.provenance import Provenance, on_split
from sparring.games.generals.learn.loader import Loader
from sparring.games.generals.learn.nets import Design
from sparring.games.generals.recording import record_of
from sparring.learn.harness.inputs import Input
from sparring.learn.harness.training import Training
from sparring.learn.play.examples import Examples
from sparring.learn.play.task import Task
from sparring.learn.recorded import Recorded, RecordedGames


def identity(data: Dataset) -> Input:
    return Input(data.path.name, data.digest())


class _OfDataset:
    def __init__(self, data: Dataset) -> None:
        self._data, self.identity = data, identity(data)
        self.about = f"{len(data.games('train')):,} games. {data.header.credit}".strip()

    def has(self, split: str) -> bool:
        return bool(self._data.games(split))

    def remark(self, run: Training) -> str:
        known = Provenance.of_info(run.info, unrecorded=run.unrecorded_steps > 0)
        return on_split(known, self._data, "test").remark


class Loaded(_OfDataset):
    def __init__(self, data: Dataset, design: Design, batch: int, seed: int) -> None:
        super().__init__(data)
        self._planes = design.planes
        self._loader = Loader(
            data, "train", batch, planes=design.planes, wait=design.wait, seed=seed
        )
        self.samples = self._loader.samples

    def stream(self, step: int) -> Iterator[Examples]:
        return map(as_examples, self._loader.stream(step))

    def held_out(self, split: str, most: int) -> Iterator[Examples]:
        """The same moves each time, with no waits among them."""
        loader = Loader(self._data, split, 128, planes=self._planes)
        return map(as_examples, itertools.islice(loader, 1 + most // loader.batch_size))


def as_examples(samples: Samples) -> Examples:
    planes, mask, action, outcome = samples[:4]
    no_search = np.zeros((len(action), 0), np.float32)
    return Examples(planes.shape[1:], planes, mask, action[:, None], 2 * outcome - 1, no_search)


class Replayed(_OfDataset, RecordedGames):
    def __init__(self, task: Task, data: Dataset, batch: int, seed: int) -> None:
        super().__init__(data)
        splits = {str(name): [*map(self._recorded, data.games(name))] for name in SPLITS}
        RecordedGames.__init__(self, task, splits, self.identity, self.about, batch, seed)

    def _recorded(self, number: int) -> Recorded:
        seats = np.flatnonzero(self._data.stored(number)[0].selected).tolist()
        return Recorded(
            functools.partial(self._record, number), seats, functools.partial(self._steps, number)
        )

    def _record(self, number: int) -> Record:
        return record_of(self._data.replay(number))

    def _steps(self, number: int, seat: int) -> Mask:
        game, actions = self._data.stored(number)
        return sampled(actions, game.selected, wait=True)[:, seat]
