"""Games to watch: their frames, their files, and what a bot makes of them."""

import asyncio
import functools
import hashlib
import tempfile
from pathlib import Path

import msgspec
from fastapi import APIRouter, Request, Response, WebSocket
from pydantic import BaseModel, ConfigDict, Field

from sparring.arena.faults import FaultError
from sparring.core.errors import SparringError, UsageError
from sparring.core.text import one_line
from sparring.web.adapter import ReplaySource
from sparring.web.guard import UPLOADS
from sparring.web.hub import Hub, TheHub, Visitor, reply
from sparring.web.routes.play import Name, open_table, person
from sparring.web.runner import Lineup
from sparring.web.seats import in_words
from sparring.web.settings import RefusalError
from sparring.web.sockets import either, messages, say
from sparring.web.thinkers import Thinker, ask_again, overhear

router = APIRouter()
"""What a visitor of a public server may use too, on their own games."""
private = APIRouter()


class TakeOver(BaseModel):
    model_config = ConfigDict(extra="forbid")

    step: int = Field(ge=0)
    seat: int
    bot: str
    name: Name = "You"
    speed: float = 1


@router.get("/api/reels/{source}")
async def describe(source: str, hub: TheHub, visitor: Visitor) -> Response:
    showing = await hub.showing(source, visitor)
    reel, public = showing.reel, hub.settings.public
    return reply(
        {
            "game": reel.game.name,
            "title": showing.title,
            "run": None if public else showing.run,
            "names": reel.names,
            "sides": list(reel.sides),
            "length": reel.length,
            "outcome": reel.outcome,
            "faults": [] if public else showing.faults,
        }
    )


@router.get("/api/reels/{source}/tape")
async def tape(source: str, hub: TheHub, visitor: Visitor, seat: int | None = None) -> Response:
    reel = (await hub.showing(source, visitor)).reel
    frames = await asyncio.to_thread(reel.tape, None if seat is None else _seat(reel, seat))
    return Response(frames, media_type="application/octet-stream")


@router.get("/api/reels/{source}/file")
async def download(source: str, hub: TheHub, visitor: Visitor) -> Response:
    suffix, content = await asyncio.to_thread((await hub.showing(source, visitor)).reel.download)
    name = source.encode("ascii", "ignore").decode() + suffix
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, media_type="application/octet-stream", headers=headers)


@private.post("/api/reels/{source}/take-over")
async def take_over(source: str, wish: TakeOver, hub: TheHub, visitor: Visitor) -> Response:
    reel = (await hub.showing(source, visitor)).reel
    menu, seat = hub.menu(reel.game.name), _seat(reel, wish.seat)
    if wish.step >= reel.length + source.startswith("live-"):
        raise UsageError("The game is over by then. Go back a little.")
    bot, name = menu.offer(wish.bot), person(wish.name)
    lineup = Lineup(
        stage=menu.stage,
        players=[name if index == seat else bot for index in range(len(reel.names))],
        sides=reel.sides,
        deal=functools.partial(reel.resume, wish.step),
        speed=hub.settings.checked_speed(wish.speed),
        earlier=reel,
    )
    return await open_table(hub, lineup, visitor)


@private.post(UPLOADS)
async def upload(request: Request, hub: TheHub, name: str = "Replay") -> Response:
    """The body is the file. `name` is only a title."""
    stages = [menu.stage for menu in hub.menus.values() if menu.stage.upload_limit]
    if not stages:
        raise UsageError("No game here has replay files.")
    limit, digest = max(stage.upload_limit for stage in stages), hashlib.sha256()
    if int(request.headers.get("content-length", 0)) > limit:
        raise RefusalError(413, f"The file is larger than {limit >> 20} MB.")
    with tempfile.TemporaryDirectory() as folder:
        with (path := Path(folder, "upload")).open("wb") as file:
            async for chunk in request.stream():
                file.write(chunk)
                digest.update(chunk)
        refusals = []
        for stage in stages:
            try:
                reel = await asyncio.to_thread(stage.read, path)
                return reply({"source": hub.shelf.add(digest.hexdigest(), reel, one_line(name))})
            except SparringError as error:
                refusals.append(error)
    raise refusals[0]


@private.websocket("/api/reels/{source}/thoughts")
async def thoughts(
    socket: WebSocket, source: str, seat: int, hub: TheHub, visitor: Visitor, bot: str | None = None
) -> None:
    """The page sends a step, and gets the overlay for it. Only its newest wish counts.

    Without `bot`, the overlays are those of the bot that is playing that seat of a live game.
    """
    await socket.accept()
    wishes = asyncio.Queue[int]()

    async def listen() -> None:
        async for step in messages(socket):
            if type(step) is int:
                while not wishes.empty():
                    wishes.get_nowait()
                wishes.put_nowait(step)

    async def answer() -> None:
        try:
            async with await _thinker(hub, source, seat, bot, visitor) as think:
                while True:
                    step = await wishes.get()
                    await say(socket, "thought", step=step, overlay=msgspec.Raw(await think(step)))
        except FaultError as error:
            await say(socket, "error", error=f"The bot {in_words(error)}.")
        except SparringError as error:
            await say(socket, "error", error=str(error))

    await either(listen(), answer())


async def _thinker(hub: Hub, source: str, seat: int, bot: str | None, visitor: str) -> Thinker:
    if bot is None:
        return overhear(hub.table(source.removeprefix("live-"), visitor), seat)
    showing = await hub.showing(source, visitor)
    offer = hub.menu(showing.reel.game.name).offer(bot)
    return ask_again(hub, showing, _seat(showing.reel, seat), offer)


def _seat(reel: ReplaySource, seat: int) -> int:
    if not 0 <= seat < len(reel.names):
        raise UsageError(f"There is no seat {seat} in a game of {len(reel.names)}.")
    return seat
