"""A game that this server runs, between bots and at most one person."""

import asyncio
import contextlib
import functools
import itertools
import time
from collections.abc import Sequence
from dataclasses import replace

from sparring.arena.bots.remote import RemoteBot
from sparring.arena.faults import START, Fault, FaultError
from sparring.arena.runs.recorder import adjudicated
from sparring.core.contract import Seat
from sparring.core.errors import IllegalMoveError, SparringError, UsageError
from sparring.core.outcome import Json, Outcome
from sparring.web.adapter import checked
from sparring.web.adjusting import live_options_of
from sparring.web.lineup import Lineup
from sparring.web.match import Match
from sparring.web.menu_bots import MenuBot
from sparring.web.seats import Adjustment, BotSeat, bot_seed, in_words
from sparring.web.session import Message, Notice, Session, Viewer
from sparring.web.settings import Settings

_TOO_SLOW = 3
"""After this many missed moves, the page says so."""


class GameRunner(Session):
    def __init__(self, lineup: Lineup, match: Match, owner: str, settings: Settings) -> None:
        self.adapter = lineup.menu.adapter
        super().__init__(match.game.name, self.adapter.renderer, owner)
        self.lineup, self.match = lineup, match
        self._settings, self._first_step = settings, match.step
        players = lineup.players
        self._entrants = [index for index in range(len(players)) if not match.is_out(index)]
        """All seats, but for those that were out before a game was taken over."""
        self.names = lineup.names(self._entrants)
        self.person = next((i for i, each in enumerate(players) if isinstance(each, str)), None)
        self.seats = {
            index: BotSeat(index, each, self.adapter, watched=self.person is None)
            for index, each in enumerate(players)
            if isinstance(each, MenuBot) and index in self._entrants
        }
        if self.person is not None and lineup.coach:
            coach = BotSeat(self.person, lineup.coach, self.adapter, watched=True, coach=True)
            self.seats[self.person] = coach
        self.spares: list[RemoteBot] = []
        self._faults: list[Fault] = []
        self._outcome: Outcome | None = None
        self._storing: asyncio.Task[None] | None = None
        self._count = 0
        self._cut_short = self._surrendered = self._ended_by_surrender = self._adjusted = False

    @property
    def speed(self) -> float:
        return self.lineup.speed

    @property
    def step(self) -> int:
        return self.match.step

    @property
    def waits(self) -> bool:
        return not self.ended and not self._settings.public

    def hold(self) -> None:
        """A game that awaits the person's move stands still as it is."""
        if self.person is not None and self.phase in ("countdown", "running") and self.match.ready:
            self.enter("paused")

    def may_see(self, seat: int | None) -> bool:
        return self.person in (None, seat) or self.match.is_spectator(self.person or 0)

    def status(self) -> dict[str, Json]:
        return super().status() | {
            "names": self.names,
            "sides": list(self.lineup.sides),
            "seat": self.person,
            "out": self.person is not None and self.match.is_out(self.person),
            "faulted": bool(self._faults),
            "speed": self.speed,
            "count": self._count,
            "coach": self.lineup.coach and self.lineup.coach.name,
            "revealsOverlay": self.adapter.reveals_overlay and not self._settings.public,
            "outcome": self._outcome,
            "characters": [
                seat.character if (seat := self.seats.get(index)) and not seat.coach else None
                for index in range(len(self.names))
            ],
            "adjustable": [
                {"seat": index, "options": seat.options, "exportable": seat.exportable}
                for index, seat in self.seats.items()
                if seat.options
            ],
        }

    def frame(self, viewer: Viewer) -> Json:
        seat = viewer.seat if self.may_see(viewer.seat) else self.person
        if seat not in range(len(self.names)):
            seat = None if self.match.shows_everything else self.person
        place = {"step": self.match.step, "seat": seat}
        try:
            return place | {"frame": self.match.frame(seat)}
        except SparringError as error:
            return place | {"frame": None, "problem": self._settings.for_page(error)}

    async def handle(self, viewer: Viewer, message: Json) -> None:
        sent, match = checked(message, Message), self.match
        playing = self.phase in ("countdown", "running", "paused")
        if sent.type in ("command", "steer"):
            viewer.handled += sent.type == "command"
            if self.person is not None and playing and not match.is_out(self.person):
                try:
                    match.command(self.person, sent.data)
                except IllegalMoveError as error:
                    self._refuse(error)
                if self.phase == "running":
                    self.active_at = time.monotonic()
        elif sent.type == "pause":
            if playing:
                self.phase = "paused" if checked(sent.data, bool) else "running"
        elif sent.type == "speed":
            speed = self._settings.checked_speed(checked(sent.data, float))
            self.lineup = replace(self.lineup, speed=speed)
        elif sent.type == "away":
            if len(self.viewers) == 1:
                self.hold()
        elif sent.type == "adjust":
            await self._adjust(checked(sent.data, Adjustment))
        elif sent.type == "surrender":
            if playing:
                self._surrender()
                self.phase = "running"
        elif sent.type == "end":
            self._cut_short = playing and (self.person is None or match.is_out(self.person))
        else:
            raise UsageError(f"There is no message {sent.type[:40]!r}.")
        self.notify()

    def hand_over(self) -> list[RemoteBot]:
        """The bots of a game that is over, for a rematch."""
        bots = []
        for seat in self.seats.values() if self.phase == "over" else ():
            if seat.bot:
                bots.append(seat.bot)
                seat.bot = None
        return bots

    async def run(self) -> None:
        await self._load()
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(self._think(seat)) for seat in self.seats.values()]
            await self._count_down()
            await self._tick()
            for task in tasks:
                task.cancel()
        await self._store()
        await asyncio.gather(*map(self._finish, self.seats.values()))

    async def close(self) -> None:
        """A game that nobody played in is not kept."""
        try:
            if self._storing or (self.person is not None and self.match.step > self._first_step):
                if self.given_up and not self._storing:
                    self._surrender()
                await self._store()
        finally:
            bots = [*self.spares, *(seat.bot for seat in self.seats.values() if seat.bot)]
            await asyncio.gather(*(bot.close() for bot in bots))

    async def _load(self) -> None:
        """One of each kind goes first, so that its copies find their kernels compiled."""
        seats = list(self.seats.values())
        firsts = {seat.menu_bot: seat for seat in reversed(seats)}.values()
        for wave in (firsts, [seat for seat in seats if seat not in firsts]):
            loads = (seat.load(self.match.game, self.spares) for seat in wave)
            for result in await asyncio.gather(*loads, return_exceptions=True):
                if isinstance(result, BaseException):
                    raise result
        while self.spares:
            await self.spares.pop().close()
        await asyncio.gather(*map(self._start, seats), *map(self._describe, seats))

    async def _describe(self, seat: BotSeat) -> None:
        menu = self.lineup.menu
        seat.character = await asyncio.to_thread(menu.character, seat.menu_bot)
        if not (seat.coach or self._settings.public):
            seat.options = await live_options_of(menu, seat.menu_bot)

    async def _adjust(self, asked: Adjustment) -> None:
        """It holds for a rematch too, so it may still be done once the game is over."""
        if (seat := self.seats.get(asked.seat)) is None or not seat.options:
            raise UsageError("The player in that seat cannot be adjusted during a game.")
        try:
            await seat.adjust(asked.options)
        except FaultError as error:
            return None if self.ended else self._blame(seat, error)
        players = list(self.lineup.players)
        players[seat.index] = seat.menu_bot
        self.lineup = replace(self.lineup, players=players)
        if not self._storing:
            self.names, self._adjusted = self.lineup.names(self._entrants), True
        return None

    async def _start(self, seat: BotSeat) -> None:
        views = self.lineup.earlier.views(seat.index) if self.lineup.earlier else ()
        earlier = itertools.takewhile(lambda each: each[0] < self._first_step, views)
        try:
            place = Seat(seat.index, len(self.names), bot_seed(self.id, seat.index))
            await seat.start(place, earlier)
        except FaultError as error:
            self._blame(seat, error, START)

    async def _count_down(self) -> None:
        if self.person is None or not self.adapter.real_time:
            return self.enter("running")
        if self.lineup.earlier:
            return self.enter("paused")
        self.enter("countdown")
        loop = asyncio.get_running_loop()
        for self._count in range(self._settings.countdown, 0, -1):  # noqa: B020
            self.notify()
            if await self.until(lambda: self.phase != "countdown", loop.time() + 0.7):
                return None
        return self.enter("running")

    async def _tick(self) -> None:
        match, adapter, loop = self.match, self.adapter, asyncio.get_running_loop()
        period, last = adapter.step_seconds * adapter.steps_per_tick, loop.time()
        while not self._is_done():
            if not self._can_advance():
                await self.until(lambda: self._can_advance() or self._is_done())
                last = loop.time()
                continue
            due = last + period / self.speed
            if await self.until(functools.partial(self._is_interrupted, self.speed), due):
                continue
            if self.person is None or match.is_out(self.person):
                # Nobody is kept waiting, so speeding the game up need not cost a bot its time.
                await self.until(lambda: not self._thinking(), last + period)
            if self._is_interrupted(self.speed):
                continue
            last = max(due, loop.time() - period / self.speed / 2)  # Never a burst to catch up.
            self._step()

    def _is_done(self) -> bool:
        return self._cut_short or not self.match.to_move

    def _can_advance(self) -> bool:
        """A game waits for a page that is being reloaded."""
        return self.phase == "running" and bool(self.viewers) and self.match.ready

    def _is_interrupted(self, speed: float) -> bool:
        return self._is_done() or not self._can_advance() or speed != self.speed

    def _thinking(self, allowed_lag: int = 0) -> list[BotSeat]:
        seats = (self.seats.get(index) for index in self.match.to_move if index != self.person)
        return [seat for seat in seats if seat and seat.answered < self.match.step - allowed_lag]

    def _step(self) -> None:
        for seat in self._thinking(self.adapter.allowed_lag):
            seat.missed += 1
            if seat.missed >= _TOO_SLOW:
                text = f"{self.names[seat.index]} {seat.slowness()}"
                self.tell(seat.index, Notice(text, kind="warning"))
        try:
            self.match.advance()
            self.notices.pop("illegal", None)
        except IllegalMoveError as error:
            if error.seat == self.person:
                self._refuse(error)
            else:
                self._blame(self.seats[error.seat], FaultError("illegal", str(error)))
        self.notify(frame=True)

    def _refuse(self, error: IllegalMoveError) -> None:
        text = f"That move is not allowed: {str(error).removesuffix('.')}."
        self.tell("illegal", Notice(text, kind="warning"))
        self.notify(frame=True)

    async def _think(self, seat: BotSeat) -> None:
        """A late move is played if it is still legal, and the bot goes on with the newest view."""
        match = self.match
        while not seat.failed:
            await self.until(lambda: seat.answered < match.step and seat.index in match.to_move)
            try:
                move = await seat.think(match.view(seat.index), match.step)
            except FaultError as error:
                return self._blame(seat, error)
            if not seat.coach:
                match.submit(seat.index, move)
            self.notify()
        return None

    def _blame(self, seat: BotSeat, error: FaultError, step: int | None = None) -> None:
        seat.failed, public = True, self._settings.public
        who = f"The coach {seat.menu_bot.name}" if seat.coach else self.names[seat.index]
        what = f"failed ({error.kind})" if public else in_words(error).removesuffix(".")
        text = f"{who} {what}. {'It has left.' if seat.coach else 'It forfeits the game.'}"
        self.tell(seat.index, Notice(text, "" if public else error.detail, "error"))
        if not seat.coach:
            when = self.match.step if step is None else step
            self._faults.append(Fault(seat.index, when, error.kind, str(error), error.detail))
            self._put_out(seat.index)

    def _surrender(self) -> None:
        if self.person is not None and self.match.to_move and not self.match.is_out(self.person):
            self._put_out(self.person)
            self._surrendered, self._ended_by_surrender = True, not self.match.to_move

    def _put_out(self, index: int) -> None:
        if self.match.to_move and not self.match.is_out(index):
            self.match.forfeit(index)
            self.notify(frame=True)

    async def _store(self) -> None:
        """Once only, and to the end even if the session closes meanwhile."""
        self._storing = self._storing or asyncio.create_task(self._write())
        await asyncio.shield(self._storing)

    async def _write(self) -> None:
        record = await asyncio.to_thread(self.match.snapshot().record)
        self._outcome, counts_for = self._result(record.outcome)
        times: list[Sequence[float]] = [()] * len(self.names)
        for index, seat in self.seats.items():
            times[index] = () if seat.coach else seat.times
        add = functools.partial(
            self.lineup.menu.recorder.add,
            id=self.id,
            times=times,
            faults=self._faults,
            outcome=self._outcome,
            counts_for=counts_for,
        )
        try:
            run, number = await asyncio.to_thread(add, self.names, record)
            self.stored = f"run-{run}-{number + 1}"
        except SparringError as error:
            cause = "" if self._settings.public else f" {error}"
            self.tell("store", Notice(f"The game could not be stored.{cause}", kind="error"))
        self.phase = "over"
        self.notify(frame=True)

    def _result(self, by_the_rules: Outcome) -> tuple[Outcome, Sequence[int] | None]:
        """The outcome that stands, and `Result.counts_for`."""
        people = [] if self.person is None else [self.person]
        if self.match.to_move:
            losers = [seat for seat in people if self.match.is_out(seat)]
            return adjudicated(by_the_rules, losers, finished=False), losers
        outcome = adjudicated(by_the_rules, people if self._surrendered else (), finished=True)
        if self._ended_by_surrender:
            outcome = replace(outcome, reason="surrender")
        if self._adjusted:
            return outcome, people
        return outcome, self._entrants if self.lineup.earlier else None

    async def _finish(self, seat: BotSeat) -> None:
        assert self._outcome
        if seat.bot and not seat.failed:
            with contextlib.suppress(FaultError):  # The result stands.
                await seat.bot.finish(self._outcome)
