"""Connect 4 as two planes: one's own stones, and the opponent's."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np
from gymnasium import spaces
from PIL import Image, ImageDraw

from sparring.envs.codec import Actions, Codec, Floats, Mask
from sparring.games.connect4.game import Connect4Options
from sparring.games.connect4.position import Position

_CELL, _FRAME = 56, "#1c4f9c"
_STONES = {None: "#f4f4f2", 0: "#d4500f", 1: "#f2d53c"}


class Connect4Codec(Codec[Position, int]):
    defaults: ClassVar[Mapping[str, object]] = {"opening": 0}
    frames_a_second = 2
    simultaneous = False

    def spaces(self, rules: Connect4Options) -> tuple[spaces.Box, Actions]:
        shape = 2, rules.height, rules.width
        return spaces.Box(0, 1, shape, np.float32), spaces.Discrete(rules.width)

    def observation(self) -> Floats:
        grid = np.array(self.view.grid, object)
        return np.array([grid == self.seat, grid == 1 - self.seat], np.float32)

    def mask(self) -> Mask:
        return np.array([cell is None for cell in self.view.grid[0]])

    def move(self, action: int) -> int:
        return action + 1

    def picture(self) -> Image.Image:
        image = Image.new("RGB", (_CELL * self.view.width, _CELL * self.view.height), _FRAME)
        pen = ImageDraw.Draw(image)
        for y, row in enumerate(self.view.grid):
            for x, player in enumerate(row):
                pen.circle(((x + 0.5) * _CELL, (y + 0.5) * _CELL), 0.41 * _CELL, _STONES[player])
        return image
