"""Pictures of a genome and of a run. The format is that of the file's suffix, as in matplotlib."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sparring.core.errors import UsageError
from sparring.core.files import replacing
from sparring.neat.genome import Genome
from sparring.neat.layout import places
from sparring.neat.run import Run

_POSITIVE, _NEGATIVE, _INK = "#2a78d6", "#d9480f", "#343a40"


def draw(genome: Genome, path: str | os.PathLike[str], names: Sequence[str] = ()) -> None:
    """Draw a genome to an image file.

    Blue links excite and red ones inhibit; dashed ones are recurrent. `names` label the inputs, and
    then the outputs.
    """
    from matplotlib.figure import Figure

    spots = places(genome)
    figure = Figure(figsize=(9, min(40, max(3, 0.3 * genome.inputs))), layout="constrained")
    axes = figure.add_subplot(xlim=(-0.03, 1.03), ylim=(1, 0))
    axes.set_axis_off()
    links = [link for link in genome.links if link.enabled]
    heaviest = max((abs(link.weight) for link in links), default=0) or 1
    for link in links:
        start, end, share = spots[link.source], spots[link.target], abs(link.weight) / heaviest
        style: dict[str, Any] = {
            "color": _POSITIVE if link.weight > 0 else _NEGATIVE,
            "alpha": 0.25 + 0.6 * share,
            "linewidth": 0.4 + 3 * share,
            "linestyle": "--" if link.recurrent else "-",
        }
        if start == end:
            axes.scatter(*start, s=600, facecolor="none", **style)
        else:
            bend = f"arc3,rad={0.25 * link.recurrent}"
            arrow = {"arrowstyle": "-", "connectionstyle": bend, **style}
            axes.annotate("", end, start, arrowprops=arrow, zorder=1)
    xs, ys = zip(*spots.values(), strict=True)
    axes.scatter(xs, ys, s=130, c="white", edgecolors=_INK, zorder=2)
    labels = {node.id: node.activation for node in genome.nodes[genome.outputs :]}
    for node, (x, y) in spots.items():
        text = labels.get(node) or (names[node] if node < len(names) else str(node))
        side, offset = {0: ("right", (-10, 0)), 1: ("left", (10, 0))}.get(x, ("center", (0, 12)))  # type: ignore[call-overload]
        axes.annotate(
            text, (x, y), offset, textcoords="offset points", ha=side, va="center", parse_math=False
        )
    _save(figure, Path(path))


def plot(run: Run, path: str | os.PathLike[str]) -> None:
    """Plot fitness, the species and the size of the nets by generation, to an image file."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    figure = Figure(figsize=(8, 8), layout="constrained")
    fitness, species, size = figure.subplots(3, sharex=True)
    numbers = [each.number for each in run.history]
    for axes, fields in (fitness, ("best", "mean", "champion")), (size, ("links", "hidden")):
        for field in fields:
            axes.plot(numbers, [getattr(each, field) for each in run.history], label=field)
        axes.legend(frameon=False)
    counts = [dict(each.species) for each in run.history]
    if ids := sorted({each for count in counts for each in count}):
        species.stackplot(numbers, [[count.get(each, 0) for count in counts] for each in ids])
    titles = "fitness", "genomes in each species", "mean size of a net"
    for axes, title in zip((fitness, species, size), titles, strict=True):
        axes.set_title(title)
        axes.spines[["top", "right"]].set_visible(False)
        axes.margins(x=0)
    size.set_xlabel("generation")
    size.xaxis.set_major_locator(MaxNLocator(integer=True))
    _save(figure, Path(path))


def _save(figure: Any, path: Path) -> None:
    if (kind := path.suffix[1:].lower()) not in ("png", "svg", "pdf"):
        raise UsageError(f"A picture's name must end in .png, .svg or .pdf, unlike {path}.")
    with replacing(path) as file:
        figure.savefig(file, format=kind, dpi=100)
