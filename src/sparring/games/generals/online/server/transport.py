"""Socket.IO, and the limits that keep one client from disturbing the others."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable
from typing import Any

import msgspec
import socketio
from aiohttp import web
from engineio import packet, payload

from sparring.games.generals.online.connection import SILENT
from sparring.games.generals.online.server import requests
from sparring.games.generals.online.server.members import Member
from sparring.games.generals.online.server.state import ServerState

MAX_CONNECTIONS = 500
MAX_MESSAGE_BYTES = 16_384
MAX_UNREAD = 10_000
"""Messages that a client has yet to take."""
BURST, PER_SECOND, PER_UPDATE = 2000, 200, 100
"""Messages that a client may send: at once, each second, and more for each update that it gets."""
HEAVY = 10
"""What a message counts as, unless it only edits the sender's queue of moves."""
OLD_CLIENT = (
    "This server speaks Socket.IO 5 over Engine.IO 4, as generals.io does, and this client does "
    "not. Use socket.io-client 3 or later, or python-socketio 5 or later, or connect with EIO=4."
)

_LIGHT = ("attack", "undo_move", "clear_moves")
_WITH_ATTACHMENTS = ("5", "6")
_LINGER_SECONDS = 2
_UNPACED, _PACE_SECONDS = 50, 0.001

# Or a client that polls would lose its moves whenever it sent more than 16 together.
payload.Payload.max_decode_packets = BURST


class Peer(Member):
    """A client. What it is sent goes straight onto its Engine.IO queue, so the order is kept."""

    def __init__(self, socket: Any, drop: Callable[["Peer", str], None]) -> None:
        super().__init__()
        self.socket, self._drop = socket, drop
        self.wire: asyncio.Transport | None = None
        """Of its WebSocket."""
        self.gone = False
        self._allowance, self._counted = float(BURST), time.monotonic()

    def send(self, event: str, *arguments: Any) -> None:
        if self.gone:
            return
        self._allowance += PER_UPDATE * (event == "game_update")
        self.write("2" + msgspec.json.encode((event, *arguments)).decode())
        if self.socket.queue.qsize() == MAX_UNREAD:
            why = f"You have left {MAX_UNREAD:,} messages unread."
            asyncio.get_running_loop().call_soon(self._drop, self, why)

    def write(self, text: str) -> None:
        self.socket.queue.put_nowait(packet.Packet(packet.MESSAGE, text))

    @property
    def is_bursting(self) -> bool:
        return not self.gone and self._allowance < BURST - _UNPACED

    def charge(self, messages: float) -> bool:
        """Whether it may go on."""
        now = time.monotonic()
        earned, self._counted = PER_SECOND * (now - self._counted), now
        self._allowance = min(BURST, self._allowance + earned) - messages
        if self._allowance < 0:
            self._drop(self, "You are sending too many messages.")
        return not self.gone


class Transport:
    def __init__(self, state: ServerState) -> None:
        self._state, self._log = state, state.settings.log
        self._peers: dict[str, Peer] = {}
        self._closing: set[asyncio.Task[None]] = set()
        self._told_of_old_client = -float("inf")
        self._server = socketio.AsyncServer(
            async_mode="aiohttp",
            async_handlers=False,  # A client's events take effect in the order sent.
            max_http_buffer_size=MAX_MESSAGE_BYTES,
            cors_allowed_origins="*",  # `site.guard` has judged the origin by then.
            cors_credentials=False,
            logger=SILENT,
            engineio_logger=SILENT,
        )
        self._server.on("*", self._event)
        self._server.on("disconnect", self._left)
        self._engine = self._server.eio
        self._library = dict(self._engine.handlers)
        self._engine.on("connect", self._opened)
        self._engine.on("disconnect", self._closed)

    async def serve(self, request: web.Request) -> web.StreamResponse:
        query = request.query
        if "sid" not in query and query.get("EIO") != "4":
            return self._refuse_old_client()
        if "j" in query:
            return web.Response(status=400, text="JSONP is not served.")
        if "sid" not in query and len(self._peers) >= MAX_CONNECTIONS:
            return web.Response(status=503, text=f"The server has {MAX_CONNECTIONS} clients.")
        upgrade = request.headers.get("Upgrade", "").lower() == "websocket"
        if peer := self._peers.get(query.get("sid", "")):
            if (request.content_length or 0) > MAX_MESSAGE_BYTES:
                self._drop(peer, f"A message may have {MAX_MESSAGE_BYTES:,} bytes.")
                return web.Response(status=413, text="The message is too large.")
            if upgrade and not peer.socket.upgraded:
                peer.wire = request.transport
            elif request.method == "POST":
                peer.charge(0.5)
                await request.content.wait_eof()  # The library reads only what has arrived.
        try:
            response: web.StreamResponse | None = await self._server.handle_request(request)
        except Exception:  # The library gives up on a frame that it cannot parse, and leaves it.
            response = web.Response(status=400, text="That is not Engine.IO.")
            if upgrade and (wire := request.transport):
                for each in [each for each in self._peers.values() if each.wire is wire]:
                    self._drop(each, "That is not Engine.IO.")
                await asyncio.shield(asyncio.gather(*self._closing))
                wire.close()  # Or the response would be written in among the frames.
        return web.Response(status=400) if response is None else response

    async def close(self) -> None:
        """No Socket.IO goodbye is sent, as after one a client would not come back by itself."""
        for peer in list(self._peers.values()):
            peer.send("server_down")
            self._hang_up(peer)
        await asyncio.gather(*self._closing)
        if self._engine.service_task_handle:
            self._engine.service_task_handle.cancel()

    async def _opened(self, id: str, environ: dict[str, Any]) -> None:
        socket, request = self._engine.sockets[id], environ["aiohttp.request"]
        self._peers[id] = peer = Peer(socket, self._drop)
        if request.query.get("transport") == "websocket":
            peer.wire = request.transport
        receive: Callable[[Any], Awaitable[None]] = socket.receive

        async def metered(received: Any) -> None:
            if peer.is_bursting:  # Or a flood would take all the time that the games leave.
                await asyncio.sleep(_PACE_SECONDS)
            text = str(received.data)
            if peer.gone or not peer.charge(1 + len(text) // 256):
                return
            if received.packet_type == packet.PING:  # An Engine.IO 3 habit, and harmless.
                return
            # No event has attachments, which the library would hoard.
            if not received.binary and not text.startswith(_WITH_ATTACHMENTS):
                with contextlib.suppress(Exception):  # Any of many, from the library's parser.
                    await receive(received)
                    return
            peer.complain(self._log, "a packet that is not a Socket.IO event")
            peer.charge(HEAVY - 1)

        socket.receive = metered  # The one place that every packet passes.
        await self._library["connect"](id, environ)

    async def _closed(self, id: str, reason: str) -> None:
        if peer := self._peers.pop(id, None):
            peer.gone = True
            self._state.dismiss(peer)
            peer.socket.queue.put_nowait(packet.Packet(packet.NOOP))  # Ends a waiting poll.
        await self._library["disconnect"](id, reason)

    def _peer_of(self, sid: str) -> Peer | None:
        return self._peers.get(self._server.manager.eio_sid_from_sid(sid, "/"))

    def _event(self, event: Any, sid: str, *arguments: Any) -> Any:
        peer = self._peer_of(sid)
        if peer and peer.charge(0 if event in _LIGHT else HEAVY - 1):
            return requests.handle(self._state, peer, event, arguments)
        return None

    def _left(self, sid: str, *_: object) -> None:
        if peer := self._peer_of(sid):
            self._state.dismiss(peer)

    def _drop(self, peer: Peer, why: str) -> None:
        if not peer.gone:
            self._log(f"Disconnected {peer.name}: {why}")
            peer.send("gio_error", why)
            peer.write("1")
            self._hang_up(peer)
            self._state.dismiss(peer)

    def _hang_up(self, peer: Peer) -> None:
        async def hang_up() -> None:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(peer.socket.queue.join(), _LINGER_SECONDS)
            await peer.socket.close(wait=False, abort=True)
            peer.socket.queue.put_nowait(None)
            if peer.wire:
                asyncio.get_running_loop().call_later(_LINGER_SECONDS, peer.wire.abort)

        peer.gone = True
        self._closing.add(task := asyncio.create_task(hang_up()))
        task.add_done_callback(self._closing.discard)

    def _refuse_old_client(self) -> web.Response:
        """Old clients show little of an answer, so the log has the reason too."""
        if time.monotonic() > self._told_of_old_client + 10:
            self._told_of_old_client = time.monotonic()
            self._log(f"Refused a client. {OLD_CLIENT}")
        return web.json_response(
            {"code": 5, "message": f"Unsupported protocol version. {OLD_CLIENT}"},
            status=400,
            reason="Engine.IO 4 Required",
        )
