"""A run while it is played: the standing so far, and each new kind of fault."""

import contextlib
from collections.abc import Callable, Iterator

from sparring.arena.runs import tables
from sparring.arena.runs.tally import Tally
from sparring.core.progress import Progress
from sparring.core.text import one_line


@contextlib.contextmanager
def live_progress(run: int, tally: Tally, enabled: bool) -> Iterator[Callable[[], None]]:
    """Yields a function to call as games come in."""
    announced = len(tally.faults)

    def show() -> None:
        nonlocal announced
        for faults in list(tally.faults.values())[announced:]:
            progress.say(one_line(tables.fault_line(faults)), "red")
            announced += 1
        first = tally.totals[0]
        llr = f"  LLR {tally.sprt.llr:.2f}" if tally.sprt else ""
        standing = f"+{first.wins} ={first.draws} -{first.losses}{llr}"
        progress.update(tally.games + len(tally.early), status=standing)

    with Progress(f"Run {run}", tally.plan.games) as progress:
        if enabled:
            show()
        yield show if enabled else lambda: None
