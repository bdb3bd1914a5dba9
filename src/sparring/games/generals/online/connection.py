"""One player's connection to a server, for a bot or for a person."""

import asyncio
import contextlib
import logging
import secrets
from typing import Any, Self

import aiohttp
import socketio

from sparring.core.errors import SparringError
from sparring.games.generals.moves import Move
from sparring.games.generals.online.addresses import locate
from sparring.games.generals.online.events import Event, Reader
from sparring.games.generals.online.protocol import CHAT_LIMIT, LIVE_VERSION, lobby_chat

_CONNECT_SECONDS, _ANSWER_SECONDS = 15, 5
JOIN_SECONDS = 10
"""A room that has not shown itself by then has not let us in."""

SILENT = logging.Logger(__name__, logging.CRITICAL + 1)
"""For the Socket.IO library, whose own log would hold user ids."""


class DisconnectedError(SparringError):
    """There is no connection, or no longer."""


class Connection:
    """Enter it to connect, then iterate over its events. It does not reconnect.

    What is sent after the connection has gone is dropped; the next read raises.
    """

    def __init__(self, server: str, name: str, user_id: str | None = None) -> None:
        """Without a `user_id`, the account is a new one."""
        self.address, self.name = locate(server), name
        self._user_id = user_id or secrets.token_urlsafe(16)
        self._reader = Reader(name, LIVE_VERSION) if self.address.is_public else Reader(name)
        self._inbox: asyncio.Queue[tuple[str, tuple[Any, ...]] | None] = asyncio.Queue()
        self._named = asyncio.Event()
        self._name_error: Any = None
        self._ban: tuple[Any, ...] | None = None
        self._room: str | None = None

    async def __aenter__(self) -> Self:
        self._http = self.address.session()
        self._socket = socketio.AsyncClient(
            reconnection=False,
            handle_sigint=False,
            http_session=self._http,
            request_timeout=_CONNECT_SECONDS,
            logger=SILENT,
            engineio_logger=SILENT,
        )
        self._socket.on("*", self._receive)
        self._socket.on("disconnect", self._lose)
        try:
            await self._connect()
            await self._introduce()
        except BaseException as error:
            await self.__aexit__()
            if isinstance(error, DisconnectedError):
                self._check_ban()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        engine = self._socket.eio
        try:
            with contextlib.suppress(TimeoutError, OSError, aiohttp.ClientError):
                async with asyncio.timeout(2):
                    if engine.state == "connected":
                        await engine.queue.join()
                        await self._socket.disconnect()
        finally:
            for task in filter(None, (engine.read_loop_task, engine.write_loop_task)):
                task.cancel()
            await self._http.close()

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Event:
        """Raises `RefusedError`, after which it may be read on, or `DisconnectedError`."""
        while received := await self._inbox.get():
            if event := self._read(*received):
                return event
        self._inbox.put_nowait(None)
        raise DisconnectedError(f"The connection to {self.address.socket} was lost.")

    async def join(self, room: str) -> None:
        self._room = room
        await self.emit("join_private", room, self._user_id)

    async def queue(self, kind: str, team: str = "") -> None:
        """`kind` is 1v1, ffa or 2v2. In the last, those who give the same `team` are allies."""
        self._room = None
        if kind == "2v2":
            await self.emit("join_team", team, self._user_id)
        else:
            await self.emit({"1v1": "join_1v1", "ffa": "play"}[kind], self._user_id)

    async def force_start(self, wanted: bool = True) -> None:
        await self.emit("set_force_start", self._room, wanted)

    async def set_team(self, team: int) -> None:
        await self.emit("set_custom_team", self._room, team)

    async def set_options(self, options: dict[str, Any]) -> None:
        await self.emit("set_custom_options", self._room, options)

    async def attack(self, move: Move, index: int) -> None:
        await self.emit("attack", int(move.source), int(move.target), bool(move.half), index)

    async def undo(self) -> None:
        await self.emit("undo_move")

    async def clear(self) -> None:
        await self.emit("clear_moves")

    async def surrender(self) -> None:
        await self.emit("surrender")

    async def chat(self, text: str) -> None:
        """To the game, or before it to the room."""
        if channel := self._reader.chat_room or (self._room and lobby_chat(self._room)):
            await self.emit("chat_message", channel, text[:CHAT_LIMIT])

    async def leave(self) -> None:
        """The game, or before it the room or queue."""
        await self.emit("leave_game" if self._reader.in_game else "cancel")
        self._reader.forget_game()

    async def emit(self, event: str, *arguments: Any) -> None:
        with contextlib.suppress(socketio.exceptions.BadNamespaceError):
            await self._socket.emit(event, arguments)

    async def _connect(self) -> None:
        url = self.address.socket
        try:
            async with asyncio.timeout(2 * _CONNECT_SECONDS):
                await self._socket.connect(url, namespaces=["/"], wait_timeout=_CONNECT_SECONDS)
        except (socketio.exceptions.ConnectionError, OSError, aiohttp.ClientError) as error:
            raise DisconnectedError(f"Cannot reach {url}: {_cause(error)}.") from None
        except (ValueError, LookupError, TypeError):  # From the library, on a foreign answer.
            raise DisconnectedError(f"{url} does not answer as a Socket.IO server.") from None
        if self._socket.eio.state != "connected":
            self._lose()

    async def _introduce(self) -> None:
        """An account is named once. If it has a name already, that one stands."""
        await self.emit("set_username", self._user_id, self.name)
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._named.wait(), _ANSWER_SECONDS)
        self._check_ban()
        if not self._name_error:
            return
        with contextlib.suppress(socketio.exceptions.SocketIOError):
            known = await self._socket.call("get_username", self._user_id, timeout=_ANSWER_SECONDS)
            if known := known[0] if isinstance(known, tuple) else known:
                self.name = self._reader.name = str(known)
                return
        if "already have" not in str(self._name_error):
            self._read("error_set_username", (self._name_error,))

    def _check_ban(self) -> None:
        """A server that has banned us says so at once, and may answer nothing else."""
        if self._ban is not None:
            self._read("error_banned", self._ban)

    def _receive(self, event: str, *arguments: Any) -> None:
        if event == "error_set_username":
            self._name_error = next(iter(arguments), None)
            self._named.set()
            return
        if event == "error_banned":
            self._ban = arguments
            self._named.set()
        self._inbox.put_nowait((event, arguments))

    def _lose(self, *_: object) -> None:
        """After the events that came before it, each of which the library hands over in a task."""
        asyncio.get_running_loop().call_soon(self._inbox.put_nowait, None)
        self._named.set()

    def _read(self, event: str, arguments: tuple[Any, ...]) -> Event | None:
        """Whatever the server says may be shown, so it must not repeat the user id."""
        if event not in ("game_update", "game_start", "queue_update"):
            arguments = tuple(map(self._hide, arguments))
        return self._reader.read(event, arguments)

    def _hide(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self._hide(each) for key, each in value.items()}
        if isinstance(value, list):
            return list(map(self._hide, value))
        return value.replace(self._user_id, "***") if isinstance(value, str) else value


def _cause(error: BaseException) -> str:
    """The library passes on only the text of aiohttp's errors."""
    text = str(error)
    if "Connect call failed" in text:
        return "nothing is listening there"
    if isinstance(error, TimeoutError) or not text or "refused by the server" in text:
        return "it does not answer"
    return text[0].lower() + text[1:].rstrip(".")
