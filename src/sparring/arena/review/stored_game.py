"""One game of a stored run, to look at."""

import os
from collections.abc import Sequence
from itertools import islice
from typing import Any

from sparring.arena.review import viewer
from sparring.arena.review.frames import frames
from sparring.arena.review.rules import RunRules
from sparring.arena.runs.store import Store
from sparring.arena.runs.summary import Summary
from sparring.core.contract import Game
from sparring.core.errors import SparringError, UsageError
from sparring.core.records import Record
from sparring.core.registry import GameName
from sparring.core.text import one_line


class StoredGame:
    """The result of `watch`. As the last value of a notebook's cell, it plays there.

    Its attributes are `bots` (the name in each seat), `steps` and `outcome`.
    """

    def __init__(
        self, rules: Game[Any, Any], record: Record, number: int, bots: Sequence[str], seat: int
    ) -> None:
        self.bots, self.steps, self.outcome = tuple(bots), len(record.steps), record.outcome
        self._rules, self._record, self._seat = rules, record, seat
        self._title = viewer.game_title(number, bots)
        self._ending = viewer.ending(self.outcome, self.steps, bots)

    def view(self, step: int) -> Any:
        """Return what the seat saw before that step, counted from 0. `steps` gives the end."""
        if not 0 <= step <= self.steps:
            raise UsageError(f"This game has steps 0 to {self.steps}, not {step}.")
        return next(islice(self._record.replay(self._rules), step, None)).view(self._seat)

    def __repr__(self) -> str:
        return one_line(f"<{self._title}. {self._ending}>")

    def _repr_html_(self) -> str:
        caption = f"{self._ending} As {self.bots[self._seat]} saw it."
        shown = frames(self._rules, self._record, self._seat)
        return viewer.in_a_cell(viewer.Shown(self._title, caption, 0, shown))


def watch(
    run: int | Summary,
    number: int = 1,
    *,
    seat: int = 0,
    db: str | os.PathLike[str] | None = None,
    game: GameName | None = None,
) -> StoredGame:
    """Fetch a game of a stored run. In a notebook it plays in the cell, with no server.

    Args:
        run: The run's number, or what `match` or `tournament` returned.
        number: The game's number, counted from 1.
        seat: The seat whose views to show, counted from 0.
        db: The store, as for `match`.
        game: The game's class, if the run was played with one that has no file.
    """
    run = run.run if isinstance(run, Summary) else run
    with Store(db, create=False) as store:
        plan = store.run(run).plan
        if not 0 < number < 2**63 or not (result := store.result(run, number - 1)):
            raise UsageError(f"Run {run} has no game {number}. Games are counted from 1.")
        record = store.record(run, result.number)
    if record is None:
        raise SparringError(f"Of game {number}, only the result is known.")
    if not 0 <= seat < len(result.bots):
        raise UsageError(f"This game has seats 0 to {len(result.bots) - 1}, not {seat}.")
    names = [plan.names[bot] for bot in result.bots]
    return StoredGame(RunRules(plan, game).for_record(record), record, number, names, seat)
