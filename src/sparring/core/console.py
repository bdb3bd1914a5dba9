"""Text and tables in the terminal. What a user named is shown as plain text, never as markup."""

import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import rich.table
from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from sparring.core.text import one_line


@dataclass(frozen=True, slots=True)
class Table:
    """The first column holds names, and the others numbers."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


def plain_console(**settings: object) -> Console:
    console = Console(markup=False, emoji=False, highlight=False, **settings)  # type: ignore[arg-type]
    if not console.is_terminal:
        console.width = 1000  # Nothing is cut or folded on its way into a file.
    return console


def as_text(print_to: Callable[[Console], None]) -> str:
    """What the function prints, without styles."""
    print_to(plain_console(file=(text := io.StringIO()), force_terminal=False, force_jupyter=False))
    return text.getvalue().rstrip()


def print_table(console: Console, table: Table, numbers: bool = True) -> None:
    """Columns of numbers that do not fit go on in a further table, under the same names."""
    names, *others = (
        [one_line(c) for c in each] for each in zip(table.header, *table.rows, strict=True)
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
        grid = rich.table.Table(box=None, pad_edge=False, header_style="bold")
        for column in part:
            if numbers and column is not names:
                grid.add_column(Text(column[0]), justify="right", no_wrap=True)
            else:
                grid.add_column(Text(column[0]), overflow="fold")
        for row in list(zip(*part, strict=True))[1:]:
            grid.add_row(*map(Text, row))
        console.print(grid)
