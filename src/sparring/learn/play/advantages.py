"""Generalised advantage estimation (Schulman and others, 2016)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.signal import lfilter

Floats = NDArray[np.floating[Any]]


def gae(rewards: Floats | float, values: Floats, discount: float, gae_lambda: float) -> Floats:
    """Each step's advantage. `values` has one more entry, for where the last step led."""
    errors = rewards + discount * values[1:] - values[:-1]
    advantages: Floats = lfilter([1], [1, -discount * gae_lambda], errors[::-1])[::-1]
    return advantages
