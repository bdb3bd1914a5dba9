"""Finding the game that a source names: `run-3-7`, `upload-DIGEST`, `room-ID` or `live-ID`."""

import re
import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from sparring.arena.faults import Fault
from sparring.arena.runs.plan import LiveKind, Plan
from sparring.arena.runs.store import Store
from sparring.core.contract import Game
from sparring.core.errors import SparringError
from sparring.core.records import encode
from sparring.core.seeds import derive
from sparring.web.menu import Menu
from sparring.web.replay_source import ReplaySource
from sparring.web.seats import bot_seed
from sparring.web.settings import RefusalError

_KEPT = 32
"""Of uploads, and likewise of stored games that were opened."""


@dataclass(frozen=True, slots=True)
class ReplayEntry:
    replay: ReplaySource
    menu: Menu
    title: str
    seeds: Sequence[int]
    """For each seat, the seed that its bot had, if that is known."""
    faults: Sequence[Fault] = ()
    run: int | None = None


class ReplayIndex:
    """Any thread may use it."""

    def __init__(self, db: Path, game_of: Callable[[Plan], tuple[Game[Any, Any], Menu]]) -> None:
        self._db, self._game_of, self._lock = db, game_of, threading.Lock()
        self._uploads = OrderedDict[str, ReplayEntry]()
        self._stored = OrderedDict[object, ReplayEntry]()
        """By all that the store says of a game, as its file may be replaced at any time."""

    def add(self, source: str, replay: ReplaySource, menu: Menu, title: str) -> str:
        """A game that is not in the store. Returns `source`."""
        self._keep(self._uploads, source, ReplayEntry(replay, menu, title, [0] * len(replay.names)))
        return source

    def get(self, source: str) -> ReplayEntry:
        if found := re.fullmatch(r"run-(\d{1,15})-(\d{1,15})", source):
            return self._from_store(int(found[1]), int(found[2]) - 1)
        if entry := self._uploads.get(source):
            return entry
        advice = " Drop its file on the page again." * source.startswith("upload-")
        raise RefusalError(404, f"That replay is no longer here.{advice}")

    def _keep(self, entries: OrderedDict[Any, ReplayEntry], key: Any, entry: ReplayEntry) -> None:
        with self._lock:
            entries[key] = entry
            entries.move_to_end(key)
            if len(entries) > _KEPT:
                entries.popitem(last=False)

    def _from_store(self, run: int, number: int) -> ReplayEntry:
        with Store(self._db, create=False) as store:
            plan = store.run(run).plan
            if (result := store.result(run, number)) is None:
                raise RefusalError(404, f"Run {run} has no game {number + 1}.")
            names, seats = [plan.names[bot] for bot in result.bots], range(len(result.bots))
            key = encode((run, plan.seed, plan.options, plan.game_file, names, result))
            if entry := self._stored.get(key):
                return entry
            if (record := store.record(run, number)) is None:
                raise SparringError("This game was played online, and only its result is known.")
        if plan.kind in get_args(LiveKind):
            seeds = [bot_seed(result.id, seat) for seat in seats]
        else:
            seed = plan.schedule.fixture(plan.seed, number).bot_seed
            seeds = [derive(seed, seat) for seat in seats]
        with self._lock:
            game, menu = self._game_of(plan)
        replay = menu.adapter.replay(game, record, names)
        replay.outcome = result.outcome
        entry = ReplayEntry(
            replay, menu, f"Run {run}, game {number + 1}", seeds, result.faults, run
        )
        self._keep(self._stored, key, entry)
        return entry
