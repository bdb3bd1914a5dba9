"""Why a general fell, judged afterwards from the whole board. Reviews and red teaming share it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sparring.games.generals.board import Board
from sparring.games.generals.moves import Move
from sparring.games.generals.review.history import History, Turn, cities

CAUSES = {
    "forfeit": "It crashed, hung or left.",
    "outbuilt": "It had fallen behind in army, with fewer cities.",
    "outgrown": "It had fallen far behind in army, without having fewer cities.",
    "emptied": "It moved off its general an army that would have held, or kept on emptying it.",
    "raced": "It was itself a few steps from the enemy general, with enough to take it.",
    "ambushed": "The stack came out of the fog too late for an answer.",
    "undefended": "It saw the stack coming in a level game, and did not stop it.",
}
"""The first that applies is the cause."""

_ENDING = 25  # Half-turns. The scores are read before these, and the attack is traced in them.
_BEHIND, _FAR_BEHIND = 1.05, 1.4
_RECENT, _TOO_LATE, _RACE_STEPS = 12, 6, 6
_HABIT, _HABIT_TURNS = 2, 6
"""So many moves off the general in so many half-turns. A gather takes its army once."""


class Defeat(NamedTuple):
    cause: str
    half_turns: int
    army: tuple[int, int]
    """Of the loser's side and the captor's, before the ending. So are `land` and `cities`."""
    land: tuple[int, int]
    cities: tuple[int, int]
    warning: int
    """For how many half-turns on end the killing stack had been in sight."""


def diagnose(history: History) -> Defeat:
    loser, turns, captor = history.seat, list(history.ending)[-_ENDING:], history.captor
    ours, before = history.side_of(loser), turns[0].board
    rest = [player for player in range(before.players) if player not in ours]
    theirs = rest if captor is None else history.side_of(captor)
    army, land, held = (
        (int(each[ours].sum()), int(each[theirs].sum()))
        for each in (before.total_army, before.total_land, cities(before))
    )
    if captor is None:
        return Defeat("forfeit", len(history.record.steps), army, land, held, 0)
    warning = 0
    for (board, _), tile in zip(reversed(turns), killing_stack(turns, loser, captor), strict=True):
        if not board.view(loser).visible.flat[tile]:
            break
        warning += 1
    applies = {
        "outbuilt": army[1] >= _BEHIND * army[0] and held[1] > held[0],
        "outgrown": army[1] >= _FAR_BEHIND * army[0],
        "emptied": _emptied(turns, loser, captor),
        "raced": _raced(turns[-1].board, loser, captor),
        "ambushed": warning < _TOO_LATE,
        "undefended": True,
    }
    cause = next(name for name, true in applies.items() if true)
    return Defeat(cause, history.last + 1, army, land, held, warning)


def killing_stack(turns: Sequence[Turn], loser: int, captor: int) -> list[int]:
    """Its tile before each half-turn, the last first. Through a merge, that of the larger part."""
    tile, tiles = int(turns[-1].board.generals[loser]), []
    for board, moves in reversed(turns):
        move = moves[captor]
        if move and move.target == tile and 0 <= move.source < board.owner.size:
            theirs = board.owner.flat[tile] == captor
            if not theirs or _sent(board, move) >= board.army.flat[tile]:
                tile = move.source
        tiles.append(tile)
    return tiles


def _sent(board: Board, move: Move) -> int:
    army = int(board.army.flat[move.source])
    return army // 2 if move.half else army - 1


def _emptied(turns: Sequence[Turn], loser: int, captor: int) -> bool:
    last, home = turns[-1], turns[-1].board.generals[loser]
    flows = []
    for board, moves in turns:
        gone = 0
        if (move := moves[loser]) and board.copy().offer(loser, move):
            gone = _sent(board, move) * (int(move.source == home) - int(move.target == home))
        flows.append(gone)
    if sum(gone > 0 for gone in flows[-_HABIT_TURNS:]) >= _HABIT:
        return True
    left, gone_now = sum(flows[-_RECENT:]), max(flows[-1], 0)
    attack, garrison = last.moves[captor], last.board.army.flat[home] - gone_now
    return attack is not None and left > 0 and garrison + left >= _sent(last.board, attack)


def _raced(board: Board, loser: int, captor: int) -> bool:
    goal = int(board.generals[captor])
    rows, columns = np.indices(board.army.shape)
    steps = abs(rows - goal // board.width) + abs(columns - goal % board.width)
    enough = board.army - 2 * steps > board.army.flat[goal]
    return bool((enough & (board.owner == loser) & (steps <= _RACE_STEPS)).any())
