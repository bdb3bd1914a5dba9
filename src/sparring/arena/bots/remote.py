"""A bot in a process of its own, for servers: however it fails, the event loop goes on."""

import asyncio
import pkgutil
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self, TypeVar

from sparring.arena.bots.process import Answer, BotProcess
from sparring.arena.bots.specs import BotSpec
from sparring.arena.faults import FaultError
from sparring.arena.workers import watchdog
from sparring.core.contract import Game, Seat
from sparring.core.outcome import Json, Outcome

T = TypeVar("T")


class RemoteBot:
    """Plays many games, one after another. Calls run in order, and may be cancelled.

    Those of a game raise `FaultError`. A bot that takes `patience` seconds for a move has hung.
    """

    def __init__(
        self, game: Game[Any, Any], spec: BotSpec, *, patience: float = watchdog.PATIENCE
    ) -> None:
        self.spec, self._patience = spec, patience
        self._process = BotProcess(game, spec)
        self._thread = ThreadPoolExecutor(1, f"bot {spec.name}")
        self._lock = threading.Lock()
        self._closed = self._busy = False
        self._fresh = True
        self._always_fresh = (
            spec.kind == "program" and not pkgutil.resolve_name(spec.target).has_handshake
        )

    async def __aenter__(self) -> Self:
        await self.open()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    @property
    def alive(self) -> bool:
        """Whether its process can play on. One that only raised an exception can."""
        return self._process.alive and not self._closed

    @property
    def busy(self) -> bool:
        """Whether it is still working on a call, such as one that was cancelled."""
        return self._busy

    async def open(self) -> None:
        """Start the process and load the bot. Raises `CannotStartError` or `UsageError`."""
        try:
            await self._run(self._process.launch)
            await self._run(self._process.load)
        except BaseException:
            await self.close()
            raise

    async def start(self, seat: Seat) -> None:
        await self._run(self._start, seat)

    async def act(self, view: Any, step: int = 0, *, overlay: bool = False) -> Answer:
        """The move is well formed, though it may be illegal."""
        return await self._run(self._act, view, step, overlay)

    async def show(self, views: Sequence[tuple[int, Any]]) -> None:
        """Let it act on each view, given with its step. The moves are dropped."""
        await self._run(lambda: [self._act(view, step, False) for step, view in views])

    async def schema(self) -> Json:
        """See `Player.schema`."""
        return await self._run(self._process.schema)

    async def configure(self, options: dict[str, str]) -> None:
        """See `Player.configure`. Raises `UsageError`."""
        await self._run(self._process.configure, options)

    async def finish(self, outcome: Outcome) -> None:
        await self._run(self._process.finish, outcome)

    async def close(self) -> None:
        """End the process, and all that it started. One that is thinking is not waited for."""
        if not self._closed:
            self._closed = True
            await asyncio.to_thread(self._end)

    def _start(self, seat: Seat) -> None:
        self._fresh |= self._always_fresh
        self._process.start(seat)

    def _act(self, view: Any, step: int, overlay: bool) -> Answer:
        seconds = self._patience + watchdog.FIRST_MOVE * self._fresh
        answer = self._process.act(view, step, seconds, overlay=overlay)
        self._fresh = False
        return answer

    async def _run(self, function: Callable[..., T], *arguments: Any) -> T:
        if self._closed:
            raise FaultError("exited", "was stopped")
        return await asyncio.wrap_future(self._thread.submit(self._work, function, *arguments))

    def _work(self, function: Callable[..., T], *arguments: Any) -> T:
        with self._lock:
            if self._closed:
                raise FaultError("exited", "is no longer running")
            self._busy = True
        try:
            return function(*arguments)
        finally:
            self._busy = False

    def _end(self) -> None:
        with self._lock:
            busy = self._busy
        if busy:
            self._process.kill()
        self._thread.shutdown()
        self._process.close()
