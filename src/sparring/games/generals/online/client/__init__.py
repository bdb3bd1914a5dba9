"""Playing Sparring's bots on a generals.io server."""

import asyncio
import math
import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sparring.arena.runs.recorder import Recorder
from sparring.core.outcome import Outcome
from sparring.games.generals.game import Generals
from sparring.games.generals.online.client.accounts import Accounts
from sparring.games.generals.online.client.player import Player
from sparring.games.generals.online.client.request import Request
from sparring.games.generals.online.client.results import Witness, fetch_record

__all__ = ["Played", "Request", "Session"]


@dataclass(frozen=True, slots=True)
class Played:
    """A game, once it is in the store."""

    run: int
    number: int
    link: str
    steps: int
    outcome: Outcome
    has_record: bool
    ours: Sequence[Witness]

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
    witnesses: list[Witness] = field(default_factory=list)


class Session:
    """Several bots, each on its own connection. A game that they share is counted once."""

    def __init__(
        self,
        request: Request,
        *,
        db: str | Path | None = None,
        log: Callable[[str], None] = lambda _: None,
        report: Callable[[Played], None] = lambda _: None,
    ) -> None:
        self.request, self.log, self._report = request, log, report
        self.accounts = Accounts()
        self.journal = Recorder(Generals(), "online", db, request.seed)
        self.players = [Player(self, index, name) for index, name in enumerate(request.all_names)]
        self.games = 0
        self._open: dict[str, _Game] = {}
        self._concluded = asyncio.Event()
        self._party = secrets.token_hex(4)

    @property
    def wants_more(self) -> bool:
        return self.request.games is None or self.games < self.request.games

    @property
    def is_settled(self) -> bool:
        """Whether a game that started now would have all our bots in it, and be wanted."""
        return self.wants_more and all(player.settled for player in self.players)

    @property
    def place(self) -> str:
        return (
            f"room {self.request.room}" if self.request.room else f"the {self.request.queue} queue"
        )

    async def has_vacancy(self) -> bool:
        """Whether to join again. While the games under way would be enough, it waits for them."""
        while self.wants_more and self.games + len(self._open) >= (self.request.games or math.inf):
            self._concluded.clear()
            await self._concluded.wait()
        return self.wants_more

    def party_of(self, bot: int) -> str:
        """Unless told otherwise, our bots pair off in order."""
        return self.request.team_of(bot) or f"{self._party}-{bot // 2}"

    async def run(self, ready: Callable[[], None] = lambda: None) -> None:
        """`ready` is called once the bots are warm, just before they connect."""
        tasks: list[asyncio.Task[None]] = []
        try:
            for player in self.players:  # One at a time, so that kernels are compiled once.
                await player.pilot.prepare()
            ready()
            tasks = [asyncio.create_task(player.run()) for player in self.players]
            # One that returns has seen the last game end. Those in other games play them out.
            running = dict(zip(tasks, self.players, strict=True))
            while running and (self.wants_more or any(each.in_game for each in running.values())):
                done, _ = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
                for task in done:
                    del running[task]
                    task.result()
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            await asyncio.gather(*(player.pilot.close() for player in self.players))

    def begin(self, witness: Witness) -> int:
        """Returns how many games came before."""
        start = witness.start
        if start.replay_id not in self._open:
            self.log(f"A game begins: {', '.join(start.names)}.")
        self._open.setdefault(start.replay_id, _Game()).playing += 1
        return self.games

    async def conclude(self, witness: Witness, known: bool) -> None:
        """The last of our bots to leave a game stores it."""
        id = witness.start.replay_id
        game = self._open[id]
        game.playing -= 1
        game.witnesses += [witness] * known
        if not known:
            self.log(f"{witness.start.names[witness.seat]}: The game was cut off, with no result.")
        if not game.playing:
            del self._open[id]
            self._concluded.set()
            if game.witnesses:
                self.games += 1
                await self._keep(game.witnesses)

    async def _keep(self, ours: list[Witness]) -> None:
        best = max(ours, key=lambda each: (each.is_decided, each.steps))
        names, id, record = best.start.names, best.start.replay_id, None
        try:
            if not asyncio.current_task().cancelling():  # type: ignore[union-attr]
                record = await fetch_record(self.request.address, best)
        finally:  # The result is kept even after Ctrl-C.
            seen = (len(record.steps), record.outcome) if record else (best.steps, best.outcome())
            times = {each.seat: each.times for each in ours}
            run, number = self.journal.add(
                names,
                record or seen,
                id=id,
                times=[times.get(seat, ()) for seat in range(len(names))],
                faults=[each.fault for each in ours if each.fault],
            )
            link, ours = self.request.address.replay_link(id), sorted(ours, key=lambda w: w.seat)
            self._report(Played(run, number, link, *seen, record is not None, ours))
