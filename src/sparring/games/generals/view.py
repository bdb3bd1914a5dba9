"""What one player knows at one moment."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparring.core.kernels import array, called_with, kernel
from sparring.games.generals.engine import layout
from sparring.games.generals.engine.castles import can_build, price
from sparring.games.generals.engine.layout import NOWHERE, Buffer, Ints, ViewPlanes
from sparring.games.generals.engine.order import acceptable
from sparring.games.generals.engine.tiles import neighbour
from sparring.games.generals.moves import Move
from sparring.games.generals.scenario import Modifier
from sparring.games.generals.snapshot import Snapshot

Mask = NDArray[np.bool_]


class View(Snapshot[ViewPlanes]):
    """A player's picture of the board. Its arrays are read-only, and shaped (height, width).

    A move names tiles by their flat index, so `view.army.flat[move.source]` is the moving stack.
    """

    NEUTRAL, MOUNTAIN = layout.NEUTRAL, layout.MOUNTAIN
    FOG, FOG_OBSTACLE = layout.FOG, layout.FOG_OBSTACLE
    LOOKOUT, OBSERVATORY = layout.LOOKOUT, layout.OBSERVATORY
    _open = staticmethod(layout.view_planes)

    def __init__(self, buffer: Buffer) -> None:
        self._buffer = buffer

    def __eq__(self, other: object) -> bool:
        return isinstance(other, View) and np.array_equal(self._buffer, other._buffer)

    def __hash__(self) -> int:
        return hash(self._buffer.tobytes())

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (bytearray(self._buffer),)  # Several times as fast as an array.

    @property
    def player(self) -> int:
        """The player whose view this is."""
        return int(self._planes.head["player"])

    @property
    def modifiers(self) -> frozenset[Modifier]:
        """The optional rules that are in force."""
        rules = int(self._planes.head["rules"])
        return frozenset(modifier for modifier in Modifier if rules >> modifier & 1)

    @property
    def mine(self) -> Mask:
        """The mask of the player's own tiles."""
        mask: Mask = self.owner == self.player
        return mask

    @property
    def visible(self) -> Mask:
        """The mask of the tiles in sight."""
        mask: Mask = (self.owner != layout.FOG) & (self.owner != layout.FOG_OBSTACLE)
        return mask

    @property
    def swamps(self) -> Mask:
        """The mask of swamps."""
        return self._labelled(layout.SWAMP)

    @property
    def deserts(self) -> Mask:
        """The mask of deserts."""
        return self._labelled(layout.DESERT)

    @property
    def lights(self) -> Mask:
        """The mask of lit tiles."""
        return self._labelled(layout.LIGHT)

    def legal_mask(self) -> Mask:
        """Shaped (height, width, 4): whether each tile can move up, down, left and right."""
        mask: Mask = self._targets().reshape(self.height, self.width, 4) != NOWHERE
        return mask

    def build_mask(self) -> Mask:
        """Where the player can build a castle now: nowhere, under the classic rules."""
        mask = np.zeros(len(self._planes.owner), np.bool_)
        _mark_builds(self._buffer, mask)
        return self._grid(mask)

    def build_prices(self) -> Ints:
        """What a castle on each tile would cost the player, whoever holds that tile now."""
        prices = np.zeros(len(self._planes.owner), np.int32)
        _list_prices(self._buffer, prices)
        return self._grid(prices)

    def legal_moves(self, *, halves: bool = False) -> list[Move]:
        """Each move that the rules accept; with `halves`, each half move too. Waiting is `None`.

        Builds come last.
        """
        targets = self._targets()
        slots = np.flatnonzero(targets != NOWHERE)
        moves = list(map(Move, (slots >> 2).tolist(), targets[slots].tolist()))
        if halves:
            moves += [move._replace(half=True) for move in moves]
        if self.rules == "competition":
            moves += map(Move.build, np.flatnonzero(self.build_mask()).tolist())
        return moves

    def _targets(self) -> Ints:
        targets = np.full(4 * len(self._planes.owner), NOWHERE, np.int32)
        _list_targets(self._buffer, targets)
        return targets


def _unpickled(buffer: bytearray) -> View:
    return View(np.frombuffer(buffer, np.uint8))


@called_with(array(np.uint8), array(np.int32))
@kernel
def _list_targets(buffer: Buffer, targets: Ints) -> None:
    view = layout.open_view(buffer)
    for tile in range(len(view.owner)):
        if view.owner[tile] == view.head.player:
            for direction in range(4):
                target = neighbour(view.head, tile, direction)
                if acceptable(view, view.head.player, tile, target):
                    targets[4 * tile + direction] = target


@called_with(array(np.uint8), array(np.bool_))
@kernel
def _mark_builds(buffer: Buffer, mask: Mask) -> None:
    view = layout.open_view(buffer)
    for tile in range(len(mask)):
        mask[tile] = can_build(view, view.head.player, tile)


@called_with(array(np.uint8), array(np.int32))
@kernel
def _list_prices(buffer: Buffer, prices: Ints) -> None:
    view = layout.open_view(buffer)
    for tile in range(len(prices)):
        prices[tile] = price(view, view.head.player, tile)
