"""Making batches in a thread while the net works. The loader's kernels release the GIL."""

import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Generic, Self, TypeVar

BatchT = TypeVar("BatchT")

_AHEAD = 8
"""Enough to bridge the pause in which the loader plays its next games."""


class Prefetcher(Generic[BatchT]):
    """The batches of an endless iterator, in order. The time that goes by is added to `notes`.

    The iterator must leave them on the CPU: MPS aborts when a second thread uses the device.
    """

    def __init__(self, batches: Iterator[BatchT], notes: dict[str, Any]) -> None:
        self._batches, self._notes = batches, notes
        self._thread = ThreadPoolExecutor(1, "loader")
        self._coming = deque(self._thread.submit(next, batches) for _ in range(_AHEAD))
        self._last: float | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._thread.shutdown(cancel_futures=True)

    def take(self) -> BatchT:
        asked = time.perf_counter()
        self._coming.append(self._thread.submit(next, self._batches))
        batch = self._coming.popleft().result()
        got = time.perf_counter()
        if self._last is not None:  # The first batch may wait for kernels to compile.
            self._notes["loading"] = self._notes.get("loading", 0) + got - asked
            self._notes["working"] = self._notes.get("working", 0) + got - self._last
        self._last = got
        return batch

    def figures(self) -> dict[str, float]:
        """For a card."""
        if not self._notes.get("working"):
            return {}
        share = self._notes["loading"] / self._notes["working"]
        return {"share of the time spent waiting for the loader": share}
