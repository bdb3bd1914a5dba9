"""A game as the server runs it: a queue of moves for each player, leaving, and inactivity kicks."""

import math
from collections import Counter, deque
from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

import numpy as np

from sparring.core.errors import UsageError
from sparring.games.generals.board import Board
from sparring.games.generals.engine.layout import board_planes
from sparring.games.generals.engine.players import LEAVING_DELAY
from sparring.games.generals.engine.turn import IDLE_LIMIT, TURN_LIMIT
from sparring.games.generals.moves import Move, as_move
from sparring.games.generals.scenario import Modifier

_ENOUGH_LAND, _ENOUGH_LAND_IN_TEAMS = 11, 6
_TEAM_PATIENCE, _LITTLE_LAND = 50, 15
_OPENING_NOTICE, _TEAM_NOTICE = 22, 25


class Kick(Enum):
    """Which of the server's rules puts out inactive players."""

    DUEL = "1v1"
    """Whoever has hardly begun by half-turn 71."""
    CUSTOM = "custom"
    """The same at half-turn 121, as in free-for-all and custom games."""
    TEAM = "team"
    """Whoever has a living teammate, and has not moved for 50 half-turns."""


_OPENING_DEADLINES = {Kick.DUEL: 71, Kick.CUSTOM: 121}


class MoveQueue:
    """First in, first out. A move that the rules refuse is dropped, and costs no time."""

    def __init__(self) -> None:
        self._moves: deque[tuple[Move, int]] = deque()
        self.attack_index = 0
        """The largest index taken off the queue so far, whether its move ran or not."""

    def __len__(self) -> int:
        return len(self._moves)

    def __iter__(self) -> Iterator[tuple[Move, int]]:
        """Each waiting move, with its attack index."""
        return iter(self._moves)

    def append(self, move: Move, attack_index: int = 0) -> None:
        if (checked := as_move(move)) is not None:
            self._moves.append((checked, attack_index))

    def undo(self) -> None:
        """Drop the move that was added last, if any is left."""
        if self._moves:
            self._moves.pop()

    def clear(self) -> None:
        self._moves.clear()

    def feed(self, board: Board, player: int) -> Move | None:
        """Offer moves from the front until the board accepts one, and return that."""
        while self._moves:
            move, index = self._moves.popleft()
            self.attack_index = max(self.attack_index, index)
            if board.offer(player, move):
                return move
        return None


class Departure(NamedTuple):
    """A surrender or a kick."""

    turn: int
    player: int
    delay: int
    """The half-turns for which the player keeps their land."""


class LiveGame:
    """Plays `board` from `queues`, and notes all that is needed to play it again.

    `speed` is the game's. It stretches the wait for a leaver's land, and below 1 it shortens the
    stall limits. It does not lengthen those: no replay could hold the rest of such a game.
    """

    def __init__(self, board: Board, *, kick: Kick | None = None, speed: float = 1) -> None:
        if not 1 <= LEAVING_DELAY * speed < 2**20:
            raise UsageError(f"A game cannot run at speed {speed}.")
        self.board = board
        self.queues = [MoveQueue() for _ in range(board.players)]
        self.kicked: list[int] = []
        self.history: list[list[Move | None]] = []
        """What each `step` returned."""
        self.departures: list[Departure] = []
        self._kick, self._speed = kick, speed
        self._delay = math.floor(LEAVING_DELAY * speed)
        self._last_moved = [board.turn] * board.players
        self._early_leavers: list[int] = []
        self._plays_on = False
        self._damage = [Counter[int]() for _ in range(board.players)]
        self._credited: set[int] = set()

    def step(self) -> list[Move | None]:
        """Play one half-turn. Returns the move that each player's queue gave."""
        board = self.board
        if self._plays_on:  # The half-turn will find the game decided again.
            self._plays_on = board_planes(board._buffer).head["over"] = False
        if board.over:
            return [None] * board.players
        moves = [queue.feed(board, player) for player, queue in enumerate(self.queues)]
        if board.players > 2:
            self._note_damage(moves)
        scores = (board.total_army.tolist(), board.total_land.tolist()) if self._speed < 1 else None
        board.step()
        self.history.append(moves)
        turn = board.turn
        for player, move in enumerate(moves):
            if move is not None:
                self._last_moved[player] = turn
        for each in self.departures:
            if each.turn + each.delay == turn:
                self._credit_for(each.player)
        while self._early_leavers:
            self.surrender(self._early_leavers.pop(0))
        if scores and not board.over:
            self._end_stall(*scores)
        kick = None if board.over else self._kick  # All who are left may be kicked together.
        for player, alive in enumerate(board.alive.tolist()):
            if not alive:
                self.queues[player].clear()
            elif kick and self._is_inactive(player, 0):
                self.kicked.append(player)
                small = kick is Kick.TEAM and board.total_land[player] <= _LITTLE_LAND
                self.put_out(player, 1 if small else self._delay)
        return moves

    def surrender(self, player: int) -> None:
        """The player gives up. At half-turn 0, that takes effect after the first `step`."""
        player = self.board._checked(player)
        if self.board.turn == 0:
            self._early_leavers.append(player)
        elif not self.board.over:
            self.put_out(player, self._delay)

    def leave(self, player: int) -> None:
        """Quit or disconnect. If that decides the game, `step` still plays one half-turn."""
        if not self.board.over:
            self.surrender(player)
            self.play_on()

    def play_on(self) -> None:
        """If a departure has just decided the game, let `step` play one more half-turn."""
        self._plays_on = self.board.over

    def put_out(self, player: int, delay: int) -> None:
        """A living player dies at once, and keeps their land for `delay` half-turns."""
        if self.board.alive[player]:
            self.departures.append(Departure(self.board.turn, player, max(1, delay)))
            self.board.surrender(player, delay=delay)
            self.queues[player].clear()

    def is_warned(self, player: int) -> bool:
        """Whether the player will soon be kicked, unless they do something."""
        notice = _TEAM_NOTICE if self._kick is Kick.TEAM else _OPENING_NOTICE
        return self._is_inactive(player, notice) and bool(self.board.alive[player])

    @property
    def killers_in_play(self) -> set[int]:
        """As an update shows them: the captors, and whoever was credited with a leaver."""
        return {*(captor for _, captor, _ in self.board.captures), *self._credited}

    @property
    def killers(self) -> set[int]:
        """After the last update, the server also credits the winners with the last death."""
        board = self.board
        return self.killers_in_play | {player for player in board.winners if board.alive[player]}

    @property
    def ranking(self) -> list[int]:
        """The players as on the server's leaderboard: those credited with a kill come first."""
        return self.board._ranked(self.killers)

    def _is_inactive(self, player: int, notice: int) -> bool:
        """Whether the kick is due within `notice` half-turns."""
        board, turn = self.board, self.board.turn
        if self._kick is Kick.TEAM:
            living = int(np.count_nonzero(board.alive & (board.teams == board.teams[player])))
            return turn + notice - self._last_moved[player] >= _TEAM_PATIENCE and living >= 2
        if self._kick is None or not 0 <= _OPENING_DEADLINES[self._kick] - turn <= notice:
            return False
        return not _has_begun(board, player)

    def _note_damage(self, moves: list[Move | None]) -> None:
        """What each attack will destroy, if no other move comes in between."""
        planes = self.board._planes
        for player, move in enumerate(moves):
            if move is not None and (victim := planes.owner[move.target]) not in (-1, player):
                stack = int(planes.army[move.source])
                sent = stack // 2 if move.half else stack - 1
                self._damage[victim][player] += min(sent, int(planes.army[move.target]))

    def _credit_for(self, leaver: int) -> None:
        """Land that has just become neutral is a kill for whoever did its owner the most damage."""
        board = self.board
        side = board.teams == board.teams[leaver]
        if (board.alive & side).any() or any(lost == leaver for *_, lost in board.captures):
            return
        for player, damage in self._damage[leaver].most_common():
            if damage > 0 and board.alive[player]:
                self._credited.add(player)
                return

    def _end_stall(self, army: list[int], land: list[int]) -> None:
        """As the engine does at normal speed: by the scores from before this half-turn."""
        board, idle = self.board, int(self.board._planes.head["idle"])
        if idle > IDLE_LIMIT * self._speed or board.turn - 1 > TURN_LIMIT * self._speed:
            strengths = zip(army, land, range(board.players), strict=True)
            for *_, player in sorted(each for each in strengths if board.alive[each[2]])[:-1]:
                self.put_out(player, self._delay)


def _has_begun(board: Board, player: int) -> bool:
    mine, teams = board.owner == player, board.teams
    if len(set(teams.tolist())) < board.players:
        if board.total_land[player] >= _ENOUGH_LAND_IN_TEAMS:
            return True
    elif board.total_land[player] >= _ENOUGH_LAND or (mine & board.cities).any():
        return True
    enemy = np.isin(board.owner, np.flatnonzero(teams != teams[player]))
    torus = Modifier.TORUS in board.view(player).modifiers
    padded = np.pad(enemy, 1, "wrap") if torus else np.pad(enemy, 1)
    return bool(np.lib.stride_tricks.sliding_window_view(padded, (3, 3))[mine].any())
