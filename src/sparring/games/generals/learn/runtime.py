"""Running a trained net. This is the one module that imports onnxruntime; it needs no PyTorch."""

import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, Self

import msgspec
from numpy.typing import NDArray

from sparring.core.errors import SparringError
from sparring.core.files import read_file
from sparring.core.formats import check_json_version

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # It is read on import.

import onnxruntime

SHIPPED = Path(__file__).with_name("weights")
METADATA_KEY, VERSION = "sparring", 1


class ModelInfo(msgspec.Struct, frozen=True, kw_only=True):
    """What an ONNX file says of itself, as JSON under `METADATA_KEY`."""

    version: int = VERSION
    kind: str
    """The trainer that made it, which decides the bot that can play it."""
    planes: str
    planes_version: int
    facts: dict[str, Any] = {}
    """Whatever else its bot must know."""


class Model:
    """An ONNX file of ours, run on one thread."""

    def __init__(self, path: Path) -> None:
        self._open(read_file(path.expanduser(), "model"), str(path))

    @classmethod
    def from_bytes(cls, data: bytes, name: str = "The model") -> Self:
        model = cls.__new__(cls)
        model._open(data, name)
        return model

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_bytes, (self._data, self.name)

    def _open(self, data: bytes, name: str) -> None:
        self._data, self.name = data, name
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4  # Our own error says what went wrong.
        try:
            self._session = onnxruntime.InferenceSession(data, options, ["CPUExecutionProvider"])
        except Exception:  # onnxruntime's errors share no other base.
            raise SparringError(f"{name} is damaged, or is not an ONNX model.") from None
        text = self._session.get_modelmeta().custom_metadata_map.get(METADATA_KEY, "")
        try:
            check_json_version(name, text, VERSION)
            self.info = msgspec.json.decode(text, type=ModelInfo)
        except msgspec.DecodeError:
            raise SparringError(
                f"{name} does not say which planes it reads: "
                "it was not exported by `sparring generals train`."
            ) from None

    def expect(self, kinds: Collection[str], planes: Mapping[str, int]) -> Self:
        """Refuse a model unless it is one of `kinds`, and reads one of these versions of planes."""
        info = self.info
        if info.kind not in kinds:
            raise SparringError(
                f"{self.name} is a {info.kind} model, where {' or '.join(kinds)} is needed. "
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
