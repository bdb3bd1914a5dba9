"""Playing a replay back on the engine."""

import sys
import zlib
from collections.abc import Iterator
from typing import Self

import numpy as np

from sparring.core.kernels import array, called_with, inlined, kernel
from sparring.games.generals.board import Board
from sparring.games.generals.engine.layout import MOUNTAIN, Buffer, Ints, open_board
from sparring.games.generals.engine.order import offer
from sparring.games.generals.engine.players import retire
from sparring.games.generals.engine.turn import advance
from sparring.games.generals.moves import Move
from sparring.games.generals.replays.replay import HALF, PLAYER, SOURCE, TARGET, TURN, Replay

# A cursor holds how many moves were queued and AFK entries applied, then two numbers a player: the
# front of their queue, and the move picked last half-turn (or -1), both as rows of `Replay.moves`.
_QUEUED, _APPLIED, _FRONT, _PICKED = range(4)
_COMMA, _BAR, _MINUS, _ZERO = b",|-0"


class Playback:
    """A replay being played. `board` is one object that changes: copy it to keep a position."""

    def __init__(self, replay: Replay) -> None:
        self.replay = replay
        self.board = Board(replay.scenario)
        self._cursor = np.zeros(2 + 2 * replay.scenario.players, np.int64)
        self._cursor[_PICKED::2] = -1

    def step(self) -> bool:
        """Play one half-turn. Returns whether the game goes on."""
        return self._play(1)

    def run(self, until: int | None = None) -> Self:
        """Play on to half-turn `until`, or to the end of the game if that comes first."""
        self._play(sys.maxsize if until is None else max(0, min(until, 2**31) - self.board.turn))
        return self

    def _play(self, steps: int) -> bool:
        replay = self.replay
        return _play(self.board._buffer, replay.moves, replay.afks, self._cursor, int(steps))

    @property
    def last_moves(self) -> list[Move | None]:
        """By player: the move that the last half-turn took from their queue."""
        rows = (self.replay.moves[row] if row >= 0 else None for row in self._cursor[_PICKED::2])
        return [
            None if row is None else Move(int(row[SOURCE]), int(row[TARGET]), bool(row[HALF]))
            for row in rows
        ]

    @property
    def end(self) -> str | None:
        """How it ended: `capture`, `afk`, `idle` or `all_dead`. None while it goes on.

        Under the competition's rules also `deathtouch`, `double_kill` or `limit`.
        """
        board = self.board
        if not board.over:
            return None
        if board.rules == "competition" and (board.captures or not board.deaths):
            return board._cause.replace(" ", "_")
        if not board.alive.any():
            return "all_dead"
        if self._count("stalled"):
            return "idle"
        taken = {victim for turn, _, victim in board.captures if turn == board.turn - 1}
        return "capture" if taken.intersection(board.deaths[-1:]) else "afk"

    @property
    def trades(self) -> int:
        """How often two players took each other's general at once."""
        return self._count("trades")

    @property
    def moves_rejected(self) -> int:
        """The number of moves that were queued so far, but not carried out."""
        return int(self._cursor[_QUEUED]) - self._count("moves")

    @property
    def moves_unread(self) -> int:
        """The number of moves not queued yet, or at the end those that came too late."""
        return len(self.replay.moves) - int(self._cursor[_QUEUED])

    def _count(self, field: str) -> int:
        return int(self.board._planes.head[field])


def boards(replay: Replay) -> Iterator[Board]:
    """The board at each half-turn, from 0 to the last. It is the same object each time."""
    playback = Playback(replay)
    yield playback.board
    while playback.step():
        yield playback.board
    yield playback.board


def transcribe(playback: Playback) -> tuple[Ints, Ints]:
    """Play to the end. For each move that was accepted: its row in `moves`, and its half-turn."""
    replay = playback.replay
    turns = np.full(len(replay.moves), -1, np.int32)
    _transcribe(playback.board._buffer, replay.moves, replay.afks, playback._cursor, turns)
    rows = np.flatnonzero(turns >= 0)
    return rows, turns[rows]


def checksum(board: Board) -> int:
    """The CRC-32 of the text `owner,owner,...|army,army,...`, in which every obstacle is -2."""
    text = np.empty(16 * board._tiles, np.uint8)
    return zlib.crc32(text[: _spell(board._buffer, text)].data)


@called_with(array(np.uint8), array(np.int32, 2), array(np.int32, 2), array(np.int64), int)
@kernel
def _play(buffer: Buffer, moves: Ints, afks: Ints, cursor: Ints, steps: int) -> bool:
    board = open_board(buffer)
    head = board.head
    queued, applied = cursor[_QUEUED], cursor[_APPLIED]
    while steps > 0 and not head.over:
        while applied < len(afks) and afks[applied, 1] <= head.turn:
            retire(board, afks[applied, PLAYER])
            applied += 1
        while queued < len(moves) and moves[queued, TURN] <= head.turn:
            queued += 1
        for player in range(head.players):
            row, picked = cursor[_FRONT + 2 * player], -1
            while row < queued and picked < 0:
                if moves[row, PLAYER] == player and offer(
                    board, player, moves[row, SOURCE], moves[row, TARGET], moves[row, HALF] != 0
                ):
                    picked = row
                row += 1
            cursor[_FRONT + 2 * player], cursor[_PICKED + 2 * player] = row, picked
        advance(buffer)
        steps -= 1
    cursor[_QUEUED], cursor[_APPLIED] = queued, applied
    return not head.over


@called_with(
    array(np.uint8), array(np.int32, 2), array(np.int32, 2), array(np.int64), array(np.int32)
)
@kernel
def _transcribe(buffer: Buffer, moves: Ints, afks: Ints, cursor: Ints, turns: Ints) -> None:
    head = open_board(buffer).head
    while not head.over:
        turn = head.turn
        _play(buffer, moves, afks, cursor, 1)
        for player in range(head.players):
            if cursor[_PICKED + 2 * player] >= 0:
                turns[cursor[_PICKED + 2 * player]] = turn


@called_with(array(np.uint8), array(np.uint8))
@kernel
def _spell(buffer: Buffer, text: Buffer) -> int:
    board, end = open_board(buffer), 0
    for owner in board.owner:
        end = spell_number(text, end, max(owner, MOUNTAIN))
    text[end - 1] = _BAR
    for army in board.army:
        end = spell_number(text, end, army)
    return end - 1


@inlined
def spell_number(text: Buffer, start: int, number: int) -> int:
    """Write `number` in decimal and then a comma. Returns where they end."""
    if number < 0:
        text[start] = _MINUS
        start, number = start + 1, -number
    end, rest = start + 1, number
    while rest >= 10:
        end, rest = end + 1, rest // 10
    for place in range(end - 1, start - 1, -1):
        text[place] = _ZERO + number % 10
        number //= 10
    text[end] = _COMMA
    return end + 1
