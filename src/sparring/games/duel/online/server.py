"""The brain over a WebSocket, for other people's games. See docs/reference/duel-protocol.md."""

import asyncio
import itertools
from collections.abc import Callable

import msgspec
from websockets.asyncio.server import ServerConnection, serve
from websockets.exceptions import ConnectionClosed

from sparring.core.contract import Bot, Seat
from sparring.core.errors import SparringError
from sparring.core.outcome import Json
from sparring.core.seeds import derive
from sparring.core.text import one_line
from sparring.games.duel.engine.units import Time
from sparring.games.duel.messages import Event, Move, View

VERSION = 1
_LARGEST = 1 << 20


class Request(msgspec.Struct, forbid_unknown_fields=True):
    time: Time
    events: tuple[Event, ...] = ()
    debug: bool = False


class Session:
    """One bot, and whatever a world sends it. A request that is refused changes nothing."""

    def __init__(self, bot: Bot[View, Move], seed: int) -> None:
        self._bot = bot
        bot.start(Seat(0, 2, seed))

    def answer(self, text: str | bytes) -> Json:
        try:
            request = msgspec.json.decode(text, type=Request)
        except (msgspec.DecodeError, ValueError, RecursionError) as error:
            return {"error": one_line(f"Bad message: {error}.")}
        commands = self._bot.act(View(request.time, request.events))
        reply = {"time": request.time, "commands": commands}
        if request.debug and (overlay := self._bot.overlay()):
            return reply | {"debug": overlay.data}
        return reply


async def listen(
    new_bot: Callable[[], Bot[View, Move]],
    host: str,
    port: int,
    seed: int,
    ready: Callable[[int], object],
) -> None:
    """Serve until cancelled, with a bot for each connection. `ready` is told the port."""
    numbers = itertools.count()

    async def handle(socket: ServerConnection) -> None:
        async def say(message: Json) -> None:
            await socket.send(msgspec.json.encode(message), text=True)

        try:
            conversation = Session(new_bot(), derive(seed, next(numbers)))
            await say({"version": VERSION})
            async for text in socket:
                await say(conversation.answer(text))
        except SparringError as error:  # The profile, which is read anew, has become unusable.
            await say({"error": str(error)})
        except ConnectionClosed:
            pass

    try:
        server = await serve(handle, host, port, max_size=_LARGEST, compression=None)
    except OSError as error:
        raise SparringError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from None
    async with server:
        ready(next(iter(server.sockets)).getsockname()[1])
        await asyncio.Future()
