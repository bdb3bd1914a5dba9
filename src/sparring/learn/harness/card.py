"""The page that goes with a model: what it learned from, how, and how well."""

import textwrap
from collections.abc import Mapping
from pathlib import Path

from sparring.core.files import replacing
from sparring.core.privacy import without_paths
from sparring.core.text import counted, one_line
from sparring.learn.harness.checkpoint import Header
from sparring.learn.play.runtime import ModelInfo


def write(
    path: Path,
    info: ModelInfo,
    header: Header,
    *,
    weights: int,
    device: str,
    data: str,
    figures: Mapping[str, float | str],
) -> None:
    run = header.curves
    reads = f"the planes `{info.planes}`, version {info.planes_version}"
    if info.encoder:
        reads = _public(f"the encoder `{info.encoder.source.name}` of {info.encoder.game}")
    lines = [
        f"# {info.kind}",
        f"{weights:,} weights. It reads {reads}.",
        "## Data",
        textwrap.fill(_public(data), 100, break_on_hyphens=False, break_long_words=False),
        "## Training",
        "\n".join(f"    {_public(command)}" for command in header.commands),
        f"{counted(run.step, 'step')} in {run.seconds / 60:.1f} minutes on the device `{device}`, "
        f"using {header.cpu_seconds / 60:.1f} minutes of CPU time.",
        _table("setting", header.settings),
    ]
    if figures:
        lines += ["## Figures", _table("figure", figures)]
    with replacing(path) as file:
        file.write(("\n\n".join(filter(None, lines)) + "\n").encode())


def _public(text: str) -> str:
    """A card goes wherever its model does."""
    return one_line(without_paths(text))


def _table(title: str, rows: Mapping[str, object]) -> str:
    def cell(value: object) -> str:
        text = f"{value:.4g}" if isinstance(value, float) else str(value)
        return _public(text).replace("|", r"\|").replace("<", r"\<")

    body = (f"| {cell(name)} | {cell(value)} |" for name, value in rows.items())
    return "\n".join((f"| {title} | value |", "|---|---|", *body))
