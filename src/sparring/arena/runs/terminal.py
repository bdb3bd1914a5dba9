"""The results of a run in the terminal."""

import io
import textwrap

from rich.console import Console

from sparring.arena.runs import tables
from sparring.arena.runs.results import RunResults
from sparring.core.console import plain_console, print_table
from sparring.core.text import one_line, printable

_DETAIL_LINES = 12


def print_summary(console: Console, summary: RunResults) -> None:
    console.print(one_line(tables.headline(summary)), style="bold")
    shown = [tables.results(summary), tables.stats(summary)]
    for table in filter(None, shown):
        console.print()
        print_table(console, table)
    if not summary.head_to_head and (summary.ratings or summary.means):
        shown = [tables.ratings(summary)]
        shown += [tables.cross_table(summary)] if len(summary.ratings) > 2 else []
        for table in filter(None, shown):
            console.print(f"\n{table.title}", soft_wrap=True)
            print_table(console, table)
    if lines := tables.conclusions(summary):
        console.print("\n" + "\n".join(lines))
    for faults in summary.faults:
        console.print("\n" + one_line(tables.fault_line(faults)), style="red")
        if faults.first.detail:
            console.print(excerpt(faults.first.detail), soft_wrap=True)


def excerpt(detail: str) -> str:
    """The end of a traceback or of a program's output, indented."""
    lines = printable(detail).splitlines()[-_DETAIL_LINES:]
    return textwrap.indent("\n".join(line[-300:] for line in lines), "    ")


def as_text(summary: RunResults) -> str:
    buffer = io.StringIO()
    print_summary(plain_console(file=buffer, force_terminal=False, force_jupyter=False), summary)
    return buffer.getvalue().rstrip()
