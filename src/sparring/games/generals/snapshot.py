"""What a `Board` and a `View` both have: the tiles, the scoreboard, and their form as text."""

from collections.abc import Callable
from functools import cached_property
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from sparring.games.generals.engine import layout
from sparring.games.generals.engine.layout import Buffer, Ints, Planes, ViewPlanes
from sparring.games.generals.scenario import Rules

PlanesT = TypeVar("PlanesT", Planes, ViewPlanes)

SYMBOLS = {
    layout.NEUTRAL: ".",
    layout.MOUNTAIN: "#",
    layout.FOG: "?",
    layout.FOG_OBSTACLE: "%",
    layout.LOOKOUT: "^",
    layout.OBSERVATORY: "@",
}
SUFFIXES = {
    "c": ("cities", layout.CITY),
    "~": ("swamps", layout.SWAMP),
    ":": ("deserts", layout.DESERT),
    "*": ("lights", layout.LIGHT),
}


class Snapshot(Generic[PlanesT]):
    """Its arrays are read-only. Those by tile are shaped (height, width)."""

    _buffer: Buffer
    _open: Callable[[Buffer], PlanesT]

    def __str__(self) -> str:
        words, width = self._words(), self.width
        widths = [max(map(len, words[column::width])) for column in range(width)]
        rows = (words[start : start + width] for start in range(0, len(words), width))
        return "\n".join(" ".join(map(str.ljust, row, widths)).rstrip() for row in rows)

    def _repr_html_(self) -> str:
        from sparring.core.notebook import image_html
        from sparring.core.registry import resolve

        return image_html(resolve("sparring.games.generals.picture:draw")(self))

    def _words(self) -> list[str]:
        planes = self._planes
        return list(map(_word, planes.owner.tolist(), planes.army.tolist(), planes.labels.tolist()))

    @cached_property
    def _planes(self) -> PlanesT:
        frozen = self._buffer.view()
        frozen.flags.writeable = False
        return self._open(frozen)

    def _grid(self, plane: Ints) -> Ints:
        return plane.reshape(self.height, self.width)

    def _labelled(self, label: int) -> NDArray[np.bool_]:
        mask: NDArray[np.bool_] = self._grid(self._planes.labels) & label != 0
        return mask

    def _by_player(self, field: str) -> Ints:
        values: Ints = self._planes.head[field][: self.players]
        return values

    @property
    def width(self) -> int:
        """The number of columns."""
        return int(self._planes.head["width"])

    @property
    def height(self) -> int:
        """The number of rows."""
        return int(self._planes.head["height"])

    @property
    def players(self) -> int:
        """The number of players, living or dead."""
        return int(self._planes.head["players"])

    @property
    def rules(self) -> Rules:
        """The rule set: `classic` or `competition`."""
        return "competition" if self._planes.head["rules"] & layout.COMPETITION else "classic"

    @property
    def turn(self) -> int:
        """Half-turns played so far."""
        return int(self._planes.head["turn"])

    @property
    def army(self) -> Ints:
        """The army on each tile, shaped (height, width). It is 0 in fog."""
        return self._grid(self._planes.army)

    @property
    def owner(self) -> Ints:
        """For each tile, a player's number, or one of the negative constants of `View`."""
        return self._grid(self._planes.owner)

    @property
    def cities(self) -> NDArray[np.bool_]:
        """The mask of cities and castles in sight. One in fog looks like a mountain in fog."""
        return self._labelled(layout.CITY)

    @property
    def generals(self) -> Ints:
        """For each player, the general's tile, or -1 if it is gone or out of sight."""
        return self._by_player("general")

    @property
    def total_land(self) -> Ints:
        """Each player's number of tiles, fog included. In a view it is -1 under Silent War."""
        return self._by_player("land")

    @property
    def total_army(self) -> Ints:
        """Each player's whole army, fog included. In a view it is -1 under Silent War."""
        return self._by_player("army")

    @property
    def alive(self) -> NDArray[np.bool_]:
        """For each player, whether they are still in the game."""
        return self._by_player("alive").view(np.bool_)

    @property
    def teams(self) -> Ints:
        """For each player, their team, counted from 0. Without allies, each player is a team."""
        return self._by_player("team")


def _word(owner: int, army: int, labels: int) -> str:
    if owner >= 0:
        word = f"{chr(ord('A' if labels & layout.GENERAL else 'a') + owner)}{army}"
    else:
        word = str(army) if army or labels & layout.CITY else SYMBOLS[owner]
    return word + "".join(suffix for suffix, (_, bit) in SUFFIXES.items() if labels & bit)
