"""What a run came to, as its caller gets it."""

from typing import Any

import msgspec

from sparring.arena.runs import tables
from sparring.arena.runs.results import RunResults
from sparring.arena.runs.terminal import print_summary
from sparring.core.console import as_text

VERSION = 1


class Summary(RunResults):
    """The result of a run. Print it for the tables that the command line shows.

    Its attributes have the names of the keys that `--json` prints.
    """

    __slots__ = ()

    def to_json(self) -> dict[str, Any]:
        """Return the object that `sparring match --json` prints."""
        return {"version": VERSION, **msgspec.to_builtins(self)}

    def __repr__(self) -> str:
        return as_text(lambda console: print_summary(console, self))

    def _repr_html_(self) -> str:
        from sparring.arena.runs.html import for_notebook

        shown = filter(None, [tables.results(self), tables.stats(self), *tables.comparisons(self)])
        faults = map(tables.fault_line, self.faults)
        return for_notebook([tables.headline(self), *shown, *tables.conclusions(self), *faults])
