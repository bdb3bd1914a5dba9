"""From PyTorch to an ONNX file that says what it is, and back."""

import contextlib
import copy
import logging
import warnings
from collections.abc import Iterator, Mapping, Sequence

import msgspec
import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from onnx_ir.passes.common import ClearMetadataAndDocStringPass
from torch import Tensor, nn

from sparring.core.errors import SparringError
from sparring.learn.play.runtime import METADATA_KEY, Model, ModelInfo

Axes = Mapping[str, Sequence[int]]
"""By input, the axes whose size may vary. In the example, each must be longer than 1."""

_graphs: dict[tuple[object, ...], onnx.ModelProto] = {}
"""Tracing takes seconds, and actors need new weights in every round, so each net is traced once."""


def to_onnx(
    module: nn.Module,
    info: ModelInfo,
    inputs: Mapping[str, Tensor],
    outputs: Sequence[str],
    dynamic: Axes | None = None,
    *,
    verify: bool = True,
) -> bytes:
    """The model, checked against PyTorch on `inputs`. Its weights keep their names."""
    shapes = [(name, each.shape) for name, each in inputs.items()]
    key = *_architecture(module), repr((shapes, outputs, dynamic))
    if key not in _graphs:
        _graphs[key] = _trace(module, inputs, outputs, dynamic or {})
    model, weights = _graphs[key], module.state_dict()
    for stored in model.graph.initializer:
        if stored.name in weights:
            values = weights[stored.name].cpu().numpy()
            stored.CopyFrom(numpy_helper.from_array(values, stored.name))
    helper.set_model_props(model, {METADATA_KEY: msgspec.json.encode(info).decode()})
    data: bytes = model.SerializeToString()
    if verify:
        _verify(Model.from_bytes(data, "The exported model"), module, inputs, outputs)
    return data


def _architecture(module: nn.Module) -> list[tuple[type, str]]:
    """All that a traced graph depends on: each layer's class, settings and shapes."""
    layers = []
    for layer in module.modules():
        settings = {k: v for k, v in vars(layer).items() if k[0] != "_" and k != "training"}
        shapes = [each.shape for each in (*layer.parameters(False), *layer.buffers(False))]
        layers.append((type(layer), repr((settings, shapes))))
    return layers


@contextlib.contextmanager
def _without_exporter_noise() -> Iterator[None]:
    """Drops two messages about PyTorch itself, which no user can act on. All others show."""

    def is_relevant(record: logging.LogRecord) -> bool:
        return not record.getMessage().startswith("torchvision is not installed")

    logger = logging.getLogger("torch.onnx._internal.exporter._registration")
    logger.addFilter(is_relevant)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", r"`isinstance\(treespec, LeafSpec\)`", FutureWarning)
            yield
    finally:
        logger.removeFilter(is_relevant)


@_without_exporter_noise()
def _trace(
    module: nn.Module, inputs: Mapping[str, Tensor], outputs: Sequence[str], dynamic: Axes
) -> onnx.ModelProto:
    varying = [dict.fromkeys(dynamic.get(name, ()), torch.export.Dim.DYNAMIC) for name in inputs]
    try:
        program = torch.onnx.export(
            copy.deepcopy(module).cpu().eval(),
            tuple(each.cpu() for each in inputs.values()),
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_shapes=tuple(varying),
            optimize=False,  # It would merge weights. onnxruntime does so as it loads them.
            verbose=False,
        )
    except torch.onnx.OnnxExporterError as error:
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        name = type(module).__name__
        raise SparringError(f"The net {name} cannot be exported to ONNX: {cause:.300}") from None
    assert program is not None
    ClearMetadataAndDocStringPass()(program.model)  # Its tracebacks hold paths.
    return program.model_proto


def _verify(
    model: Model, module: nn.Module, inputs: Mapping[str, Tensor], outputs: Sequence[str]
) -> None:
    examples = [each.cpu() for each in inputs.values()]
    with torch.no_grad():
        expected = copy.deepcopy(module).cpu().eval()(*examples)
    got = model.run(**{name: each.numpy() for name, each in zip(inputs, examples, strict=True)})
    expected = [expected] if isinstance(expected, Tensor) else expected
    for name, theirs, ours in zip(outputs, got, expected, strict=True):
        if not np.allclose(theirs, ours.numpy(), rtol=1e-3, atol=1e-3):
            raise SparringError(f"The exported model's {name} differs from that of PyTorch.")


def weights_from_onnx(model: bytes) -> dict[str, Tensor]:
    """The `state_dict` that was exported, but for entries that play never reads."""
    graph = onnx.load_from_string(model).graph
    weights = {w.name: torch.from_numpy(numpy_helper.to_array(w).copy()) for w in graph.initializer}
    for node in graph.node:  # In version 1, equal tensors are stored once.
        if node.op_type == "Identity" and node.input[0] in weights:
            weights[node.output[0]] = weights[node.input[0]].clone()
    return weights
