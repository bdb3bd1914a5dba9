"""Progress on standard error: a bar in a terminal, and a rare line in a log."""

import sys
import time
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Self, TypeVar

from sparring.core.console import plain_console

if TYPE_CHECKING:
    import rich.progress

T = TypeVar("T")

_LOG_SECONDS = 30


class Progress:
    """Enter it, and call `update` as often as you like. It leaves nothing on the screen."""

    def __init__(
        self, title: str, total: float | None = None, *, counts: bool = True, shown: bool = True
    ) -> None:
        """Without `counts`, what is done is shown only as a share of `total`."""
        self._title, self._total, self._counts = title, total, counts
        self._console, self._logged_at = plain_console(stderr=True), time.monotonic()
        self._console.quiet = not shown
        self._bar: rich.progress.Progress | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def update(self, done: float, total: float | None = None, status: str = "") -> None:
        self._total = total = total or self._total
        if self._console.is_terminal:
            bar = self._bar or self._start(done)
            bar.update(bar.task_ids[0], completed=done, total=total, description=status)
        elif time.monotonic() > self._logged_at + _LOG_SECONDS:
            self._logged_at = time.monotonic()
            share = f"{done:,}/{total:,}" if total else f"{done:,}"
            shown = share if self._counts or not total else f"{done / total:.0%}"
            self.say(f"{self._title}: {shown} {status}".rstrip())

    def say(self, line: str, style: str | None = None) -> None:
        """Print a line that stays, above the bar."""
        self._console.print(line, style=style, soft_wrap=True)

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None

    def _start(self, done: float) -> "rich.progress.Progress":
        from rich import progress as parts

        self._bar = bar = parts.Progress(
            parts.TextColumn("{task.fields[title]}", markup=False),
            parts.BarColumn(),
            parts.MofNCompleteColumn() if self._counts else parts.TaskProgressColumn(),
            parts.TimeRemainingColumn() if self._total else parts.TimeElapsedColumn(),
            parts.TextColumn("{task.description}", markup=False),
            console=self._console,
            transient=True,
            redirect_stdout=sys.stdout.isatty(),  # Above the bar; never out of a file or a pipe.
            refresh_per_second=4,
        )
        bar.add_task("", total=self._total, completed=int(done), title=self._title)
        bar.start()
        return bar


def tracked(items: Iterable[T], title: str, total: int | None = None) -> Iterator[T]:
    """The items, with progress shown while they are drawn."""
    with Progress(title, total) as progress:
        for done, item in enumerate(items, 1):
            progress.update(done)
            yield item
