"""Connect 4 as two planes: one's own stones, and the opponent's."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from sparring.core.encoder import Encoder, Floats, Mask
from sparring.games.connect4.game import Connect4
from sparring.games.connect4.position import Position

_CELL, _FRAME = 56, "#1c4f9c"
_STONES = {None: "#f4f4f2", 0: "#d4500f", 1: "#f2d53c"}


class Connect4Encoder(Encoder[Position, int]):
    """An action is a column, from 0."""

    game: Connect4
    bounds = 0, 1
    game_defaults: ClassVar[Mapping[str, object]] = {"opening": 0}

    @cached_property
    def shape(self) -> tuple[int, ...]:  # type: ignore[override]
        return 2, self.game.options.height, self.game.options.width

    @cached_property
    def actions(self) -> int:  # type: ignore[override]
        return self.game.options.width

    def observe(self, view: Position) -> Floats:
        grid = np.array(view.grid, object)
        return np.array([grid == self.seat, grid == 1 - self.seat], np.float32)

    def mask(self, view: Position) -> Mask:
        return np.array([cell is None for cell in view.grid[0]])

    def action(self, view: Position, move: int) -> int:
        return move - 1

    def move(self, view: Position, action: int) -> int:
        return int(action) + 1

    def symmetries(
        self, observation: Floats, policy: NDArray[Any]
    ) -> list[tuple[Floats, NDArray[Any]]]:
        return [(observation, policy), (observation[..., ::-1].copy(), policy[::-1].copy())]

    def render(self, view: Position) -> Image.Image:
        image = Image.new("RGB", (_CELL * view.width, _CELL * view.height), _FRAME)
        pen = ImageDraw.Draw(image)
        for y, row in enumerate(view.grid):
            for x, player in enumerate(row):
                pen.circle(((x + 0.5) * _CELL, (y + 0.5) * _CELL), 0.41 * _CELL, _STONES[player])
        return image
