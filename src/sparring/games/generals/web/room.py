"""A person in a room of a game server, to which we are one more client."""

import asyncio
import time
from collections import deque

from sparring.core.errors import SparringError, UsageError
from sparring.core.outcome import Json
from sparring.core.text import one_line
from sparring.games.generals.moves import Move, as_move
from sparring.games.generals.online import events
from sparring.games.generals.online.addresses import locate
from sparring.games.generals.online.connection import JOIN_SECONDS, Connection
from sparring.games.generals.view import View
from sparring.games.generals.web import frames
from sparring.games.generals.web.adapter import MAX_QUEUE, Command
from sparring.web.adapter import checked
from sparring.web.session import Message, Notice, Session, Viewer

_CHAT_KEPT = 100


class GameServer:
    def __init__(self, server: str | None) -> None:
        self.address = locate("local" if server is None else server).socket

    def join(self, room: str, name: str, owner: str) -> Session:
        return Room(self.address, room, name, owner)


class Room(Session):
    """The game is the server's, which also stores it."""

    def __init__(self, server: str, room: str, name: str, owner: str) -> None:
        super().__init__("generals", "generals", owner)
        self._guest, self._room = Connection(server, name), room
        self._lobby: events.Lobby | None = None
        self._start: events.Start | None = None
        self._view: View | None = None
        self._won: bool | None = None
        self._chat = deque[events.Chat](maxlen=_CHAT_KEPT)
        self._queue, self._sent = deque[tuple[Move, int]](), 0
        """The server does not show its queue, only how far it has got."""

    def status(self) -> dict[str, Json]:
        start, lobby = self._start, self._lobby
        return super().status() | {
            "names": list(map(one_line, start.names)) if start else [],
            "sides": list(start.teams) if start else [],
            "seat": start and start.player,
            "out": self._won is False,
            "speed": start.speed if start else 1,
            "room": {
                "name": self._room,
                "names": list(map(one_line, lobby.names)) if lobby else [],
                "teams": lobby.teams if lobby else [],
                "votes": lobby.votes if lobby else [],
                "position": lobby and lobby.position,
                "voted": bool(lobby and lobby.voted),
                "chat": list(self._chat),
                "won": self._won,
            },
        }

    def frame(self, viewer: Viewer) -> Json:
        if self._view is None or self._start is None:
            return None
        frame = frames.frame(self._view, (move for move, _ in self._queue))
        return {"step": self._view.turn, "seat": self._start.player, "frame": frame}

    async def run(self) -> None:
        async with self._guest as guest:
            await guest.join(self._room)
            try:
                async with asyncio.timeout(JOIN_SECONDS):
                    while self.phase == "loading":
                        self._on_event(await anext(guest))
            except TimeoutError:
                raise SparringError("The server has not answered the request to join.") from None
            while True:
                try:
                    self._on_event(await anext(guest))
                except events.RefusedError as error:
                    self.tell("server", Notice(str(error), kind="error"))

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
                await guest.surrender()
            case _:
                raise UsageError(f"There is no message {sent.type[:40]!r} in a room.")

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
            case events.Lobby() if self._start is None:
                self._lobby, self.phase = event, "lobby"
            case events.Start():
                self._start, self.phase = event, "running"
            case events.Update():
                self._view = event.view
                while self._queue and self._queue[0][1] <= event.attack_index:
                    self._queue.popleft()
            case events.End():
                self._won = event.won
                self._queue.clear()
            case events.Over():
                self.phase = "over"
            case events.Chat():
                self._chat.append(events.Chat(one_line(event.name), one_line(event.text)))
            case events.Notice():
                self.notices["server"] = Notice(event.text, kind="warning")
        self.notify(frame=isinstance(event, events.Update))
