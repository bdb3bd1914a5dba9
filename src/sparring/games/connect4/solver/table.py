"""The transposition table: bounds on the scores of positions that were searched.

A bucket is one cache line of eight entries. From the top, an entry holds the part of a key's hash
that the bucket's number does not, and then six bits each for the work that it saves, a lower bound
and an upper bound. The hash is one-to-one, so no position is ever taken for another. An entry of
zeros says nothing, whichever key it seems to match.
"""

import contextlib
import mmap
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sparring.core.bits import trailing_zeros
from sparring.core.errors import SparringError
from sparring.core.kernels import inlined
from sparring.games.connect4.solver.simd import highest, load_eight, occupied, store_eight

Table: TypeAlias = NDArray[np.int64]

INFINITY = 32
"""Greater than any score."""
MIN_BUCKET_BITS = 18
"""With `2 ** MIN_BUCKET_BITS` buckets, the rest of even a 64-bit hash fits in an entry."""
MIN_MB = 64 << MIN_BUCKET_BITS >> 20
_CHECK = -1 << MIN_BUCKET_BITS
_HUGE_PAGE = 2 << 20


def allocate(buckets: int) -> Table:
    """Zeros, on huge pages where the system gives them."""
    size = 64 * buckets
    private: dict[str, Any] = {"flags": mmap.MAP_PRIVATE} if hasattr(mmap, "MAP_PRIVATE") else {}
    try:
        memory = mmap.mmap(-1, size + _HUGE_PAGE, **private)
    except (OSError, OverflowError):
        raise SparringError(f"There is no room for a table of {size >> 20:,} MB.") from None
    with contextlib.suppress(AttributeError, OSError):
        memory.madvise(mmap.MADV_HUGEPAGE)
    raw = np.frombuffer(memory, np.uint8)
    start = -raw.ctypes.data % _HUGE_PAGE
    return raw[start : start + size].view(np.int64)


@inlined
def look_up(table: Table, bucket: int, check: int) -> int:
    """The entry, or 0."""
    entries = load_eight(table, bucket)
    slots = occupied((entries & _CHECK) == check)
    entry: int = table[bucket + (trailing_zeros(slots) & 7)]
    return entry if slots else 0


@inlined
def lower_bound(entry: Any) -> Any:
    return (entry >> 6 & 63) - INFINITY


@inlined
def upper_bound(entry: Any) -> Any:
    return INFINITY - (entry & 63)


@inlined
def insert(table: Table, bucket: int, check: int, lower: int, upper: int, work: int) -> None:
    """Narrow the position's entry, or else take the place of the one that saves the least work."""
    entries = load_eight(table, bucket)
    slots = occupied((entries & _CHECK) == check)
    if slots:
        old = table[bucket + trailing_zeros(slots)]
        lower, upper = max(lower, lower_bound(old)), min(upper, upper_bound(old))
        work = max(work, old >> 12 & 63)
    else:
        cheapness = ~entries >> 12 & 63
        cheapest = highest(cheapness)
        slots = occupied(cheapness == cheapest)
        if cheapest < 63 and check >> 48 & 1:  # Entries age, or old ones would crowd out the new.
            store_eight(table, bucket, entries - (1 << 12))
    table[bucket + trailing_zeros(slots)] = (
        check | work << 12 | (INFINITY + lower) << 6 | (INFINITY - upper)
    )
