"""Finding the game that a source names: `run-3-7`, `upload-DIGEST` or `live-ID`."""

import re
import threading
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from sparring.arena.faults import Fault
from sparring.arena.runs.plan import LiveKind
from sparring.arena.runs.store import Store
from sparring.core.errors import SparringError
from sparring.core.seeds import derive
from sparring.web.adapter import ReplaySource, adapter_for
from sparring.web.seats import bot_seed
from sparring.web.settings import RefusalError

_KEPT = 32
"""Of uploads, and likewise of stored games that were opened."""


@dataclass(frozen=True, slots=True)
class Showing:
    reel: ReplaySource
    title: str
    seeds: Sequence[int]
    """For each seat, the seed that its bot had, if that is known."""
    faults: Sequence[Fault] = ()
    run: int | None = None


class Shelf:
    """Any thread may use it."""

    def __init__(self, db: Path) -> None:
        self._db, self._lock = db, threading.Lock()
        self._uploads, self._stored = OrderedDict[str, Showing](), OrderedDict[str, Showing]()

    def add(self, digest: str, reel: ReplaySource, title: str) -> str:
        source = f"upload-{digest[:16]}"
        self._keep(self._uploads, source, Showing(reel, title, [0] * len(reel.names)))
        return source

    def get(self, source: str) -> Showing:
        with self._lock:
            showing = self._uploads.get(source) or self._stored.get(source)
        if showing:
            return showing
        if found := re.fullmatch(r"run-(\d{1,15})-(\d{1,15})", source):
            showing = self._from_store(int(found[1]), int(found[2]) - 1)
            self._keep(self._stored, source, showing)
            return showing
        raise RefusalError(404, "That replay is no longer here. Drop its file on the page again.")

    def _keep(self, kept: OrderedDict[str, Showing], source: str, showing: Showing) -> None:
        with self._lock:
            kept[source] = showing
            kept.move_to_end(source)
            if len(kept) > _KEPT:
                kept.popitem(last=False)

    def _from_store(self, run: int, number: int) -> Showing:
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
        reel = adapter_for(plan.game, {}).reel(plan.load_game(), record, names)
        return Showing(reel, f"Run {run}, game {number + 1}", seeds, result.faults, run)
