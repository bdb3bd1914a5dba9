"""`sparring snake postmortem`."""

import json
from statistics import median
from typing import TYPE_CHECKING, Any

from sparring.cli import flags

if TYPE_CHECKING:
    from sparring.arena.review.loss import Loss

_HEADER = "bot", "ending", "games", "shortest", "median length", "longest", "such as game"


def postmortem(run: flags.Run, db: flags.Db = None, as_json: flags.Json = False) -> None:
    """Say how each bot's lost games of a run ended, and at what length.

    Example: sparring snake postmortem 3
    """
    from sparring.arena.review.reviewing import review
    from sparring.arena.runs.named import named_run
    from sparring.core.console import Table, plain_console, print_table

    named_run(f"run:{run}", db, "snake")
    reviewed = review(run, db=db)
    found = {
        bot: [
            _ending([loss for loss in reviewed.losses if (loss.bot, loss.cause) == (bot, cause)])
            for cause in causes
        ]
        for bot, causes in reviewed.causes.items()
    }
    if as_json:
        print(json.dumps(found))
        return
    rows = [
        [bot, cause, *(f"{figure:,.0f}" for figure in figures)]
        for bot, own in found.items()
        for cause, *figures in map(dict.values, own)
    ]
    if rows:
        print_table(plain_console(), Table("", _HEADER, rows), numbers=False)
    else:
        print("Every game was won.")


def _ending(losses: list["Loss"]) -> dict[str, Any]:
    lengths = [1 + int(loss.outcome.stats[0]["score"]) for loss in losses]
    return {
        "cause": losses[0].cause,
        "games": len(losses),
        "shortest": min(lengths),
        "median": median(lengths),
        "longest": max(lengths),
        "example": losses[0].game,
    }
