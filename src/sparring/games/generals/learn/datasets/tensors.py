"""The loader as a PyTorch `DataLoader`."""

from collections.abc import Callable, Iterator

import torch
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from sparring.games.generals.learn.datasets.dataset import Samples

Epoch = Callable[[int, int, int], Iterator[Samples]]
"""As `Loader.epoch`."""


class _Epochs(IterableDataset[Samples]):
    """Each worker has a copy, which lives on between epochs and so can count them."""

    def __init__(self, epoch: Epoch) -> None:
        self._epoch, self._number = epoch, -1

    def __iter__(self) -> Iterator[Samples]:
        self._number += 1
        worker = get_worker_info()
        share = (0, 1) if worker is None else (worker.id, worker.num_workers)
        return self._epoch(self._number, *share)


def wrap(epoch: Epoch, workers: int) -> DataLoader[Samples]:
    return DataLoader(
        _Epochs(epoch),
        batch_size=None,
        num_workers=workers,
        persistent_workers=workers > 0,
        pin_memory=torch.cuda.is_available(),
    )
