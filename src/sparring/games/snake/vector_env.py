"""Snake on `Batch`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparring.core.encoder import Floats, Mask
from sparring.core.registry import GameName
from sparring.core.seeds import derive
from sparring.envs.vector import Infos, Rows, Vector, columns
from sparring.games.snake import engine
from sparring.games.snake.batch import Batch
from sparring.games.snake.encoder import MASKS, observations
from sparring.games.snake.state import ENDS
from sparring.games.snake.view import View


class SnakeVector(Vector):
    def __init__(
        self,
        game: GameName,
        num_envs: int,
        opponent: object = None,
        seat: int | None = None,
        **settings: Any,
    ) -> None:
        super().__init__(game, num_envs, **settings)
        self._task.opponents(opponent, seat)
        size = self._task.game.options
        self._batch = Batch(num_envs, width=size.width, height=size.height)

    def _start(self, rows: Rows) -> None:
        # The same number as `integers(2**63)`, at a fraction of the cost.
        seeds = (self._generators[row][0].bit_generator.random_raw() >> 1 for row in rows.tolist())
        self._batch._start(rows, [derive(derive(seed, "position"), "luck") for seed in seeds])

    def _advance(self, actions: NDArray[np.int64], playing: Mask) -> tuple[Floats, Mask, Mask]:
        batch = self._batch
        batch.step(actions)
        return batch.reward, batch.done, batch.truncated

    def _outcomes(self, done: Mask) -> Infos:
        boards = self._batch._boards[done].astype(np.int64)
        status = boards[:, engine.STATUS]
        reasons = np.array([ENDS[each][0] for each in status.tolist()], object)
        stats = columns(
            done,
            score=boards[:, engine.LENGTH] - 1,
            moves=boards[:, engine.MOVES],
            stalled=(status == engine.STALLED).astype(np.int64),
        )
        return {**columns(done, reason=reasons), "stats": stats, "_stats": done}

    def _observe(self, rows: Rows) -> tuple[Floats, Mask]:
        boards = self._batch._boards[rows] if len(rows) < self.num_envs else self._batch._boards
        return observations(boards, self._task.options.sight), MASKS[boards[:, engine.HEADING]]

    def _view(self, row: int) -> View:
        return self._batch.view(row)
