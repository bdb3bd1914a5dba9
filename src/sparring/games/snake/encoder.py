"""Snake as planes: the whole board inside its walls, or a window that follows the head."""

import numpy as np
from gymnasium import spaces
from PIL import Image
from pydantic import Field

from sparring.core.kernels import inlined, kernel
from sparring.core.options import Options
from sparring.core.outcome import Outcome
from sparring.envs.codec import Actions, Codec, Floats, Mask
from sparring.games.snake import engine
from sparring.games.snake.engine import Board
from sparring.games.snake.game import MAX_SIDE, SnakeOptions
from sparring.games.snake.moves import MOVES, Move
from sparring.games.snake.view import View

_PLANES = _WALL, _BODY, _HEAD, _AHEAD, _FRUIT = range(5)
_GROUND = 28, 29, 32
_COLOURS = (90, 92, 98), (20, 110, 40), (90, 90, 70), (0, 0, 0), (200, 30, 20)
"""What each plane adds to the ground."""
_PICTURE_SIDE = 384


class SnakeCodec(Codec[View, Move]):
    class Options(Options):
        sight: int = Field(
            0, ge=0, le=MAX_SIDE, description="Cells seen to each side of the head. 0 is all."
        )

    frames_a_second = 10
    cut_short = "stalled"

    _paid = 0

    def spaces(self, rules: SnakeOptions) -> tuple[spaces.Box, Actions]:
        shape = _shape(rules.width, rules.height, self.options.sight)
        return spaces.Box(0, 1, shape, np.float32), spaces.Discrete(len(MOVES))

    def observation(self) -> Floats:
        planes: Floats = observations(self.view._board[None], self.options.sight)[0]
        return planes

    def mask(self) -> Mask:
        return MASKS[self.view.heading].copy()  # type: ignore[no-any-return]

    def move(self, action: int) -> Move:
        return MOVES[action]

    def reward(self, outcome: Outcome | None) -> float:
        eaten, self._paid = self.view.score - self._paid, self.view.score
        return eaten - (outcome is not None and outcome.scores[0] == 0)

    def picture(self) -> Image.Image:
        planes = observations(self.view._board[None], 0)[0]
        planes[_BODY] += 0.5 * (planes[_BODY] > 0) * (1 - planes[_BODY])
        pixels = np.tensordot(planes, _COLOURS, (0, 0)) + _GROUND
        cell = max(4, _PICTURE_SIDE // max(planes.shape[1:]))
        return Image.fromarray(pixels.astype(np.uint8).repeat(cell, 0).repeat(cell, 1))


MASKS: Mask = np.arange(4)[:, None] ^ 2 != np.arange(4)
"""By heading. Reversing is left out, as it only keeps the heading. Fatal moves are not."""


def observations(boards: Board, sight: int) -> Floats:
    width, height = boards.item(0, engine.WIDTH), boards.item(0, engine.HEIGHT)
    out = np.zeros((len(boards), *_shape(width, height, sight)), np.float32)
    _paint(boards, sight, out)
    return out


def _shape(width: int, height: int, sight: int) -> tuple[int, int, int]:
    rows, columns = (2 * sight + 1,) * 2 if sight else (height + 2, width + 2)
    return len(_PLANES), rows, columns


@kernel
def _paint(boards: Board, sight: int, out: Floats) -> None:
    for game in range(len(boards)):
        board, planes = boards[game], out[game]
        width, height, head = board[engine.WIDTH], board[engine.HEIGHT], board[engine.HEAD]
        row, column = engine.row(board, head), engine.column(board, head)
        top, left = (row - sight, column - sight) if sight else (-1, -1)
        share = np.float32(1 / board[engine.LENGTH])
        for y in range(planes.shape[1]):
            for x in range(planes.shape[2]):
                if 0 <= top + y < height and 0 <= left + x < width:
                    stay = engine.stay(board, (top + y) * width + left + x)
                    planes[_BODY, y, x] = min(stay * share, np.float32(1))
                else:
                    planes[_WALL, y, x] = 1
        row, column, heading = row - top, column - left, board[engine.HEADING]
        down = (heading == engine.DOWN) - (heading == engine.UP)
        right = (heading == engine.RIGHT) - (heading == engine.LEFT)
        _mark(planes[_HEAD], row, column)
        _mark(planes[_AHEAD], row + down, column + right)
        fruit = board[engine.FRUIT]
        if fruit != engine.NOWHERE:
            _mark(
                planes[_FRUIT], engine.row(board, fruit) - top, engine.column(board, fruit) - left
            )


@inlined
def _mark(plane: Floats, row: int, column: int) -> None:
    """What lies outside the window is marked on its nearest edge."""
    plane[min(max(row, 0), plane.shape[0] - 1), min(max(column, 0), plane.shape[1] - 1)] = 1
