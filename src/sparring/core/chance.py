"""Random numbers for kernels, with no state to keep: each is a hash of a seed and a place."""

import numpy as np

from sparring.core.kernels import inlined


@inlined
def draw(luck: int, index: int, count: int) -> int:
    """A number below `count`, from that place in the SplitMix64 sequence of `luck`."""
    bits = np.uint64(luck) + np.uint64(index + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    bits ^= bits >> np.uint64(31)
    return int(np.int64((bits >> np.uint64(16)) * np.uint64(count) >> np.uint64(48)))
