"""The rules: a position, and the moves that lead from it to others."""

import re
from collections.abc import Iterable
from operator import index
from typing import Any, Self

from sparring.core.errors import IllegalMoveError, MalformedMoveError, SparringError
from sparring.core.text import one_line
from sparring.games.connect4.bitboards import fours, shape_of, threats

COLOURS = ("Red", "Yellow")


class Position:
    """A board and the moves that led to it. It never changes: `play` returns a new one.

    Columns count from 1. Red is player 0 and moves first; Yellow is player 1. Two positions are
    equal if they have the same stones, whatever the order of their moves.

    >>> position = Position("4453").play(6)
    >>> position.to_move, position.is_over
    (1, False)
    """

    __slots__ = ("_mine", "_moves", "_shape", "_taken", "_won")

    def __init__(self, moves: str | Iterable[int] = "", width: int = 7, height: int = 6) -> None:
        """`moves` are numbers, or text such as `4453`, `4 4 5 3` or `4,4,5,3`."""
        self._shape = shape_of(width, height)
        self._moves: tuple[int, ...] = ()
        self._mine = self._taken = 0  # The stones of the player to move, and those of both.
        self._won = False
        for place, move in enumerate(_split(moves, width) if isinstance(moves, str) else moves, 1):
            try:
                self._drop(as_column(move))
            except (IllegalMoveError, MalformedMoveError) as error:
                raise SparringError(f"Move {place}: {error}.") from None

    @property
    def width(self) -> int:
        """The number of columns."""
        return self._shape.width

    @property
    def height(self) -> int:
        """The number of rows."""
        return self._shape.height

    @property
    def moves(self) -> tuple[int, ...]:
        """The columns that have been played, in order."""
        return self._moves

    @property
    def notation(self) -> str:
        """The moves as text that `Position` reads."""
        return ("," if self.width > 9 else "").join(map(str, self._moves))

    @property
    def to_move(self) -> int:
        """The player whose turn it is: 0 for Red, and 1 for Yellow."""
        return len(self._moves) & 1

    @property
    def empty(self) -> int:
        """The number of empty cells."""
        return self._shape.cells - len(self._moves)

    @property
    def winner(self) -> int | None:
        """The player who has made four, or None."""
        return 1 - self.to_move if self._won else None

    @property
    def is_over(self) -> bool:
        """Whether somebody has won, or the board is full."""
        return self._won or self._taken == self._shape.board

    @property
    def grid(self) -> list[list[int | None]]:
        """The player in each cell, or None, row by row from the top."""
        rows: list[list[int | None]] = [[None] * self.width for _ in range(self.height)]
        filled = [0] * self.width
        for ply, column in enumerate(self._moves):
            filled[column - 1] += 1
            rows[-filled[column - 1]][column - 1] = ply & 1
        return rows

    @property
    def winning_cells(self) -> list[tuple[int, int]]:
        """The (row, column) in `grid`, both from 0, of each stone in a line of four."""
        stones, found = self._mine ^ self._taken, 0
        for step in (1, *self._shape.steps):
            for along in range(4):
                found |= fours(stones, step) << along * step
        places = (divmod(bit, self.height + 1) for bit in range(64) if found >> bit & 1)
        return sorted((self.height - 1 - row, column) for column, row in places)

    def legal_moves(self) -> list[int]:
        """The columns that have room. There are none once the game is over."""
        free = 0 if self._won else ~self._taken
        return [column for column, cells in enumerate(self._shape.columns, 1) if cells & free]

    def winning_moves(self) -> list[int]:
        """The columns that make four at once."""
        shape = self._shape
        wins = 0 if self._won else threats(self._mine, shape.steps) & (self._taken + shape.bottom)
        return [column for column, cells in enumerate(shape.columns, 1) if cells & wins]

    def play(self, column: int) -> Self:
        """Return the position after a stone is dropped in `column`.

        Raises `IllegalMoveError` for a full or missing column, or after the end.
        """
        after = object.__new__(type(self))
        after._shape, after._moves, after._won = self._shape, self._moves, self._won
        after._mine, after._taken = self._mine, self._taken
        after._drop(index(column))
        return after

    def undo(self, plies: int = 1) -> Self:
        """The position that many moves ago, or the empty board."""
        return type(self)(self._moves[: max(0, len(self._moves) - plies)], self.width, self.height)

    def mirrored(self) -> Self:
        """The same game with left and right swapped."""
        return type(self)([self.width + 1 - move for move in self._moves], self.width, self.height)

    def _drop(self, column: int) -> None:
        shape = self._shape
        if self.is_over:
            end = f"{COLOURS[1 - self.to_move]} has won" if self._won else "the board is full"
            raise IllegalMoveError(self.to_move, f"the game is over, as {end}")
        if not 1 <= column <= shape.width:
            hint = "columns count from 1" if column < 1 else f"the last is {shape.width}"
            raise IllegalMoveError(self.to_move, f"there is no column {column}; {hint}")
        stone = (self._taken + shape.bottom) & shape.columns[column - 1]
        if not stone:
            raise IllegalMoveError(self.to_move, f"column {column} is full")
        stones = self._mine | stone
        self._won = any(fours(stones, step) for step in (1, *shape.steps))
        self._mine ^= self._taken
        self._taken |= stone
        self._moves += (column,)

    def _key(self) -> int:
        return self._shape.key(self._mine, self._taken)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Position) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def _identity(self) -> tuple[int, ...]:
        return self._mine, self._taken, self.width, self.height

    def __getstate__(self) -> tuple[Any, ...]:
        return self.width, self.height, self._moves, self._mine, self._taken, self._won

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        width, height, self._moves, self._mine, self._taken, self._won = state
        self._shape = shape_of(width, height)

    def _repr_html_(self) -> str:
        from sparring.core.notebook import grid_html
        from sparring.core.registry import load_game

        return grid_html(load_game("connect4"), self)

    def __repr__(self) -> str:
        size = "" if (self.width, self.height) == (7, 6) else f", {self.width}, {self.height}"
        return f"Position({self.notation!r}{size})"

    def __str__(self) -> str:
        marks = {None: ".", 0: "R", 1: "Y"}
        return "\n".join(" ".join(marks[cell] for cell in row) for row in self.grid)


def as_column(move: Any) -> int:
    """The number that `move` stands for: an integer, NumPy's too, or its digits."""
    if isinstance(move, str) and re.fullmatch(r"\s*\d{1,4}\s*", move):
        return int(move)
    if not isinstance(move, bool | str):
        try:
            if abs(number := index(move)) < 10_000:
                return number
        except TypeError:
            pass
    shown = "so large a number" if type(move) is int else one_line(repr(move))[:40]
    raise MalformedMoveError(f"{shown} is not a column; give its number, counting from 1")


def _split(text: str, width: int) -> Iterable[str]:
    """Each digit is a move, unless the board is so wide that a column may need two."""
    return (found[0] for found in re.finditer(r"[^\s,]+" if width > 9 else r"[^\s,]", text))
