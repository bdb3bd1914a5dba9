"""A game as the server runs it: a queue of moves for each player, leaving, and inactivity kicks."""

import math
from collections import deque
from enum import Enum

import numpy as np

from sparring.core.errors import UsageError
from sparring.games.generals.board import Board
from sparring.games.generals.engine.players import LEAVING_DELAY
from sparring.games.generals.moves import Move, as_move
from sparring.games.generals.scenario import Modifier

_ENOUGH_LAND, _ENOUGH_LAND_IN_TEAMS = 11, 6
_TEAM_PATIENCE, _SMALL_REALM = 50, 15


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


class LiveGame:
    """Plays `board` from `queues`. `speed` is the game's, which stretches the wait for land."""

    def __init__(self, board: Board, *, kick: Kick | None = None, speed: float = 1) -> None:
        if not 1 <= LEAVING_DELAY * speed < 2**20:
            raise UsageError(f"A game cannot run at speed {speed}.")
        self.board = board
        self.queues = [MoveQueue() for _ in range(board.players)]
        self.kicked: list[int] = []
        self._kick, self._delay = kick, math.floor(LEAVING_DELAY * speed)
        self._last_moved = [board.turn] * board.players
        self._early_leavers: list[int] = []

    def step(self) -> list[Move | None]:
        """Play one half-turn. Returns the move that each player's queue gave."""
        board = self.board
        if board.over:
            return [None] * board.players
        moves = [queue.feed(board, player) for player, queue in enumerate(self.queues)]
        board.step()
        for player, move in enumerate(moves):
            if move is not None:
                self._last_moved[player] = board.turn
        while self._early_leavers:
            self.surrender(self._early_leavers.pop(0))
        kick = None if board.over else self._kick  # All who are left may be kicked together.
        for player in range(board.players):
            if kick and board.alive[player]:
                self._kick_if_inactive(player, kick)
            if not board.alive[player]:
                self.queues[player].clear()
        return moves

    def surrender(self, player: int) -> None:
        """Also for leaving or losing the connection. At half-turn 0 it waits until half-turn 1."""
        player = self.board._checked(player)
        if self.board.turn == 0:
            self._early_leavers.append(player)
        elif not self.board.over:
            self.board.surrender(player, delay=self._delay)
            self.queues[player].clear()

    def _kick_if_inactive(self, player: int, kick: Kick) -> None:
        board, delay = self.board, self._delay
        if kick is Kick.TEAM:
            side = np.count_nonzero(board.alive & (board.teams == board.teams[player]))
            if side < 2 or board.turn - self._last_moved[player] < _TEAM_PATIENCE:
                return
            if board.total_land[player] <= _SMALL_REALM:
                delay = 1
        elif board.turn != _OPENING_DEADLINES[kick] or _has_begun(board, player):
            return
        self.kicked.append(player)
        board.surrender(player, delay=delay)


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
