"""The first thing that runs in a sandbox. It takes on its limits, and becomes a bot's host."""

import gc
import os
import resource
import sys

from sparring.arena.bots import host

_OPEN_FILES = 256


def main(cells: str, memory: str, processes: str, disk: str) -> None:
    """`cells` is the descriptor of the watchdog's. The others are those of a `Sandbox`."""
    for kind, wanted in {
        resource.RLIMIT_DATA: int(memory) << 20,
        resource.RLIMIT_NPROC: int(processes),
        resource.RLIMIT_FSIZE: int(disk) << 20,
        resource.RLIMIT_NOFILE: _OPEN_FILES,
        resource.RLIMIT_CORE: 0,
    }.items():
        ceiling = resource.getrlimit(kind)[1]
        limit = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
        resource.setrlimit(kind, (limit, limit))
    with open("/proc/self/oom_score_adj", "w") as score:  # noqa: PTH123
        score.write("1000")  # If the machine runs out of memory, bots go before the referee.
    os.set_inheritable(int(cells), False)
    gc.freeze()
    host.main(f"/proc/self/fd/{cells}")
    sys.stderr.flush()
    os._exit(0)  # Nothing that it could still save would outlive it.
