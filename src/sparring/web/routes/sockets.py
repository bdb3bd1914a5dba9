"""Speaking JSON over a WebSocket."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Coroutine
from typing import Any

import msgspec
from fastapi import WebSocket, WebSocketDisconnect
from starlette.websockets import WebSocketState

from sparring.core.outcome import Json
from sparring.core.records import encode

MAX_MESSAGE = 4096
_PAUSE = 0.002
"""After each message, so that a page that floods us slows only itself."""


async def messages(socket: WebSocket) -> AsyncIterator[Json]:
    """Until the page goes. What is not JSON comes as None."""
    while (event := await socket.receive())["type"] == "websocket.receive":
        try:
            message = msgspec.json.decode(event.get("text") or "")
        except (msgspec.DecodeError, RecursionError):
            message = None
        yield message
        await asyncio.sleep(_PAUSE)


async def send(socket: WebSocket, kind: str, **fields: Json) -> None:
    """A page that has gone is no error: `messages` ends then."""
    if socket.application_state is WebSocketState.CONNECTED:
        with contextlib.suppress(WebSocketDisconnect, RuntimeError):
            await socket.send_text(encode({"type": kind, **fields}).decode())


async def either(*sides: Coroutine[Any, Any, None]) -> None:
    """Run them all until one ends."""
    tasks = list(map(asyncio.create_task, sides))
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
    for task in done:
        task.result()
