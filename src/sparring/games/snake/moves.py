"""The four directions, and the limits of a board. Numba is not needed for these."""

from enum import IntEnum
from operator import index
from typing import Any

from sparring.core.errors import MalformedMoveError

MIN_SIDE, MAX_SIDE = 2, 64
LETTERS = "URDL"


class Move(IntEnum):
    """A direction. Up is towards row 0, and a move against the heading keeps the heading."""

    UP = 0
    RIGHT = 1
    DOWN = 2
    LEFT = 3


MOVES = tuple(Move)
_SPELLINGS = {spelling: move for move in Move for spelling in (move.name, LETTERS[move])}


def as_move(answer: Any) -> Move:
    """The move that `answer` spells: its number, its name or its first letter, in any case."""
    try:
        if isinstance(answer, str):
            return _SPELLINGS[answer.strip().upper()]
        if not isinstance(answer, bool):
            return Move(index(answer))
    except (KeyError, TypeError, ValueError):
        pass
    raise MalformedMoveError(
        f'A move is "up", "right", "down" or "left", its first letter, or 0 to 3; '
        f"not {answer!r:.80}."
    )
