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
from sparring.games.generals.learn.runtime import METADATA_KEY, Model, ModelInfo

Axes = Mapping[str, Mapping[int, str]]
"""By input or output, the names of the axes whose size may vary."""

_OPSET = 17


def to_onnx(
    module: nn.Module,
    info: ModelInfo,
    inputs: Mapping[str, Tensor],
    outputs: Sequence[str],
    dynamic: Axes | None = None,
) -> bytes:
    """The model, checked against PyTorch on `inputs`. Its weights keep their names."""
    module = copy.deepcopy(module).cpu().eval()
    examples = tuple(each.cpu() for each in inputs.values())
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


def weights_from_onnx(path: Path) -> dict[str, Tensor]:
    """The `state_dict` that was exported, but for entries that play never reads."""
    Model(path)  # For its errors.
    graph = onnx.load_from_string(path.expanduser().read_bytes()).graph
    weights = {w.name: torch.from_numpy(numpy_helper.to_array(w).copy()) for w in graph.initializer}
    for node in graph.node:  # Equal tensors are stored once.
        if node.op_type == "Identity" and node.input[0] in weights:
            weights[node.output[0]] = weights[node.input[0]].clone()
    return weights
