"""Moves and AFK entries, from JSON straight into arrays.

They are nearly all of a replay's bytes, and making a Python object of each number would take longer
than playing the game.
"""

from typing import Annotated, TypeAlias

import msgspec
import numpy as np
from numpy.typing import NDArray

from sparring.core.errors import SparringError
from sparring.core.kernels import array, called_with, kernel
from sparring.games.generals.engine.layout import NOWHERE, Buffer, Ints

_LARGEST = 2**31 - 1
_OPEN, _CLOSE, _COMMA, _ZERO, _NINE, _SPACE = b"[],09 "

_Small: TypeAlias = Annotated[int, msgspec.Meta(ge=-_LARGEST, le=_LARGEST)]


class _Move(msgspec.Struct, gc=False):
    index: _Small
    start: int | None
    end: int | None
    is50: bool | int | None
    turn: _Small


class _Afk(msgspec.Struct, gc=False):
    index: _Small
    turn: _Small


class _MoveRow(_Move, array_like=True): ...


class _AfkRow(_Afk, array_like=True): ...


def parse_moves(text: msgspec.Raw) -> NDArray[np.int32]:
    rows = _plain(text, 5)
    if rows is None:
        moves = _decode(text, "moves", _Move, _MoveRow)
        table = [(m.index, _tile(m.start), _tile(m.end), bool(m.is50), m.turn) for m in moves]
        rows = np.array(table, np.int32)
    return rows


def parse_afks(text: msgspec.Raw) -> NDArray[np.int32]:
    rows = _plain(text, 2)
    if rows is None:
        afks = _decode(text, "afks", _Afk, _AfkRow)
        rows = np.array([(afk.index, afk.turn) for afk in afks], np.int32)
    return rows


def _tile(number: int | None) -> int:
    return NOWHERE if number is None or abs(number) > _LARGEST else number


def _decode(text: msgspec.Raw, name: str, as_object: type, as_row: type) -> list[_Move]:
    kind = as_object if b"{" in bytes(text) else as_row
    try:
        return msgspec.json.decode(text, type=list[kind] | None, strict=False) or []  # type: ignore[valid-type]
    except msgspec.ValidationError as error:
        raise SparringError(f"{str(error).replace('`$', f'`{name}')} (in the {name}).") from None


def _plain(text: msgspec.Raw, columns: int) -> NDArray[np.int32] | None:
    characters = np.frombuffer(text, np.uint8)
    numbers = np.empty(len(characters) // 2, np.int32)
    count = _scan(characters, numbers, columns)
    return None if count < 0 else numbers[:count].reshape(-1, columns).copy()


@called_with(np.frombuffer(b"", np.uint8), array(np.int32), int)
@kernel
def _scan(text: Buffer, numbers: Ints, columns: int) -> int:
    """Read valid JSON that lists rows of small natural numbers. -1 if it is anything else."""
    count, rows, depth, value = 0, 0, 0, -1
    for character in text:
        if _ZERO <= character <= _NINE:
            value = 10 * max(value, 0) + (int(character) - _ZERO)
            if value > _LARGEST or depth != 2:
                return -1
        elif character == _COMMA or character == _CLOSE:  # noqa: SIM109
            if value >= 0:
                numbers[count] = value
                count, value = count + 1, -1
            if character == _CLOSE:
                depth -= 1
                if count != rows * columns:
                    return -1
        elif character == _OPEN and depth < 2:
            rows += depth
            depth += 1
        elif character > _SPACE:
            return -1
    return count
