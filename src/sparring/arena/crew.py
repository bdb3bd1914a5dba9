"""Supervising the worker processes of one machine: starting, feeding and replacing them.

A worker is a fresh interpreter that never imports the caller's script, so no script needs a
`__main__` guard. One worker can be killed and replaced while the others carry on.
"""

import contextlib
import mmap
import os
import pickle
import sys
import tempfile
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from time import perf_counter
from typing import Any, TypeAlias

from sparring.arena import watch, worker
from sparring.arena.children import Child, Echo
from sparring.arena.faults import Fault, is_ours
from sparring.core.errors import SparringError

Recover: TypeAlias = Callable[[Any, Fault], Any]
"""Given a task and the fault of a bot that took the worker down, the task to run in its place."""

_ATTEMPTS = 3
_BOOT = (
    "import sys; sys.path[:] = sys.argv[3:]; "
    "from sparring.arena.worker import main; main(*sys.argv[1:3])"
)
_DEFAULTS = {
    "PYTHONHASHSEED": "0",  # Or the order of a set would differ from worker to worker.
    "PYTHONIOENCODING": "utf-8",
    **{f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")},
}


class Worker:
    """One process. Its calls block."""

    def __init__(self, preload: Sequence[str], echo: Echo) -> None:
        try:
            with tempfile.NamedTemporaryFile(prefix="sparring-", delete=False) as file:
                self._watch_file = Path(file.name)
                file.write(bytes(watch.SIZE))
                file.flush()
                self.cells = memoryview(mmap.mmap(file.fileno(), watch.SIZE)).cast("d")
            self.child = Child(
                [sys.executable, "-c", _BOOT, file.name, " ".join(preload), *map(str, sys.path)],
                self.cells,
                echo,
                environment=_DEFAULTS | dict(os.environ),
                last_words=worker.SHOW_STACK,
            )
        except OSError as error:
            raise SparringError(f"Cannot start a worker: {error.strerror or error}.") from None
        self._function = b""

    def run(self, function: bytes, tasks: Sequence[Any], results: list[Any]) -> bool:
        """Add each task's result to `results`. False if the process died first."""
        news, self._function = b"" if function == self._function else function, b""
        try:
            worker.send(self.child.input, (news, tasks))
        except BrokenPipeError:
            return False
        for _ in tasks:
            try:
                result, error = pickle.loads(worker.receive(self.child.output))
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
        seat = int(self.cells[watch.SEAT]) if self.cells[watch.DEADLINE] else -1
        lines = error.detail.splitlines()
        detail = "\n".join(line for line in lines if not is_ours(line) and '"<string>"' not in line)
        return Fault(seat, int(self.cells[watch.STEP]), error.kind, str(error), detail)

    def close(self, wait: float = 0) -> None:
        self.child.close(wait)
        with contextlib.suppress(OSError):
            self._watch_file.unlink()


class Crew:
    """As many workers as there are threads calling `run`."""

    def __init__(self, size: int = 0, preload: Sequence[str] = ()) -> None:
        """Start `size` workers now, and have them import the modules of `preload`."""
        self._preload, self._echo = preload, Echo()
        self._lock = threading.Lock()
        self._closed = False
        self._busy: set[Worker] = set()
        self._idle = [Worker(preload, self._echo) for _ in range(size)]

    def run(
        self, function: bytes, tasks: list[Any], recover: Recover | None
    ) -> tuple[list[Any], float]:
        """The results of a pickled function for `tasks`, and the seconds that they took."""
        began = perf_counter()
        results: list[Any] = []
        culprit, deaths = -1, 0
        while True:
            hand = self._take()
            alive = True
            try:
                alive = hand.run(function, tasks[len(results) :], results)
            finally:
                self._release(hand, alive)
            if alive:
                return results, perf_counter() - began
            fault = hand.post_mortem()
            culprit, deaths = len(results), deaths + 1 if culprit == len(results) else 1
            # A kill from outside is nobody's fault, unless it keeps happening, as when a bot uses
            # up the memory.
            innocent = hand.child.was_killed_from_outside and deaths < _ATTEMPTS
            if recover and fault.seat >= 0 and not innocent:
                tasks[culprit], deaths = recover(tasks[culprit], fault), 0
            elif deaths >= _ATTEMPTS:
                raise SparringError(
                    f"A worker {fault.message}, {deaths} times on one task.\n{fault.detail}".strip()
                )

    def close(self) -> None:
        """Busy workers are killed. Idle ones get a moment to leave in good order."""
        with self._lock:
            self._closed = True
            busy, idle, self._idle = list(self._busy), self._idle, []
        for hand in busy:
            hand.child.kill()
        farewells = [threading.Thread(target=hand.close, args=(3,)) for hand in idle]
        for thread in farewells:
            thread.start()
        for thread in farewells:
            thread.join()

    def _take(self) -> Worker:
        with self._lock:
            if self._closed:
                raise SparringError("The workers have been stopped.")
            hand = self._idle.pop() if self._idle else Worker(self._preload, self._echo)
            self._busy.add(hand)
            return hand

    def _release(self, hand: Worker, alive: bool) -> None:
        with self._lock:
            self._busy.remove(hand)
            if alive and self._closed:
                hand.close()
            elif alive:
                self._idle.append(hand)
