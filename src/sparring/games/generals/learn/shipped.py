"""Where the shipped nets are."""

import os
from pathlib import Path

from sparring.core.paths import expanded

SHIPPED = Path(__file__).with_name("weights")


def locate(model: str | os.PathLike[str]) -> Path:
    """The file of a shipped policy net, given its name, or else the path as it is."""
    shipped = model in ("mlp", "resnet", "neural")
    return SHIPPED / f"{model}.onnx" if shipped else expanded(model)
