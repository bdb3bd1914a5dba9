"""The net that a run of our policy nets begins as."""

from pathlib import Path
from typing import Any, TypeAlias

from sparring.core.errors import SparringError
from sparring.games.generals.learn.features.names import PLANES_VERSION
from sparring.games.generals.learn.nets import Design, PolicyNet
from sparring.games.generals.learn.policy import KINDS, open_model
from sparring.games.generals.learn.shipped import SHIPPED, locate
from sparring.games.generals.learn.stack_net import StackNet
from sparring.learn.harness import checkpoint, inputs
from sparring.learn.harness.checkpoint import Header
from sparring.learn.harness.exporting import weights_from_onnx

OwnNet: TypeAlias = PolicyNet | StackNet


def new_net(design: Design) -> OwnNet:
    return StackNet(design) if design.reads_table else PolicyNet(design)


def load_net(source: str) -> OwnNet:
    """From a shipped net's name, an ONNX file, a checkpoint, or a run's folder."""
    path = locate(source)
    settings: dict[str, Any]
    if path.suffix.lower() == ".onnx":
        model = open_model(path)
        settings, weights = model.info.facts, weights_from_onnx(model.data)
    else:
        weights, header = checkpoint.read_weights(path, *KINDS)
        settings = header.settings
        if settings.get("planes_version") != PLANES_VERSION:
            raise SparringError(f"{path} reads planes of another version. Train it again.")
    net = new_net(Design.of(settings))
    stored = {name: each for name, each in weights.items() if name in net.state_dict()}
    try:
        net.load_state_dict(dict(net.named_buffers()) | stored)
    except RuntimeError:
        raise SparringError(f"{path} holds a net of another shape than it says.") from None
    return net


def begun_as_shipped(folder: Path | None, start: str | None) -> Header | None:
    """That of the run in `folder`, if it began as the shipped net of that name.

    Another release may ship another net by that name, and the run goes on as the net that it is.
    """
    found = folder and start and locate(start).parent == SHIPPED and checkpoint.find(folder)
    if not found:
        return None
    header, _ = checkpoint.load(found)
    began = (header.inputs or {}).get(inputs.START)
    name = began.name if began else header.settings.get("start")
    return header if name == start and "planes_version" in header.settings else None
