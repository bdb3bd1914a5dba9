"""How armies and distances are brought to a size that suits a net."""

import math

import numpy as np

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.engine.layout import Ints

ARMY_SCALE = 4.0
"""An army is shown as `log(1 + army) / ARMY_SCALE`."""
UNIT = 32
"""The kit's features are kept as whole numbers of one byte, of which so many make 1."""

_TABLED = 1024
_ARMIES = np.arange(-_TABLED, _TABLED)
_LOGS = (np.sign(_ARMIES) * np.log1p(abs(_ARMIES)) / ARMY_SCALE).astype(np.float32)


@inlined
def log_army(army: int) -> float:
    """Signed."""
    if -_TABLED <= army < _TABLED:
        return _LOGS[np.uint64(army + _TABLED)]  # type: ignore[no-any-return]
    return np.float32(math.copysign(math.log1p(abs(army)) / ARMY_SCALE, army))  # type: ignore[return-value]


@kernel
def log_armies(armies: Ints, out: Ints) -> None:
    """Most planes are all 0, or all within the table."""
    least = most = np.int32(0)
    for tile in range(len(out)):
        least, most = min(least, armies[tile]), max(most, armies[tile])
    if least == most:
        for tile in range(len(out)):
            out[tile] = 0
    elif least >= -_TABLED and most < _TABLED:
        for tile in range(len(out)):
            out[tile] = _LOGS[np.uint64(armies[tile] + _TABLED)]
    else:
        for tile in range(len(out)):
            out[tile] = log_army(armies[tile])


@inlined
def lead(ours: float, theirs: float) -> float:
    return max(-2.0, min(2.0, 2 * math.log((max(ours, 0) + 1) / (max(theirs, 0) + 1))))


@inlined
def byte(value: float) -> int:
    return int(max(-127.0, min(127.0, UNIT * value)) + 128.5) - 128


@inlined
def army_byte(army: float) -> int:
    """Twice as fine as `log_army`."""
    return byte(2 * log_army(int(army + math.copysign(0.5, army))))
