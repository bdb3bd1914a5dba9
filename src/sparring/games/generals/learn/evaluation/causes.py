"""Why a duel was lost, judged afterwards from the whole board."""

from collections import deque
from typing import NamedTuple

import numpy as np

from sparring.core.records import Record
from sparring.games.generals.board import Board
from sparring.games.generals.game import Generals
from sparring.games.generals.moves import Move, as_move
from sparring.games.generals.state import GeneralsState

CAUSES = {
    "forfeit": "It crashed, hung or left.",
    "outbuilt": "It had fallen far behind in army, with fewer cities.",
    "outgrown": "It had fallen far behind in army, without having fewer cities.",
    "emptied": "It moved off its general an army that would have held.",
    "raced": "It was itself a few steps from the enemy general, with enough to take it.",
    "ambushed": "The stack came out of the fog too late for an answer.",
    "undefended": "It saw the stack coming in a level game, and did not stop it.",
}
"""The first that applies is the cause."""

_ENDING = 25  # Half-turns. The scores are read before these, and the attack is traced in them.
_FAR_BEHIND = 1.4
_RECENT, _TOO_LATE, _RACE_STEPS = 12, 6, 6


class Loss(NamedTuple):
    cause: str
    half_turns: int
    army: tuple[int, int]
    """The loser's and the winner's, before the ending. So are `land` and `cities`."""
    land: tuple[int, int]
    cities: tuple[int, int]
    warning: int
    """For how many half-turns on end the killing stack had been in sight."""


class _Turn(NamedTuple):
    board: Board
    moves: list[Move | None]


def explain(record: Record, loser: int) -> Loss:
    winner, turns = 1 - loser, deque[_Turn](maxlen=_ENDING)
    for turn, state in enumerate(record.replay(Generals())):
        assert isinstance(state, GeneralsState)
        if len(record.steps) - _ENDING <= turn < len(record.steps):
            turns.append(_Turn(state.board.copy(), list(map(as_move, record.steps[turn]))))
    before = turns[0].board if turns else state.board
    held = np.bincount(before.owner[before.cities & (before.owner >= 0)], minlength=2)
    army, land, cities = (
        (int(each[loser]), int(each[winner]))
        for each in (before.total_army, before.total_land, held)
    )
    if record.outcome.reason not in ("capture", "deathtouch"):
        return Loss("forfeit", len(record.steps), army, land, cities, 0)
    warning = _warning(turns, loser)
    applies = {
        "outbuilt": army[1] >= _FAR_BEHIND * army[0] and cities[1] > cities[0],
        "outgrown": army[1] >= _FAR_BEHIND * army[0],
        "emptied": _emptied(turns, loser),
        "raced": _raced(turns[-1].board, loser),
        "ambushed": warning < _TOO_LATE,
        "undefended": True,
    }
    cause = next(name for name, true in applies.items() if true)
    return Loss(cause, len(record.steps), army, land, cities, warning)


def _sent(board: Board, move: Move) -> int:
    army = int(board.army.flat[move.source])
    return army // 2 if move.half else army - 1


def _warning(turns: deque[_Turn], loser: int) -> int:
    """Follow the killing stack back in time, through merges by way of the larger part."""
    tile, seen = int(turns[-1].board.generals[loser]), 0
    for board, moves in reversed(turns):
        move = moves[1 - loser]
        if move and move.target == tile:
            theirs = board.owner.flat[tile] == 1 - loser
            if not theirs or _sent(board, move) >= board.army.flat[tile]:
                tile = move.source
        if not board.view(loser).visible.flat[tile]:
            break
        seen += 1
    return seen


def _emptied(turns: deque[_Turn], loser: int) -> bool:
    last, home = turns[-1], turns[-1].board.generals[loser]
    attack = last.moves[1 - loser]
    left = 0
    for board, moves in list(turns)[-_RECENT:]:
        if (move := moves[loser]) and board.owner.flat[move.source] == loser:
            left += _sent(board, move) * (int(move.source == home) - int(move.target == home))
    gone_now = (own := last.moves[loser]) is not None and own.source == home
    garrison = last.board.army.flat[home] - (_sent(last.board, own) if own and gone_now else 0)
    return attack is not None and left > 0 and garrison + left >= _sent(last.board, attack)


def _raced(board: Board, loser: int) -> bool:
    goal = int(board.generals[1 - loser])
    rows, columns = np.indices(board.army.shape)
    steps = abs(rows - goal // board.width) + abs(columns - goal % board.width)
    enough = board.army - 2 * steps > board.army.flat[goal]
    return bool((enough & (board.owner == loser) & (steps <= _RACE_STEPS)).any())
