"""A generals.io map of any size, shown in the size that a policy was trained on."""

from typing import Annotated

import numpy as np
from pydantic import Field

from sparring.envs.codec import Floats, Mask
from sparring.games.generals.encoder import SIDE, GeneralsCodec
from sparring.games.generals.engine import layout
from sparring.games.generals.learn import actions
from sparring.games.generals.maps import MIN_SIDE
from sparring.games.generals.moves import Move
from sparring.games.generals.scenario import MAX_SIDE
from sparring.games.generals.view import View

_LEAST_DRAWN = 18
"""A map with a shorter side was asked for by its size."""
_MARGIN = 2
_UP, _DOWN, _LEFT, _RIGHT = range(4)
_Side = Annotated[int, Field(ge=MIN_SIDE, le=MAX_SIDE)]


class WindowCodec(GeneralsCodec):
    """A smaller map is padded with mountains. A larger one is seen through a window, which starts
    around the general and slides only to keep the largest army `_MARGIN` tiles inside it.
    """

    class Options(GeneralsCodec.Options):
        width: _Side | None = Field(SIDE, description="Of observations. None is the map's own.")
        height: _Side | None = Field(SIDE, description="Of observations. None is the map's own.")

    _corner: tuple[int, int] | None = None

    def see(self, view: View) -> None:
        sides, options = (view.height, view.width), self.options
        rows, columns = options.height or view.height, options.width or view.width
        if min(sides) < _LEAST_DRAWN and not options.model_fields_set & {"width", "height"}:
            rows, columns = sides
        self.view, self._size = view, (rows, columns)
        self._padded = padded = _padded(view, max(view.height, rows), max(view.width, columns))
        self._observer.see(padded)

        if not view.mine.any():
            row = column = 0
        else:
            row, column = divmod(int(np.where(view.mine, view.army, -1).argmax()), view.width)
        top, left = self._corner or (row - rows // 2, column - columns // 2)
        top, left = (
            _slide(top, rows, row, padded.height),
            _slide(left, columns, column, padded.width),
        )
        self._corner, self._window = (top, left), np.s_[top : top + rows, left : left + columns]

    def observation(self) -> Floats:
        return super().observation()[:, *self._window]

    def mask(self) -> Mask:
        """No move leaves the window, as none left the maps that the policy knows."""
        height, width = self._padded.height, self._padded.width
        moves = super().mask()[: actions.WAIT].reshape(height, width, 2, 4)[self._window]
        if self._size[0] < height:
            moves[0, :, :, _UP] = moves[-1, :, :, _DOWN] = False
        if self._size[1] < width:
            moves[:, 0, :, _LEFT] = moves[:, -1, :, _RIGHT] = False
        return np.append(moves, True)

    def move(self, action: int) -> Move | None:
        (rows, columns), view = self._size, self.view
        tile, kind = divmod(int(action), actions.PER_TILE)
        row, column = divmod(tile, columns)
        if not 0 <= row < rows:
            return None
        row, column = row + self._window[0].start, column + self._window[1].start
        if row >= view.height or column >= view.width:
            return None
        on_map = actions.PER_TILE * (row * view.width + column) + kind
        return actions.to_move(on_map, view.width, view.height)


def _slide(start: int, length: int, place: int, side: int) -> int:
    """Where a window begins, moved as little as it takes to hold `place` and stay on the map."""
    start = min(max(start, place + _MARGIN + 1 - length), place - _MARGIN)
    return min(max(start, 0), side - length)


def _padded(view: View, height: int, width: int) -> View:
    """What the player would see if mountains lay below and to the right of the map."""
    if (view.height, view.width) == (height, width):
        return view
    buffer = np.zeros(layout.view_bytes(height * width), np.uint8)
    buffer[: layout.VIEW_START] = view._buffer[: layout.VIEW_START]
    planes, on_map = layout.view_planes(buffer), np.s_[: view.height, : view.width]
    planes.head["height"], planes.head["width"] = height, width
    generals = planes.head["general"][: view.players]
    generals += np.maximum(generals, 0) // view.width * (width - view.width)

    ours = np.zeros((height + 2, width + 2), np.bool_)
    allies = np.flatnonzero(view.teams == view.teams[view.player])
    ours[1:, 1:][on_map] = np.isin(view.owner, allies)
    in_sight = np.lib.stride_tricks.sliding_window_view(ours, (3, 3)).any((2, 3))
    planes.owner[:] = np.where(in_sight, layout.MOUNTAIN, layout.FOG_OBSTACLE).ravel()
    for wide, narrow in zip(planes[1:], view._planes[1:], strict=True):
        wide.reshape(height, width)[on_map] = narrow.reshape(view.height, view.width)
    return View(buffer)
