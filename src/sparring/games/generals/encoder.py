"""generals.io with the planes and the actions of our datasets, in one size for any map."""

from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal, cast

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from pydantic import Field

from sparring.core.contract import Game, State
from sparring.core.encoder import Encoder, Floats, Mask, grid_symmetries
from sparring.core.errors import UsageError
from sparring.core.options import Options
from sparring.games.generals import picture
from sparring.games.generals.engine import layout
from sparring.games.generals.learn import actions
from sparring.games.generals.learn.features.scales import ARMY_SCALE
from sparring.games.generals.learn.observer import Observer
from sparring.games.generals.maps import MIN_SIDE, competition
from sparring.games.generals.moves import Move
from sparring.games.generals.scenario import MAX_SIDE
from sparring.games.generals.state import GeneralsState
from sparring.games.generals.view import View

_LEAST_DRAWN, _MOST_DRAWN = 18, 23
"""The sides of a default map for two."""
_BOUND = 6.0
"""No plane exceeds the scaled logarithm of the largest army that fits 32 bits."""
_MARGIN = 2
_UP, _DOWN, _LEFT, _RIGHT = range(4)
_STEPS = (-1, 0), (1, 0), (0, -1), (0, 1)
_Side = Annotated[int, Field(ge=MIN_SIDE, le=MAX_SIDE)]


class GeneralsEncoder(Encoder[View, Move | None]):
    """Turns views of generals.io into planes of one size.

    That size is the one in its options, or else the game's, or else the largest default map's. A
    smaller map is padded with mountains. A larger one is seen through a window, which starts around
    the general and slides only to keep the largest army well inside it. Under the competition's
    rules, it has the actions that build.
    """

    class Options(Options):
        planes: Literal["basic", "full", "kit"] = Field(
            "basic", description="The set of planes: full adds a memory, and kit beliefs and plans."
        )
        width: _Side | None = Field(None, description="Columns observed. Give None for the map's.")
        height: _Side | None = Field(None, description="Rows observed. Give None for the map's.")

    bounds = -_BOUND, _BOUND
    game_defaults: ClassVar[Mapping[str, object]] = {"width": 20, "height": 20}
    opponent = "metrics"
    truncations = ("length cap",)
    render_fps = 8
    vector_env = "sparring.games.generals.vector_env:GeneralsVector"

    def __init__(self, game: Game[View, Move | None], seat: int) -> None:
        super().__init__(game, seat)
        given = self.options.model_dump(include={"height", "width"}, exclude_unset=True)
        rules: Any = game.options
        self._builds = rules.rules == "competition"
        self._observer = Observer(self.options.planes, self._builds)
        largest = max(competition.SIDES) if self._builds else _MOST_DRAWN
        self._rows: int | None = given.get("height", rules.height or largest)
        self._columns: int | None = given.get("width", rules.width or largest)
        self._pads_small_maps = bool(given) or not (rules.height and rules.width)
        self._view: View | None = None
        self._corner: tuple[int, int] | None = None

    @cached_property
    def shape(self) -> tuple[int, ...]:  # type: ignore[override]
        if not (self._rows and self._columns):
            raise UsageError("An environment needs generated maps of one width and height.")
        return len(self._observer.plane_names), self._rows, self._columns

    @cached_property
    def actions(self) -> int:  # type: ignore[override]
        return actions.count(self.shape[-2], self.shape[-1], self._builds)

    def observe(self, view: View) -> Floats:
        self._see(view)
        return self._observer.planes()[:, *self._window]

    def fit(self, tiles: NDArray[Any]) -> Floats:
        """Planes shaped like the map, padded with zeros and cut as the last observation was."""
        out = np.zeros((*tiles.shape[:-2], *self._padded_size), np.float32)
        out[..., : tiles.shape[-2], : tiles.shape[-1]] = tiles
        return out[..., *self._window]

    def mask(self, view: View) -> Mask:
        """No move leaves the window, as none left the maps that the policy knows."""
        self._see(view)
        mask, (height, width) = self._observer.mask(wait=True), self._padded_size
        if self._size == self._padded_size:
            return mask
        moves, builds = _parts(mask, height, width)
        moves, builds = moves[self._window], builds[:, *self._window]
        if self._size[0] < height:
            moves[0, :, :, _UP] = moves[-1, :, :, _DOWN] = False
        if self._size[1] < width:
            moves[:, 0, :, _LEFT] = moves[:, -1, :, _RIGHT] = False
        return np.concatenate((moves, builds, [True]), axis=None)

    def action(self, view: View, move: Move | None) -> int:
        """A move from outside the window, or out of it, counts as waiting."""
        self._see(view)
        (rows, columns), (down, right) = self._size, self._window
        on_map = actions.from_move(move, view.width, view.height, self._builds)
        sizes = (view.height, view.width), (rows, columns)
        action = self._renumbered(on_map, *sizes, -down.start, -right.start)
        leaves = self._size != self._padded_size and not self.mask(view)[action]
        return actions.count(rows, columns, self._builds) - 1 if leaves else action

    def move(self, view: View, action: int) -> Move | None:
        self._see(view)
        (rows, columns), (down, right) = self._size, self._window
        sizes = (rows, columns), (view.height, view.width)
        on_map = self._renumbered(int(action), *sizes, down.start, right.start)
        return actions.to_move(on_map, view.width, view.height, self._builds)

    def _renumbered(
        self, action: int, old: tuple[int, int], new: tuple[int, int], down: int, right: int
    ) -> int:
        """On a grid of another size, with its tile shifted. If that is off it, waiting."""
        tile, kind = divmod(action, actions.PER_TILE)
        if builds := self._builds and tile >= old[0] * old[1]:
            tile = action - actions.PER_TILE * old[0] * old[1]
        row, column = tile // old[1] + down, tile % old[1] + right
        if not (0 <= tile < old[0] * old[1] and 0 <= row < new[0] and 0 <= column < new[1]):
            return actions.count(*new, self._builds) - 1
        tile = int(row * new[1] + column)
        return (
            actions.PER_TILE * new[0] * new[1] + tile if builds else actions.PER_TILE * tile + kind
        )

    def symmetries(
        self, observation: Floats, policy: NDArray[Any]
    ) -> list[tuple[Floats, NDArray[Any]]]:
        rows, columns = observation.shape[-2:]
        moves, builds = _parts(policy, rows, columns)
        examples = []
        for transform, order in grid_symmetries(rows, columns, _STEPS):
            turned = transform(moves.transpose(2, 3, 0, 1)[:, order]).transpose(2, 3, 0, 1)
            parts = turned, transform(builds), policy[actions.WAIT :]
            examples.append((transform(observation), np.concatenate(parts, axis=None)))
        return examples

    def critic_features(self, state: State[View, Move | None]) -> Floats:
        """The planes `enemy_army`, `enemy_land` and `enemy_general`, without the fog."""
        self._see(view := state.view(self.seat))
        board = cast(GeneralsState, state).board
        land = np.isin(board.owner, np.flatnonzero(view.teams != view.teams[self.seat]))
        generals = np.isin(np.arange(land.size), board.generals).reshape(land.shape)
        army = np.log1p(np.maximum(board.army, 0)) / ARMY_SCALE
        return self.fit(np.array([army * land, land, generals & land]))

    def render(self, view: View) -> Image.Image:
        return picture.draw(view)

    def _see(self, view: View) -> None:
        if view is self._view or view == self._view:
            return
        self._view, sides = view, (view.height, view.width)
        rows, columns = self._rows or view.height, self._columns or view.width
        if min(sides) < _LEAST_DRAWN and not self._pads_small_maps:
            rows, columns = sides
        height, width = self._padded_size = max(view.height, rows), max(view.width, columns)
        self._observer.see(_padded(view, height, width))

        top = left = 0
        if (rows, columns) != (height, width):
            row, column = divmod(int(np.where(view.mine, view.army, -1).argmax()), view.width)
            top, left = self._corner or (row - rows // 2, column - columns // 2)
            top, left = _slide(top, rows, row, height), _slide(left, columns, column, width)
        self._size, self._corner = (rows, columns), (top, left)
        self._window = np.s_[top : top + rows, left : left + columns]


def _parts(values: NDArray[Any], rows: int, columns: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """Of a value an action: (rows, columns, 2, 4) for the moves, and 0 or 1 planes of builds."""
    first_build = actions.PER_TILE * rows * columns
    moves, builds = values[:first_build], values[first_build : actions.WAIT]
    return moves.reshape(rows, columns, 2, 4), builds.reshape(-1, rows, columns)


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
