"""What the trainers of policy nets share: the loss of imitation, and loading and exporting."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from sparring.core.errors import SparringError
from sparring.games.generals import Board, generate
from sparring.games.generals.learn.datasets.dataset import Dataset, Samples
from sparring.games.generals.learn.datasets.provenance import Provenance
from sparring.games.generals.learn.features.planes import PLANES_VERSION
from sparring.games.generals.learn.harness.checkpoint import read_weights
from sparring.games.generals.learn.harness.exporting import to_onnx, weights_from_onnx
from sparring.games.generals.learn.harness.training import Training
from sparring.games.generals.learn.nets import Design, PolicyNet, masked
from sparring.games.generals.learn.observer import Observer
from sparring.games.generals.learn.policy import KINDS, locate, open_model
from sparring.games.generals.learn.runtime import Model, ModelInfo

_OUTPUTS = "policy", "winning"
_AXES = {
    "planes": {0: "batch", 2: "height", 3: "width"},
    "policy": {0: "batch", 1: "actions"},
    "winning": {0: "batch"},
}


class Losses(NamedTuple):
    """Each has a row a sample."""

    policy: Tensor
    """The cross-entropy of the action, among the legal ones."""
    illegal: Tensor
    """Of the legal actions together, among all. The mask hides this from the policy's loss."""
    value: Tensor
    right: Tensor
    """Whether the net's first choice was the action."""
    outcome: Tensor
    advantage: Tensor
    """The outcome, less the net's chance of winning."""


def losses(net: PolicyNet, samples: Samples) -> Losses:
    device = net.shown.device
    planes, mask, action, outcome = (torch.from_numpy(each).to(device) for each in samples[:4])
    logits, winning = net(planes)
    log_probs = masked(logits, mask)
    chosen = log_probs.gather(1, action[:, None])[:, 0]
    return Losses(
        policy=-chosen,
        illegal=chosen + functional.cross_entropy(logits, action, reduction="none"),
        value=functional.binary_cross_entropy_with_logits(winning, outcome, reduction="none"),
        right=chosen.detach() == log_probs.detach().amax(1),
        outcome=outcome,
        advantage=outcome - winning.detach().sigmoid(),
    )


def load_net(source: str) -> PolicyNet:
    """From a shipped net's name, an ONNX file, a checkpoint, or a run's folder."""
    path = locate(source)
    if path.suffix.lower() == ".onnx":
        settings, weights = open_model(path).info.facts, weights_from_onnx(path)
    else:
        weights, header = read_weights(path, *KINDS)
        settings = header.settings
        if settings.get("planes_version") != PLANES_VERSION:
            raise SparringError(f"{path} reads planes of another version. Train it again.")
    net = PolicyNet(Design.of(settings))
    try:
        net.load_state_dict(dict(net.named_buffers()) | weights)
    except RuntimeError:
        raise SparringError(f"{path} holds a net of another shape than it says.") from None
    return net


def provenance_of(source: str) -> Provenance:
    """That of the net that `load_net` gives."""
    path = locate(source)
    if path.suffix.lower() == ".onnx":
        return Provenance.of_model(path)
    return read_weights(path, *KINDS)[1].provenance


def settings_of(net: PolicyNet, **more: object) -> dict[str, object]:
    return {**msgspec.to_builtins(net.design), "planes_version": PLANES_VERSION, **more}


def as_model(net: PolicyNet, kind: str) -> Model:
    """A copy for workers, who play with onnxruntime."""
    facts, planes = msgspec.to_builtins(net.design), net.design.planes
    info = ModelInfo(kind=kind, planes=planes, planes_version=PLANES_VERSION, facts=facts)
    return Model.from_bytes(to_onnx(net, info, _example(net), _OUTPUTS, _AXES))


def export(run: Training, net: PolicyNet, data: str, figures: Mapping[str, float | str]) -> Path:
    return run.export(
        net,
        inputs=_example(net),
        outputs=_OUTPUTS,
        dynamic=_AXES,
        planes=net.design.planes,
        planes_version=PLANES_VERSION,
        facts=msgspec.to_builtins(net.design),
        data=data,
        figures=figures,
    )


def drilled_on(data: Dataset | None) -> str:
    """For a card."""
    return f" Its drills are checks from training games. {data.header.credit}" if data else ""


def _example(net: PolicyNet) -> dict[str, Tensor]:
    board, observer = Board(generate(0, width=19, height=18)), Observer(net.design.planes)
    for _ in range(4):  # Until the general can move.
        board.step()
    observer.see(board.view(0))
    return {"planes": torch.from_numpy(np.stack([observer.planes()] * 2).copy(order="C"))}
