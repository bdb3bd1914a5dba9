"""The figures of a training run over time: a plain file, and a picture. Neither needs PyTorch."""

import math
from pathlib import Path

import msgspec

from sparring.core.errors import SparringError
from sparring.core.files import read_file, replacing
from sparring.core.formats import check_version, json_text

FORMAT, VERSION = "sparring-curves", 1
LOW, HIGH = "_low", "_high"
"""The ends of the 95% interval of a curve have its name with these."""
_COLUMNS = 3
_MARKED = 30  # A curve of fewer points shows each one.


class Curves(msgspec.Struct, kw_only=True):
    format: str = FORMAT
    version: int = VERSION
    kind: str
    step: int = 0
    progress: float = 0
    """The share of the budget that is spent."""
    seconds: float = 0
    curves: dict[str, list[tuple[int, float]]] = {}
    """By name, each step with its value."""


class _Stamp(msgspec.Struct):
    format: str
    version: int


def read(path: Path) -> Curves:
    try:
        data = json_text(read_file(path))
        stamp = msgspec.json.decode(data, type=_Stamp)
        if stamp.format != FORMAT:
            raise ValueError
        check_version(path, stamp.version, VERSION)
        return msgspec.json.decode(data, type=Curves)
    except (msgspec.DecodeError, ValueError):
        raise SparringError(f"{path} is damaged, or holds no training curves.") from None


def write(curves: Curves, path: Path) -> None:
    with replacing(path) as file:
        file.write(msgspec.json.encode(curves) + b"\n")


def draw(curves: Curves, path: Path) -> None:
    """A PNG with one panel a figure. `val_NAME` shares the panel of `NAME`."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    panels: dict[str, list[str]] = {}
    for name in curves.curves:
        if not name.endswith((LOW, HIGH)):
            panels.setdefault(name.removeprefix("val_"), []).append(name)
    columns, rows = min(_COLUMNS, len(panels)) or 1, math.ceil(len(panels) / _COLUMNS) or 1
    figure = Figure(figsize=(4 * columns, 0.4 + 2.6 * rows), layout="constrained")
    figure.suptitle(f"{curves.kind}, by step")
    for place, (title, names) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(rows, columns, place)
        axes.set_title(title.replace("_", " "), parse_math=False)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(color="#e6e8eb")
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        for name in names:
            steps, values = zip(*curves.curves[name], strict=True)
            label = "validation" if name.startswith("val_") else "training"
            axes.plot(steps, values, marker="." if len(steps) < _MARKED else "", label=label)
            if name + LOW in curves.curves:
                low, high = ([v for _, v in curves.curves[name + end]] for end in (LOW, HIGH))
                axes.vlines(steps, low, high, alpha=0.3)
                axes.fill_between(steps, low, high, alpha=0.15)
        if names != [title]:
            axes.legend(frameon=False)
    with replacing(path) as file:
        figure.savefig(file, format="png", dpi=100)
