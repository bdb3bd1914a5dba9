"""The loader as a PyTorch `DataLoader`."""

from collections.abc import Iterator

import torch
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from sparring.games.generals.learn.dataset import Samples
from sparring.games.generals.learn.loader import Loader


class _Epochs(IterableDataset[Samples]):
    """Each worker has a copy, which lives on between epochs and so can count them."""

    def __init__(self, loader: Loader) -> None:
        self._loader, self._epoch = loader, -1

    def __iter__(self) -> Iterator[Samples]:
        self._epoch += 1
        worker = get_worker_info()
        share = (0, 1) if worker is None else (worker.id, worker.num_workers)
        return self._loader.epoch(self._epoch, *share)


def wrap(loader: Loader, workers: int) -> DataLoader[Samples]:
    return DataLoader(
        _Epochs(loader),
        batch_size=None,
        num_workers=workers,
        persistent_workers=workers > 0,
        pin_memory=torch.cuda.is_available(),
    )
