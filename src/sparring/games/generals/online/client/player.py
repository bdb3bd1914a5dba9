"""One bot on one connection: into the lobby, through the game, and back, reconnecting as needed."""

import asyncio
import time
from collections.abc import Sequence

from tenacity import (
    AsyncRetrying,
    RetryCallState,
    retry_if_exception_type,
    wait_exponential,
    wait_random,
)

from sparring.core.contract import Seat
from sparring.core.errors import SparringError
from sparring.core.seeds import derive
from sparring.games.generals.online.client.accounts import Accounts
from sparring.games.generals.online.client.games import Games
from sparring.games.generals.online.client.results import SeatLog
from sparring.games.generals.online.client.room import RoomSetup
from sparring.games.generals.online.connection import JOIN_SECONDS, Connection, DisconnectedError
from sparring.games.generals.online.download import retry_notice
from sparring.games.generals.online.events import (
    Chat,
    Countdown,
    End,
    Event,
    Lobby,
    Notice,
    Over,
    RefusedError,
    Start,
    Update,
)
from sparring.games.generals.online.protocol import HALF_TURN, bot_name
from sparring.games.generals.online.realtime import RealTimeBot, short_name

FIRST_PAUSE, LONGEST_PAUSE = 0.5, 30
FIRST_RETRY_SECONDS, THROTTLED_SECONDS, RETRY_SECONDS = 10, 120, 600
"""Kept out: at the start, when throttled, and after a join. In seconds, as are these:"""
REPEAT = 1.0
"""Before a vote or a request that has had no effect is sent again."""
SILENCE = 60
"""In a game, before the server is taken for dead."""
_LINGER_SECONDS = 2
_THROTTLED_PAUSES = 4
"""How many times as long the pauses are for a server that has asked for them."""


class Player:
    def __init__(
        self, index: int, party: str, accounts: Accounts, games: Games, ours: Sequence["Player"]
    ) -> None:
        """`party` is its team in the 2v2 queue, and `ours` are all the session's players."""
        self.request, self.index, self.name = games.request, index, games.request.all_names[index]
        self._shown_as = self.name
        """An account that was named before keeps that name."""
        self._party, self._accounts, self._games, self._ours = party, accounts, games, ours
        self.runner = RealTimeBot(self.request.bots[index])
        self.in_game = False
        self.settled = False
        """It is in the lobby, with its team and the options as good as they will get."""
        self._lobby: Lobby | None = None
        self._countdown_at: float | None = None
        self._reached = self._joined_before = False
        self._throttled = False
        """The server has told us to wait since it last let us in."""
        self._votes_due: dict[bool, float] = {}
        self._copy, self._lost_at = 1, time.monotonic()

    async def run(self) -> None:
        """Returns once the session has its games."""
        self._lost_at = time.monotonic()
        backoff = wait_exponential(FIRST_PAUSE, LONGEST_PAUSE) + wait_random(0, FIRST_PAUSE / 4)

        def pause(state: RetryCallState) -> float:
            longer = _THROTTLED_PAUSES if self._throttled else 1
            return min(self._retry_seconds_left(), longer * backoff(state))

        try:
            async for attempt in AsyncRetrying(
                retry=retry_if_exception_type(DisconnectedError),
                stop=lambda _: self._retry_seconds_left() <= 0,
                wait=pause,
                before_sleep=lambda state: self._say(retry_notice(state)),
                reraise=True,
            ):
                with attempt:
                    self._retry = attempt.retry_state
                    while self._games.wants_more:
                        await self._connect_and_play()
        except DisconnectedError as error:
            raise SparringError(f"{error}{self._advice(error.__cause__)}") from None

    def _advice(self, cause: BaseException | None) -> str:
        if isinstance(cause, RefusedError):
            name = ", or try another --username" * (cause.event == "error_set_username")
            return f" That may pass: wait longer with --retry SECONDS{name}."
        local = not (self._reached or self.request.address.is_public)
        return " `sparring generals server` starts one." * local

    async def _connect_and_play(self) -> None:
        address = self.request.address
        user_id = self._accounts.user_id(self.index, self.name, address)
        try:
            async with Connection(address.socket, self.name, user_id) as self._connection:
                self._reached, self._shown_as = True, self._connection.name
                if self._shown_as != self.name and not self._joined_before:
                    self._say(f"The account is named {self._shown_as} already, for good.")
                while await self._games.has_vacancy():
                    await self._play(await self._wait())
        except RefusedError as error:
            if error.may_pass:
                self._throttled = True
                raise DisconnectedError(str(error)) from error
            if error.event == "error_user_id" and self._joined_before:
                # The server has yet to notice that we were cut off.
                raise DisconnectedError(str(error)) from None
            if error.event not in ("error_user_id", "error_set_username") or not self._may_rename():
                hint = " Choose another with --username." * (error.event == "error_set_username")
                raise SparringError(f"{self.name}: {error}{hint}") from None
            self._copy += 1
            self.name = bot_name(short_name(self.runner.spec), self._copy)
        finally:
            self.settled, self._lobby = False, None

    async def vote(self) -> None:
        """For a start once all our bots are settled, and again until the vote is counted."""
        request, lobby, now = self.request, self._lobby, time.monotonic()
        if not self.settled or self._countdown_at or not request.force_start:
            return
        if request.queue == "1v1":
            return
        ready = self._games.wants_more and all(player.settled for player in self._ours)
        wanted = ready and (lobby.players if lobby else 1) >= request.players
        if wanted == (lobby is not None and lobby.voted):
            self._votes_due[wanted] = now  # If a newcomer wipes it, it is cast again at once.
        elif now >= self._votes_due[wanted]:
            self._votes_due = {wanted: now + REPEAT, not wanted: now}
            await self._connection.force_start(wanted)

    def _may_rename(self) -> bool:
        """So that the same command can run twice. A public server would keep every account."""
        chosen = max(len(self.request.names), len(self._accounts.given)) > self.index
        fixed = chosen or self._joined_before or self.request.address.is_public
        return self._copy < 20 and not fixed

    def _retry_seconds_left(self) -> float:
        if (seconds := self.request.retry) is None:
            seconds = THROTTLED_SECONDS if self._throttled else FIRST_RETRY_SECONDS
            seconds = RETRY_SECONDS if self._joined_before else seconds
        return self._lost_at + seconds - time.monotonic()

    async def _wait(self) -> Start:
        await self.runner.prepare()
        await self._join()
        while True:
            match await self._next(REPEAT):
                case Start(player=None):
                    self._say("The host made this bot a spectator. It leaves, and joins again.")
                    await self._connection.leave()
                    await self._join()
                case Start() as start:
                    self.settled, self._lobby = False, None
                    return start
                case Countdown():
                    self._countdown_at = time.monotonic()
                case Lobby() as lobby:
                    if self._lobby is None:
                        self._say(f"Waiting in {self.request.place}.")
                    self._lobby, self._countdown_at = lobby, None
                case Notice(event="removed_from_queue") if self._lobby is None:
                    raise DisconnectedError(f"It was not let into {self.request.place}.")
                case Notice(event="removed_from_queue"):
                    await asyncio.sleep(REPEAT)
                    await self._join()
            if self._countdown_at is None:
                self.settled = await self._settle()
            elif time.monotonic() > self._countdown_at + SILENCE:
                raise DisconnectedError("The server announced a game, and has not started it.")
            for player in self._ours:
                await player.vote()

    async def _join(self) -> None:
        request, connection = self.request, self._connection
        self.settled, self._lobby, self._countdown_at = False, None, None
        self._joined_at, self._votes_due = time.monotonic(), {True: 0.0, False: 0.0}
        self._told_of_silence = False
        if request.room is not None:
            team = request.team_of(self.index)
            self._setup = RoomSetup(connection, team, request.options, REPEAT, self._say)
            await connection.join(request.room)
        else:
            assert request.queue
            await connection.queue(request.queue, self._party)

    async def _settle(self) -> bool:
        """Whether it is ready to vote. What is sent before the join has been dealt with is lost."""
        if (lobby := self._lobby) is None:
            self._mind_silence(waited := time.monotonic() - self._joined_at)
            return waited >= 2 * REPEAT
        if self.request.room is None:
            return True
        host = next(iter(lobby.names[lobby.host :]), None)
        return await self._setup.settle(lobby, any(host == each._shown_as for each in self._ours))

    def _mind_silence(self, waited: float) -> None:
        """A room always answers a join. Whether each public queue does is not known."""
        if waited < JOIN_SECONDS:
            return
        silence = f"The server has not answered the request to join {self.request.place}."
        retry = RETRY_SECONDS if self.request.retry is None else self.request.retry
        if self.request.room is not None or waited >= retry:
            raise DisconnectedError(silence)
        if not self._told_of_silence:
            self._told_of_silence = True
            self._say(f"{silence} It may still start a game.")

    async def _play(self, start: Start) -> None:
        assert start.player is not None
        runner, seat_log = self.runner, SeatLog(start, start.player)
        number = self._games.begin(seat_log)
        seed = derive(self.request.seed, "bots", number, self.index)
        self.in_game = True
        seat = Seat(start.player, len(start.names), seed, HALF_TURN / start.speed)
        runner.begin(seat, self._connection)
        try:
            for line in self.request.chat:
                await self._connection.chat(line)
            await self._follow(seat_log)
            await self._connection.leave()
        finally:
            runner.halt()
            # A game that was cut off before we knew our fate is not counted.
            known = seat_log.end is not None or seat_log.is_over
            try:
                if known and not asyncio.current_task().cancelling():  # type: ignore[union-attr]
                    await runner.end(seat_log.outcome())
            finally:
                seat_log.times, seat_log.late = runner.times, runner.late
                seat_log.fault = runner.fault
                await self._games.conclude(seat_log, known)
                self.in_game = False

    async def _follow(self, seat_log: SeatLog) -> None:
        while not seat_log.is_over:
            leaving = seat_log.end is not None and seat_log.is_out
            try:
                event = await self._next(_LINGER_SECONDS if leaving else SILENCE)
            except RefusedError as error:
                if error.event != "gio_error" or seat_log.view is None:
                    raise
                self._say(str(error))
                continue
            match event:
                case Update(view=view):
                    self._retry.attempt_number = 1  # The pauses start over.
                    seat_log.see(view)
                    await self.runner.see(event)
                    if leaving:
                        return
                case End():
                    self.runner.halt()
                    seat_log.hear(event)
                case Over():
                    seat_log.is_over = True
                case None if seat_log.end:
                    return
                case None:
                    raise DisconnectedError(f"The server has sent nothing for {SILENCE} s.")

    async def _next(self, seconds: float) -> Event | None:
        """None if nothing comes in time. Chat and notices are also shown."""
        try:
            async with asyncio.timeout(seconds):
                event = await anext(self._connection)
        except TimeoutError:
            event = None
        if self.in_game or self._lobby:
            self._lost_at = time.monotonic()
        match event:
            case Lobby() | Countdown() | Start():
                self._joined_before, self._throttled = True, False
            case Chat():
                self._games.hear(self.index, event)
            case Notice(text=text):
                self._say(text)
        return event

    def _say(self, text: str) -> None:
        self._games.log(f"{self.name}: {text}")
