"""The server's own bots. They hear the same events as any client, and so see no more."""

import asyncio
from collections import Counter
from typing import Any

from sparring.arena.bots.specs import BotSpec
from sparring.core.contract import Seat
from sparring.core.errors import SparringError
from sparring.core.outcome import Outcome
from sparring.games.generals.moves import Move
from sparring.games.generals.online.events import Reader, Start, Update
from sparring.games.generals.online.pilot import Pilot, short_name
from sparring.games.generals.online.protocol import HALF_TURN, bot_name
from sparring.games.generals.online.server.members import Member, Settings

MAX_BOTS = 32
"""Playing at once, each in a process."""
_SPARES = 3
_PREFIX = "[House]"
"""Not that of other bots, or a visiting copy would share its name and its results."""


class HouseBot(Member):
    """For one game."""

    is_house = True

    def __init__(self, name: str, pilot: Pilot, seed: int, house: "House") -> None:
        super().__init__()
        self.name, self.pilot, self._seed, self._house = name, pilot, seed, house
        self._inbox = asyncio.Queue[tuple[str, tuple[Any, ...]]]()
        self._task: asyncio.Task[None] | None = None

    def send(self, event: str, *arguments: Any) -> None:
        if event in ("game_start", "game_update"):
            self._inbox.put_nowait((event, arguments))

    async def get_ready(self) -> None:
        try:
            await self.pilot.prepare()
        except SparringError as error:
            self._house.log(str(error))
            await self.pilot.close()
            if self.match:
                self.match.leave(self)
        else:
            self._task = asyncio.create_task(self._listen())

    async def attack(self, move: Move, index: int) -> None:
        if self.match:
            self.match.attack(self, move, index)

    async def clear(self) -> None:
        if self.match and (queue := self.match.queue_of(self)):
            queue.clear()

    async def surrender(self) -> None:
        if self.match:
            self.match.surrender(self)

    async def retire(self, outcome: Outcome | None) -> None:
        if self._task:
            self._task.cancel()
            await self.pilot.end(outcome)
        await self._house.take_back(self.pilot)

    async def _listen(self) -> None:
        reader = Reader()
        while True:
            match reader.read(*await self._inbox.get()):
                case Start(player=int(player), names=names, speed=speed):
                    self.pilot.begin(Seat(player, len(names), self._seed, HALF_TURN / speed), self)
                case Update() as update:
                    await self.pilot.see(update)


class House:
    """Keeps bots running between games, and starts more as they are needed."""

    def __init__(self, settings: Settings) -> None:
        self.log, self._specs = settings.log, settings.fill
        self._idle: list[Pilot] = []
        self._busy: set[Pilot] = set()

    def names(self, count: int) -> list[str]:
        """Of the bots that fill `count` seats."""
        copies, names = Counter[str](), []
        for name in map(short_name, self._cast(count)):
            copies[first := bot_name(name, 1, _PREFIX)] += 1
            names.append(bot_name(name, copies[first], _PREFIX))
        return names

    def can_seat(self, count: int) -> bool:
        return len(self._busy) + count <= MAX_BOTS

    def lend(self, seeds: list[int]) -> list[HouseBot]:
        bots = []
        for spec, name, seed in zip(
            self._cast(len(seeds)), self.names(len(seeds)), seeds, strict=True
        ):
            pilot = next((each for each in self._idle if each.spec is spec), None)
            if pilot:
                self._idle.remove(pilot)
            bots.append(HouseBot(name, pilot or Pilot(spec), seed, self))
            self._busy.add(bots[-1].pilot)
        return bots

    async def take_back(self, pilot: Pilot) -> None:
        if sum(each.spec is pilot.spec for each in self._idle) < _SPARES:
            self._idle.append(pilot)
        else:
            await pilot.close()
        self._busy.discard(pilot)

    async def open(self) -> None:
        """One at a time, so that the later ones find the kernels compiled."""
        for spec in self._specs:
            self._idle.append(Pilot(spec))
            await self._idle[-1].prepare()

    async def close(self) -> None:
        await asyncio.gather(*(pilot.close() for pilot in (*self._idle, *self._busy)))

    def _cast(self, count: int) -> list[BotSpec]:
        return [self._specs[seat % len(self._specs)] for seat in range(count)]
