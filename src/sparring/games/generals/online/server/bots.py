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
from sparring.games.generals.online.protocol import HALF_TURN, bot_name
from sparring.games.generals.online.realtime import RealTimeBot, short_name
from sparring.games.generals.online.server.match import Match
from sparring.games.generals.online.server.members import Member, Settings

MAX_BOTS = 32
"""Playing at once, each in a process."""
_SPARES = 3
_PREFIX = "[House]"
"""Not that of other bots, or a visiting copy would share its name and its results."""


class ServerBot(Member):
    """For one game."""

    is_server_bot = True
    match: Match

    def __init__(self, name: str, runner: RealTimeBot, seed: int, pool: "BotPool") -> None:
        super().__init__()
        self.name, self.runner, self._seed, self._pool = name, runner, seed, pool
        self._inbox = asyncio.Queue[tuple[str, tuple[Any, ...]]]()
        self._task: asyncio.Task[None] | None = None

    def send(self, event: str, *arguments: Any) -> None:
        if event in ("game_start", "game_update"):
            self._inbox.put_nowait((event, arguments))

    async def get_ready(self) -> None:
        try:
            await self.runner.prepare()
        except SparringError as error:
            self._pool.log(str(error))
            await self.runner.close()
            self.match.leave(self)
        else:
            self._task = asyncio.create_task(self._listen())

    async def attack(self, move: Move, index: int) -> None:
        self.match.attack(self, move, index)

    async def clear(self) -> None:
        if queue := self.match.queue_of(self):
            queue.clear()

    async def surrender(self) -> None:
        self.match.surrender(self)

    async def finish(self, outcome: Outcome | None) -> None:
        if self._task:
            self._task.cancel()
            await self.runner.end(outcome)
        await self._pool.release(self.runner)

    async def _listen(self) -> None:
        reader = Reader()
        while True:
            match reader.read(*await self._inbox.get()):
                case Start(player=int(player), names=names, speed=speed):
                    self.runner.begin(Seat(player, len(names), self._seed, HALF_TURN / speed), self)
                case Update() as update:
                    await self.runner.see(update)


class BotPool:
    """Keeps bots running between games, and starts more as they are needed."""

    def __init__(self, settings: Settings) -> None:
        self.log, self._specs = settings.log, settings.fill
        self._idle: list[RealTimeBot] = []
        self._busy: set[RealTimeBot] = set()

    def names(self, count: int) -> list[str]:
        """Of the bots that fill `count` seats."""
        copies, names = Counter[str](), []
        for name in map(short_name, self._specs_for(count)):
            copies[first := bot_name(name, 1, _PREFIX)] += 1
            names.append(bot_name(name, copies[first], _PREFIX))
        return names

    def can_seat(self, count: int) -> bool:
        return len(self._busy) + count <= MAX_BOTS

    def acquire(self, seeds: list[int]) -> list[ServerBot]:
        bots, specs = [], self._specs_for(len(seeds))
        for spec, name, seed in zip(specs, self.names(len(seeds)), seeds, strict=True):
            runner = next((each for each in self._idle if each.spec is spec), None)
            if runner:
                self._idle.remove(runner)
            bots.append(ServerBot(name, runner or RealTimeBot(spec), seed, self))
            self._busy.add(bots[-1].runner)
        return bots

    async def release(self, runner: RealTimeBot) -> None:
        if sum(each.spec is runner.spec for each in self._idle) < _SPARES:
            self._idle.append(runner)
        else:
            await runner.close()
        self._busy.discard(runner)

    async def open(self) -> None:
        """One at a time, so that the later ones find the kernels compiled."""
        for spec in self._specs:
            self._idle.append(RealTimeBot(spec))
            await self._idle[-1].prepare()

    async def close(self) -> None:
        await asyncio.gather(*(runner.close() for runner in (*self._idle, *self._busy)))

    def _specs_for(self, count: int) -> list[BotSpec]:
        return [self._specs[seat % len(self._specs)] for seat in range(count)]
