"""A bot in a process of its own, for servers: however it fails, the event loop goes on."""

import asyncio
import random
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from time import perf_counter
from typing import Any, Self

import cloudpickle
import msgspec

from sparring.arena import watch
from sparring.arena.children import Echo
from sparring.arena.crew import Worker
from sparring.arena.faults import FaultError, Kind, cannot_start, explain
from sparring.arena.overlays import read_overlay
from sparring.arena.players import Player, build_player
from sparring.arena.specs import BotSpec
from sparring.core.contract import Game, Json, Outcome, Seat
from sparring.core.errors import MalformedMoveError, SparringError
from sparring.core.registry import load_game


@dataclass(frozen=True, slots=True)
class Answer:
    move: Any
    seconds: float
    """The thinking time, without the journey."""
    overlay: Json = None
    """As `overlays.read_overlay` gives it."""


class RemoteBot:
    """Plays many games, one after another. Calls run in order, and may be cancelled.

    Those of a game raise `FaultError`. A bot that takes `patience` seconds for a move has hung.
    """

    def __init__(
        self, game: Game[Any, Any], spec: BotSpec, *, patience: float = watch.PATIENCE
    ) -> None:
        self.spec = spec
        self._host = cloudpickle.dumps(_Host(game, spec, patience))
        self._thread = ThreadPoolExecutor(1, f"bot {spec.name}")
        self._lock = threading.Lock()
        self._worker: Worker | None = None
        self._closed = self._busy = False

    async def __aenter__(self) -> Self:
        await self.open()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    @property
    def alive(self) -> bool:
        """Whether its process can play on. One that only raised an exception can."""
        return self._worker is not None and not self._closed

    @property
    def busy(self) -> bool:
        """Whether it is still working on a call, such as one that was cancelled."""
        return self._busy

    async def open(self) -> None:
        """Start the process and load the bot. Raises `CannotStartError` or `UsageError`."""
        try:
            await self._run(self._launch)
            await self._run(self._ask, "load")
        except BaseException as error:
            await self.close()
            if isinstance(error, FaultError):
                raise cannot_start(self.spec.name, f"it {error}.", error.detail) from None
            raise

    async def start(self, seat: Seat) -> None:
        await self._run(self._ask, "start", seat)

    async def act(self, view: Any, step: int = 0, *, overlay: bool = False) -> Answer:
        """The move is well formed, though it may be illegal."""
        answer: Answer = await self._run(self._ask, "act", view, step, overlay)
        return answer

    async def show(self, views: Sequence[tuple[int, Any]]) -> None:
        """Let it act on each view, given with its step, in one journey. The moves are dropped."""
        await self._run(self._ask, "show", views)

    async def finish(self, outcome: Outcome) -> None:
        await self._run(self._ask, "finish", outcome)

    async def close(self) -> None:
        """End the process, and all that it started. One that is thinking is not waited for."""
        if not self._closed:
            self._closed = True
            await asyncio.to_thread(self._end)

    async def _run(self, function: Callable[..., Any], *arguments: Any) -> Any:
        if self._closed:
            raise FaultError("exited", "was stopped")
        return await asyncio.wrap_future(self._thread.submit(function, *arguments))

    def _launch(self) -> None:
        with self._lock:
            if not self._closed:
                self._worker = Worker((), Echo())

    def _ask(self, *call: Any) -> Any:
        results: list[Any] = []
        with self._lock:
            if (worker := self._worker) is None or self._closed:
                raise FaultError("exited", "is no longer running")
            self._busy = True
        try:
            if not worker.run(self._host, [call], results):
                self._worker, fault = None, worker.post_mortem()
                raise FaultError(fault.kind, fault.message, fault.detail)
        finally:
            self._busy = False
        if isinstance(failure := results[0], _Failure):
            raise FaultError(failure.kind, failure.message, failure.detail)
        return results[0]

    def _end(self) -> None:
        with self._lock:
            worker, busy = self._worker, self._busy
        if worker and busy:
            worker.child.kill()
        self._thread.shutdown()
        if worker:
            worker.close(wait=2)


@dataclass(frozen=True, slots=True)
class _Failure:
    kind: Kind
    message: str
    detail: str


class _Host:
    """The other end, in the worker. Each task names one of its methods."""

    game: Game[Any, Any]
    player: Player | None = None

    def __init__(self, game: Game[Any, Any], spec: BotSpec, patience: float) -> None:
        self._name, self._options = game.name, game.options.model_dump_json()
        self._spec, self._patience = spec, patience

    def __enter__(self) -> Self:
        self.game = load_game(self._name, msgspec.json.decode(self._options))
        return self

    def __exit__(self, *_: object) -> None:
        if self.player:
            self.player.close()

    def __call__(self, call: tuple[Any, ...]) -> Any:
        method, *arguments = call
        try:
            return getattr(self, method)(*arguments)
        except BaseException as error:
            if method == "load" and isinstance(error, SparringError):
                raise
            if isinstance(error, MalformedMoveError):
                error = FaultError("malformed", str(error))
            return _Failure(*explain(error))
        finally:
            watch.cells[watch.DEADLINE] = watch.cells[watch.COMPILING] = 0

    def load(self) -> None:
        """Kernels are loaded now, on a practice position. Users' bots see only real ones."""
        practice = type(self.game)()
        players = min(practice.players)
        state = practice.start(practice.setup(0, players))
        view = state.view(seat := state.to_move[0])
        practice.random_move(view, random.Random(0))
        watch.keep_time_fairly()
        _allow(watch.FOREVER if self._spec.kind == "built-in" else watch.STARTUP)
        self.player = build_player(self.game, self._spec)
        if self._spec.kind == "built-in":
            self.player.start(Seat(seat, players, 0))
            self.player.act(view)
        watch.keep_time_fairly()

    def start(self, seat: Seat) -> None:
        assert self.player
        _allow(watch.STARTUP)
        self.player.fresh |= self.player.always_fresh
        self.player.start(seat)

    def act(self, view: Any, step: int, overlay: bool) -> Answer:
        assert self.player
        watch.cells[watch.STEP] = step
        _allow(self._patience + watch.FIRST_MOVE * self.player.fresh)
        began = perf_counter()
        move = self.player.act(view)
        seconds = perf_counter() - began - watch.cells[watch.COMPILING]
        self.player.fresh = False
        move = self.game.check_move(move)
        thought = read_overlay(self.game, self.player.overlay) if overlay else None
        return Answer(move, seconds, thought)

    def show(self, views: Sequence[tuple[int, Any]]) -> None:
        for step, view in views:
            self.act(view, step, overlay=False)

    def finish(self, outcome: Outcome) -> None:
        assert self.player
        _allow(watch.STARTUP)
        self.player.finish(outcome)


def _allow(seconds: float) -> None:
    watch.cells[watch.DEADLINE] = perf_counter() + seconds
