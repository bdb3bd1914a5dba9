"""Snake as planes: the whole board inside its walls, or a window that follows the head."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from sparring.core.encoder import Encoder, Floats, Mask, grid_symmetries
from sparring.core.kernels import inlined, kernel
from sparring.core.options import Options
from sparring.core.outcome import Outcome
from sparring.games.snake import engine
from sparring.games.snake.engine import Board
from sparring.games.snake.game import Snake
from sparring.games.snake.moves import MAX_SIDE, MOVES, Move
from sparring.games.snake.view import View

_STEPS = (-1, 0), (0, 1), (1, 0), (0, -1)
_PLANES = _WALL, _BODY, _HEAD, _AHEAD, _FRUIT = range(5)
_GROUND = 28, 29, 32
_COLOURS = (90, 92, 98), (20, 110, 40), (90, 90, 70), (0, 0, 0), (200, 30, 20)
"""What each plane adds to the ground."""
_PICTURE_SIDE = 384


class SnakeEncoder(Encoder[View, Move]):
    """Shows the walls, the snake and the fruit as planes.

    The actions are up, right, down and left.
    """

    class Options(Options):
        sight: int = Field(
            0,
            ge=0,
            le=MAX_SIDE,
            description="Cells seen to each side of the head. 0: the whole board.",
        )

    game: Snake
    actions = len(MOVES)
    bounds = 0, 1
    truncations = ("stalled",)
    render_fps = 10
    vector_env = "sparring.games.snake.vector_env:SnakeVector"

    _rewarded = 0

    @cached_property
    def shape(self) -> tuple[int, ...]:  # type: ignore[override]
        return _shape(self.game.options.width, self.game.options.height, self.options.sight)

    def observe(self, view: View) -> Floats:
        planes: Floats = observations(view._board[None], self.options.sight)[0]
        return planes

    @classmethod
    def observe_batch(cls, encoders: Sequence[Self], views: Sequence[View]) -> tuple[Floats, Mask]:
        boards = np.array([view._board for view in views])
        return observations(boards, encoders[0].options.sight), MASKS[boards[:, engine.HEADING]]

    def mask(self, view: View) -> Mask:
        return MASKS[view.heading].copy()  # type: ignore[no-any-return]

    def action(self, view: View, move: Move) -> int:
        return int(move)

    def move(self, view: View, action: int) -> Move:
        return MOVES[action]

    def reward(self, view: View, outcome: Outcome | None) -> float:
        eaten, self._rewarded = view.score - self._rewarded, view.score
        return eaten - (outcome is not None and outcome.scores[0] == 0)

    def symmetries(
        self, observation: Floats, policy: NDArray[Any]
    ) -> list[tuple[Floats, NDArray[Any]]]:
        found = grid_symmetries(observation.shape[-2], observation.shape[-1], _STEPS)
        return [(transform(observation), policy[order]) for transform, order in found]

    def render(self, view: View) -> NDArray[np.uint8]:
        planes = observations(view._board[None], 0)[0]
        planes[_BODY] += 0.5 * (planes[_BODY] > 0) * (1 - planes[_BODY])
        pixels = np.tensordot(planes, _COLOURS, (0, 0)) + _GROUND
        cell = max(4, _PICTURE_SIDE // max(planes.shape[1:]))
        return pixels.astype(np.uint8).repeat(cell, 0).repeat(cell, 1)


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
        rows, columns = planes.shape[1:]
        for y in range(rows):
            walls = planes[_WALL, y]
            if 0 <= top + y < height:
                walls[: max(0, -left)] = walls[min(width - left, columns) :] = 1
            else:
                walls[:] = 1
        for index in range(board[engine.LENGTH]):
            cell = engine.segment(board, index)
            y, x = engine.row(board, cell) - top, engine.column(board, cell) - left
            if 0 <= y < rows and 0 <= x < columns:
                planes[_BODY, y, x] = min(engine.stay(board, cell) * share, np.float32(1))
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
