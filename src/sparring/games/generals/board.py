"""The whole truth of a game, and the way to play it."""

from collections.abc import Sequence
from operator import index
from typing import Any, Self

import numpy as np

from sparring.core.errors import SparringError, UsageError
from sparring.core.kernels import array, called_with, kernel
from sparring.games.generals.engine import layout, setup
from sparring.games.generals.engine.fog import look
from sparring.games.generals.engine.layout import NOWHERE, Buffer, Ints, Planes
from sparring.games.generals.engine.order import offer
from sparring.games.generals.engine.players import LEAVING_DELAY, surrender
from sparring.games.generals.engine.turn import advance
from sparring.games.generals.moves import Move, as_move
from sparring.games.generals.scenario import MAX_ARMY, Scenario
from sparring.games.generals.snapshot import Snapshot
from sparring.games.generals.view import View


class Board(Snapshot[Planes]):
    """A position with no fog. Its arrays are read-only, and follow the game as it is played."""

    _open = staticmethod(layout.board_planes)

    def __init__(self, scenario: Scenario) -> None:
        self._buffer = setup.from_scenario(scenario)
        self._players, self._tiles = scenario.players, scenario.width * scenario.height

    @classmethod
    def from_view(cls, view: View) -> Self:
        """A board to try moves on. Fog is empty ground, and an obstacle in fog is a mountain."""
        return cls._around(setup.from_view(view._buffer), view.players, view.width * view.height)

    @classmethod
    def _around(cls, buffer: Buffer, players: int, tiles: int) -> Self:
        board = cls.__new__(cls)
        board._buffer, board._players, board._tiles = buffer, players, tiles
        return board

    def copy(self) -> Self:
        """Return an independent copy, to try moves on."""
        return self._around(self._buffer.copy(), self._players, self._tiles)

    __copy__ = copy

    def __reduce__(self) -> tuple[Any, ...]:
        return self._around, (self._buffer, self._players, self._tiles)

    def offer(self, player: int, move: Move) -> bool:
        """Make `move` the player's move in the next `step`, if the rules accept it.

        To play from a queue, offer moves from its front until one is accepted.
        """
        checked = as_move(move)
        return checked is not None and offer_move(self._buffer, self._checked(player), *checked)

    def step(self, moves: Sequence[Move | None] = ()) -> bool:
        """Play one half-turn, with a move for each player. Returns whether the game goes on.

        A move that the rules do not accept is discarded.
        """
        if len(moves) > self._players:
            raise UsageError(f"There are {len(moves)} moves for {self._players} players.")
        for player, move in enumerate(moves):
            if move is not None:
                self.offer(player, move)
        return advance(self._buffer)

    def surrender(self, player: int, *, delay: int = LEAVING_DELAY) -> None:
        """The player dies now. Their land goes to a teammate, or nobody, `delay` half-turns on."""
        _surrender(self._buffer, self._checked(player), max(1, index(delay)))

    def view(self, player: int) -> View:
        """Return what `player` sees of the board."""
        out = np.zeros(layout.view_bytes(self._tiles), np.uint8)
        look(self._buffer, self._checked(player), out)
        return View(out)

    def _checked(self, player: int) -> int:
        if not 0 <= player < self._players:
            raise UsageError(f"There is no player {player} in a game of {self._players}.")
        return index(player)

    def _words(self) -> list[str]:
        words, planes = super()._words(), self._planes
        for tile in np.flatnonzero(planes.labels & layout.TUNNEL).tolist():
            words[tile] += f"={planes.limit[tile]}"
        return words

    @property
    def players(self) -> int:
        """The number of players, living or dead."""
        return self._players

    @property
    def over(self) -> bool:
        """Whether the game has ended."""
        return bool(self._planes.head["over"])

    @property
    def winners(self) -> list[int]:
        """The last team standing, its dead members too. Empty until then, and after a draw."""
        teams = self.teams.tolist()
        living = {team for team, alive in zip(teams, self.alive, strict=True) if alive}
        won = self.over and len(living) == 1
        return [player for player, team in enumerate(teams) if won and team in living]

    @property
    def _cause(self) -> str:
        """How the last half-turn ended the game or a player, if it did: as an outcome's reason."""
        head = self._planes.head
        if self.rules == "classic":
            return "stall" if head["stalled"] else "capture"
        if head["captures"] == 2:
            return "double kill"
        return "deathtouch" if head["deathtouch"] else "capture" if head["captures"] else "limit"

    @property
    def deaths(self) -> list[int]:
        """The dead players, in order of death."""
        dead: list[int] = self._planes.head["dead"][: self._planes.head["deaths"]].tolist()
        return dead

    @property
    def captures(self) -> list[tuple[int, int, int]]:
        """(half-turn, captor, victim) for each general taken."""
        head = self._planes.head
        return [tuple(entry) for entry in head["capture"][: head["captures"]].tolist()]

    @property
    def ranking(self) -> list[int]:
        """The players in the order of the game's leaderboard, which puts captors first."""
        return self._ranked({captor for _, captor, _ in self.captures})

    def _ranked(self, first: set[int]) -> list[int]:
        deaths, army, land = self.deaths, self.total_army.tolist(), self.total_land.tolist()

        def sort_key(player: int) -> tuple[int, ...]:
            lasted = deaths.index(player) if player in deaths else self._players
            return player in first, lasted, army[player], land[player], -player

        return sorted(range(self._players), key=sort_key, reverse=True)


def board_from_planes(
    owner: Ints, army: Ints, *, generals: Sequence[int | None], turn: int = 0, **rest: Any
) -> Board:
    """A board in mid-game, from planes shaped (height, width) with no fog in them.

    `generals` has a tile for each living player, and None for each dead one. `rest` are fields of
    `Scenario`, such as `cities`, `swamps` and `teams`; obstacles and garrisons are in the planes.
    """
    if owner.ndim != 2 or owner.shape != army.shape:
        raise SparringError(f"The planes are shaped {owner.shape} and {army.shape}.")
    scenario = Scenario(
        width=owner.shape[1],
        height=owner.shape[0],
        generals=generals,
        city_armies=[0] * len(rest.get("cities", ())),
        mountains=np.flatnonzero(owner == layout.MOUNTAIN).tolist(),
        lookouts=np.flatnonzero(owner == layout.LOOKOUT).tolist(),
        observatories=np.flatnonzero(owner == layout.OBSERVATORY).tolist(),
        **rest,
    )
    obstacles = len(scenario.mountains) + len(scenario.lookouts) + len(scenario.observatories)
    if np.count_nonzero((owner < layout.NEUTRAL) | (owner >= scenario.players)) != obstacles:
        raise SparringError(f"An owner must be neutral, an obstacle or below {scenario.players}.")
    if any(tile is not None and owner.flat[tile] != at for at, tile in enumerate(generals)):
        raise SparringError("Each general must be on a tile of their own.")
    if not 0 <= turn <= MAX_ARMY or np.abs(army, dtype=np.int64).sum() > MAX_ARMY:
        raise SparringError(f"The half-turn and the sum of the armies must be 0 to {MAX_ARMY:,}.")
    return Board._around(setup.from_planes(scenario, owner, army, turn), len(generals), owner.size)


@called_with(array(np.uint8), int, int, int, bool)
@kernel
def offer_move(buffer: Buffer, player: int, source: int, target: int, half: bool) -> bool:
    return offer(layout.open_board(buffer), player, source, target, half)


@kernel
def _surrender(buffer: Buffer, player: int, delay: int) -> None:
    board = layout.open_board(buffer)
    surrender(board.head, player, delay)
    board.orders[player].source = NOWHERE
