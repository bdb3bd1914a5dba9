"""A stored run as a source of games: `run:N`."""

import os
import re
from typing import TypeAlias

from sparring.arena.runs.store import Run, Store
from sparring.arena.versions.renaming import with_current_names
from sparring.core.errors import UsageError
from sparring.core.registry import GameName, game_class

StorePath: TypeAlias = str | os.PathLike[str] | None


def names_a_run(source: str | None) -> bool:
    return bool(source and source.lower().startswith("run:"))


def named_run(source: str, db: StorePath, game: GameName) -> Run:
    if not (found := re.fullmatch(r"run:\s*(\d{1,18})\s*", source.lower())):
        raise UsageError(f"Name a run by its number, as in run:3, not {source}.")
    with Store(db, create=False) as store:
        run = store.run(int(found[1]))
    if run.plan.game != (name := game_class(game).name):
        raise UsageError(f"Run {run.id} is of {run.plan.game}, not of {name}.")
    return run


def options_of(source: str | None, db: StorePath, game: GameName) -> dict[str, object]:
    """Those of the game, if `source` names a run."""
    if not (source and names_a_run(source)):
        return {}
    return with_current_names(game_class(game).Options, named_run(source, db, game).plan.options)
