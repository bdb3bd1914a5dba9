"""The results of a run in the terminal."""

import textwrap

from rich.console import Console

from sparring.arena.runs import tables
from sparring.arena.runs.results import RunResults
from sparring.core.console import print_table
from sparring.core.text import one_line, printable

_DETAIL_LINES = 12


def print_summary(console: Console, summary: RunResults) -> None:
    console.print(one_line(tables.headline(summary)), style="bold")
    shown = [tables.results(summary), tables.stats(summary)]
    for table in filter(None, shown):
        console.print()
        print_table(console, table)
    for table in tables.comparisons(summary):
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
