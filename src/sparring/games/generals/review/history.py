"""A stored game up to one player's death, and what other moves would have made of it."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from sparring.core.records import Record
from sparring.games.generals.board import Board
from sparring.games.generals.engine.layout import Ints
from sparring.games.generals.game import Generals
from sparring.games.generals.moves import Move, as_move
from sparring.games.generals.state import GeneralsState

ENDING = 40
"""The last half-turns, whose boards are kept."""


class Turn(NamedTuple):
    board: Board
    moves: list[Move | None]
    """By player."""


def turns(record: Record) -> Iterator[tuple[GeneralsState, list[Move | None]]]:
    """The state before each half-turn and at the end, with every player's move. It is one state."""
    for step, state in enumerate(record.replay(Generals())):
        moves: list[Move | None] = [None] * state.board.players
        if step < len(record.steps):
            for player, move in zip(state.to_move, record.steps[step], strict=True):
                moves[player] = as_move(move)
        yield state, moves


def cities(board: Board) -> Ints:
    """By player."""
    return np.bincount(board.owner[board.cities & (board.owner >= 0)], minlength=board.players)


class History:
    def __init__(self, record: Record, seat: int) -> None:
        self.record, self.seat = record, seat
        self.moves: list[list[Move | None]] = []
        """Of the whole game, by half-turn and player."""
        self.armies: list[list[int]] = []
        """Likewise, while the player lived."""
        self.ending = deque[Turn](maxlen=ENDING)
        for state, moves in turns(record):
            board = state.board
            self.moves.append(moves)
            if seat in state.to_move or not self.ending:
                self.armies.append(board.total_army.tolist())
                self.ending.append(Turn(board.copy(), moves))
        self.last = len(self.armies) - 1
        """The last half-turn in which it moved."""
        captors = [captor for _, captor, victim in board.captures if victim == seat]
        self.captor = captors[-1] if captors and not board.alive[seat] else None
        self.teams: list[int] = board.teams.tolist()

    def side_of(self, player: int) -> list[int]:
        return [each for each, team in enumerate(self.teams) if team == self.teams[player]]

    def play_instead(self, start: Board, own: Sequence[Move | None], until: int) -> Board:
        """The player makes these moves and then waits, while the others move as they did."""
        board, first = start.copy(), start.turn
        for turn in range(first, until):
            moves = self.moves[min(turn, len(self.moves) - 1)].copy()
            moves[self.seat] = own[turn - first] if turn - first < len(own) else None
            for when, leaver in self.record.forfeits:
                if when == turn > first:
                    board.surrender(leaver)
            if not board.step(moves):
                break
        return board
