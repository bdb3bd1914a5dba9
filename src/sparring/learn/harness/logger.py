"""Telling how a run goes: on the terminal, in TensorBoard, and as curves."""

import math
from collections.abc import Mapping
from pathlib import Path

from torch.utils.tensorboard import SummaryWriter

from sparring.core.progress import Progress
from sparring.core.text import printable
from sparring.learn.harness import curves

_SHOWN = 6  # Figures in the progress line.


class Logger:
    def __init__(self, folder: Path, history: curves.Curves) -> None:
        self._folder, self._history = folder, history
        self._progress = Progress(history.kind, 1, counts=False)
        # Points beyond the checkpoint belong to a process that was killed.
        self._board = SummaryWriter(
            folder / "tensorboard", purge_step=history.step + 1 if history.step else 0
        )

    def note(self, text: str) -> None:
        self._progress.say(printable(text))

    def record(self, figures: Mapping[str, float]) -> None:
        step = self._history.step
        for name, value in figures.items():
            if math.isfinite(value):
                self._history.curves.setdefault(name, []).append((step, float(f"{value:.5g}")))
                self._board.add_scalar(name, value, step)

    def show(self) -> None:
        history = self._history
        names = [name for name in history.curves if not name.endswith((curves.LOW, curves.HIGH))]
        names.sort(key=lambda name: name + curves.LOW not in history.curves)  # Tests come first.
        latest = [f"{name} {history.curves[name][-1][1]:.4g}" for name in names]
        status = ", ".join([f"step {history.step:,}", *latest[:_SHOWN]])
        self._progress.update(history.progress, status=status)

    def write(self, *, picture: bool) -> None:
        self._board.flush()
        curves.write(self._history, self._folder / "curves.json")
        if picture:
            curves.draw(self._history, self._folder / "curves.png")

    def close(self) -> None:
        self._progress.close()
        self._board.close()
