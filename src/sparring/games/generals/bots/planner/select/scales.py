"""Sizes enter the ranker as logarithms or as shares, so that it serves small and large games.

Users' rankers were trained on these features: add to the end of each list, and never change one.
"""

import math

from sparring.core.kernels import inlined
from sparring.games.generals.engine.layout import Ints


@inlined
def size(amount: float) -> float:
    return 0.5 * math.log(1 + max(0.0, amount) / 2)


@inlined
def ratio(one: float, other: float) -> float:
    """From -2 to 2; near even, close to the logarithm of one over the other."""
    one, other = max(0.0, one), max(0.0, other)
    return 2 * (one - other) / (one + other + 6)


@inlined
def put(out: Ints, start: int, features: tuple[float, ...]) -> int:
    """Returns where the next features go. Numba takes at most 30 in a tuple."""
    for index in range(len(features)):
        out[start + index] = features[index]
    return start + len(features)


@inlined
def distance(steps: int) -> float:
    return min(steps, 30) / 10
