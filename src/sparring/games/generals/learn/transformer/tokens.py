"""What the transformer is told of returns and of past actions, in training and in play alike."""

import numpy as np

from sparring.games.generals.engine.layout import Ints
from sparring.games.generals.engine.tiles import COLUMN_STEP, ROW_STEP
from sparring.games.generals.learn.actions import HALF, PER_TILE
from sparring.games.generals.learn.features.names import first_scalar, plane_names
from sparring.games.generals.learn.observer import Floats
from sparring.games.generals.moves import Move

KIND, PLANES = "transformer", "full"
SCALARS = first_scalar(plane_names(PLANES))
ACTIONS_INPUT = "deeds"
"""What stored models call their input of past actions."""
ACTION_SIZE = 2 * SCALARS + PER_TILE + 2
_SOURCE, _TARGET, _WAITED = map(plane_names(PLANES).index, ("last_source", "last_target", "waited"))


def returns(outcome: Floats) -> Floats:
    """The only reward comes at the end, so the return to go is 1, 0 or -1 all through a game."""
    return 2 * outcome - 1


def last_move(planes: Floats) -> Move | None:
    """The player's move of the half-turn before, if the planes show one."""
    if planes[_WAITED, 0, 0] or not planes[_SOURCE].any():
        return None
    return Move(int(planes[_SOURCE].argmax()), int(planes[_TARGET].argmax()))


def action_features(planes: Floats, actions: Ints) -> Floats:
    """For each action: the planes at both its ends, its kind, and its place. Waiting is all 0.

    A tile's number would mean nothing on another map.
    """
    count, _, height, width = planes.shape
    tile, kind = np.divmod(actions, PER_TILE)
    moved = tile < height * width
    row, column = np.divmod(tile * moved, width)
    to_row = (row + np.take(ROW_STEP, kind % HALF)) % height
    to_column = (column + np.take(COLUMN_STEP, kind % HALF)) % width
    sample = np.arange(count)
    parts = (
        planes[sample, :SCALARS, row, column],
        planes[sample, :SCALARS, to_row, to_column],
        np.eye(PER_TILE)[kind],
        np.stack([row / height, column / width], 1) - 0.5,
    )
    described: Floats = np.concatenate(parts, 1, dtype=np.float32) * moved[:, None]
    return described
