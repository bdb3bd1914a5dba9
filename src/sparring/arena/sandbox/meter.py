"""Watching what all the processes of a sandbox use. Resource limits see only one at a time."""

import contextlib
import os
import re
import threading
from collections.abc import Callable

_POLL = 0.1
_IDLE_SECONDS = 1.0
"""The CPU time that it may take between two games, as a garbage collector does."""
_RESIDENT = re.compile(rb"(?:RssAnon|RssShmem|VmSwap):\s*(\d+) kB")


class Meter:
    """Calls `kill` once the sandbox has too much memory, or computes while it is in no game."""

    def __init__(self, pid: int, megabytes: int, kill: Callable[[], None]) -> None:
        """`pid` is any process in the sandbox, which must have run no foreign code yet."""
        self.over_memory = False
        self._limit, self._kill = megabytes << 10, kill
        self._proc = os.open(f"/proc/{pid}/root/proc", os.O_RDONLY | os.O_DIRECTORY)
        self._lock, self._stopped = threading.Lock(), threading.Event()
        self._idle = False
        self._idle_from: float | None = None
        threading.Thread(target=self._watch, daemon=True).start()

    def rest(self) -> None:
        self._idle_from, self._idle = None, True

    def wake(self) -> bool:
        """False if it was ended while it rested."""
        with self._lock:
            self._idle = False
            return not self._stopped.is_set()

    def close(self) -> None:
        self._stopped.set()

    def _watch(self) -> None:
        while not self._stopped.wait(_POLL * (5 if self._idle else 1)):
            pids = [name for name in self._entries(".") if name.isdigit()]
            with self._lock:
                self.over_memory = sum(map(self._kilobytes, pids)) > self._limit
                if self.over_memory or (self._idle and self._is_busy(pids)):
                    self._stopped.set()
                    self._kill()
        os.close(self._proc)

    def _is_busy(self, pids: list[str]) -> bool:
        times = (self._read(f"{pid}/stat").rpartition(b")")[2].split()[11:15] for pid in pids)
        seconds = sum(int(ticks) for own in times for ticks in own) / os.sysconf("SC_CLK_TCK")
        if self._idle_from is None:
            self._idle_from = seconds
        return seconds > (self._idle_from or 0) + _IDLE_SECONDS

    def _kilobytes(self, pid: str) -> int:
        for thread in self._entries(f"{pid}/task"):  # The first may have ended before the others.
            if sizes := _RESIDENT.findall(self._read(f"{pid}/task/{thread}/status")):
                return sum(map(int, sizes))
        return 0

    def _entries(self, folder: str) -> list[str]:
        with contextlib.suppress(OSError), contextlib.ExitStack() as opened:
            opened.callback(os.close, handle := os.open(folder, os.O_RDONLY, dir_fd=self._proc))
            return os.listdir(handle)  # noqa: PTH208
        return []

    def _read(self, file: str) -> bytes:
        with contextlib.suppress(OSError):
            handle = os.open(file, os.O_RDONLY, dir_fd=self._proc)
            with os.fdopen(handle, "rb", buffering=0) as stream:
                return stream.read(4096)
        return b""
