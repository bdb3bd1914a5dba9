"""Telling how a run goes: on the terminal, in TensorBoard, and as curves."""

import math
import time
from collections.abc import Mapping
from pathlib import Path

from rich import progress
from torch.utils.tensorboard import SummaryWriter

from sparring.core.console import plain_console
from sparring.core.text import printable
from sparring.games.generals.learn import curves

_LOG_SECONDS = 30
_SHOWN = 6  # Figures in the progress line.


class Journal:
    """A bar in a terminal, and a rare line in a log."""

    def __init__(self, folder: Path, history: curves.Curves) -> None:
        self._folder, self._history = folder, history
        self._console = plain_console(stderr=True)
        self._logged_at = time.monotonic()
        # Points beyond the checkpoint belong to a sitting that was killed.
        self._board = SummaryWriter(
            folder / "tensorboard", purge_step=history.step + 1 if history.step else 0
        )
        self._bar = progress.Progress(
            history.kind,
            progress.BarColumn(20),
            progress.TaskProgressColumn(),
            progress.TimeRemainingColumn(),
            progress.TextColumn("{task.description}", markup=False),
            console=self._console,
            transient=True,
            refresh_per_second=2,
            disable=not self._console.is_terminal,
        )
        self._task = self._bar.add_task("", total=1)

    def note(self, text: str) -> None:
        self._console.print(printable(text), soft_wrap=True)
        self._logged_at = time.monotonic()

    def record(self, figures: Mapping[str, float]) -> None:
        step = self._history.step
        for name, value in figures.items():
            if math.isfinite(value):
                self._history.curves.setdefault(name, []).append((step, float(f"{value:.5g}")))
                self._board.add_scalar(name, value, step)

    def show(self) -> None:
        history = self._history
        latest = [f"{name} {points[-1][1]:.4g}" for name, points in history.curves.items()]
        if self._console.is_terminal:
            text = ", ".join([f"step {history.step:,}", *latest[:_SHOWN]])
            self._bar.update(self._task, completed=history.progress, description=text)
            self._bar.start()  # Not before the first step: a run may begin with another run.
        elif time.monotonic() > self._logged_at + _LOG_SECONDS:
            self.note(", ".join([f"Step {history.step:,} ({history.progress:.0%})", *latest]))

    def write(self, *, picture: bool) -> None:
        self._board.flush()
        curves.write(self._history, self._folder / "curves.json")
        if picture:
            curves.draw(self._history, self._folder / "curves.png")

    def close(self) -> None:
        if self._console.is_terminal:
            self._bar.stop()
        self._board.close()
