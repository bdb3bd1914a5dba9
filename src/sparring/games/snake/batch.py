"""Many games stepped together in one kernel call, for training."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sparring.core.errors import UsageError
from sparring.core.kernels import kernel
from sparring.games.snake import engine
from sparring.games.snake.engine import LENGTH, PLAYING, STATUS, Board, Ints
from sparring.games.snake.game import SnakeOptions
from sparring.games.snake.view import View

_RESULT = np.dtype([("reward", "f4"), ("done", "?"), ("truncated", "?")], align=True)


class Batch:
    """Steps many games of Snake at once, on boards of one size.

    Every array attribute has an entry for each game, and is a read-only view of memory that
    `step` and `reset` overwrite: copy what you want to keep.
    """

    def __init__(self, games: int, *, width: int = 10, height: int = 10, seed: int = 0) -> None:
        size = SnakeOptions.parse({"width": width, "height": height}, "snake")
        if games < 1:
            raise UsageError("A batch needs at least one game.")
        self.games, self.width, self.height = games, size.width, size.height
        self._rng = np.random.default_rng(seed)
        self._boards = np.tile(engine.new_board(size.width, size.height), (games, 1))
        self._fruit_seed = np.zeros(games, np.int64)
        self._results = np.zeros(games, _RESULT)
        self._expose()
        self.reset()

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A copy needs views of its own memory."""
        vars(self).update(state)
        self._expose()

    def _expose(self) -> None:
        boards, results = self._boards.view(), self._results.view()
        boards.flags.writeable = results.flags.writeable = False
        self.head: Ints = boards[:, engine.HEAD]
        self.heading: Ints = boards[:, engine.HEADING]
        self.fruit: Ints = boards[:, engine.FRUIT]
        """-1 once the board is full."""
        self.length: Ints = boards[:, LENGTH]
        self.moves: Ints = boards[:, engine.MOVES]
        self.reward: NDArray[np.float32] = results["reward"]
        """Of the last step: 1 for a fruit, -1 for a crash."""
        self.done: NDArray[np.bool_] = results["done"]
        """Such a game stands still until it is reset."""
        self.truncated: NDArray[np.bool_] = results["truncated"]
        """Done because it stalled."""

    def step(self, actions: ArrayLike) -> None:
        """Make a move in each game: 0 is up, 1 right, 2 down and 3 left."""
        given = np.asarray(actions)
        if given.shape != (self.games,) or given.dtype.kind not in "iu":
            raise UsageError(
                f"Actions must be {self.games} integers, not {given.dtype} shaped {given.shape}."
            )
        if not _step(self._boards, self._fruit_seed, given.astype(np.int64), self._results):
            raise UsageError("Each action must be 0, 1, 2 or 3.")

    def reset(self, which: ArrayLike | None = None) -> None:
        """Start games afresh: all, or those that `which` marks, as in `reset(batch.done)`."""
        chosen = np.ones(self.games, np.bool_) if which is None else np.asarray(which)
        if chosen.shape != (self.games,) or chosen.dtype != np.bool_:
            raise UsageError(f"Say which games to reset with {self.games} booleans.")
        if len(games := np.flatnonzero(chosen)):
            self._start(games, self._rng.integers(0, 2**63, len(games)))

    def grids(self) -> NDArray[np.int32]:
        """A new array shaped (games, height, width), with each game's `View.grid`."""
        return engine.stays(self._boards).reshape(self.games, self.height, self.width)

    def view(self, game: int) -> View:
        """Return a copy of one game's view, such as a bot takes."""
        return View(self._boards[game].copy())

    def _start(self, games: Ints, fruit_seed: ArrayLike) -> None:
        self._fruit_seed[games] = fruit_seed
        self._results[games] = 0
        _reset(self._boards, self._fruit_seed, games)


@kernel
def _step(boards: Board, fruit_seed: Ints, actions: Ints, results: Ints) -> bool:
    """False, with nothing changed, if an action is out of range."""
    for action in actions:
        if not 0 <= action < 4:
            return False
    for game in range(len(boards)):
        board, result = boards[game], results[game]
        result.reward = 0
        if board[STATUS] == PLAYING:
            before = board[LENGTH]
            status = engine.step(board, actions[game], fruit_seed[game])
            crashed = status == engine.HIT_WALL or status == engine.HIT_BODY
            result.reward = board[LENGTH] - before - crashed
            result.done, result.truncated = status != PLAYING, status == engine.STALLED
    return True


@kernel
def _reset(boards: Board, fruit_seed: Ints, games: Ints) -> None:
    for game in games:
        engine.reset(boards[game], fruit_seed[game])
