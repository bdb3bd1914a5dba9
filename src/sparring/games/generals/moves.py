"""What a player can do in one half-turn."""

from operator import index
from typing import Any, NamedTuple

from sparring.core.errors import MalformedMoveError

_FAR = 2**31 - 1


class Move(NamedTuple):
    """Send an army to a neighbouring tile. A bot answers `None` to wait.

    A tile is `row * width + column`. A move from a tile to itself builds a castle there, which only
    the competition's rules allow.
    """

    source: int
    target: int
    half: bool = False
    """Send half the army, rounded down, instead of all but one."""

    @classmethod
    def build(cls, tile: int) -> "Move":
        """Return the move that builds a castle on `tile`."""
        return cls(tile, tile)

    @property
    def builds(self) -> bool:
        """Whether this move builds a castle."""
        return self.source == self.target


def as_move(answer: Any) -> Move | None:
    """The move that `answer` spells: `None`, `(source, target)` or `(source, target, half)`.

    A move that is off the board is well formed; the rules discard it.
    """
    if answer is None:
        return None
    if type(answer) is Move:  # The usual answer needs no conversion.
        source, target, half = answer
        if (
            type(source) is type(target) is int
            and type(half) is bool
            and 0 <= source | target <= _FAR
        ):
            return answer
    try:
        source, target, half = answer if len(answer) == 3 else (*answer, False)
        move = Move(index(source), index(target), bool(half))
        if half in (0, 1) and abs(move.source) <= _FAR and abs(move.target) <= _FAR:
            return move
    except (TypeError, ValueError):
        pass
    raise MalformedMoveError(
        f"A move is (source, target), (source, target, half) or None, not {answer!r:.80}."
    )
