"""A bot under a real clock. It thinks in its own process, so a slow one holds nothing else up."""

import asyncio
from pathlib import Path
from typing import Protocol

from sparring.arena.bots.remote import RemoteBot
from sparring.arena.bots.specs import BotSpec
from sparring.arena.faults import FINISH, START, Fault, FaultError, cannot_start
from sparring.core.contract import Seat
from sparring.core.outcome import Outcome
from sparring.games.generals import wire
from sparring.games.generals.board import Board
from sparring.games.generals.game import Generals
from sparring.games.generals.maps import generate
from sparring.games.generals.moves import Move
from sparring.games.generals.online.events import Update
from sparring.games.generals.view import View

_PRACTICE_STEPS = 4


class Controls(Protocol):
    async def attack(self, move: Move, index: int) -> None: ...
    async def clear(self) -> None: ...
    async def surrender(self) -> None: ...


class RealTimeBot:
    """Plays one game after another: `prepare`, `begin`, `see` for each update, and `end`.

    The bot is asked about the newest turn only, and once. A move counts in the half-turn that it
    was chosen for, or not at all.
    """

    def __init__(self, spec: BotSpec) -> None:
        self.spec = spec
        self.times: list[float] = []
        self.late = 0
        self.fault: Fault | None = None
        self._bot: RemoteBot | None = None
        self._task: asyncio.Task[None] | None = None

    async def prepare(self) -> None:
        """Start the bot unless it is running, and pay for its first moves on a practice map."""
        if self._bot and self._bot.alive:
            return
        await self.close()
        self._bot = bot = RemoteBot(Generals(), self.spec)
        await bot.open()
        board = Board(generate(0))
        try:
            await bot.start(Seat(0, board.players, 0))
            for step in range(_PRACTICE_STEPS):
                board.step([(await bot.act(board.view(0), step)).move])
        except FaultError as error:
            cause = f"on a practice map ({error.kind}): {error}"
            raise cannot_start(self.spec.name, cause, error.detail) from None

    def begin(self, seat: Seat, controls: Controls) -> None:
        self.times, self.late, self.fault = [], 0, None
        self._seat, self._controls = seat, controls
        self._updated = asyncio.Event()
        self._view: View | None = None
        self._turn = -1
        self._sent = self._settled = 0
        self._task = asyncio.create_task(self._play())

    async def see(self, update: Update) -> None:
        view = update.view
        repeated, self._turn = view.turn <= self._turn, max(self._turn, view.turn)
        if not view.alive[view.player] or len(set(view.teams[view.alive].tolist())) < 2:
            self.halt()
        elif not repeated:
            if self._sent > max(self._settled, update.attack_index):
                # It was on its way as the half-turn ended, and would hold up every later move.
                self._settled = self._sent
                self.late += update.attack_index > 0 or self._sent == 1
                await self._controls.clear()
            self._view = view
            self._updated.set()

    def halt(self) -> None:
        """Make no further move in this game."""
        if self._task:
            self._task.cancel()

    async def end(self, outcome: Outcome | None) -> None:
        """`outcome` is None for a game that was broken off."""
        self.halt()
        if outcome and self._bot and self._bot.alive:
            try:
                await self._bot.finish(outcome)
            except FaultError as error:
                self._record_fault(FINISH, error)

    async def close(self) -> None:
        self.halt()
        if self._bot:
            await self._bot.close()

    async def _play(self) -> None:
        assert self._bot
        bot, step = self._bot, START
        try:
            await bot.start(self._seat)
            while await self._updated.wait():
                assert self._view
                if step == START:
                    step = 0
                    if self._view.turn == 1:
                        await bot.act(_before(self._view), step)
                self._updated.clear()
                step = self._view.turn
                answer = await bot.act(self._view, step)
                self.times.append(answer.seconds)
                if answer.move is not None and step < self._turn:
                    self.late += 1
                elif answer.move is not None:
                    self._sent += 1
                    await self._controls.attack(answer.move, self._sent)
        except FaultError as error:
            self._record_fault(step, error)
            await self._controls.surrender()

    def _record_fault(self, step: int, error: FaultError) -> None:
        self.fault = self.fault or Fault(
            self._seat.index, step, error.kind, str(error), error.detail
        )


def _before(first: View) -> View:
    """The view at half-turn 0, which a server never sends. Nothing moves or grows before 1."""
    return wire.from_json(wire.to_json(first) | {"turn": 0})


def short_name(spec: BotSpec) -> str:
    """`planner` for `planner:level=3`, and `mine` for `bots/mine.py` or `cmd:node mine.js`."""
    known = [word for word in spec.command if spec.name_of(word) in spec.identity]
    files = known or spec.command[:1]
    return Path(spec.path or files[-1]).stem if spec.path or files else spec.target or spec.name
