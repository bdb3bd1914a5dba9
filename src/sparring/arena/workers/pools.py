"""Pools in this process and on this machine, and what they share with a cluster."""

import contextlib
import itertools
import queue
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self, TypeAlias, TypeVar

import cloudpickle

from sparring.arena.workers.supervisor import Recover, Setup, Supervisor
from sparring.arena.workers.worker import Host

T = TypeVar("T")
R = TypeVar("R")
Batches: TypeAlias = Generator[tuple[int, list[R]], None, None]


class Pool(ABC):
    is_local = True
    """Whether its workers are known to see this machine's files."""
    batch_seconds = 0.0
    """About how long results may wait for others to travel with."""

    @abstractmethod
    def batches(
        self, function: Callable[[T], R], tasks: Iterable[T], recover: Recover | None = None
    ) -> Batches[R]:
        """Results as they come: the index of a task, and the results from that task on."""

    @abstractmethod
    def close(self) -> None: ...

    def map(
        self, function: Callable[[T], R], tasks: Iterable[T], recover: Recover | None = None
    ) -> Iterator[R]:
        """Results in the order of `tasks`. What `function` raises is raised here."""
        return in_order(self.batches(function, tasks, recover))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Serial(Pool):
    """In this process: a debugger works, but nothing stops a task that hangs or crashes."""

    def __init__(self) -> None:
        self._host = Host()

    def batches(
        self, function: Callable[[T], R], tasks: Iterable[T], recover: Recover | None = None
    ) -> Batches[R]:
        for index, task in enumerate(tasks):
            with contextlib.redirect_stdout(sys.stderr):
                result = self._host.load(function)(task)
            yield index, [result]

    def close(self) -> None:
        self._host.close()


class Parallel(Pool):
    """Hands out tasks in batches, sized as it goes so that each takes about `batch_seconds`."""

    @abstractmethod
    def _slots(self) -> int:
        """How many batches can run at once."""

    @abstractmethod
    def _submit(self, function: bytes, tasks: list[Any], recover: Recover | None) -> Any:
        """A future for what `Supervisor.run` returns."""

    def batches(
        self, function: Callable[[T], R], tasks: Iterable[T], recover: Recover | None = None
    ) -> Batches[R]:
        pickled = cloudpickle.dumps(function)
        waiting = iter(tasks)
        running: dict[Any, int] = {}
        done: queue.SimpleQueue[Any] = queue.SimpleQueue()
        handed_out, size = 0, 1
        try:
            while True:
                while len(running) < 2 * self._slots() and (
                    batch := list(itertools.islice(waiting, size))
                ):
                    future = self._submit(pickled, batch, recover)
                    running[future] = handed_out
                    handed_out += len(batch)
                    future.add_done_callback(done.put)
                if not running:
                    return
                future = done.get()
                first = running.pop(future)
                results, seconds = future.result()
                size = max(1, min(2 * size, int(len(results) * self.batch_seconds / seconds)))
                yield first, results
        finally:
            for future in running:
                future.cancel()


class Processes(Parallel):
    batch_seconds = 0.1

    def __init__(
        self, workers: int, preload: Sequence[str] = (), setup: Setup | None = None
    ) -> None:
        self._workers = workers
        self._supervisor = Supervisor(workers, preload, setup)
        self._threads = ThreadPoolExecutor(workers)

    def _slots(self) -> int:
        return self._workers

    def _submit(self, function: bytes, tasks: list[Any], recover: Recover | None) -> Any:
        return self._threads.submit(self._supervisor.run, function, tasks, recover)

    def close(self) -> None:
        self._supervisor.close()
        self._threads.shutdown(cancel_futures=True)


def in_order(batches: Batches[R]) -> Iterator[R]:
    early: dict[int, list[R]] = {}
    due = 0
    with contextlib.closing(batches):
        for first, results in batches:
            early[first] = results
            while ready := early.pop(due, None):
                due += len(ready)
                yield from ready
