"""Snake on `Batch`."""

import hashlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparring.core.encoder import Floats, Mask
from sparring.core.registry import GameName
from sparring.envs.vector import Infos, Rows, Vector
from sparring.games.snake import engine
from sparring.games.snake.batch import Batch
from sparring.games.snake.encoder import MASKS, observations
from sparring.games.snake.state import ENDS
from sparring.games.snake.view import View

_REASONS = np.array([None, *(ENDS[status][0] for status in sorted(ENDS))])
"""By a board's status."""
_HASH = hashlib.blake2b(digest_size=8)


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
        size: Any = self._task.game.options
        self._batch = Batch(num_envs, width=size.width, height=size.height)

    def _start(self, rows: Rows) -> None:
        # The same number as `integers(2**63)`, at a fraction of the cost.
        seeds = [self._generators[row][0].bit_generator.random_raw() >> 1 for row in rows.tolist()]
        self._batch._start(rows, _derive_all(_derive_all(seeds, "position"), "luck"))

    def _advance(self, actions: NDArray[np.int64], playing: Mask) -> tuple[Floats, Mask, Mask]:
        batch = self._batch
        batch.step(actions)
        return batch.reward, batch.done, batch.truncated

    def _outcomes(self, done: Mask) -> Infos:
        header = self._batch._boards[:, : engine.STATUS + 1] * done.astype(np.int64)[:, None]
        status = header[:, engine.STATUS]
        stats = {
            "score": header[:, engine.LENGTH] - done,
            "moves": header[:, engine.MOVES].copy(),
            "stalled": (status == engine.STALLED).astype(np.int64),
        }
        stats |= {f"_{name}": done.copy() for name in stats}
        return {"reason": _REASONS[status], "_reason": done.copy(), "stats": stats, "_stats": done}

    def _observe(self, rows: Rows) -> tuple[Floats, Mask]:
        boards = self._batch._boards[rows] if len(rows) < self.num_envs else self._batch._boards
        return observations(boards, self._task.options.sight), MASKS[boards[:, engine.HEADING]]

    def _view(self, row: int) -> View:
        return self._batch.view(row)


def _derive_all(seeds: list[int], purpose: str) -> list[int]:
    """`derive(seed, purpose)` of each, in half the time: short episodes spend much of it here."""
    text, derived = f"(%d, {purpose!r})".encode(), []
    for seed in seeds:
        hasher = _HASH.copy()
        hasher.update(text % seed)
        derived.append(int.from_bytes(hasher.digest()) >> 1)
    return derived
