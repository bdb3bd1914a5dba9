"""A few numbers through which a process and its supervisor agree on whose code runs, until when.

Before each call of a bot, the seat, the step and a deadline are written down in memory that the two
share. If the process hangs or dies, that note says who is to blame.
"""

import contextlib
import functools
import gc
import mmap
import sys
import tempfile
from pathlib import Path
from time import perf_counter
from typing import Any, TypeAlias

Cells: TypeAlias = "memoryview[float]"

DEADLINE, SEAT, STEP, EXCUSED = range(4)
"""The deadline is on the `perf_counter` clock, and 0 while no bot is running. `EXCUSED` is the
time within a call that is not the bot's thinking."""
SIZE = 4 * 8

# Seconds.
STARTUP = 60.0
"""To load a bot, or for a program's handshake."""
FIRST_MOVE = 20.0
"""Added to the first move of a newly loaded bot, in which libraries tend to set themselves up."""
PATIENCE = 30.0
"""After this long a bot has hung, unless the run has a move time."""
GRACE = 0.5
"""A late bot is stopped only this long after its time ran out: waiting beats restarting."""
FOREVER = 1e7


def blank() -> Cells:
    return memoryview(bytearray(SIZE)).cast("d")


def share() -> tuple[Cells, Path]:
    """New cells, and the file by which another process can `attach` to them."""
    with tempfile.NamedTemporaryFile(prefix="sparring-", delete=False) as file:
        file.write(bytes(SIZE))
        file.flush()
        return memoryview(mmap.mmap(file.fileno(), SIZE)).cast("d"), Path(file.name)


def attach(path: Path) -> None:
    global cells, supervised
    with path.open("r+b") as file:
        cells, supervised = memoryview(mmap.mmap(file.fileno(), SIZE)).cast("d"), True
    with contextlib.suppress(OSError):
        path.unlink()


cells = blank()
"""Shared memory, in a process that has a supervisor."""
supervised = False
"""Ctrl-C does not reach such a process: there a `KeyboardInterrupt` is a bot's doing."""


def excuse(seconds: float) -> None:
    cells[EXCUSED] += seconds
    cells[DEADLINE] += seconds


def keep_time_fairly() -> None:
    """Keep libraries' chores off the bots' clocks. Call it whenever more may have been imported."""
    if "numba" in sys.modules:
        _listen_to_numba()
    if supervised:
        _freeze_heap(len(sys.modules))


@functools.lru_cache(maxsize=1)
def _freeze_heap(modules: int) -> None:
    """Or a full collection walks every imported object, in the middle of somebody's move."""
    gc.freeze()


@functools.cache
def _listen_to_numba() -> None:
    """From now on, the time that Numba takes moves the deadline and is added to `EXCUSED`."""
    from numba.core import event

    class Listener(event.Listener):  # type: ignore[misc]
        depth = 0
        deadline = excused = began = 0.0

        def on_start(self, _: Any) -> None:
            self.depth += 1
            if self.depth == 1:
                self.deadline, self.excused = cells[DEADLINE], cells[EXCUSED]
                self.began = perf_counter()
                if self.deadline:
                    cells[DEADLINE] += FOREVER

        def on_end(self, _: Any) -> None:
            self.depth -= 1
            if self.depth == 0 and self.deadline and cells[DEADLINE]:
                spent = perf_counter() - self.began
                cells[EXCUSED] = self.excused + spent
                cells[DEADLINE] = self.deadline + spent

    event.register("numba:compiler_lock", Listener())
