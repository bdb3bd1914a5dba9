"""`sparring snake postmortem`."""

import dataclasses
import json

from sparring.cli import flags
from sparring.core.errors import UsageError

_HEADER = "bot", "ending", "games", "shortest", "median length", "longest", "such as game"


def postmortem(run: flags.Run, db: flags.Db = None, as_json: flags.Json = False) -> None:
    """Say how each bot's lost games of a run ended, and at what length.

    Example: sparring snake postmortem 3
    """
    from sparring.arena.runs.store import Store
    from sparring.core.console import Table, plain_console, print_table
    from sparring.games.snake.postmortem import endings

    with Store(db, create=False) as store:
        plan = store.run(run).plan
        if plan.game != "snake":
            raise UsageError(f"Run {run} is of {plan.game}, not of snake.")
        found = {
            name: endings(
                (result.number + 1, record)
                for result in store.results(run)
                if result.bots == (bot,) and (record := store.record(run, result.number))
            )
            for bot, name in enumerate(plan.names)
        }
    if as_json:
        print(json.dumps(found, default=dataclasses.asdict))
        return
    rows = [
        [name, each.cause, *(f"{figure:,.0f}" for figure in dataclasses.astuple(each)[1:])]
        for name, own in found.items()
        for each in own
    ]
    if rows:
        print_table(plain_console(), Table("", _HEADER, rows), numbers=False)
    else:
        print("Every game was won.")
