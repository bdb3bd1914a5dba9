"""generals.io duels on `Batch`, against a BOT or in self-play."""

import msgspec
import numpy as np
from numpy.typing import NDArray

from sparring.core.contract import Outcome, Seat
from sparring.core.errors import UsageError
from sparring.core.kernels import kernel
from sparring.core.seeds import derive
from sparring.envs.codec import Floats, Mask
from sparring.envs.vector.base import Vector
from sparring.games.generals.batch import Batch
from sparring.games.generals.engine.layout import Buffer, Ints, view_bytes
from sparring.games.generals.game import Position
from sparring.games.generals.learn import actions
from sparring.games.generals.learn.memory import memory_bytes, observe
from sparring.games.generals.learn.observer import render
from sparring.games.generals.view import View


class GeneralsVector(Vector):
    """Even environments play seat 0, and odd ones seat 1.

    With `opponent="self"`, environments `2k` and `2k + 1` are the two sides of one game. Games
    start on one of `pool` maps, which each `reset` draws anew.
    """

    def __init__(
        self,
        game: str,
        num_envs: int,
        opponent: object = None,
        pool: int = 1024,
        render_mode: str | None = None,
        **settings: object,
    ) -> None:
        self._bots = []
        super().__init__(game, num_envs, render_mode, settings)
        task, index, self_play = self._task, np.arange(num_envs), opponent == "self"
        task.check_players(2)
        if self_play and num_envs % 2:
            raise UsageError("Self-play needs an even num_envs: each game is two environments.")
        if not self_play:
            self._bots = [task.player(opponent or task.kind.opponent) for _ in index]
        self._pool, self._games, self._seats = pool, index >> self_play, index & 1
        self._planes, height, width = task.observations.shape
        self._shape, self._tiles = (height, width), height * width

        tile, kind = np.divmod(np.arange(actions.count(height, width)), actions.PER_TILE)
        half, direction = np.divmod(kind, actions.HALF)
        self._in_batch = 4 * (half * self._tiles + tile) + direction
        self._in_batch[actions.WAIT] = Batch.WAIT

    def close_extras(self, **_: object) -> None:
        while self._bots:
            self._bots.pop().close()

    def _begin(self, seed: int) -> None:
        game = self._task.game
        positions = (game.setup(derive(seed, "map", index), 2) for index in range(self._pool))
        maps = [msgspec.convert(position, Position).map for position in positions]
        games = int(self._games[-1]) + 1
        self._batch = Batch(maps, games, max_turns=self._task.rules.max_turns, seed=seed)
        self._memories = np.zeros((self.num_envs, memory_bytes(self._tiles)), np.uint8)
        self._start_bots(np.ones(games, np.bool_))

    def _advance(self, chosen: NDArray[np.int64]) -> tuple[Floats, Mask, Mask]:
        batch, games, (height, width) = self._batch, self._games, self._shape
        ended, moves = batch.done.copy(), np.full((batch.games, 2), actions.WAIT)
        moves[games, self._seats] = chosen
        for game, bot in enumerate(self._bots):
            if not ended[game]:
                answer = bot.act(batch.view(game, _bot_seat(game)))
                move = self._task.game.check_move(answer)
                moves[game, _bot_seat(game)] = actions.from_move(move, width, height)
        batch.step(self._in_batch[moves])
        if ended.any():
            batch.reset(ended)
            self._memories[ended[games]] = 0
            self._start_bots(ended)
        for game in np.flatnonzero(batch.done).tolist() if self._bots else ():
            self._bots[game].finish(_outcome(batch, game))
        return batch.reward[games, self._seats], batch.done[games], batch.truncated[games]

    def _observe(self) -> tuple[Floats, Mask]:
        views, size = self._batch._views, view_bytes(self._tiles)
        _observe_all(self._memories, views, size, self._games, self._seats)
        rows = np.arange(self.num_envs)
        planes, masks = render(self._memories, rows, 0 * rows, self._shape, self._planes)
        masks[:, actions.WAIT] = True
        return planes, masks

    def _view(self, index: int) -> View:
        return self._batch.view(self._games[index], self._seats[index])

    def _start_bots(self, which: Mask) -> None:
        for game in np.flatnonzero(which).tolist() if self._bots else ():
            self._bots[game].start(Seat(_bot_seat(game), 2, int(self.np_random.integers(2**63))))


def _bot_seat(game: int) -> int:
    return 1 - game % 2


def _outcome(batch: Batch, game: int) -> Outcome:
    scores = tuple((reward + 1) / 2 for reward in batch.reward[game].tolist())
    totals = zip(batch.total_land[game].tolist(), batch.total_army[game].tolist(), strict=True)
    return Outcome(
        reason="length cap" if batch.truncated[game] else "capture",
        scores=scores,
        places=tuple(1 + (score == 0) for score in scores),
        stats=tuple({"land": land, "army": army} for land, army in totals),
    )


@kernel
def _observe_all(memories: Buffer, views: Buffer, size: int, games: Ints, seats: Ints) -> None:
    for index in range(len(memories)):
        observe(memories[index], views[games[index], seats[index], :size])
