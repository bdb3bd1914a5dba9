"""What a bot was thinking, for a viewer to draw over the board."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, slots=True, kw_only=True)
class Overlay:
    """What a bot is thinking, for the browser app to draw over the board.

    Every part is optional. Cells are numbered as in the game's moves.
    """

    text: str = ""
    """Words to show beside the board."""
    winning: float | None = None
    """The chance of winning, from 0 to 1."""
    heat: Mapping[str, Any] = field(default_factory=dict)
    """By name, a number for each cell: a list, or an array of any shape."""
    paths: Mapping[str, Sequence[int]] = field(default_factory=dict)
    """By name, the cells of an arrow."""
    moves: Sequence[tuple[Any, float]] = ()
    """Moves that were considered, each with its probability."""
    data: Any = None
    """Any JSON, for a game's renderer that draws more than the rest, such as a net's activity."""
