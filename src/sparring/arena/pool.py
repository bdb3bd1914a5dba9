"""Map a function over tasks: in this process, on this machine's cores, or on a cluster.

    with open_pool(workers=4) as pool:
        for fitness in pool.map(evaluate, genomes):
            ...

The function goes to each worker once, so it may carry much, and may be a closure or come from a
script or notebook. If it is a context manager, each worker enters it before the first task. Tasks
are drawn lazily and may be endless. A task whose worker is killed runs again.
"""

from collections.abc import Sequence

from sparring.arena.workers.pools import Pool, Processes, Serial
from sparring.core.errors import UsageError
from sparring.core.machine import cores


def open_pool(
    workers: int | None = None, cluster: str | None = None, *, preload: Sequence[str] = ()
) -> Pool:
    """Open a pool of workers, to use in a `with` statement.

    It has the workers of the Dask scheduler `cluster`, or else `workers` processes: one a core by
    default, or 0 for this one. Local workers import the modules of `preload` at once, while the
    caller gets ready.
    """
    if cluster is not None:
        from sparring.arena.workers.cluster import Cluster

        return Cluster(cluster)
    if workers is not None and workers < 0:
        raise UsageError(f"The number of workers cannot be {workers}.")
    return Serial() if workers == 0 else Processes(workers or cores(), preload)
