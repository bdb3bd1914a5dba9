"""Which code replays the games of a stored run."""

import sys
from collections import deque
from functools import cached_property
from pathlib import Path
from typing import Any

from sparring.arena.runs.plan import Plan
from sparring.arena.versions.audit import ABSENT
from sparring.arena.versions.fingerprints import file_digest
from sparring.arena.versions.renaming import load_stored_game
from sparring.core.contract import Game
from sparring.core.errors import SparringError, UsageError
from sparring.core.records import Record, encode
from sparring.core.registry import GameName
from sparring.core.text import printable


class RunRules:
    """A game's file that has changed since the run may have gained a reviewer, so it is used for
    each game that it replays to the same outcome. The others get the version that was played.
    """

    def __init__(self, plan: Plan, given: GameName | None = None) -> None:
        self._plan, self._given = plan, given

    def for_record(self, record: Record) -> Game[Any, Any]:
        if self._newer is not None:
            if _replays(self._newer, record):
                return self._newer
            if self._given is not None:
                raise UsageError(
                    f"The game that was given does not replay these games of {record.game}."
                )
        return self._as_played

    @cached_property
    def _newer(self) -> Game[Any, Any] | None:
        if self._given is not None:
            return load_stored_game(self._given, self._plan.options)
        if not (file := self._plan.game_file) or not (path := Path(file.path)).is_file():
            return None
        versions = {name: file_digest(path.parent / name) or ABSENT for name in file.identity}
        if versions == file.identity:
            return None
        try:
            return load_stored_game(f"{path}:{file.name}", self._plan.options)
        except SparringError as error:
            print(printable(f"{error}\nUsing the version that was played."), file=sys.stderr)
            return None

    @cached_property
    def _as_played(self) -> Game[Any, Any]:
        if self._plan.was_class:
            raise UsageError(
                f"The game {self._plan.game} was a Python class, not a file. "
                "Pass it, as in sparring.review(RUN, game=CLASS)."
            )
        if self._newer is not None:
            notice = "The game's rules have changed. Using the version that was played."
            print(notice, file=sys.stderr)
        return self._plan.load_game()


def _replays(game: Game[Any, Any], record: Record) -> bool:
    try:
        [end] = deque(record.replay(game), maxlen=1)
        return encode(end.outcome) == encode(record.outcome) or end.outcome == record.outcome
    except Exception:
        return False
