"""A few numbers through which a worker tells its supervisor whose code it is running.

Bots run inside the worker, because a round trip to another process costs more than a fast bot
thinks. Before each call the referee writes down the seat, the step and a deadline, in memory that
the supervisor shares. If the worker hangs or dies, that note says who is to blame.
"""

import functools
import gc
import sys
from time import perf_counter
from typing import Any, TypeAlias

Cells: TypeAlias = "memoryview[float]"

DEADLINE, SEAT, STEP, COMPILING = range(4)
"""The deadline is on the `perf_counter` clock, and 0 while no bot is running."""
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


cells = blank()
"""A worker replaces this with shared memory as it starts."""
supervised = False
"""True in a worker, which Ctrl-C does not reach: there a `KeyboardInterrupt` is a bot's doing."""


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
    """From now on, the time that Numba takes moves the deadline and is added to `COMPILING`."""
    from numba.core import event

    class Listener(event.Listener):  # type: ignore[misc]
        depth = 0
        deadline = began = 0.0

        def on_start(self, _: Any) -> None:
            self.depth += 1
            if self.depth == 1:
                self.deadline, self.began = cells[DEADLINE], perf_counter()
                if self.deadline:
                    cells[DEADLINE] += FOREVER

        def on_end(self, _: Any) -> None:
            self.depth -= 1
            if self.depth == 0 and self.deadline and cells[DEADLINE]:
                spent = perf_counter() - self.began
                cells[COMPILING] += spent
                cells[DEADLINE] = self.deadline + spent

    event.register("numba:compiler_lock", Listener())
