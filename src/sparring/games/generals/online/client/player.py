"""One bot on one connection: into the lobby, through the game, and back, reconnecting as needed."""

import asyncio
import random
import time
from typing import TYPE_CHECKING

from sparring.core.contract import Seat
from sparring.core.errors import SparringError
from sparring.core.seeds import derive
from sparring.games.generals.online.client.results import Witness
from sparring.games.generals.online.events import (
    Chat,
    End,
    Event,
    Lobby,
    Notice,
    Over,
    RefusedError,
    Start,
    Update,
)
from sparring.games.generals.online.guest import DisconnectedError, Guest
from sparring.games.generals.online.pilot import Pilot, short_name
from sparring.games.generals.online.protocol import HALF_TURN, bot_name

if TYPE_CHECKING:
    from sparring.games.generals.online.client import Session

FIRST_PAUSE, LONGEST_PAUSE = 0.5, 30
FIRST_PATIENCE, PATIENCE = 10, 600
"""Without a connection: at the start, and once there has been one. In seconds, as are these:"""
REPEAT = 1.0
"""Before a vote or a wish that has had no effect is sent again."""
SILENCE = 60
"""In a game, before the server is taken for dead."""
_WISHES = 3
_LAST_WORDS = 2


class Player:
    def __init__(self, session: "Session", index: int, name: str) -> None:
        self.session, self.request, self.index, self.name = session, session.request, index, name
        self.pilot = Pilot(self.request.bots[index])
        self.in_game = False
        self.settled = False
        """It is in the lobby, with its team and the options as good as they will get."""
        self._lobby: Lobby | None = None
        self._joined_before = False
        self._votes_due: dict[bool, float] = {}
        self._pause, self._lost_at = FIRST_PAUSE, time.monotonic()

    async def run(self) -> None:
        """Returns once the session has its games."""
        self._lost_at, copy, accounts = time.monotonic(), 1, self.session.accounts
        while self.session.wants_more:
            user_id = accounts.user_id(self.index, self.name, self.request.address)
            try:
                async with Guest(self.request.address.socket, self.name, user_id) as self._guest:
                    if self._guest.name != self.name and not self._joined_before:
                        self._say(f"The account is named {self._guest.name} already, for good.")
                    while await self.session.has_vacancy():
                        await self._play(await self._wait())
            except DisconnectedError as error:
                await self._back_off(error)
            except RefusedError as error:
                if error.event == "error_user_id" and self._joined_before:
                    await self._back_off(error)  # It has yet to notice that we were cut off.
                elif error.event in ("error_user_id", "error_set_username") and self._may_rename(
                    copy
                ):
                    self.name = bot_name(short_name(self.pilot.spec), copy := copy + 1)
                else:
                    hint = " Choose another with --username." * (
                        error.event == "error_set_username"
                    )
                    raise SparringError(f"{self.name}: {error}{hint}") from None
            finally:
                self.settled, self._lobby = False, None

    async def vote(self) -> None:
        """For a start once all our bots are settled, and again until the vote is counted."""
        request, lobby, now = self.request, self._lobby, time.monotonic()
        if not self.settled or not request.force_start or request.queue == "1v1":
            return
        wanted = self.session.is_settled and (lobby.players if lobby else 1) >= request.players
        if wanted != (lobby is not None and lobby.voted) and now >= self._votes_due[wanted]:
            self._votes_due = {wanted: now + REPEAT, not wanted: now}
            await self._guest.force_start(wanted)

    def _may_rename(self, copy: int) -> bool:
        """So that the same command can run twice. A public server would keep every account."""
        chosen = max(len(self.request.names), len(self.session.accounts.given)) > self.index
        return copy < 20 and not (chosen or self._joined_before or self.request.address.is_public)

    async def _back_off(self, error: SparringError) -> None:
        self.settled, patience = False, self.request.retry
        if patience is None:
            patience = PATIENCE if self._joined_before else FIRST_PATIENCE
        if (left := self._lost_at + patience - time.monotonic()) <= 0:
            local = not (self._joined_before or self.request.address.is_public)
            raise SparringError(f"{error}{' `sparring generals server` starts one.' * local}")
        pause = min(left, self._pause * random.uniform(0.75, 1.25))
        self._say(f"{error} Trying again in {pause:.1f} s.")
        await asyncio.sleep(pause)
        self._pause = min(LONGEST_PAUSE, 2 * self._pause)

    async def _wait(self) -> Start:
        await self.pilot.prepare()
        await self._join()
        while True:
            match await self._next(REPEAT):
                case Start(player=None):
                    self._say("The host made this bot a spectator. It leaves, and joins again.")
                    await self._guest.leave()
                    await self._join()
                case Start() as start:
                    self.settled, self._lobby, self._joined_before = False, None, True
                    return start
                case Lobby() as lobby:
                    if self._lobby is None:
                        self._say(f"Waiting in {self.session.place}.")
                    self._lobby, self._joined_before = lobby, True
                case Notice(event="removed_from_queue"):
                    await asyncio.sleep(REPEAT)
                    await self._join()
            self.settled = await self._settle()
            for player in self.session.players:
                await player.vote()

    async def _join(self) -> None:
        self.settled, self._lobby, self._wishes = False, None, 0
        self._wish_due = 0.0
        self._joined_at, self._votes_due = time.monotonic(), {True: 0.0, False: 0.0}
        if self.request.room is not None:
            await self._guest.join(self.request.room)
        else:
            assert self.request.queue
            await self._guest.queue(self.request.queue, self.session.party_of(self.index))

    async def _settle(self) -> bool:
        """Ask for the team and the options. Returns whether they are set, or past hoping for."""
        request, lobby, now = self.request, self._lobby, time.monotonic()
        if lobby is None:  # What is sent before the join has been dealt with is lost.
            return now >= self._joined_at + 2 * REPEAT
        if request.room is None or self._wishes > _WISHES:
            return True
        team, position = request.team_of(self.index), lobby.position
        own = None if position is None else next(iter(lobby.teams[position:]), None)
        wrong_team = team is not None and own != int(team)
        options = {k: v for k, v in request.options.chosen().items() if lobby.options.get(k) != v}
        if not wrong_team and not options:
            return True
        if now >= self._wish_due:
            self._wishes, self._wish_due = self._wishes + 1, now + REPEAT
            if self._wishes > _WISHES:
                unmet = ", ".join(["the team"] * wrong_team + list(options))
                host = " Only the room's host sets options." * bool(options and position)
                self._say(f"The server did not set {unmet}.{host}")
                return True
            if team is not None and wrong_team:
                await self._guest.set_team(int(team))
            if options and not position:
                await self._guest.set_options(options)
        return False

    async def _play(self, start: Start) -> None:
        assert start.player is not None
        pilot, witness = self.pilot, Witness(start, start.player)
        number = self.session.begin(witness)
        seed = derive(self.request.seed, "bots", number, self.index)
        self.in_game = True
        pilot.begin(
            Seat(start.player, len(start.names), seed, HALF_TURN / start.speed), self._guest
        )
        try:
            for line in self.request.chat:
                await self._guest.chat(line)
            await self._follow(witness)
            await self._guest.leave()
        finally:
            pilot.halt()
            # A game that was cut off before we knew our fate is not counted.
            known = witness.end is not None or witness.is_over
            try:
                if known and not asyncio.current_task().cancelling():  # type: ignore[union-attr]
                    await pilot.end(witness.outcome())
            finally:
                witness.times, witness.late, witness.fault = pilot.times, pilot.late, pilot.fault
                await self.session.conclude(witness, known)
                self.in_game = False

    async def _follow(self, witness: Witness) -> None:
        while not witness.is_over:
            leaving = witness.end is not None and witness.is_out
            try:
                event = await self._next(_LAST_WORDS if leaving else SILENCE)
            except RefusedError as error:
                if error.event != "gio_error" or witness.view is None:
                    raise
                self._say(str(error))
                continue
            match event:
                case Update(view=view):
                    self._pause = FIRST_PAUSE
                    witness.see(view)
                    await self.pilot.see(event)
                    if leaving:
                        return
                case End():
                    self.pilot.halt()
                    witness.hear(event)
                case Over():
                    witness.is_over = True
                case None if witness.end:
                    return
                case None:
                    raise DisconnectedError(f"The server has sent nothing for {SILENCE} s.")

    async def _next(self, seconds: float) -> Event | None:
        """None if nothing comes in time. Chat and notices are also shown."""
        try:
            async with asyncio.timeout(seconds):
                event = await anext(self._guest)
        except TimeoutError:
            event = None
        if self.in_game or self._lobby:
            self._lost_at = time.monotonic()
        match event:
            case Chat(name=name, text=text) if not name or self.index == 0:
                self.session.log(f"{name or 'The server'} says: {text}")
            case Notice(text=text):
                self._say(text)
        return event

    def _say(self, text: str) -> None:
        self.session.log(f"{self.name}: {text}")
