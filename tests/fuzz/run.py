"""Feeds damaged input to our parsers, under a memory cap, and lists what was not a clear error.

NUMBA_BOUNDSCHECK=1 python -m tests.fuzz.run ROUNDS SEED [TARGET...]
"""

import contextlib
import resource
import sys
import tempfile
import traceback
import warnings
from random import Random

import psutil

from sparring import SparringError
from tests.fuzz.targets import TARGETS

HEADROOM = 1 << 30


def finds(name, rounds, seed):
    """By the place that raised, the traceback and the input."""
    sample, damage, use = TARGETS[name]()
    use(sample)
    cap = psutil.Process().memory_info().vms + HEADROOM
    resource.setrlimit(resource.RLIMIT_AS, (cap, resource.RLIM_INFINITY))
    rng, found, refused = Random(f"{name} {seed}"), {}, 0
    for _ in range(rounds):
        data = damage(sample, rng)
        try:
            use(data)
        except SparringError:
            refused += 1
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1][:2]
            found.setdefault(place, f"{traceback.format_exc(-3)}{data!r:.700}")
    print(f"{name}: {refused} of {rounds} refused, {len(found)} finds", *found.values(), sep="\n")
    return found


if __name__ == "__main__":
    rounds, seed, *names = sys.argv[1:]
    warnings.simplefilter("error", RuntimeWarning)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        sys.exit(min(1, sum(len(finds(name, int(rounds), seed)) for name in names or TARGETS)))
