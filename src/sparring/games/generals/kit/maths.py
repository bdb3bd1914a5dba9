"""Probabilities and random numbers."""

import math

from sparring.core.kernels import inlined
from sparring.games.generals.kit.state import State


@inlined
def sigmoid(edge: float) -> float:
    """Close to the logistic function, and cheaper."""
    edge += 0.08 * edge * abs(edge) * abs(edge)
    return 0.5 + 0.5 * edge / math.sqrt(4.0 + edge * edge)


@inlined
def clamp(value: float, low: float, high: float) -> float:
    return min(high, max(low, value))


@inlined
def uniform(state: State) -> float:
    """Uniform in [0, 1), from the bot's own seed."""
    state.rng = state.rng * 6364136223846793005 + 1442695040888963407
    return float(state.rng >> 33 & 0x3FFFFFFF) / 0x40000000
