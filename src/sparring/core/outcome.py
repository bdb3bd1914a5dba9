"""How a game ended."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

Json: TypeAlias = Any


@dataclass(frozen=True, slots=True)
class Outcome:
    """How a game ended. Each tuple has one entry a seat."""

    reason: str
    scores: tuple[float, ...]
    """1 for a win, 0.5 for a draw, 0 for a loss."""
    places: tuple[int, ...]
    """1 is best. Teammates and tied players share a place."""
    stats: tuple[Mapping[str, float], ...]
    """The game's own figures, such as the land held at the end."""

    @classmethod
    def ranking(cls, reason: str, points: Sequence[float]) -> Self:
        """Seats are placed by their points. The most wins, or draws if it is shared."""
        places = tuple(1 + sum(other > own for other in points) for own in points)
        prize = 1.0 if places.count(1) == 1 else 0.5
        scores = tuple(prize * (place == 1) for place in places)
        return cls(reason, scores, places, tuple({} for _ in points))
