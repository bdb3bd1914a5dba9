"""The pool on a Dask cluster.

Each Dask thread drives a worker process of ours, exactly as a local thread does. So a bot that
crashes or hangs never takes a Dask worker with it, and threads do not share one interpreter.
"""

import contextlib
import pickle
import sys
import threading
import time
import uuid
from collections.abc import Callable, Iterable
from concurrent.futures import CancelledError
from dataclasses import dataclass
from typing import Any

import cloudpickle

from sparring.arena.workers.pools import Batches, Parallel, R, T
from sparring.arena.workers.subprocesses import hash_seed
from sparring.arena.workers.supervisor import Recover, Supervisor
from sparring.core.errors import SparringError, from_extra

_CONNECT_SECONDS = 10
_IDLE_SECONDS = 30
"""A client that was killed never says goodbye, so its processes are let go after this long."""


@dataclass(frozen=True)
class _Client:
    id: str
    hash_seed: str
    """For its workers, which would otherwise inherit the one that Dask sets."""


class Cluster(Parallel):
    is_local = False
    batch_seconds = 0.5

    def __init__(self, address: str) -> None:
        with from_extra("cluster", "A cluster"):
            import distributed
        try:
            self._client: Any = distributed.Client(
                address, timeout=_CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError) as error:
            raise SparringError(f"Cannot reach a Dask scheduler at {address}: {error}") from None
        self._address = address
        self._name = _Client(uuid.uuid4().hex, hash_seed())
        self._function: tuple[bytes, Any] = b"", None
        self._threads, self._counted_at = self._count_threads(), time.monotonic()
        if not self._threads:
            print(f"Waiting for a worker to join {address}.", file=sys.stderr)

    def batches(
        self, function: Callable[[T], R], tasks: Iterable[T], recover: Recover | None = None
    ) -> Batches[R]:
        from distributed import KilledWorker
        from distributed.comm.core import CommClosedError

        try:
            yield from super().batches(function, tasks, recover)
        except Exception as error:
            # What a closed client raises has no type of its own in older versions of Dask.
            lost = isinstance(error, CancelledError | CommClosedError | KilledWorker)
            if not lost and self._client.status == "running":
                raise
            raise SparringError(f"The cluster at {self._address} failed: {error}") from None

    def _count_threads(self) -> int:
        return sum(self._client.nthreads().values())

    def _slots(self) -> int:
        if time.monotonic() > self._counted_at + 2:  # Workers come and go.
            self._threads, self._counted_at = self._count_threads(), time.monotonic()
        return max(1, self._threads)

    def _submit(self, function: bytes, tasks: list[Any], recover: Recover | None) -> Any:
        if function != self._function[0]:
            # As a task, not scattered: Dask can make it again if the worker holding it dies.
            self._function = function, self._client.submit(bytes, function, pure=False)
        # Pickled, or Dask would search the tasks for its own kinds of object.
        batch = cloudpickle.dumps((tasks, recover))
        return self._client.submit(_run, self._name, self._function[1], batch, pure=False)

    def close(self) -> None:
        with contextlib.suppress(Exception):
            if self._client.status == "running":
                self._client.run(_dismiss, self._name, on_error="ignore")
        self._client.close()


# The rest runs on the Dask workers.


class _Lease:
    """The supervisor that works for one client."""

    def __init__(self, client: _Client) -> None:
        self.supervisor = Supervisor(hash_seed=client.hash_seed)
        self.users = 0
        self.used_at = time.monotonic()
        threading.Thread(target=self._expire, args=(client,), daemon=True).start()

    def _expire(self, client: _Client) -> None:
        while True:
            time.sleep(1)
            with _lock:
                if not self.users and time.monotonic() > self.used_at + _IDLE_SECONDS:
                    del _leases[client]
                    break
        self.supervisor.close()


_leases: dict[_Client, _Lease] = {}
_lock = threading.Lock()


def _lease(client: _Client) -> _Lease:
    if client not in _leases:
        _leases[client] = _Lease(client)
    return _leases[client]


def _run(client: _Client, function: bytes, batch: bytes) -> tuple[list[Any], float]:
    with _lock:
        lease = _lease(client)
        lease.users += 1
    try:
        return lease.supervisor.run(function, *pickle.loads(batch))
    finally:
        with _lock:
            lease.users -= 1
            lease.used_at = time.monotonic()


def _dismiss(client: _Client) -> None:
    """The closed supervisor stays until it expires, to turn away batches that are still queued."""
    with _lock:
        lease = _lease(client)
    lease.supervisor.close()
