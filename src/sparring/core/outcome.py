"""How a game ended."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

Json: TypeAlias = Any


@dataclass(frozen=True, slots=True)
class Outcome:
    """How a game ended. Each tuple has one entry a seat."""

    reason: str
    """Why the game ended, in a word or two."""
    scores: tuple[float, ...]
    """1 for a win, 0.5 for a draw, 0 for a loss."""
    places: tuple[int, ...]
    """1 is best. Teammates and tied players share a place."""
    stats: tuple[Mapping[str, float], ...]
    """The game's own figures, such as the land held at the end."""

    @classmethod
    def ranking(cls, reason: str, points: Sequence[float], sides: Sequence[int] = ()) -> Self:
        """Seats are placed by their points. The most wins, or draws if it is shared.

        With `sides`, as `Game.sides` gives them, teammates add their points up.
        """
        totals: dict[int, float] = {}
        for side, own in zip(sides := sides or range(len(points)), points, strict=True):
            totals[side] = totals.get(side, 0) + own
        places = {side: 1 + sum(t > own for t in totals.values()) for side, own in totals.items()}
        prize = 1.0 if list(places.values()).count(1) == 1 else 0.5
        scores = tuple(prize * (places[side] == 1) for side in sides)
        return cls(reason, scores, tuple(map(places.__getitem__, sides)), tuple({} for _ in sides))
