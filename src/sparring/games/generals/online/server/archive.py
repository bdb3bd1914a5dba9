"""The server's finished games: into the store, and out again as `.gior` files."""

import asyncio
import secrets
import string
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sparring.arena.faults import Fault
from sparring.arena.runs.recorder import Recorder, adjudicated
from sparring.arena.runs.store import Store
from sparring.core.outcome import Outcome
from sparring.games.generals.export import as_replay
from sparring.games.generals.game import Generals
from sparring.games.generals.online.server.match import Match
from sparring.games.generals.recording import as_record
from sparring.games.generals.replays.writing import as_gior

_KINDS = {"D": "1v1", "F": "classic", "T": "2v2", "R": "custom"}
"""By the first letter of a game's id."""


@dataclass(frozen=True, slots=True)
class Entry:
    id: str
    run: int
    number: int
    names: Sequence[str]
    outcome: Outcome
    steps: int
    started: float
    """In Unix time. Of an earlier server's game, only the start of its run is known."""

    def to_json(self) -> dict[str, Any]:
        ranking = [
            {
                "name": self.names[seat],
                "currentName": self.names[seat],
                "stars": 0,
                "kills": int(self.outcome.stats[seat]["captures"]),
            }
            for seat in sorted(range(len(self.names)), key=self.outcome.places.__getitem__)
        ]
        return {
            "id": self.id,
            "type": _KINDS.get(self.id[0], "custom"),
            "ladder_id": None,
            "started": round(1000 * self.started),
            "turns": self.steps,
            "ranking": ranking,
        }


def new_id(kind: str) -> str:
    letter = next(letter for letter, known in _KINDS.items() if known == kind)
    return letter + "".join(secrets.choice(string.ascii_letters + string.digits) for _ in range(9))


class Archive:
    """It also serves what earlier servers put into the same store.

    One thread does its work in order, so a game can be fetched as soon as it has ended.
    """

    def __init__(self, db: str | Path | None, seed: int) -> None:
        self.recorder = Recorder(Generals(), "server", db, seed)
        self._thread = ThreadPoolExecutor(1, "archive")
        self._entries: dict[str, Entry] = {}
        with Store(self.recorder.path) as store:
            for run in store.runs():
                if (run.plan.kind, run.plan.game) == ("server", Generals.name):
                    started = run.started.timestamp()
                    for each in store.results(run.id):
                        names = [run.plan.bots[bot].name for bot in each.bots]
                        self._entries[each.id] = Entry(
                            each.id, run.id, each.number, names, each.outcome, each.steps, started
                        )

    def keep(
        self, match: Match, times: Sequence[Sequence[float]], faults: Sequence[Fault]
    ) -> asyncio.Future[Outcome]:
        assert match.began is not None
        extras = match.extras
        started = time.time() - (asyncio.get_running_loop().time() - match.began)

        def write() -> Outcome:
            record = as_record(match.scenario, match.live, id=match.id, extras=extras)
            outcome, steps, losers = record.outcome, len(record.steps), None
            if not match.board.over:  # Everybody has left, or the server is closing.
                losers = [each.player for each in match.live.departures]
                outcome = adjudicated(outcome, losers, finished=False)
            place = self.recorder.add(
                match.names,
                record,
                id=match.id,
                times=times,
                faults=faults,
                outcome=outcome,
                counts_for=losers,
            )
            self._entries[match.id] = Entry(match.id, *place, match.names, outcome, steps, started)
            return outcome

        return asyncio.wrap_future(self._thread.submit(write))

    async def replay(self, id: str) -> bytes | None:
        """None while the game goes on."""

        def read() -> bytes | None:
            if (entry := self._entries.get(id)) is None:
                return None
            with Store(self.recorder.path, create=False) as store:
                record = store.record(entry.run, entry.number)
            return as_gior(as_replay(Generals(), record, entry.names)) if record else None

        return await asyncio.wrap_future(self._thread.submit(read))

    async def games_of(self, name: str) -> list[Entry]:
        """Newest first."""

        def search() -> list[Entry]:
            return [entry for entry in reversed(self._entries.values()) if name in entry.names]

        return await asyncio.wrap_future(self._thread.submit(search))

    def close(self) -> None:
        """Waits for the games that are being written."""
        self._thread.shutdown()
