"""Connect 4 as two planes: one's own stones, and the opponent's."""

from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from sparring.core.encoder import Encoder, Floats, Mask
from sparring.games.connect4.game import FRAME, STONES, Connect4
from sparring.games.connect4.position import Position

_CELL = 56


class Connect4Encoder(Encoder[Position, int]):
    """Shows a player's stones and the opponent's as planes. An action is a column, from 0."""

    game: Connect4
    bounds = 0, 1
    game_defaults: ClassVar[Mapping[str, object]] = {"opening": 0}
    search = "sparring.games.connect4.learn.search:Connect4Puct"

    @cached_property
    def shape(self) -> tuple[int, ...]:  # type: ignore[override]
        return 2, self.game.options.height, self.game.options.width

    @cached_property
    def actions(self) -> int:  # type: ignore[override]
        return self.game.options.width

    def observe(self, view: Position) -> Floats:
        planes: Floats = _planes([view], [self.seat])[0]
        return planes

    @classmethod
    def observe_batch(
        cls, encoders: Sequence[Self], views: Sequence[Position]
    ) -> tuple[Floats, Mask]:
        planes = _planes(views, [encoder.seat for encoder in encoders])
        return planes, planes[:, 0, 0] + planes[:, 1, 0] == 0

    def mask(self, view: Position) -> Mask:
        return np.array([view._taken & cells != cells for cells in view._shape.columns])

    def action(self, view: Position, move: int) -> int:
        return move - 1

    def move(self, view: Position, action: int) -> int:
        return int(action) + 1

    def symmetries(
        self, observation: Floats, policy: NDArray[Any]
    ) -> list[tuple[Floats, NDArray[Any]]]:
        return [(observation, policy), (observation[..., ::-1].copy(), policy[::-1].copy())]

    def render(self, view: Position) -> Image.Image:
        image = Image.new("RGB", (_CELL * view.width, _CELL * view.height), FRAME)
        pen = ImageDraw.Draw(image)
        for y, row in enumerate(view.grid):
            for x, player in enumerate(row):
                pen.circle(((x + 0.5) * _CELL, (y + 0.5) * _CELL), 0.41 * _CELL, STONES[player][1])
        return image


def _planes(views: Sequence[Position], seats: Sequence[int]) -> Floats:
    stones = [
        (view._mine, view._mine ^ view._taken)[:: 1 if view.to_move == seat else -1]
        for view, seat in zip(views, seats, strict=True)
    ]
    bits = _bits(views[0].height, views[0].width)
    return (np.array(stones, np.int64)[..., None, None] >> bits & 1).astype(np.float32)


@cache
def _bits(height: int, width: int) -> NDArray[np.int64]:
    """Of each cell in a bitboard, row by row from the top."""
    return np.arange(width) * (height + 1) + np.arange(height)[::-1, None]
