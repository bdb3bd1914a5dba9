"""Finding the game that a source names: `run-3-7`, `upload-DIGEST` or `live-ID`."""

import functools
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
        self._stored = functools.lru_cache(_KEPT)(self._from_store)

    def add(self, digest: str, replay: ReplaySource, menu: Menu, title: str) -> str:
        source = f"upload-{digest[:16]}"
        with self._lock:
            self._uploads[source] = ReplayEntry(replay, menu, title, [0] * len(replay.names))
            self._uploads.move_to_end(source)
            if len(self._uploads) > _KEPT:
                self._uploads.popitem(last=False)
        return source

    def get(self, source: str) -> ReplayEntry:
        if found := re.fullmatch(r"run-(\d{1,15})-(\d{1,15})", source):
            return self._stored(int(found[1]), int(found[2]) - 1)
        if entry := self._uploads.get(source):
            return entry
        raise RefusalError(404, "That replay is no longer here. Drop its file on the page again.")

    def _from_store(self, run: int, number: int) -> ReplayEntry:
        with Store(self._db, create=False) as store:
            plan = store.run(run).plan
            result, record = store.result(run, number), store.record(run, number)
        if result is None:
            raise RefusalError(404, f"Run {run} has no game {number + 1}.")
        if record is None:
            raise SparringError("This game was played online, and only its result is known.")
        names, seats = [plan.names[bot] for bot in result.bots], range(len(result.bots))
        if plan.kind in get_args(LiveKind):
            seeds = [bot_seed(result.id, seat) for seat in seats]
        else:
            seed = plan.schedule.fixture(plan.seed, number).bot_seed
            seeds = [derive(seed, seat) for seat in seats]
        with self._lock:
            game, menu = self._game_of(plan)
        replay = menu.adapter.replay(game, record, names)
        return ReplayEntry(replay, menu, f"Run {run}, game {number + 1}", seeds, result.faults, run)
