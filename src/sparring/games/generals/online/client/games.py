"""The games of one `connect`: counting them, and storing each once."""

import asyncio
import math
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sparring.arena.runs.recorder import Recorder
from sparring.core.outcome import Outcome
from sparring.games.generals.game import Generals
from sparring.games.generals.online.client.request import Request
from sparring.games.generals.online.client.results import SeatLog, fetch_record
from sparring.games.generals.online.events import Chat


@dataclass(frozen=True, slots=True)
class Played:
    """A game, once it is in the store."""

    run: int
    number: int
    link: str
    steps: int
    outcome: Outcome
    has_record: bool
    ours: Sequence[SeatLog]

    def to_json(self) -> dict[str, Any]:
        start = self.ours[0].start
        return {
            "version": 1,
            "run": self.run,
            "game": self.number + 1,
            "id": start.replay_id,
            "replay": self.link,
            "names": list(start.names),
            "seats": [each.seat for each in self.ours],
            "half_turns": self.steps,
            "reason": self.outcome.reason,
            "scores": list(self.outcome.scores),
            "places": list(self.outcome.places),
            "late": [each.late for each in self.ours],
            "faults": [each.fault and each.fault.message for each in self.ours],
            "has_record": self.has_record,
        }


@dataclass
class _Game:
    playing: int = 0
    logs: list[SeatLog] = field(default_factory=list)


class Games:
    """A game that several of our bots share is counted once."""

    def __init__(
        self,
        request: Request,
        db: str | Path | None,
        log: Callable[[str], None],
        report: Callable[[Played], None],
    ) -> None:
        self.request, self.log, self._report = request, log, report
        self.recorder = Recorder(Generals(), "online", db, request.seed)
        self.count = 0
        self._open: dict[str, _Game] = {}
        self._concluded = asyncio.Event()
        self._chat = deque[tuple[Chat, set[int]]](maxlen=100)
        """The last lines, each with those of our bots that have heard it."""

    @property
    def wants_more(self) -> bool:
        return self.request.games is None or self.count < self.request.games

    async def has_vacancy(self) -> bool:
        """Whether to join again. While the games under way would be enough, it waits for them."""
        while self.wants_more and self.count + len(self._open) >= (self.request.games or math.inf):
            self._concluded.clear()
            await self._concluded.wait()
        return self.wants_more

    def hear(self, bot: int, line: Chat) -> None:
        """A line that several of our bots hear is shown once."""
        for known, hearers in self._chat:
            if known == line and bot not in hearers:
                hearers.add(bot)
                return
        self._chat.append((line, {bot}))
        self.log(f"{line.name or 'The server'} says: {line.text}")

    def begin(self, seat_log: SeatLog) -> int:
        """Returns how many games came before."""
        start = seat_log.start
        if start.replay_id not in self._open:
            self.log(f"A game begins: {', '.join(start.names)}.")
        self._open.setdefault(start.replay_id, _Game()).playing += 1
        return self.count

    async def conclude(self, seat_log: SeatLog, known: bool) -> None:
        """The last of our bots to leave a game stores it."""
        id = seat_log.start.replay_id
        game = self._open[id]
        game.playing -= 1
        if known:
            game.logs.append(seat_log)
        else:
            name = seat_log.start.names[seat_log.seat]
            self.log(f"{name}: The game was cut off, with no result.")
        if not game.playing:
            del self._open[id]
            self._concluded.set()
            if game.logs:
                self.count += 1
                await self._keep(game.logs)

    async def _keep(self, ours: list[SeatLog]) -> None:
        best = max(ours, key=lambda each: (each.is_decided, each.steps))
        names, id, record = best.start.names, best.start.replay_id, None
        try:
            if not asyncio.current_task().cancelling():  # type: ignore[union-attr]
                record = await fetch_record(self.request.address, best)
        finally:  # The result is kept even after Ctrl-C.
            seen = (len(record.steps), record.outcome) if record else (best.steps, best.outcome())
            times = {each.seat: each.times for each in ours}
            run, number = self.recorder.add(
                names,
                record or seen,
                id=id,
                times=[times.get(seat, ()) for seat in range(len(names))],
                faults=[each.fault for each in ours if each.fault],
            )
            link, ours = self.request.address.replay_link(id), sorted(ours, key=lambda w: w.seat)
            self._report(Played(run, number, link, *seen, record is not None, ours))
