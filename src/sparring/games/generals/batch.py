"""Many games stepped together in preallocated arrays, for training."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sparring.core.errors import UsageError
from sparring.core.machine import cores
from sparring.games.generals.board import Board
from sparring.games.generals.engine import layout, setup
from sparring.games.generals.engine.batching import (
    STATUS,
    find_exits,
    mark_builds,
    mark_legal,
    step_games,
)
from sparring.games.generals.engine.fog import look
from sparring.games.generals.engine.layout import Buffer, Ints
from sparring.games.generals.scenario import Modifier, Scenario
from sparring.games.generals.view import Mask, View

_LINE = 64
_GAMES_A_THREAD = 256  # Fewer are stepped sooner than a thread wakes up.
_TILE_LISTS = (
    *("generals", "mountains", "cities", "neutrals", "swamps", "deserts", "lights", "lookouts"),
    *("observatories", "tunnels", "strongholds"),
)


class Batch:
    """Steps many games at once, each on a map drawn from `maps`.

    Smaller maps are padded with mountains. Every array attribute is a read-only window on memory
    that `step` and `reset` overwrite: copy what you want to keep. `army[game, player]` and its like
    are that player's `View`.
    """

    WAIT = -1
    CITY, GENERAL, SWAMP = layout.CITY, layout.GENERAL, layout.SWAMP
    DESERT, LIGHT = layout.DESERT, layout.LIGHT

    def __init__(
        self,
        maps: Sequence[Scenario],
        games: int,
        *,
        max_turns: int = 2000,
        seed: int = 0,
        threads: int | None = None,
    ) -> None:
        if min(len(maps), games, max_turns, 1 if threads is None else threads) < 1:
            raise UsageError("A batch needs at least one map, game, half-turn and thread.")
        if len(counts := {scenario.players for scenario in maps}) > 1:
            raise UsageError(f"The maps are for different numbers of players: {sorted(counts)}.")
        self.games, self.players = games, maps[0].players
        self.width = max(scenario.width for scenario in maps)
        self.height = max(scenario.height for scenario in maps)
        self._tiles, self._max_turns = self.width * self.height, int(max_turns)
        self._rng = np.random.default_rng(seed)

        starts = [setup.from_scenario(_padded(one, self.width, self.height)) for one in maps]
        self._starts = _rows(len(maps), size=max(map(len, starts)))
        self._exits = np.zeros((len(maps), self._tiles, 4), np.uint8)
        for row, exits, start in zip(self._starts, self._exits, starts, strict=True):
            row[: len(start)] = start
            find_exits(start, exits)
        self._boards = _rows(games, size=self._starts.shape[1])
        self._views = _rows(games, self.players, size=layout.view_bytes(self._tiles))
        self._masks = np.zeros((games, self.players, self._tiles), np.uint32)
        self._builds = np.zeros((games, self.players, self._tiles), np.bool_)
        self._actions = np.zeros((games, self.players), np.int64)
        self._status = np.zeros(games, STATUS)
        self._expose()

        threads = threads or max(1, min(cores(), games // _GAMES_A_THREAD))
        self._shares = list(pairwise(games * share // threads for share in range(threads + 1)))
        self._pool = ThreadPoolExecutor(threads)
        self.reset()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_pool"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A copy needs threads of its own, and windows on its own memory."""
        vars(self).update(state, _pool=ThreadPoolExecutor(len(state["_shares"])))
        self._expose()

    def _expose(self) -> None:
        views, status, players = _frozen(self._views), _frozen(self._status), self.players
        grid, start = (self.games, players, self.height, self.width), layout.VIEW_START
        owner, labels, end = (start + planes * self._tiles for planes in (4, 5, 6))
        heads = views[..., : layout.VIEW_HEAD.itemsize].view(layout.VIEW_HEAD)[..., 0]

        self.army: Ints = views[..., start:owner].view(np.int32).reshape(grid)
        """Shaped (games, players, height, width), as are `owner` and `labels`."""
        self.owner: Ints = views[..., owner:labels].view(np.int8).reshape(grid)
        self.labels: Ints = views[..., labels:end].reshape(grid)
        """Bits: this class's `CITY`, `GENERAL`, `SWAMP`, `DESERT` and `LIGHT`."""
        self.turn: Ints = heads["turn"][:, 0]
        """Shaped (games,), as are `map`, `done` and `truncated`."""
        self.map: Ints = status["map"]
        """An index into `maps`."""
        self.done: Mask = status["done"]
        """Such a game stands still until it is reset."""
        self.truncated: Mask = status["truncated"]
        """Done because it reached `max_turns`."""
        self.total_land: Ints = heads["land"][:, 0, :players]
        """Shaped (games, players), as are all that follow."""
        self.total_army: Ints = heads["army"][:, 0, :players]
        self.alive: Mask = heads["alive"][:, 0, :players].view(np.bool_)
        self.reward: NDArray[np.float32] = status["reward"][:, :players]
        """1 for the winners and -1 for the losers of a game that the last step decided."""
        self.discarded: Mask = status["discarded"][:, :players].view(np.bool_)
        """Whether the rules refused the last action."""

    def step(self, actions: ArrayLike) -> None:
        """Play one half-turn of each game, given integers shaped (games, players).

        An action is `WAIT`, or a flat index into one player's (height, width, 4) of `legal_masks`.
        Add `height * width * 4` to send half the army. `height * width * 8 + tile` builds a castle.
        """
        given = np.asarray(actions)
        if given.shape != self._actions.shape or given.dtype.kind not in "iu":
            raise UsageError(
                f"Actions must be integers shaped {self._actions.shape}, "
                f"not {given.dtype} shaped {given.shape}."
            )
        self._actions[:] = given
        self._share(
            step_games, self._boards, self._views, self._status, self._actions, self._max_turns
        )

    def reset(self, which: ArrayLike | None = None) -> None:
        """Start games afresh: all, or those that `which` marks, as in `reset(batch.done)`."""
        chosen = np.ones(self.games, np.bool_) if which is None else np.asarray(which)
        if chosen.shape != (self.games,) or chosen.dtype != np.bool_:
            raise UsageError(f"Say which games to reset with {self.games} booleans.")
        if len(games := np.flatnonzero(chosen)):
            self._start(games, self._rng.integers(0, len(self._starts), len(games)))

    def legal_masks(self) -> Mask:
        """Shaped (games, players, height, width, 4): up, down, left, right. Reused by each call."""
        exits = self._exits.view(np.uint32)[..., 0]
        self._share(mark_legal, self._views, self._status, exits, self._masks)
        return _frozen(self._masks).view(np.bool_).reshape(*self.army.shape, 4)

    def build_masks(self) -> Mask:
        """Shaped (games, players, height, width): where a castle can be built. Reused likewise."""
        self._share(mark_builds, self._views, self._status, self._builds)
        return _frozen(self._builds).reshape(self.army.shape)

    def view(self, game: int, player: int) -> View:
        """Return a copy of one player's view, such as a bot takes."""
        return View(self._view_buffer(game, player).copy())

    def board(self, game: int) -> Board:
        """Return a copy of one game's board, with no fog."""
        return Board._around(self._boards[game].copy(), self.players, self._tiles)

    def _start(self, games: Ints, maps: Ints) -> None:
        self._status[games] = 0
        self._status["map"][games] = maps
        self._boards[games] = self._starts[maps]
        for game in games.tolist():
            for player in range(self.players):
                look(self._boards[game], player, self._view_buffer(game, player))

    def _replace_map(self, index: int, scenario: Scenario) -> None:
        """The new map has the batch's size and players. It may need more room for its cities."""
        start = setup.from_scenario(scenario)
        if len(start) > self._starts.shape[1]:
            self._starts = _widened(self._starts, len(start))
            self._boards = _widened(self._boards, len(start))
        self._starts[index] = 0
        self._starts[index, : len(start)] = start
        find_exits(start, self._exits[index])

    def _view_buffer(self, game: int, player: int) -> Buffer:
        return self._views[game, player, : layout.view_bytes(self._tiles)]

    def _share(self, work: Callable[..., None], *arguments: Any) -> None:
        """Kernels release the GIL. This thread takes the first share of the games."""
        others = [self._pool.submit(work, *share, *arguments) for share in self._shares[1:]]
        work(*self._shares[0], *arguments)
        for other in others:
            other.result()


def _rows(*shape: int, size: int) -> Buffer:
    """Buffers of at least `size` bytes that each start on a cache line, as vector stores like."""
    shape = (*shape, -(-size // _LINE) * _LINE)
    memory = np.zeros(int(np.prod(shape)) + _LINE, np.uint8)
    return memory[-memory.ctypes.data % _LINE :][: len(memory) - _LINE].reshape(shape)


def _widened(rows: Buffer, size: int) -> Buffer:
    wider = _rows(len(rows), size=size)
    wider[:, : rows.shape[1]] = rows
    return wider


def _frozen(array: Ints) -> Ints:
    window = array.view()
    window.flags.writeable = False
    return window


def _padded(scenario: Scenario, width: int, height: int) -> Scenario:
    if (scenario.width, scenario.height) == (width, height):
        return scenario
    for modifier, what in (Modifier.TORUS, "A torus"), (Modifier.FADING_SMOG, "Fading Smog"):
        if modifier in scenario.modifiers:
            raise UsageError(f"{what} cannot be padded: give all the maps of a batch one size.")
    moved = np.arange(width * height).reshape(height, width)[: scenario.height, : scenario.width]
    place = moved.ravel().tolist()
    tiles: dict[str, Any] = {
        name: [None if tile is None else place[tile] for tile in getattr(scenario, name)]
        for name in _TILE_LISTS
    }
    tiles["mountains"] += sorted(set(range(width * height)).difference(place))
    return scenario.replace(width=width, height=height, **tiles)
