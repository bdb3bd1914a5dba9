"""Snake on `Batch`."""

import numpy as np
from numpy.typing import NDArray

from sparring.envs.codec import Floats, Mask
from sparring.envs.codecs.snake import MASKS, observations
from sparring.envs.vector.base import Vector
from sparring.games.snake.batch import Batch
from sparring.games.snake.view import View


class SnakeVector(Vector):
    def __init__(
        self, game: str, num_envs: int, render_mode: str | None = None, **settings: object
    ) -> None:
        super().__init__(game, num_envs, render_mode, settings)

    def _begin(self, seed: int) -> None:
        rules = self._task.rules
        self._batch = Batch(self.num_envs, width=rules.width, height=rules.height, seed=seed)

    def _advance(self, actions: NDArray[np.int64]) -> tuple[Floats, Mask, Mask]:
        batch = self._batch
        ended = batch.done.copy()
        batch.step(actions)
        batch.reset(ended)
        return batch.reward, batch.done, batch.truncated

    def _observe(self) -> tuple[Floats, Mask]:
        planes = observations(self._batch._boards, self._task.options.sight)
        return planes, MASKS[self._batch.heading]

    def _view(self, index: int) -> View:
        return self._batch.view(index)
