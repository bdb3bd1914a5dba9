"""A whole game as data: the starting position, the moves and the outcome."""

import hashlib
import zlib
from collections.abc import Iterator
from typing import Any, Protocol

import msgspec

from sparring.core.errors import SparringError
from sparring.core.formats import check_json_version
from sparring.core.outcome import Json, Outcome

VERSION = 1


class Rules(Protocol):
    """The part of a `Game` that replays a record."""

    @property
    def name(self) -> str: ...
    @property
    def rules_version(self) -> int: ...
    def start(self, position: Json) -> Any: ...
    def move_from_json(self, data: Json) -> Any: ...


class Record(msgspec.Struct, frozen=True, kw_only=True):
    version: int = VERSION
    game: str
    rules_version: int
    position: Json
    steps: list[list[Json]] | str
    """For each step, the moves of the seats that moved. See `compact` for the string."""
    forfeits: list[tuple[int, int]]
    """In order, as (step, seat): the seat was put out before that step."""
    outcome: Outcome

    def to_json(self) -> bytes:
        return encode(self)

    @staticmethod
    def from_json(data: bytes) -> "Record":
        try:
            check_json_version("This game record", data, VERSION)
            return msgspec.json.decode(data, type=Record)
        except msgspec.DecodeError as error:
            raise SparringError(f"This is not a game record: {error}.") from None

    def digest(self) -> str:
        return _digest(self.to_json())

    def pack(self) -> bytes:
        return zlib.compress(self.to_json(), 1)

    @staticmethod
    def unpack(data: bytes) -> "Record":
        try:
            return Record.from_json(zlib.decompress(data))
        except zlib.error:
            raise SparringError("This game record is damaged.") from None

    def replay(self, game: Rules) -> Iterator[Any]:
        """The state before each step, then at the end. It is one object, played on in place."""
        if (game.name, game.rules_version) != (self.game, self.rules_version):
            raise SparringError(
                f"This game was played under {self.game} rules version {self.rules_version}, "
                f"not {game.name} rules version {game.rules_version}."
            )
        state = game.start(self.position)
        for step in range(len(self.steps) + 1):
            for when, seat in self.forfeits:
                if when == step:
                    state.forfeit(seat)
            yield state
            if step < len(self.steps):
                state.play([game.move_from_json(move) for move in self.steps[step]])


def packed_digest(packed: bytes) -> str:
    """The `digest` that a record had when it was packed. Empty if it is missing or damaged."""
    try:
        return _digest(zlib.decompress(packed))
    except zlib.error:
        return ""


def _digest(data: bytes) -> str:
    return hashlib.blake2b(data, digest_size=8).hexdigest()


def compact(steps: list[list[Json]]) -> list[list[Json]] | str:
    """Steps that are each one move of one letter, as a string. It indexes and iterates alike."""
    if steps and all(len(s) == 1 and isinstance(s[0], str) and len(s[0]) == 1 for s in steps):
        return "".join(letter for (letter,) in steps)
    return steps


def _plain(value: Any) -> Json:
    if hasattr(value, "tolist"):  # NumPy's arrays and scalars.
        return value.tolist()
    raise NotImplementedError(f"{type(value).__name__} has no JSON form")


encode = msgspec.json.Encoder(enc_hook=_plain).encode
