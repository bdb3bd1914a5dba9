"""Scores by position, nine bytes each, in memory and on disk: opening books, and minimax's memo.

A file is `_HEADER`, the keys in rising order as little-endian 64-bit numbers, their scores as
signed bytes, and the CRC-32 of all that.
"""

import bisect
import struct
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sparring.core.errors import SparringError
from sparring.core.files import read_file, replacing
from sparring.core.formats import check_version

Kind: TypeAlias = Literal["book", "memo"]

MAGIC, VERSION = b"sparring-c4\n", 1
_HEADER = struct.Struct("<12sH4sBBI")  # The magic, version, kind, width, height and count.


@dataclass(frozen=True, eq=False)
class ScoreTable:
    kind: Kind
    """A book's scores are exact. A memo's wins are proven, but there may be quicker ones."""
    width: int
    height: int
    keys: NDArray[np.uint64] = field(default_factory=lambda: np.empty(0, np.uint64))
    scores: NDArray[np.int8] = field(default_factory=lambda: np.empty(0, np.int8))

    def __len__(self) -> int:
        return len(self.keys)

    def get(self, key: int) -> int | None:
        keys = self.keys.data
        place = bisect.bisect_left(keys, key)
        return self.scores.item(place) if place < len(keys) and keys[place] == key else None

    def joined(self, more: Mapping[int, int]) -> Self:
        """A table with these entries too, which take the place of any that it has."""
        keys = np.concatenate([np.fromiter(more, np.uint64), self.keys])
        scores = np.concatenate([np.fromiter(more.values(), np.int8), self.scores])
        keys, firsts = np.unique(keys, return_index=True)
        return type(self)(self.kind, self.width, self.height, keys, scores[firsts])

    def save(self, path: Path) -> None:
        head = MAGIC, VERSION, self.kind.encode(), self.width, self.height, len(self)
        content = _HEADER.pack(*head) + self.keys.astype("<u8").tobytes() + self.scores.tobytes()
        with replacing(path) as file:
            file.write(content + zlib.crc32(content).to_bytes(4, "little"))

    @classmethod
    def load(cls, path: Path, kind: Kind) -> Self:
        content = read_file(path, kind)
        if not content.startswith(MAGIC):
            raise SparringError(f"{path} is not a Connect 4 {kind}.")
        damaged = SparringError(f"The {kind} {path} is damaged. Delete it, and make it again.")
        if len(content) < _HEADER.size + 4:
            raise damaged
        _, version, found, width, height, count = _HEADER.unpack_from(content)
        check_version(path, version, VERSION)
        intact = zlib.crc32(content[:-4]) == int.from_bytes(content[-4:], "little")
        if not intact or len(content) != _HEADER.size + 9 * count + 4:
            raise damaged
        if found != kind.encode():
            other = "a memo of minimax" if kind == "book" else "an opening book"
            raise SparringError(f"{path} is not a {kind}, but {other}.")
        keys = np.frombuffer(content, "<u8", count, _HEADER.size).astype(np.uint64)
        scores = np.frombuffer(content, np.int8, count, _HEADER.size + 8 * count)
        if (keys[1:] <= keys[:-1]).any() or (
            2 * abs(scores.astype(int)) > width * height + 1
        ).any():
            raise damaged
        return cls(kind, width, height, keys, scores)

    @classmethod
    def open(cls, path: Path, kind: Kind, width: int, height: int) -> Self:
        """The file's, which must be for that board, or an empty one if there is no file yet."""
        found = cls.load(path, kind) if path.exists() else cls(kind, width, height)
        found.expect(width, height, path)
        return found

    def expect(self, width: int, height: int, path: Path) -> None:
        if (self.width, self.height) != (width, height):
            raise SparringError(
                f"{path} is for the {self.width}×{self.height} board, not for {width}×{height}."
            )
