"""Games to watch: their frames, their files, and what a bot makes of them."""

import asyncio
import functools

import msgspec
from fastapi import APIRouter, Response, WebSocket
from pydantic import BaseModel, Field

from sparring.arena.faults import FaultError, explain
from sparring.arena.runs.recorder import UNFINISHED
from sparring.core.errors import SparringError, UsageError
from sparring.web.lineup import Lineup
from sparring.web.replay_source import ReplaySource
from sparring.web.routes.overlays import from_live_bot, from_replay
from sparring.web.routes.play import Name, open_game, person
from sparring.web.routes.sockets import either, messages, send
from sparring.web.seats import in_words
from sparring.web.state import Server, Visitor, reply

router = APIRouter()
"""What a visitor of a public server may use too, on their own games."""
private = APIRouter()


class TakeOver(BaseModel, extra="forbid"):
    step: int = Field(ge=0)
    seat: int
    bot: str
    name: Name = "You"
    speed: float = 1


@router.get("/api/replays/{source}")
async def describe(source: str, server: Server, visitor: Visitor) -> Response:
    entry = await server.replay(source, visitor)
    replay, public = entry.replay, server.settings.public
    return reply(
        {
            "game": replay.game.name,
            "menu": await asyncio.to_thread(entry.menu.to_json),
            "title": entry.title,
            "run": None if public else entry.run,
            "names": replay.names,
            "sides": list(replay.sides),
            "length": replay.length,
            "outcome": replay.outcome,
            "faults": [] if public else entry.faults,
        }
    )


@router.get("/api/replays/{source}/frames")
async def frames(
    source: str, server: Server, visitor: Visitor, seat: int | None = None
) -> Response:
    replay = (await server.replay(source, visitor)).replay
    try:
        data = await asyncio.to_thread(replay.frames, None if seat is None else _seat(replay, seat))
    except Exception as error:
        if type(error) in (SparringError, UsageError):
            raise
        raise SparringError(f"The game's code cannot replay it: {explain(error)[1]}") from None
    return Response(data, media_type="application/octet-stream")


@router.get("/api/replays/{source}/file")
async def download(source: str, server: Server, visitor: Visitor) -> Response:
    entry = await server.replay(source, visitor)
    suffix, content = await asyncio.to_thread(entry.replay.download)
    name = source.encode("ascii", "ignore").decode() + suffix
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, media_type="application/octet-stream", headers=headers)


@private.post("/api/replays/{source}/take-over")
async def take_over(source: str, asked: TakeOver, server: Server, visitor: Visitor) -> Response:
    entry = await server.replay(source, visitor)
    replay, menu, seat = entry.replay, entry.menu, _seat(entry.replay, asked.seat)
    goes_on = source.startswith("live-") or replay.outcome.reason == UNFINISHED
    if asked.step >= replay.length + goes_on:
        raise UsageError("The game is over by then. Go back a little.")
    bot, name = menu.bot(asked.bot), person(asked.name)
    lineup = Lineup(
        menu=menu,
        players=[name if index == seat else bot for index in range(len(replay.names))],
        sides=replay.sides,
        new_match=functools.partial(replay.resume, asked.step),
        speed=server.settings.checked_speed(asked.speed),
        earlier=replay,
    )
    return await open_game(server, lineup, visitor)


@private.websocket("/api/replays/{source}/overlays")
async def overlays(
    socket: WebSocket,
    source: str,
    seat: int,
    server: Server,
    visitor: Visitor,
    bot: str | None = None,
) -> None:
    """The page sends a step, and gets the overlay for it. Only its newest step counts.

    Without `bot`, the overlays are those of the bot that is playing that seat of a live game.
    """
    await socket.accept()
    steps = asyncio.Queue[int]()

    async def listen() -> None:
        async for step in messages(socket):
            if type(step) is int:
                while not steps.empty():
                    steps.get_nowait()
                steps.put_nowait(step)

    async def answer() -> None:
        try:
            if bot is None:
                opened = from_live_bot(server.runner(source.removeprefix("live-"), visitor), seat)
            else:
                entry = await server.replay(source, visitor)
                opened = from_replay(server, entry, _seat(entry.replay, seat), entry.menu.bot(bot))
            async with opened as overlay_at:
                while True:
                    step = await steps.get()
                    overlay = msgspec.Raw(await overlay_at(step))
                    await send(socket, "overlay", step=step, overlay=overlay)
        except FaultError as error:
            await send(socket, "error", error=f"The bot {in_words(error)}.")
        except SparringError as error:
            await send(socket, "error", error=str(error))

    await either(listen(), answer())


def _seat(replay: ReplaySource, seat: int) -> int:
    if not 0 <= seat < len(replay.names):
        raise UsageError(f"There is no seat {seat} in a game of {len(replay.names)}.")
    return seat
