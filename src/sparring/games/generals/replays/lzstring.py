"""The compression of `.gior` files: lz-string's `compressToUint8Array` and its inverse.

It is LZW over UTF-16 code units. Codes 0 and 1 introduce a new unit of 8 or 16 bits, and code 2
ends the stream. Bytes are filled from the high bit, but each number is stored low bit first.
"""

from typing import Any

import numpy as np

from sparring.core.errors import SparringError
from sparring.core.kernels import allocating, array, called_with, inlined, kernel
from sparring.games.generals.engine.layout import Buffer, Ints

_NARROW, _WIDE, _END, _FIRST_ENTRY = range(4)
_CUT_OFF, _DAMAGED, _TOO_LONG = -1, -2, -3


class TooLongError(SparringError):
    """The text is longer than the caller allows."""


def compress(text: str) -> bytes:
    units = np.frombuffer(text.encode("utf-16-le", "surrogatepass"), "<u2")
    out = np.zeros(10 * len(units) + 4, np.uint8)  # Per unit: two codes of 32 bits, and itself.
    bits = _compress(units, out)
    return out[: (bits // 16 + 1) * 2].tobytes()


def decompress(data: bytes, limit: int) -> str:
    """Output can grow with the square of the input, so it is measured before it is made."""
    stream = np.frombuffer(data, np.uint8)
    entries = np.empty((len(data) + 256, 2), np.int32)  # Past 256 entries, each takes a byte.
    size = _expand(stream, entries, np.empty(0, np.uint16), limit)
    if size == _TOO_LONG:
        raise TooLongError(f"The text is longer than {limit:,} characters.")
    if size < 0:
        raise SparringError(
            f"The compressed data is {'cut off' if size == _CUT_OFF else 'damaged'}."
        )
    units = np.empty(size, np.uint16)
    _expand(stream, entries, units, limit)
    return str(units.data, "utf-16-le", "surrogatepass")


@called_with(np.frombuffer(b"", np.uint8), array(np.int32, 2), array(np.uint16), int)
@kernel
def _expand(stream: Buffer, entries: Ints, out: Ints, limit: int) -> int:
    """The length of the text, or a negative cause. An empty `out` is left alone.

    Every dictionary entry has already been output, so it is kept as a start and a length.
    """
    position, size, previous, free = 0, 0, 0, _FIRST_ENTRY
    while True:
        width = _width(free if size else _END)
        code = _take(stream, position, width)
        position += width
        if code == _CUT_OFF:
            return _CUT_OFF
        if code == _END:
            return size
        if code < _END:
            width = 16 if code == _WIDE else 8
            unit = _take(stream, position, width)
            position += width
            if unit == _CUT_OFF:
                return _CUT_OFF
            if len(out):
                out[size] = unit
            start, length = size, 1
            entries[free, 0], entries[free, 1] = start, length
            free += 1
        elif code < free:
            start, length = entries[code, 0], entries[code, 1]
        elif code == free and size:
            start, length = size - previous, previous + 1
        else:
            return _DAMAGED
        if size + length > limit:
            return _TOO_LONG
        for offset in range(length if len(out) else 0):
            out[size + offset] = out[start + offset]
        if size:
            entries[free, 0], entries[free, 1] = size - previous, previous + 1
            free += 1
        size, previous = size + length, length


@called_with(np.frombuffer(b"", "<u2"), array(np.uint8))
@allocating
def _compress(units: Ints, out: Buffer) -> int:
    """Returns the number of bits written."""
    singles = np.zeros(1 << 16, np.int64)
    unsent = np.zeros(1 << 16, np.bool_)
    longer = {-1: 0}  # From a phrase's code and the next unit to the longer phrase's code.
    position, free, known = 0, _FIRST_ENTRY, _END
    phrase, first = 0, 0
    for index in range(len(units) + 1):
        unit: Any = np.int64(units[index]) if index < len(units) else -1
        if unit >= 0 and not singles[unit]:
            singles[unit], unsent[unit] = free, True
            free += 1
        key = phrase << 16 | unit
        if phrase and unit >= 0 and key in longer:
            phrase = longer[key]
            continue
        if phrase:
            if unsent[first] and phrase == singles[first]:
                position = _put(out, position, _WIDE if first > 255 else _NARROW, _width(known))
                position = _put(out, position, first, 16 if first > 255 else 8)
                unsent[first] = False
                known += 1
            else:
                position = _put(out, position, phrase, _width(known))
            known += 1
            longer[key] = free
            free += 1
        phrase, first = singles[unit], unit
    return _put(out, position, _END, _width(known))


@inlined
def _width(largest: int) -> int:
    """How many bits a code takes while `largest` is the greatest that could come."""
    width = 2
    while largest >> width:
        width += 1
    return width


@inlined
def _take(stream: Buffer, position: int, width: int) -> int:
    if position + width > 8 * len(stream):
        return _CUT_OFF
    value = 0
    for bit in range(width):
        at = position + bit
        value |= (stream[at >> 3] >> (7 - (at & 7)) & 1) << bit
    return int(value)


@inlined
def _put(out: Buffer, position: int, value: int, width: int) -> int:
    for bit in range(width):
        at = position + bit
        out[at >> 3] |= (value >> bit & 1) << (7 - (at & 7))
    return position + width
