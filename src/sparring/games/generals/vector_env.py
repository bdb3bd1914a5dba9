"""generals.io duels on `Batch`, against a BOT or in self-play."""

import math
from collections.abc import Mapping
from typing import Any, cast

import msgspec
import numpy as np
from numpy.typing import NDArray

from sparring.core.contract import Seat
from sparring.core.encoder import Floats, Mask
from sparring.core.errors import UsageError
from sparring.core.kernels import kernel
from sparring.core.outcome import Outcome
from sparring.core.registry import GameName
from sparring.core.seeds import derive
from sparring.envs.opponent import Opponent
from sparring.envs.vector import Infos, Rows, Vector
from sparring.games.generals.batch import Batch
from sparring.games.generals.engine.layout import Buffer, Ints, view_bytes
from sparring.games.generals.kit.memory import observe
from sparring.games.generals.learn import actions
from sparring.games.generals.learn.features.distances import new_caches
from sparring.games.generals.learn.features.names import PLANE_SETS
from sparring.games.generals.learn.features.surveyor import Surveyor
from sparring.games.generals.learn.observer import new_memories, render_upright
from sparring.games.generals.position import Position
from sparring.games.generals.scenario import Scenario
from sparring.games.generals.state import MILESTONES, final_outcome
from sparring.games.generals.view import View


class GeneralsVector(Vector):
    """With `opponent="self"`, environments `2k` and `2k + 1` are seats 0 and 1 of one game, which
    the first one's generator draws. With a `pool`, episodes start on one of so many maps, which
    each `reset` of all environments draws anew.
    """

    def __init__(
        self,
        game: GameName,
        num_envs: int,
        opponent: object = None,
        seat: int | None = None,
        pool: int | None = None,
        **settings: Any,
    ) -> None:
        self._bots: list[Opponent] = []
        super().__init__(game, num_envs, **settings)
        task, self._self_play = self._task, opponent == "self"
        (bot,) = task.opponents(opponent, seat)
        if self._self_play and (num_envs % 2 or seat is not None):
            raise UsageError(
                "Self-play needs an even num_envs and no seat: each game is two environments."
            )
        if pool is not None and pool < 1:
            raise UsageError("A pool must hold 1 map or more.")
        if not self._self_play:
            self._bots = [Opponent(task.game, bot) for _ in range(num_envs)]
        self._fixed_seat, self._pool, self._pool_seed = seat, pool, 0
        self._games, self._seats = self._all >> self._self_play, self._all & 1
        self._planes, height, width = task.observation_space.shape
        self._shape, self._tiles = (height, width), height * width

        games, rules = num_envs >> self._self_play, cast(Any, task.game.options)
        self._builds = rules.rules == "competition"
        self._batch = Batch([self._map(0)] * games, games, max_turns=rules.max_turns)
        self._memories = new_memories(num_envs, self._shape, self._planes)
        self._caches = new_caches(num_envs, self._tiles)
        self._surveyors: dict[int, Surveyor] = {}
        self._discarded = np.zeros((games, 2), np.int64)
        self._discarded_builds = np.zeros((games, 2), np.int64)
        self._land_at = np.zeros((games, len(MILESTONES), 2), np.int64)

        self._in_batch = np.arange(actions.count(height, width, self._builds))
        moves = self._in_batch[: actions.PER_TILE * self._tiles]  # Both number the builds alike.
        tile, kind = np.divmod(moves, actions.PER_TILE)
        half, direction = np.divmod(kind, actions.HALF)
        moves[:] = 4 * (half * self._tiles + tile) + direction
        self._in_batch[actions.WAIT] = Batch.WAIT

    def close_extras(self, **_: object) -> None:
        while self._bots:
            self._bots.pop().close()

    def _chosen(self, options: Mapping[str, Any]) -> Mask:
        mask = super()._chosen(options)
        if self._self_play and (mask[::2] != mask[1::2]).any():
            raise UsageError("In self-play, reset_mask must mark both sides of a game or neither.")
        return mask

    def _begin(self) -> None:
        if self._pool:
            self._pool_seed = int(self._generators[0][0].integers(2**63))

    def _start(self, rows: Rows) -> None:
        firsts = rows[::2] if self._self_play else rows
        games = self._games[firsts]
        for row, game in zip(firsts.tolist(), games.tolist(), strict=True):
            rng, _ = self._generators[row]
            if self._bots:
                self._seats[row] = rng.integers(2) if self._fixed_seat is None else self._fixed_seat
            seed = int(rng.integers(2**63))
            of_map = derive(self._pool_seed, seed % self._pool) if self._pool else seed
            self._batch._replace_map(game, self._map(of_map))
            if self._bots:
                other = 1 - self._seats.item(row)
                self._bots[game].start(Seat(other, 2, derive(seed, "bot", other)))
        self._batch._start(games, games)
        self._memories[rows] = self._discarded[games] = self._discarded_builds[games] = 0
        if self._planes == len(PLANE_SETS["kit"]):
            self._surveyors |= {row: Surveyor() for row in rows.tolist()}
        self._remember(rows)

    def _advance(self, chosen: NDArray[np.int64], playing: Mask) -> tuple[Floats, Mask, Mask]:
        batch, games, (height, width) = self._batch, self._games, self._shape
        moves = np.full((batch.games, 2), actions.WAIT)
        moves[games, self._seats] = chosen
        for game in np.flatnonzero(playing).tolist() if self._bots else ():
            seat = 1 - self._seats.item(game)
            move = self._bots[game].act(batch.view(game, seat))
            moves[game, seat] = action = actions.from_move(move, width, height, self._builds)
            if move is not None and self._in_batch[action] == Batch.WAIT:
                self._discarded[game, seat] += 1
                self._discarded_builds[game, seat] += move.builds and 0 <= move.source < self._tiles
        batch.step(self._in_batch[moves])
        self._discarded += batch.discarded
        reached, milestones = np.nonzero(batch.turn[:, None] == MILESTONES)
        self._land_at[reached, milestones] = batch.total_land[reached]
        self._remember(self._all)
        return batch.reward[games, self._seats], batch.done[games], batch.truncated[games]

    def _outcomes(self, done: Mask) -> Infos:
        infos: Infos = {}
        for row in np.flatnonzero(done).tolist():
            outcome = self._outcome(self._games.item(row))
            if self._bots:
                self._bots[row].finish(outcome)
            stats = dict(outcome.stats[self._seats.item(row)])
            infos = self._add_info(infos, {"reason": outcome.reason, "stats": stats}, row)
        return infos

    def _observe(self, rows: Rows) -> tuple[Floats, Mask]:
        planes, masks = render_upright(
            self._memories, rows, self._caches, self._shape, self._planes, self._builds
        )
        masks[:, actions.WAIT] = True
        return planes, masks

    def _view(self, row: int) -> View:
        return self._batch.view(self._games.item(row), self._seats.item(row))

    def _map(self, seed: int) -> Scenario:
        return msgspec.convert(self._task.game.setup(derive(seed, "position"), 2), Position).map

    def _remember(self, rows: Rows) -> None:
        if self._surveyors:
            for row in rows.tolist():
                self._surveyors[row].see(self._view(row))
                self._surveyors[row].pack(self._memories[row])
        else:
            views, size = self._batch._views, view_bytes(self._tiles)
            _observe_all(self._memories, rows, views, size, self._games, self._seats)

    def _outcome(self, game: int) -> Outcome:
        board, land = self._batch.board(game), self._land_at[game].tolist()
        return final_outcome(
            board,
            cause=board._cause,
            lasted=[math.inf if alive else board.turn for alive in board.alive],
            discarded=self._discarded[game].tolist(),
            discarded_builds=self._discarded_builds[game].tolist(),
            land_at={turn: land[at] for at, turn in enumerate(MILESTONES) if turn <= board.turn},
        )


@kernel
def _observe_all(
    memories: Buffer, rows: Ints, views: Buffer, size: int, games: Ints, seats: Ints
) -> None:
    for row in rows:
        observe(memories[row], views[games[row], seats[row], :size])
