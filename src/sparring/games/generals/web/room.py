"""A person in a room of a game server, to which we are one more client."""

import asyncio
import contextlib
import time
from collections import deque
from functools import cached_property

from sparring.arena.runs.recorder import adjudicated
from sparring.core.errors import SparringError, UsageError
from sparring.core.outcome import Json, Outcome
from sparring.core.text import one_line
from sparring.games.generals.moves import Move, as_move
from sparring.games.generals.online import events
from sparring.games.generals.online.addresses import locate
from sparring.games.generals.online.client.accounts import Accounts
from sparring.games.generals.online.client.results import SeatLog, fetch_record
from sparring.games.generals.online.connection import JOIN_SECONDS, Connection, DisconnectedError
from sparring.games.generals.online.protocol import CHAT_LIMIT, NAME_LIMIT, name_length
from sparring.games.generals.web import frames
from sparring.games.generals.web.adapter import MAX_QUEUE, Command
from sparring.web.adapter import KeepReplay, checked
from sparring.web.session import Message, Notice, Session, Viewer

_CHAT_KEPT = 100


class GameServer:
    name_limit, chat_limit = NAME_LIMIT, CHAT_LIMIT

    def __init__(self, server: str | None) -> None:
        self._address = locate("local" if server is None else server)
        self.address = self._address.socket

    def join(self, room: str, name: str, owner: str, keep: KeepReplay) -> Session:
        """A server may bind a name to its account for good, so a name always has the same one."""
        if name_length(name) > NAME_LIMIT:
            raise UsageError(f"A name on this server has {NAME_LIMIT} characters at most.")
        account = self._accounts.user_id(len(self._accounts.given), name, self._address)
        return Room(Connection(self.address, name, account), room, owner, keep)

    @cached_property
    def _accounts(self) -> Accounts:
        return Accounts()


class Room(Session):
    """One wait in a room, and the game that follows. It is the server's, which also stores it."""

    def __init__(self, guest: Connection, room: str, owner: str, keep: KeepReplay) -> None:
        super().__init__("generals", "generals", owner)
        self._guest, self._room, self._name, self._keep = guest, room, guest.name, keep
        self._lobby: events.Lobby | None = None
        self._log: SeatLog | None = None
        self._outcome: Outcome | None = None
        self._surrendered = False
        self._chat = deque[events.Chat](maxlen=_CHAT_KEPT)
        self._queue, self._sent = deque[tuple[Move, int]](), 0
        """The server does not show its queue, only how far it has got."""

    @property
    def step(self) -> int:
        return self._log.steps if self._log else 0

    @property
    def waits(self) -> bool:
        """Whoever stayed in the lobby unseen would hold up the others' vote."""
        return self.phase == "running"

    def status(self) -> dict[str, Json]:
        log, lobby = self._log, self._lobby
        start = log.start if log else None
        return super().status() | {
            "names": list(map(one_line, start.names)) if start else [],
            "sides": [team - 1 for team in start.teams] if start else [],
            "seat": start and start.player,
            "out": bool(log and log.end and not log.end.won),
            "speed": start.speed if start else 1,
            "outcome": self._outcome,
            "room": {
                "name": self._room,
                "ownName": self._name,
                "names": list(map(one_line, lobby.names)) if lobby else [],
                "teams": lobby.teams if lobby else [],
                "votes": lobby.votes if lobby else [],
                "position": lobby and lobby.position,
                "voted": bool(lobby and lobby.voted),
                "chat": list(self._chat),
            },
        }

    def frame(self, viewer: Viewer) -> Json:
        if not (log := self._log) or log.view is None:
            return None
        frame = frames.frame(log.view, (move for move, _ in self._queue))
        return {"step": log.view.turn, "seat": log.start.player, "frame": frame}

    async def run(self) -> None:
        async with self._guest as guest:
            await guest.join(self._room)
            try:
                async with asyncio.timeout(JOIN_SECONDS):
                    while self.phase == "loading":
                        self._on_event(await anext(guest))
            except TimeoutError:
                raise SparringError("The server has not answered the request to join.") from None
            while not self.ended:
                await self._listen()
            await self._fetch_replay()
            with contextlib.suppress(DisconnectedError):  # Only the chat is left to lose.
                while True:
                    await self._listen()

    async def close(self) -> None:
        """Ending `run` has closed the connection, which the server takes for leaving."""

    async def handle(self, viewer: Viewer, message: Json) -> None:
        sent, guest = checked(message, Message), self._guest
        self.active_at = time.monotonic()
        viewer.handled += sent.type == "command"
        if self.phase in ("loading", "failed"):
            return
        match sent.type:
            case "command":
                await self._run_command(checked(sent.data, Command))
            case "vote":
                await guest.force_start(checked(sent.data, bool))
            case "team":
                await guest.set_team(checked(sent.data, int))
            case "chat":
                await guest.chat(checked(sent.data, str))
            case "surrender":
                self._surrendered |= self.phase == "running" and not self.status()["out"]
                await guest.surrender()
            case "away":
                pass  # The server's game waits for nobody.
            case _:
                raise UsageError(f"There is no message {sent.type[:40]!r} in a room.")

    async def _listen(self) -> None:
        try:
            self._on_event(await anext(self._guest))
        except events.RefusedError as error:
            self.tell("server", Notice(str(error), kind="error"))

    async def _fetch_replay(self) -> None:
        assert self._log
        if record := await fetch_record(self._guest.address, self._log):
            names = list(map(one_line, self._log.start.names))
            self.stored = await asyncio.to_thread(self._keep, record, names)
            self._conclude(record.outcome)

    def _conclude(self, outcome: Outcome) -> None:
        assert self._log
        losers = [self._log.seat] if self._surrendered else []
        self._outcome = adjudicated(outcome, losers, finished=True)
        self.enter("over")

    async def _run_command(self, command: Command) -> None:
        if command.do == "undo":
            if self._queue:
                self._queue.pop()
            await self._guest.undo()
        elif command.do == "clear":
            self._queue.clear()
            await self._guest.clear()
        elif (move := as_move(command.move)) and len(self._queue) < MAX_QUEUE:
            self._sent += 1
            self._queue.append((move, self._sent))
            await self._guest.attack(move, self._sent)

    def _on_event(self, event: events.Event) -> None:
        match event:
            case events.Lobby() if self._log is None:
                self._lobby, self.phase = event, "lobby"
            case events.Start():
                self._log, self.phase = SeatLog(event, event.player or 0), "running"
            case events.Update() if self._log:
                self._log.see(event.view)
                while self._queue and self._queue[0][1] <= event.attack_index:
                    self._queue.popleft()
            case events.End() if self._log:
                self._log.hear(event)
                self._queue.clear()
            case events.Over() if self._log:
                self._log.is_over = True
                self._conclude(self._log.outcome())
            case events.Chat():
                self._chat.append(events.Chat(one_line(event.name), one_line(event.text)))
            case events.Notice():
                self.notices["server"] = Notice(event.text, kind="warning")
        self.notify(frame=isinstance(event, events.Update))
