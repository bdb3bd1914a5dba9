"""A picture of a view, from which the browser, the terminal and `rgb_array` all draw a board."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias


@dataclass(frozen=True, slots=True)
class Cell:
    """One square of the board that `Game.grid` draws.

    Colours are CSS names or `#rrggbb`. Text with no colour gets one that can be read.
    """

    text: str = ""
    color: str | None = None
    """The colour of the text."""
    background: str | None = None
    move: Any = None
    """What a click on it plays, if that is legal. Legal moves that no cell has get buttons."""


Grid: TypeAlias = Sequence[Sequence[Cell]]
"""Rows from the top. They may differ in length."""
