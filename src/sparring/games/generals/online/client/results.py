"""What became of an online game: as far as a player saw it, or in full from the server's replay."""

import asyncio
import contextlib
import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import aiohttp

from sparring.arena.faults import Fault
from sparring.core.errors import SparringError
from sparring.core.outcome import Outcome
from sparring.core.records import Record
from sparring.games.generals.online.addresses import Address
from sparring.games.generals.online.download import bucket_is_down, read_body
from sparring.games.generals.online.events import End, Start
from sparring.games.generals.recording import record_of
from sparring.games.generals.replays.formats import decode
from sparring.games.generals.state import survival_outcome
from sparring.games.generals.view import View

_PAUSES = (0, 0.3, 1)
"""Before each request for a replay, in seconds."""


@dataclass
class SeatLog:
    """One of our bots in one game."""

    start: Start
    seat: int
    view: View | None = None
    end: End | None = None
    is_over: bool = False
    """The server has said so."""
    times: Sequence[float] = ()
    late: int = 0
    fault: Fault | None = None
    _updates: int = 0
    _died: dict[int, int] = field(default_factory=dict)
    """By seat, the update that shows it. Each surrender has its own, even within a half-turn."""

    @property
    def steps(self) -> int:
        return self.view.turn if self.view else 0

    @property
    def is_decided(self) -> bool:
        return self.is_over or len(self._living_teams) < 2

    @property
    def is_out(self) -> bool:
        """Whether there is nothing more to wait for: it has won, or its whole team has lost."""
        return self.is_decided or self.start.teams[self.seat] not in self._living_teams

    def see(self, view: View) -> None:
        self.view, self._updates = view, self._updates + 1
        for seat, alive in enumerate(view.alive.tolist()):
            if not alive:
                self._died.setdefault(seat, self._updates)

    def hear(self, end: End) -> None:
        self.end, teams = end, self.start.teams
        rivals = [seat for seat, team in enumerate(teams) if team != teams[self.seat]]
        for seat in rivals if end.won else [self.seat]:
            self._died.setdefault(seat, self._updates + 1)

    def outcome(self) -> Outcome:
        """Those who were still playing as it left share first place, as in a draw."""
        teams, view = self.start.teams, self.view
        lasted = [self._died.get(seat, math.inf) for seat in range(len(teams))]
        if self.end and self.end.won:
            lasted[self.seat] = math.inf
        stats: list[dict[str, float]] = [{} for _ in teams]
        if view and view.total_land.min() >= 0:
            totals = zip(view.total_land.tolist(), view.total_army.tolist(), strict=True)
            stats = [{"land": land, "army": army} for land, army in totals]
        return survival_outcome(self._reason(stats), teams, lasted, stats)

    def _reason(self, stats: list[dict[str, float]]) -> str:
        if len(self._living_teams) > 1:
            return "unseen"
        last = max(self._died, key=self._died.__getitem__, default=self.seat)
        if last == self.seat and self.end and not self.end.won:
            return "surrender" if self.end.killer is None else "capture"
        return "capture" if stats[last].get("land") == 0 else "surrender"

    @property
    def _living_teams(self) -> set[int]:
        return {team for seat, team in enumerate(self.start.teams) if seat not in self._died}


async def fetch_record(address: Address, seat_log: SeatLog) -> Record | None:
    """None unless the server has the replay by now, and it tells the story that we saw."""
    if id := seat_log.start.replay_id:
        with contextlib.suppress(aiohttp.ClientError, TimeoutError, SparringError):
            if data := await _fetch_replay(address, id, seat_log.is_decided):
                return await asyncio.to_thread(_agreed, data, seat_log)
    return None


async def _fetch_replay(address: Address, id: str, is_due: bool) -> bytes | None:
    async with address.session(10) as http:

        async def get(url: str) -> bytes | None:
            async with http.get(url) as response:
                return await read_body(response) if response.status == 200 else None

        with contextlib.suppress(aiohttp.ClientError, TimeoutError):
            for pause in _PAUSES if is_due else _PAUSES[:1]:
                await asyncio.sleep(pause)
                if data := await get(address.replay_file(id)):
                    return data
        if is_due and bucket_is_down(await get(address.settings) or b""):
            return await get(address.replay_backup(id))
    return None


def _agreed(data: bytes, seat_log: SeatLog) -> Record | None:
    record = record_of(decode(data))
    seen, told = seat_log.outcome().scores, record.outcome.scores
    if len(seen) != len(told) or (seen[seat_log.seat] == 1) != (told[seat_log.seat] == 1):
        return None
    return record
