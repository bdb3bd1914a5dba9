"""The belief model's record: the trained networks, the clues so far, and room to work."""

import functools
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sparring.games.generals.kit.belief.network import network
from sparring.games.generals.kit.belief.weights import read_weights, write_weights
from sparring.games.generals.kit.state import ROOM
from sparring.games.generals.scenario import MAX_PLAYERS, MAX_SIDE

Belief: TypeAlias = Any
Models: TypeAlias = Any

VERSION = 1
"""Of the weights file. Raise it whenever a feature changes its meaning, and train again: first
with `--simulated 0`, since no bot on the kit can play until it has weights."""
SHIPPED = Path(__file__).with_name("beliefs.npz")

TILE_FEATURES, ARMY_FEATURES = 56, 40
GENERAL, THEIRS = range(2)
"""The outputs of the tile model, as logits: their general is here; the tile is theirs."""
STACKED, AT_HOME, WINNING = range(3)
"""The outputs of the army model, as logits: two shares of their hidden army, and a chance."""
HEAT_MAPS = 6

MODELS = np.dtype(
    [("tiles", network(TILE_FEATURES, 32, 16, 2)), ("armies", network(ARMY_FEATURES, 32, 16, 3))],
    align=True,
)

PROFILE = np.dtype(
    [
        ("launch", "i4"),  # The half-turn of their first capture.
        ("run", "i4"),  # Neutral tiles that they have taken in a row,
        ("pause", "i4"),  # after this many half-turns without one.
        ("expanded_at", "i4"),
        ("first_run", "i4"),
        ("longest_run", "i4"),  # In the first cycle.
        ("contact_run", "i4"),
        ("contact_pause", "i4"),
        ("entry", "i4"),  # Where the largest of their early stacks came out of the fog.
        ("entry_weight", "f8"),
        ("sent_share", "f8"),  # The share of their hidden army that the last stack took out of it,
        ("sent_at", "i4"),  # and when.
        ("mean_sent_share", "f8"),  # That share, averaged over their stacks.
        ("action_rates", "f8", (2, 4)),  # Of late, and over a longer time.
    ],
    align=True,
)
"""What we have noticed of one enemy's ways."""

_PADDED = (MAX_SIDE + 3) * (MAX_SIDE + 1)

BELIEF = np.dtype(
    [
        ("models", MODELS),
        # Clues.
        ("profile", PROFILE, MAX_PLAYERS),
        ("first_owner", "u1", ROOM),  # 1 + the first enemy seen to hold the tile.
        ("settled", "u1", ROOM),  # It seems to have been theirs since the first cycle.
        ("vacant_at", "i4", ROOM),  # When it was last seen before any enemy had held it.
        ("evidence", "i4"),  # How much has happened since the tile model last ran.
        # Room to work.
        ("fogged", "i2", ROOM),  # The tiles that the features describe.
        ("cases", "i4"),
        ("steps", "i2", (4, ROOM)),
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
    return read_weights(path, MODELS, VERSION)
