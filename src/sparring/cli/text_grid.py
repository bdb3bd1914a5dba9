"""A game's picture as text, and the moves that a person types for it."""

import contextlib
import json
import re
import string
from collections import defaultdict
from collections.abc import Iterator

from msgspec import UNSET
from rich.cells import cell_len
from rich.style import Style
from rich.text import Text

from sparring.core.outcome import Json
from sparring.core.picture import Picture, Square, luminance
from sparring.core.text import one_line

_RAISED = str.maketrans(string.digits, "⁰¹²³⁴⁵⁶⁷⁸⁹")
_GREY = "#8f949e"
"""Behind text that would vanish in a black or a white terminal."""


class TextGrid:
    """Squares are named as in a spreadsheet, unless the game has other moves that look the same."""

    def __init__(self, picture: Picture) -> None:
        self._rows = picture.rows
        cells = {
            f"{_column_name(x)}{y + 1}": square
            for y, row in enumerate(picture.rows)
            for x, square in enumerate(row)
        }
        playable = {name: square for name, square in cells.items() if square.move is not UNSET}
        moves = [*(square.move for square in playable.values()), *(picture.other_moves or ())]
        self._ruled = not any(
            re.fullmatch(r"[a-z]\d+", name := _label(move).lower())
            and (name not in playable or playable[name].move != move)
            for move in moves
        )
        self._moves: dict[str, Json] = {}
        """By all that a person may type for them. Later names go before earlier ones."""
        by_text = defaultdict[str, list[Json]](list)
        for square in playable.values():
            by_text[square.text].append(square.move)
        self._moves |= {text: same[0] for text, same in by_text.items() if len(same) == 1}
        self._moves |= {name: square.move for name, square in playable.items() if self._ruled}
        self._moves |= {_label(move): move for move in moves}
        listed: dict[str, str] = {}
        for name, square in playable.items():
            is_named = isinstance(square.move, str) or not self._ruled
            listed.setdefault(_label(square.move), _label(square.move) if is_named else name)
        self.choices = [*listed.values(), *map(_label, picture.other_moves or ())]
        """One name for each move. The last `off_board` are those that no square has."""
        self.off_board = len(picture.other_moves or ())

    def move(self, typed: str) -> Json:
        """What no square is called is read as JSON, or else as a string."""
        if typed in self._moves:
            return self._moves[typed]
        for name, move in reversed(self._moves.items()):
            if name.casefold() == typed.casefold():
                return move
        with contextlib.suppress(ValueError, RecursionError):
            return json.loads(typed)
        return typed

    def lines(self, marks: "ColourMarks | None") -> Iterator[Text]:
        """With `marks`, for a terminal without colours."""
        texts = marks.texts(self._rows) if marks else [list(map(_text, row)) for row in self._rows]
        widths = [1] * max(map(len, texts), default=0)
        for row in texts:  # The end of a short row, such as a caption, widens no column.
            for x, text in enumerate(row if len(row) == len(widths) else row[:-1]):
                widths[x] = max(widths[x], cell_len(text))
        margin = len(str(len(texts))) + 1
        if self._ruled:
            names = (_padded(_column_name(x), width) for x, width in enumerate(widths))
            yield Text(" " * margin + "".join(names), "dim")
        for y, squares in enumerate(self._rows):
            line = Text().append(f"{y + 1} ".rjust(margin) * self._ruled, "dim")
            for square, text, width in zip(squares, texts[y], widths, strict=False):
                line.append(_padded(text, width), _style(square))
            yield line


class ColourMarks:
    """Footnotes for squares that only their colours tell apart. Each keeps its meaning all game."""

    def __init__(self) -> None:
        self._marks: dict[tuple[str | None, str | None], str] = {}
        self._looks = defaultdict[str, set[tuple[str | None, str | None]]](set)

    def texts(self, rows: list[list[Square]]) -> list[list[str]]:
        for square in (square for row in rows for square in row):
            if square.color or square.background:
                self._looks[square.text].add((square.color, square.background))
            elif square.text:
                self._looks[square.text].add((None, None))
        plain = any(not (each.text or each.background) for row in rows for each in row)
        return [[self._marked(square, plain) for square in row] for row in rows]

    def legend(self) -> str:
        return "  ".join(
            mark + " on ".join(filter(None, look)) for look, mark in self._marks.items()
        )

    def _marked(self, square: Square, has_plain_blanks: bool) -> str:
        rivals = len(self._looks[square.text]) + (has_plain_blanks and not square.text)
        look = square.color if square.text else None, square.background
        if rivals < 2 or not any(look):
            return _text(square)
        mark = self._marks.setdefault(look, str(1 + len(self._marks)).translate(_RAISED))
        return (square.text or ("▒" if square.move is UNSET else "+")) + mark


def _text(square: Square) -> str:
    return square.text or ("." if square.move is UNSET else "+")


def _style(square: Square) -> Style:
    background = square.background
    if square.color and not background and not 0.03 < luminance(square.color) < 0.7:
        background = _GREY
    faint = not square.text and square.move is UNSET
    return Style(color=square.color, bgcolor=background, dim=faint)


def _padded(text: str, width: int) -> str:
    return f" {text}{' ' * (width - cell_len(text))} "


def _column_name(x: int) -> str:
    return (_column_name(x // 26 - 1) if x >= 26 else "") + string.ascii_lowercase[x % 26]


def _label(move: Json) -> str:
    if move is None:
        return "pass"
    return one_line(move if isinstance(move, str) else json.dumps(move, separators=(",", ":")))
