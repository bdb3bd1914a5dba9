"""Beginning as a net that was trained before."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from torch import Tensor, nn

from sparring.arena.bots.specs import BotSpec
from sparring.core.errors import SparringError, UsageError
from sparring.core.paths import expanded
from sparring.learn.harness import checkpoint
from sparring.learn.harness.exporting import weights_from_onnx
from sparring.learn.play import fingerprint, user_code
from sparring.learn.play.runtime import ClassName, EncoderInfo, Model, ModelInfo
from sparring.learn.play.task import Task


class Start(NamedTuple):
    name: str
    folder: Path
    info: ModelInfo | None
    weights: dict[str, Tensor]

    @property
    def encoder(self) -> EncoderInfo:
        if not (self.info and self.info.encoder):
            raise UsageError(
                f"{self.name} was not trained with an encoder and a net of this kind. "
                "To learn from it, name it as the --teacher of dagger."
            )
        return self.info.encoder

    @property
    def facts(self) -> Mapping[str, Any]:
        return self.info.facts if self.info else {}

    def source(self, role: str) -> BotSpec | None:
        """Of its `encoder` or its `net`. None is the default one."""
        name = self.encoder.source
        if role == "net":
            name = msgspec.convert(self.facts["net"], ClassName)
        return user_code.beside(self.folder, name, role, f"--{role} FILE.py:Class")

    def load_into(self, net: nn.Module, task: Task) -> None:
        was, own = self.encoder, net.state_dict()
        if was.game != task.game.name or not fingerprint.matches(task, was.fingerprint):
            raise UsageError(
                f"{self.name} was trained with the encoder {was.source.name} of {was.game}, "
                f"and {task.name} gives other arrays than that did."
            )
        # A model also holds its graph's constants, and lacks what play never reads.
        weights = {name: each for name, each in self.weights.items() if name in own}
        unplaced = any(name.endswith(".weight") for name in self.weights.keys() - own.keys())
        if unplaced or not weights or any(own[n].shape != w.shape for n, w in weights.items()):
            raise UsageError(f"{self.name} holds a net of another shape than {type(net).__name__}.")
        net.load_state_dict(own | weights)


def read_start(source: str) -> Start:
    """From a model, a checkpoint, or a run's folder."""
    path = expanded(source)
    if path.suffix.lower() == ".onnx":
        model = Model(path)
        return Start(source, path.parent, model.info, weights_from_onnx(model.data))
    if not path.exists():
        raise SparringError(f"There is no model or run {source} to start from.")
    weights, header = checkpoint.read_weights(path)
    return Start(source, path if path.is_dir() else path.parent, header.info, weights)
