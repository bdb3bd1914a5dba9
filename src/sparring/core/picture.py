"""A game's `grid`, checked and made safe to draw: plain text, `#rrggbb` colours, legal moves."""

import functools
import traceback
from pathlib import Path
from typing import Any

import msgspec

from sparring.core.contract import Game
from sparring.core.errors import MissingPartError, SparringError
from sparring.core.grid import Cell
from sparring.core.outcome import Json
from sparring.core.records import encode
from sparring.core.text import one_line

MAX_CELLS, MAX_TEXT = 128 * 128, 200


class Square(msgspec.Struct, frozen=True, omit_defaults=True):
    """A `Cell` as it is drawn."""

    text: str = ""
    color: str | None = None
    background: str | None = None
    move: Json = msgspec.UNSET
    """As JSON, where null is a move like any other. Only one that can be played now is set."""


class Picture(msgspec.Struct, frozen=True):
    rows: list[list[Square]]
    other_moves: list[Json] | None
    """The legal moves that no square has. None if they are not known."""
    to_move: bool


def picture(game: Game[Any, Any], view: Any, *, to_move: bool) -> Picture:
    """Raises `SparringError`, saying where the game's code failed."""
    part = "legal_moves"
    try:
        legal: list[Json] | None = []
        if to_move:
            listed = game.has(part)
            legal = [move_json(game, move) for move in game.legal_moves(view)] if listed else None
        part = "grid"
        cells = [list(row) for row in game.grid(view)]
        if sum(map(len, cells)) > MAX_CELLS:
            raise ValueError(f"a grid may have {MAX_CELLS:,} cells at most")
        unplaced = {_key(move): move for move in legal or ()}
        allowed = None if legal is None else set(unplaced)
        rows = [[_square(game, cell, allowed) for cell in row] for row in cells]
    except MissingPartError:
        raise
    except Exception as error:
        raise SparringError(f"`{type(game).__name__}.{part}` failed: {_cause(error)}") from None
    for square in (each for row in rows for each in row if each.move is not msgspec.UNSET):
        unplaced.pop(_key(square.move), None)
    return Picture(rows, None if legal is None else list(unplaced.values()), to_move)


def move_json(game: Game[Any, Any], move: Any) -> Json:
    """The move as it comes back from a page, with lists for tuples."""
    return msgspec.json.decode(encode(game.move_to_json(move)))


def luminance(colour: str) -> float:
    """Of `#rrggbb`, from 0 to 1, with sRGB's curve taken as a power."""
    red, green, blue = ((part / 255) ** 2.2 for part in bytes.fromhex(colour[1:]))
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)


def _key(move: Json) -> bytes:
    return msgspec.json.encode(move, order="sorted")


def _square(game: Game[Any, Any], cell: Cell, allowed: set[bytes] | None) -> Square:
    if not isinstance(cell, Cell):
        raise TypeError(f"a grid is rows of sparring.Cell, and this one holds {cell!r:.40}")
    color, background = _rgb(cell.color), _rgb(cell.background)
    if background and not color:
        color = "#000000" if luminance(background) > 0.2 else "#ffffff"
    move = msgspec.UNSET
    if cell.move is not None and allowed != set():
        data = move_json(game, cell.move)
        move = data if allowed is None or _key(data) in allowed else move
    text = "" if cell.text is None else one_line(str(cell.text)[:MAX_TEXT])
    return Square(text, color, background, move)


@functools.lru_cache(1024)
def _rgb(colour: str | None) -> str | None:
    from PIL import ImageColor

    if not colour:
        return None
    try:
        return f"#{bytes(ImageColor.getrgb(colour)[:3]).hex()}"
    except (ValueError, TypeError, AttributeError):
        raise ValueError(f"{colour!r:.40} is neither a CSS colour's name nor #rrggbb") from None


def _cause(error: Exception) -> str:
    last = traceback.extract_tb(error.__traceback__)[-1]
    if last.filename == __file__:
        return one_line(f"{error}.")
    place = f"{Path(last.filename).name}, line {last.lineno}"
    return one_line(f"{type(error).__name__}: {error!s:.300} ({place}).")
