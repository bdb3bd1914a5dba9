"""The report's plots, each as the address of an SVG image that is held in the address itself."""

import base64
import contextlib
import io
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from sparring.arena.runs.summary import Summary

_LABEL_LENGTH = 36


class _Plot:
    def __init__(self, height: float) -> None:
        self.figure = Figure(figsize=(8, height), layout="constrained")
        self.axes: Axes = self.figure.subplots()
        self.axes.spines[["top", "right"]].set_visible(False)
        self.axes.set_axisbelow(True)
        self.axes.grid(color="#e6e8eb")

    def name_rows(self, names: Sequence[str]) -> None:
        self.axes.set_yticks(range(len(names)), [_label(name) for name in names])
        self.axes.set_ylim(len(names) - 0.5, -0.5)

    def address(self) -> str:
        buffer = io.BytesIO()
        self.figure.savefig(buffer, format="svg", metadata={"Date": None, "Creator": None})
        return f"data:image/svg+xml;base64,{base64.b64encode(buffer.getvalue()).decode()}"


@contextlib.contextmanager
def _plot(height: float) -> Iterator[_Plot]:
    """Text stays text: a `$` starts no formula, and the browser finds the glyphs."""
    style = {"text.parse_math": False, "svg.fonttype": "none", "svg.hashsalt": "sparring"}
    with matplotlib.rc_context(style), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield _Plot(height)


def ratings(summary: Summary) -> str:
    rows = [(each.name, each.elo) for each in summary.ratings]
    rows += [(each.name, each.mean) for each in summary.means if each.mean]
    colours = {name: f"C{index}" for index, (name, _) in enumerate(rows)}
    rows.sort(key=lambda row: -row[1].value)
    with _plot(0.9 + 0.35 * len(rows)) as plot:
        for y, (name, estimate) in enumerate(rows):
            plot.axes.hlines(y, estimate.low, estimate.high, color=colours[name], linewidth=2)
            plot.axes.plot(estimate.value, y, "o", color=colours[name])
        plot.name_rows([name for name, _ in rows] or [""])
        unit = f"mean {summary.means[0].measure}" if summary.means else "Elo"
        plot.axes.set_xlabel(f"{unit}, with 95% intervals")
        return plot.address()


def scores(names: Sequence[str], curve: Mapping[int, Sequence[float]]) -> str:
    with _plot(max(3, 0.25 * len(names))) as plot:
        lines = plot.axes.plot(list(curve), list(curve.values()), marker="o" * (len(curve) < 2))
        plot.figure.legend(lines, map(_label, names), loc="outside right upper", frameon=False)
        plot.axes.set(xlabel="games", ylabel="score so far", ylim=(-0.02, 1.02))
        plot.axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        plot.axes.yaxis.set_major_formatter(PercentFormatter(1))
        return plot.address()


def lengths(games: Counter[tuple[str, int]]) -> str:
    """`games` counts them by how they ended and their number of steps."""
    longest = max(steps for _, steps in games)
    width = longest // 40 + 1
    starts = np.arange(0, longest + 1, width)
    with _plot(3) as plot:
        below = np.zeros(len(starts))
        for colour, ending in enumerate(sorted({reason for reason, _ in games})):
            heights = np.zeros(len(starts))
            for (reason, steps), count in games.items():
                heights[steps // width] += count * (reason == ending)
            shade = matplotlib.colormaps["Dark2"](colour % 8)
            middles = starts + (width - 1) / 2
            plot.axes.bar(middles, heights, 0.9 * width, below, label=ending, color=shade)
            below += heights
        plot.figure.legend(loc="outside right upper", frameon=False)
        plot.axes.set(xlabel="steps", ylabel="games", ylim=(0, 1.05 * below.max()))
        plot.axes.yaxis.set_major_locator(MaxNLocator(integer=True))
        return plot.address()


def think_times(summary: Summary) -> str:
    with _plot(1.0 + 0.35 * len(summary.bots)) as plot:
        for y, bot in enumerate(summary.bots):
            if bot.ms_per_move > 0:
                plot.axes.hlines(y, bot.ms_per_move, bot.slowest_ms, color=f"C{y}", linewidth=1)
                plot.axes.plot(bot.ms_per_move, y, "o", color=f"C{y}")
                plot.axes.plot(bot.slowest_ms, y, "|", color=f"C{y}", markersize=10)
                plot.axes.set_xscale("log")
        plot.name_rows([bot.name for bot in summary.bots])
        plot.axes.xaxis.set_major_formatter("{x:g}")
        plot.axes.tick_params(axis="x", which="minor", labelbottom=False)
        plot.axes.set_xlabel("milliseconds a move, from the mean to the slowest")
        return plot.address()


def _label(name: str) -> str:
    """Shortened in the middle: names tend to differ at their ends."""
    half = _LABEL_LENGTH // 2
    return name if len(name) <= _LABEL_LENGTH else f"{name[:half]}…{name[-half:]}"
