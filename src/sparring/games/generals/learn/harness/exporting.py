"""From PyTorch to an ONNX file that says what it is, and back."""

import copy
import io
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec
import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

from sparring.core.errors import SparringError
from sparring.core.files import replacing
from sparring.games.generals.learn.runtime import METADATA_KEY, Model, ModelInfo

Axes = Mapping[str, Mapping[int, str]]
"""By input or output, the names of the axes whose size may vary."""

_OPSET = 17
_HALF = ".half"
_HALVED_FROM = 256  # Smaller tensors, such as the statistics of a norm, keep their precision.


def to_onnx(
    module: nn.Module,
    info: ModelInfo,
    inputs: Mapping[str, Tensor],
    outputs: Sequence[str],
    dynamic: Axes | None = None,
    *,
    half: bool = False,
) -> bytes:
    """The model, checked against PyTorch on `inputs`. Its weights keep their names.

    With `half` they are stored as float16, for half the size, and still computed in float32.
    """
    module = copy.deepcopy(module).cpu().eval()
    examples = tuple(each.cpu() for each in inputs.values())
    halved = set()
    for name, weight in module.named_parameters():
        if half and weight.numel() >= _HALVED_FROM:
            weight.data = weight.data.half().float()
            halved.add(name)
    buffer = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # That this exporter is the older of two.
        torch.onnx.export(
            module,
            examples,
            buffer,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes=dynamic,
            opset_version=_OPSET,
            do_constant_folding=False,
            dynamo=False,
        )
    model = onnx.load_from_string(buffer.getvalue())
    _halve(model.graph, halved)
    helper.set_model_props(model, {METADATA_KEY: msgspec.json.encode(info).decode()})
    data: bytes = model.SerializeToString()

    with torch.no_grad():
        expected = module(*examples)
    fed = {name: each.numpy() for name, each in zip(inputs, examples, strict=True)}
    got = Model.from_bytes(data).run(**fed)
    expected = [expected] if isinstance(expected, Tensor) else expected
    for name, theirs, ours in zip(outputs, got, expected, strict=True):
        if not np.allclose(theirs, ours.numpy(), rtol=1e-3, atol=1e-3):
            raise SparringError(f"The exported model's {name} differs from that of PyTorch.")
    return data


def export(
    module: nn.Module,
    path: Path,
    info: ModelInfo,
    inputs: Mapping[str, Tensor],
    outputs: Sequence[str],
    dynamic: Axes | None = None,
    *,
    half: bool = False,
) -> None:
    data = to_onnx(module, info, inputs, outputs, dynamic, half=half)
    with replacing(path) as file:
        file.write(data)


def _halve(graph: onnx.GraphProto, names: set[str]) -> None:
    for weight in graph.initializer:
        if (name := weight.name) in names:
            values = numpy_helper.to_array(weight).astype(np.float16)
            weight.CopyFrom(numpy_helper.from_array(values, name + _HALF))
            cast = helper.make_node("Cast", [name + _HALF], [name], to=onnx.TensorProto.FLOAT)
            graph.node.insert(0, cast)


def weights_from_onnx(path: Path) -> dict[str, Tensor]:
    """The `state_dict` that was exported, but for entries that play never reads."""
    Model(path)  # For its errors.
    graph = onnx.load_from_string(path.expanduser().read_bytes()).graph
    weights = {}
    for each in graph.initializer:
        weight = torch.from_numpy(numpy_helper.to_array(each).copy())
        name = each.name.removesuffix(_HALF)
        weights[name] = weight if name == each.name else weight.float()
    for node in graph.node:  # Equal tensors are stored once.
        if node.op_type == "Identity" and node.input[0] in weights:
            weights[node.output[0]] = weights[node.input[0]].clone()
    return weights
