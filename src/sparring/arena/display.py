"""Runs in the terminal. Whatever a user named is shown as plain text, never as markup."""

import contextlib
import io
import textwrap
import time
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, TypeVar

from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from sparring.arena import sheets
from sparring.arena.summary import Summary
from sparring.core.text import one_line, printable

if TYPE_CHECKING:
    from sparring.arena.tally import Tally

T = TypeVar("T")

_DETAIL_LINES = 12
_LOG_SECONDS = 30


def plain_console(**settings: object) -> Console:
    console = Console(markup=False, emoji=False, highlight=False, **settings)  # type: ignore[arg-type]
    if not console.is_terminal:
        console.width = 1000  # Nothing is cut or folded on its way into a file.
    return console


def print_sheet(console: Console, sheet: sheets.Sheet, numbers: bool = True) -> None:
    """Columns of numbers that do not fit go on in a further table, under the same names."""
    names, *others = (
        [one_line(c) for c in each] for each in zip(sheet.header, *sheet.rows, strict=True)
    )
    room = console.width - min(max(map(cell_len, names)), console.width // 3)
    parts, used = [[names]], 0
    for column in others:
        width = 2 + max(map(cell_len, column))
        if numbers and used and used + width > room:
            parts, used = [*parts, [names]], 0
        parts[-1].append(column)
        used += width
    for part in parts:
        table = Table(box=None, pad_edge=False, header_style="bold")
        for column in part:
            if numbers and column is not names:
                table.add_column(Text(column[0]), justify="right", no_wrap=True)
            else:
                table.add_column(Text(column[0]), overflow="fold")
        for row in list(zip(*part, strict=True))[1:]:
            table.add_row(*map(Text, row))
        console.print(table)


def print_summary(console: Console, summary: Summary) -> None:
    console.print(one_line(sheets.headline(summary)), style="bold")
    tables = [sheets.results(summary), sheets.stats(summary)]
    for sheet in filter(None, tables):
        console.print()
        print_sheet(console, sheet)
    if not summary.head_to_head:
        tables = [sheets.ratings(summary)]
        tables += [sheets.cross_table(summary)] if len(summary.ratings) > 2 else []
        for sheet in filter(None, tables):
            console.print(f"\n{sheet.title}", soft_wrap=True)
            print_sheet(console, sheet)
    if lines := sheets.conclusions(summary):
        console.print("\n" + "\n".join(lines))
    for faults in summary.faults:
        console.print("\n" + one_line(sheets.fault_line(faults)), style="red")
        if faults.first.detail:
            console.print(excerpt(faults.first.detail), soft_wrap=True)


def excerpt(detail: str) -> str:
    """The end of a traceback or of a program's output, indented."""
    lines = printable(detail).splitlines()[-_DETAIL_LINES:]
    return textwrap.indent("\n".join(line[-300:] for line in lines), "    ")


def as_text(summary: Summary) -> str:
    buffer = io.StringIO()
    print_summary(plain_console(file=buffer, force_terminal=False, force_jupyter=False), summary)
    return buffer.getvalue().rstrip()


@contextlib.contextmanager
def live_progress(run: int, tally: "Tally", enabled: bool) -> Iterator[Callable[[], None]]:
    """Yields a function to call as games come in: a bar in a terminal, a rare line in a log."""
    if not enabled:
        yield lambda: None
        return
    console, total = plain_console(stderr=True), tally.plan.games
    announced, logged_at = len(tally.faults), time.monotonic()
    with _bar(console, f"Run {run}", total, tally.games) as move_bar:

        def show() -> None:
            nonlocal announced, logged_at
            for faults in list(tally.faults.values())[announced:]:
                console.print(one_line(sheets.fault_line(faults)), style="red", soft_wrap=True)
                announced += 1
            if move_bar:
                move_bar(tally.games + len(tally.early), _standing(tally))
            elif time.monotonic() > logged_at + _LOG_SECONDS:
                logged_at = time.monotonic()
                console.print(f"Run {run}: {tally.games}/{total or '?'} {_standing(tally)}")

        yield show


@contextlib.contextmanager
def progress(title: str) -> Iterator[Callable[[int, int], None]]:
    """Yields a function to call with how much of a total is done. It shows as a run's does."""
    console, logged_at = plain_console(stderr=True), time.monotonic()
    with contextlib.ExitStack() as stack:
        bars: list[Callable[[int, str], None] | None] = []

        def show(done: int, total: int) -> None:
            nonlocal logged_at
            if not bars:
                bars.append(stack.enter_context(_bar(console, title, total, done)))
            if move_bar := bars[0]:
                move_bar(done, "")
            elif time.monotonic() > logged_at + _LOG_SECONDS:
                logged_at = time.monotonic()
                console.print(f"{title}: {done:,}/{total:,}")

        yield show


def tracked(items: Iterable[T], title: str, total: int | None) -> Iterator[T]:
    """The items, with a bar on a terminal while they are drawn."""
    with _bar(plain_console(stderr=True), title, total, 0) as move_bar:
        for done, item in enumerate(items, 1):
            if move_bar:
                move_bar(done, "")
            yield item


def _standing(tally: "Tally") -> str:
    first = tally.totals[0]
    llr = f"  LLR {tally.sprt.llr:.2f}" if tally.sprt else ""
    return f"+{first.wins} ={first.draws} -{first.losses}{llr}"


@contextlib.contextmanager
def _bar(
    console: Console, title: str, total: int | None, done: int
) -> Iterator[Callable[[int, str], None] | None]:
    if not console.is_terminal:
        yield None
        return
    from rich import progress as parts

    columns = (
        title,
        parts.BarColumn(),
        parts.MofNCompleteColumn(),
        parts.TimeRemainingColumn() if total else parts.TimeElapsedColumn(),
        parts.TextColumn("{task.description}", markup=False),
    )
    with parts.Progress(*columns, console=console, transient=True, refresh_per_second=4) as bar:
        task = bar.add_task("", total=total, completed=done)
        yield lambda games, standing: bar.update(task, completed=games, description=standing)
