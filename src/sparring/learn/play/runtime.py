"""Running a trained net. This is the one module that imports onnxruntime; it needs no PyTorch."""

import functools
import os
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any, Self, TypeAlias

import msgspec
from numpy.typing import NDArray

from sparring.core.errors import SparringError
from sparring.core.files import read_file
from sparring.core.formats import check_json_version
from sparring.core.outcome import Json

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # It is read on import.

import onnxruntime

from sparring.core.paths import expanded

Net: TypeAlias = Callable[[NDArray[Any]], list[NDArray[Any]]]
"""A `Model` with one input, or one that is served."""

METADATA_KEY, VERSION = "sparring", 2
FOREIGN = "foreign"
"""The kind of a model from elsewhere."""
UNRECORDED = "unrecorded"
"""A fact of a model whose first steps left no record of what it learned from."""


class ClassName(msgspec.Struct, frozen=True):
    """How a model names its encoder or its net."""

    name: str
    file: str = ""
    """Of a user's class: the name of its file, of which a copy lies in a folder by the model."""
    is_default: bool = False


class Fingerprint(msgspec.Struct, frozen=True):
    """The first steps of a game, and what an encoder made of them."""

    rules_version: int
    options: dict[str, Json]
    players: int
    position: Json
    steps: list[list[Json]]
    sums: list[float]


class EncoderInfo(msgspec.Struct, frozen=True, kw_only=True):
    game: str
    source: ClassName
    options: dict[str, Json]
    fingerprint: Fingerprint


class ModelInfo(msgspec.Struct, frozen=True, kw_only=True):
    """What an ONNX file says of itself, as JSON under `METADATA_KEY`."""

    version: int = VERSION
    kind: str
    """The trainer that made it."""
    encoder: EncoderInfo | None = None
    planes: str = ""
    """In place of an encoder, for a model that only a game's own bot plays: the name of its input.
    Version 1 has only those."""
    planes_version: int = 0
    facts: dict[str, Any] = {}
    """Whatever else its bot must know."""


class Model:
    """An ONNX file, run on one thread."""

    def __init__(self, path: Path) -> None:
        self._open(read_file(expanded(path), "model"), str(path))

    @classmethod
    def from_bytes(cls, data: bytes, name: str = "The model") -> Self:
        model = cls.__new__(cls)
        model._open(data, name)
        return model

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_bytes, (self.data, self.name)

    def _open(self, data: bytes, name: str) -> None:
        self.data, self.name = data, name
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4  # Our own error says what went wrong.
        try:
            self._session = onnxruntime.InferenceSession(data, options, ["CPUExecutionProvider"])
        except Exception:  # onnxruntime's errors share no other base.
            raise SparringError(
                f"{name} is damaged, is not an ONNX model, or keeps its weights in another file."
            ) from None
        self.input_shapes: dict[str, list[Any]] = {
            each.name: each.shape for each in self._session.get_inputs()
        }
        """A size that may vary is a name or None."""
        self.info = ModelInfo(kind=FOREIGN)
        if text := self._session.get_modelmeta().custom_metadata_map.get(METADATA_KEY):
            try:
                check_json_version(name, text, VERSION)
                self.info = msgspec.json.decode(text, type=ModelInfo)
            except msgspec.DecodeError as error:
                raise SparringError(f"What {name} says of itself is damaged: {error}.") from None

    def expect(self, kinds: Collection[str], planes: Mapping[str, int]) -> Self:
        """Refuse a model unless it is one of `kinds`, and reads one of these versions of planes."""
        info = self.info
        if info.kind not in kinds or not info.planes:
            kind = f"{info.kind} model" + " that reads an encoder" * bool(info.encoder)
            raise SparringError(
                f"{self.name} is a {kind}, where {' or '.join(kinds)} is needed. "
                "Give the file itself as the BOT."
            )
        if planes.get(info.planes) != info.planes_version:
            made = " or ".join(f"{name!r} version {version}" for name, version in planes.items())
            raise SparringError(
                f"{self.name} reads the planes {info.planes!r} version {info.planes_version}, and "
                f"this release makes {made}. Train it again, or use the release that trained it."
            )
        return self

    def run(self, **inputs: NDArray[Any]) -> list[NDArray[Any]]:
        """Every output, in the order in which they were exported."""
        try:
            outputs: list[NDArray[Any]] = self._session.run(None, inputs)
        except Exception as error:
            cause = " ".join(str(error).split())
            raise SparringError(f"{self.name} does not fit its inputs: {cause}") from None
        return outputs

    def __call__(self, observations: NDArray[Any]) -> list[NDArray[Any]]:
        """For a model with one input."""
        return self.run(**dict.fromkeys(self.input_shapes, observations))


@functools.lru_cache(maxsize=8)
def load_once(data: bytes) -> Model:
    """For workers, who are sent the same weights with several tasks."""
    return Model.from_bytes(data)
