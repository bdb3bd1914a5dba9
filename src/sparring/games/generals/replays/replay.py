"""One recorded game, whatever file it came from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparring.core.errors import SparringError
from sparring.games.generals.scenario import Scenario

PLAYER, SOURCE, TARGET, HALF, TURN = range(5)
"""The columns of `Replay.moves`."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Replay:
    """A starting position and what the players did. The result is found by playing it back.

    Making one checks it, and raises `SparringError` with the cause. Lists of rows serve for
    `moves` and `afks`.
    """

    scenario: Scenario
    names: Sequence[str]
    moves: NDArray[np.int32]
    """Shaped (moves, 5): player, source, target, half, and the half-turn it was queued in."""
    afks: NDArray[np.int32] = field(default_factory=lambda: np.empty((0, 2), np.int32))
    """Shaped (entries, 2): player and half-turn. The first kills, a second gives up the land."""
    id: str = ""
    stars: Sequence[float | None] | None = None
    title: str | None = None
    """Of a custom map."""
    extras: Mapping[str, Any] = field(default_factory=dict)
    """What has no effect on play, such as `chat` and `pings`, by the game's own names."""
    file: str = ""
    """Where it was read from. A file in an archive is `games.zip/name.gior`."""

    def __post_init__(self) -> None:
        players = self.scenario.players
        for what, values in (("names", self.names), ("star ratings", self.stars)):
            if values is not None and len(values) != players:
                raise SparringError(f"There are {len(values)} {what} for {players} generals.")
        for name, what, columns in (("moves", "A move", 5), ("afks", "An AFK entry", 2)):
            rows = np.ascontiguousarray(getattr(self, name), np.int32)
            if rows.size and rows.shape[1:] != (columns,):
                raise SparringError(f"{what} must be a row of {columns} numbers.")
            rows = rows.reshape(-1, columns)
            object.__setattr__(self, name, rows)
            actors = rows[:, PLAYER].view(np.uint32)  # A negative number becomes a huge one.
            if len(rows) and actors.max() >= players:
                stranger = rows[actors.argmax(), PLAYER]
                raise SparringError(f"{what} is by player {stranger}, in a game of {players}.")
