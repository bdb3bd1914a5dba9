"""Supervising the worker processes of one machine: starting, feeding and replacing them.

A worker is a fresh interpreter that never imports the caller's script, so no script needs a
`__main__` guard. One worker can be killed and replaced while the others carry on.
"""

import contextlib
import functools
import operator
import pickle
import threading
from collections.abc import Callable, Sequence
from time import perf_counter
from typing import Any, TypeAlias

import cloudpickle

from sparring.arena.faults import Fault
from sparring.arena.workers import watchdog
from sparring.arena.workers.pipes import SHOW_STACK, receive, send
from sparring.arena.workers.subprocesses import Child, Echo, call_together, interpreter
from sparring.core.errors import SparringError

Recover: TypeAlias = Callable[[Any, Fault], Any]
"""Given a task and the fault of a bot that took the worker down, the task to run in its place."""

Setup: TypeAlias = Callable[[], object]
"""A worker calls it when it is first needed, before it is sent any function or task."""

ATTEMPTS = 3


class Worker:
    """One process. Its calls block."""

    def __init__(
        self, preload: Sequence[str], setup: Setup | None, echo: Echo, hash_seed: str
    ) -> None:
        try:
            self.cells, self._watchdog_file = watchdog.share()
            arguments = str(self._watchdog_file), " ".join(preload)
            launch = interpreter("sparring.arena.workers.worker", *arguments, seed=hash_seed)
            self.child = Child(launch, self.cells, echo, stack_signal=SHOW_STACK)
        except OSError as error:
            raise SparringError(f"Cannot start a worker: {error.strerror or error}.") from None
        self._function, self._setup = b"", setup

    def run(self, function: bytes, tasks: Sequence[Any], results: list[Any]) -> bool:
        """Add each task's result to `results`. False if the process died first."""
        setup, self._setup = self._setup, None
        if setup and not self.run(pickle.dumps(operator.call), [setup], []):
            return False
        update, self._function = b"" if function == self._function else function, b""
        try:
            send(self.child.input, cloudpickle.dumps((update, tasks)))
        except EOFError:
            return False
        for _ in tasks:
            try:
                result, error = pickle.loads(receive(self.child.output))
            except EOFError:
                return False
            if error:
                raise error
            results.append(result)
        self._function = function
        return True

    def post_mortem(self) -> Fault:
        """Why the process died. The seat is -1 if no bot was running."""
        error = self.child.fault()
        self.close()
        seat = int(self.cells[watchdog.SEAT]) if self.cells[watchdog.DEADLINE] else -1
        return Fault(seat, int(self.cells[watchdog.STEP]), error.kind, str(error), error.detail)

    def close(self, wait: float = 0) -> None:
        self.child.close(wait)
        with contextlib.suppress(OSError):
            self._watchdog_file.unlink()


class Supervisor:
    """As many workers as there are threads calling `run`."""

    def __init__(
        self,
        size: int = 0,
        preload: Sequence[str] = (),
        setup: Setup | None = None,
        hash_seed: str = "",
    ) -> None:
        """Start `size` workers now, and have them import the modules of `preload`."""
        self._start = functools.partial(Worker, preload, setup, Echo(), hash_seed)
        self._lock = threading.Lock()
        self._closed = False
        self._busy: set[Worker] = set()
        self._idle = [self._start() for _ in range(size)]

    def run(
        self, function: bytes, tasks: list[Any], recover: Recover | None
    ) -> tuple[list[Any], float]:
        """The results of a pickled function for `tasks`, and the seconds that they took."""
        began = perf_counter()
        results: list[Any] = []
        culprit, deaths = -1, 0
        while True:
            worker = self._take()
            alive = True
            try:
                alive = worker.run(function, tasks[len(results) :], results)
            finally:
                self._release(worker, alive)
            if alive:
                return results, perf_counter() - began
            fault = worker.post_mortem()
            culprit, deaths = len(results), deaths + 1 if culprit == len(results) else 1
            # A kill from outside is nobody's fault, unless it keeps happening, as when a bot uses
            # up the memory.
            innocent = worker.child.was_killed_from_outside and deaths < ATTEMPTS
            if recover and fault.seat >= 0 and not innocent:
                tasks[culprit], deaths = recover(tasks[culprit], fault), 0
            elif deaths >= ATTEMPTS:
                raise SparringError(
                    f"A worker {fault.message}, {deaths} times on one task.\n{fault.detail}".strip()
                )

    def close(self) -> None:
        """Busy workers are killed. Idle ones get a moment to leave in good order."""
        with self._lock:
            self._closed = True
            busy, idle, self._idle = list(self._busy), self._idle, []
        for worker in busy:
            worker.child.kill()
        call_together(functools.partial(worker.close, 3) for worker in idle)

    def _take(self) -> Worker:
        with self._lock:
            if self._closed:
                raise SparringError("The workers have been stopped.")
            worker = self._idle.pop() if self._idle else self._start()
            self._busy.add(worker)
            return worker

    def _release(self, worker: Worker, alive: bool) -> None:
        with self._lock:
            self._busy.remove(worker)
            if alive and self._closed:
                worker.close()
            elif alive:
                self._idle.append(worker)
