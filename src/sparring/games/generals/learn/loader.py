"""Shuffled batches, made from the stored games as they are needed.

A sample needs its player's memory, and so its game played from the start. To share that cost, a
game is visited `_PASSES` times an epoch and gives a random part of its samples each time. Visits to
games of one size are pooled into a chunk, whose samples are shuffled and dealt into batches. Each
chunk depends only on the seed and its place, so workers can share an epoch, and a run can resume.
"""

import itertools
import os
from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from sparring.core.errors import SparringError, UsageError, from_extra
from sparring.core.kernels import kernel
from sparring.core.text import one_line
from sparring.games.generals.engine.layout import Ints
from sparring.games.generals.learn.actions import PER_TILE, TRANSPOSE, WAIT, place, turned
from sparring.games.generals.learn.datasets.dataset import Dataset, Samples
from sparring.games.generals.learn.datasets.games import recall, sampled
from sparring.games.generals.learn.features.names import plane_names
from sparring.games.generals.learn.observer import new_memories, render

if TYPE_CHECKING:
    from torch.utils.data import DataLoader

_PASSES = 8
_CHUNK_TILES = 2_500_000
"""Samples times tiles. Their memories take 16 bytes a tile, and 53 for the planes `kit`."""
_KIT_PASSES = 4
"""The kit's beliefs make each visit far dearer."""


class _Chunk(NamedTuple):
    epoch: int
    visits: list[tuple[int, int]]
    """Games, each with its pass."""
    samples: int


class Loader:
    """Iterating gives every sample of the split once, in a new order each time.

    With `wait`, half-turns in which a player chose not to move are samples too. With `pad`, every
    batch is that many tiles a side; without, each has the size of its maps.
    """

    def __init__(
        self,
        dataset: Dataset | str | os.PathLike[str],
        split: str = "train",
        batch_size: int = 256,
        *,
        planes: str = "full",
        wait: bool = False,
        shuffle: bool = True,
        symmetries: bool = True,
        seed: int = 0,
        pad: int | None = None,
    ) -> None:
        self.dataset = dataset if isinstance(dataset, Dataset) else Dataset(dataset)
        self.batch_size, self.wait, self.seed, self.pad = batch_size, wait, seed, pad
        self._planes = len(plane_names(planes))
        self._shuffle, self._symmetries = shuffle, symmetries
        passes = _KIT_PASSES if planes == "kit" else _PASSES
        self._passes, self._epoch = passes if shuffle else 1, 0
        self._chunk_tiles = _CHUNK_TILES * _PASSES // passes
        if batch_size < 1:
            raise UsageError(f"A batch cannot hold {batch_size} samples.")
        self._by_shape: dict[tuple[int, ...], list[int]] = defaultdict(list)
        self._counts: dict[int, int] = {}
        for number in self.dataset.games(split):
            game, _ = self.dataset.stored(number)
            if pad is not None and max(game.shape) > pad:
                raise SparringError(
                    f"Game {one_line(game.id) or number} is {game.shape[1]}×{game.shape[0]}, "
                    f"which does not fit in {pad}×{pad}. Raise `pad`, or leave it out."
                )
            self._by_shape[tuple(sorted(game.shape)) if symmetries else game.shape].append(number)
            self._counts[number] = game.moves + wait * game.waits
        if not self._counts:
            raise SparringError(f"{self.dataset.path} has no game in its {split} split. Add more.")

    @property
    def samples(self) -> int:
        """In an epoch."""
        return sum(self._counts.values())

    def __iter__(self) -> Iterator[Samples]:
        self._epoch += 1
        return self.epoch(self._epoch - 1)

    def epoch(self, number: int, share: int = 0, shares: int = 1) -> Iterator[Samples]:
        """One of `shares` parts of an epoch, which together are the whole."""
        for chunk in self._chunks(number)[share::shares]:
            yield from self._batches_of(chunk)

    def stream(self, start: int = 0) -> Iterator[Samples]:
        """Epoch after epoch, without the first `start` batches."""
        for epoch in itertools.count():
            for chunk in self._chunks(epoch):
                batches = self._batches(chunk)
                if start < batches:
                    yield from self._batches_of(chunk, start)
                start = max(0, start - batches)

    def _batches(self, chunk: _Chunk) -> int:
        return -(-chunk.samples // self.batch_size)

    def _chunks(self, epoch: int) -> list[_Chunk]:
        rng, chunks = np.random.default_rng([self.seed, epoch]), []
        for (height, width), games in self._by_shape.items():
            visits, samples = [], 0
            for part in range(self._passes):
                for game in rng.permutation(games).tolist() if self._shuffle else games:
                    visits.append((game, part))
                    samples += len(range(part, self._counts[game], self._passes))
                    if samples >= max(self.batch_size, self._chunk_tiles // (height * width)):
                        chunks.append(_Chunk(epoch, visits, samples))
                        visits, samples = [], 0
            if samples:
                chunks.append(_Chunk(epoch, visits, samples))
        return [chunks[at] for at in rng.permutation(len(chunks))] if self._shuffle else chunks

    def _recall(self, chunk: _Chunk) -> tuple[Ints, Ints]:
        """The memories, and rows of: game, player, turn, action, height, and twice the outcome."""
        shape = self.dataset.stored(chunk.visits[0][0])[0].shape
        memories, labels, end = new_memories(chunk.samples, shape, self._planes), [], 0
        for number, part in chunk.visits:
            game, actions = self.dataset.stored(number)
            chosen = np.flatnonzero(sampled(actions, game.selected, self.wait))
            if len(chosen) != self._counts[number]:
                raise SparringError(f"{self.dataset.path} is damaged, in game {number}.")
            if self._shuffle:
                rng = np.random.default_rng([self.seed, chunk.epoch, number])
                chosen = np.sort(rng.permutation(chosen)[part :: self._passes])
            turns, players = np.divmod(chosen, len(game.names))
            recall(game, actions, turns, players, memories[end : end + len(chosen)])
            end += len(chosen)
            doubled = (2 * np.array(game.outcomes)).astype(np.int64)[players]
            columns = number, players, turns, actions[turns, players], game.shape[0], doubled
            labels.append(np.broadcast_arrays(*columns))
        return memories, np.concatenate(labels, axis=1)

    def _batches_of(self, chunk: _Chunk, skip: int = 0) -> Iterator[Samples]:
        memories, labels = self._recall(chunk)
        height, width = self.dataset.stored(chunk.visits[0][0])[0].shape
        rng = np.random.default_rng([self.seed, chunk.epoch, *chunk.visits[0]])
        builds = self.dataset.builds
        order = rng.permutation(chunk.samples) if self._shuffle else np.arange(chunk.samples)
        for batch, rows in enumerate(np.array_split(order, self._batches(chunk))):
            game, player, turn, action, heights, doubled = labels[:, rows]
            shape, symmetries = (height, width), np.zeros_like(rows)
            if self._symmetries:
                shape = (width, height) if rng.integers(2) else shape
                symmetries = rng.integers(8, size=len(rows))
                if height != width:  # Then the batch's shape decides which maps are transposed.
                    symmetries = symmetries % TRANSPOSE + TRANSPOSE * (heights != shape[0])
            if batch < skip:
                continue
            shape = (self.pad, self.pad) if self.pad else shape
            planes, mask = render(memories, rows, symmetries, shape, self._planes, builds)
            mask[:, WAIT], action = self.wait, action.copy()
            turn_actions(action, heights.copy(), height * width, symmetries, *shape, builds)
            outcome = (doubled / 2).astype(np.float32)
            yield Samples(planes, mask, action, outcome, game.copy(), player.copy(), turn.copy())


@kernel
def turn_actions(
    actions: Ints,
    heights: Ints,
    tiles: int,
    symmetries: Ints,
    rows: int,
    columns: int,
    builds: bool = False,
) -> None:
    """Renumber actions for a grid of `rows` and `columns`, each under its symmetry."""
    for at in range(len(actions)):
        height, width = heights[at], tiles // heights[at]
        if actions[at] == WAIT:
            actions[at] = (PER_TILE + builds) * rows * columns
        elif actions[at] >= PER_TILE * tiles:
            row, column = divmod(actions[at] - PER_TILE * tiles, width)
            row, column = place(row, column, height, width, symmetries[at])
            actions[at] = (PER_TILE * rows + row) * columns + column
        else:
            actions[at] = turned(actions[at], height, width, symmetries[at], columns)


def data_loader(
    dataset: Dataset | str | os.PathLike[str],
    split: str = "train",
    batch_size: int = 256,
    *,
    workers: int = 0,
    **options: Any,
) -> "DataLoader[Samples]":
    """A PyTorch `DataLoader` of `Samples` that hold tensors. `options` are those of `Loader`."""
    with from_extra("train", "A DataLoader"):
        from sparring.games.generals.learn.datasets.tensors import wrap
    return wrap(Loader(dataset, split, batch_size, **options).epoch, workers)
