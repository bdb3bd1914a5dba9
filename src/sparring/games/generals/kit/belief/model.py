"""The belief model's record: the trained networks, the clues so far, and room to work."""

import contextlib
import functools
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sparring.games.generals.kit.belief.network import network
from sparring.games.generals.kit.belief.weights import (
    Arrays,
    add_inputs,
    read_weights,
    write_weights,
)
from sparring.games.generals.kit.state import ROOM
from sparring.games.generals.scenario import MAX_SIDE

Belief: TypeAlias = Any
Models: TypeAlias = Any

VERSION = 2
"""Of the weights file. Users' files must still open: add features, and never change one."""
SHIPPED = Path(__file__).with_name("beliefs.npz")

TILE_FEATURES, ARMY_FEATURES = 64, 48
GENERAL, THEIRS = range(2)
"""The outputs of the tile model, as logits: their general is here; the tile is theirs."""
STACKED, AT_HOME, WINNING = range(3)
"""The outputs of the army model, as logits: two shares of their hidden army, and a chance."""
HEAT_MAPS = 6

MODELS = np.dtype(
    [("tiles", network(TILE_FEATURES, 32, 16, 2)), ("armies", network(ARMY_FEATURES, 32, 16, 3))],
    align=True,
)

_PADDED = (MAX_SIDE + 3) * (MAX_SIDE + 1)

BELIEF = np.dtype(
    [
        ("models", MODELS),
        # Clues.
        ("first_owner", "u1", ROOM),  # 1 + the first enemy seen to hold the tile.
        ("settled", "u1", ROOM),  # It seems to have been theirs since the first cycle.
        ("vacant_at", "i4", ROOM),  # When it was last seen before any enemy had held it.
        ("evidence", "i4"),  # How much has happened since the tile model last ran.
        # Room to work.
        ("fogged", "i2", ROOM),  # The tiles that the features describe.
        ("cases", "i4"),
        ("steps", "i2", (5, ROOM)),
        ("nearer", "f4", (2, 64)),
        ("heat", "f4", (HEAT_MAPS + 2, _PADDED)),
        ("values", "f4", (TILE_FEATURES, ROOM)),
        ("spare", "f4", (TILE_FEATURES, ROOM)),
    ],
    align=True,
)


def new_belief(models: Models | None = None) -> NDArray[np.void]:
    """An array of one, for one game, with the shipped models unless others are given."""
    beliefs = np.zeros(1, BELIEF)
    beliefs["models"] = _shipped() if models is None else models
    return beliefs


@functools.cache
def _shipped() -> Models:
    return load(SHIPPED)


def save(models: Models, path: Path) -> None:
    write_weights(models, path, VERSION)


def load(path: Path) -> Models:
    """Bots ask before every game, so the same content is unpacked only once."""
    content = None
    with contextlib.suppress(OSError):  # Unpacking says what is wrong.
        content = path.read_bytes()
    return _unpacked(path, content).copy()


@functools.lru_cache(maxsize=8)
def _unpacked(path: Path, content: bytes | None) -> Models:
    return read_weights(path, MODELS, VERSION, _from_version_1)


def _from_version_1(arrays: Arrays) -> None:
    add_inputs(arrays, "tiles", {26: 2, 56: 6}, 0)
    add_inputs(arrays, "armies", {40: 8}, 0)
