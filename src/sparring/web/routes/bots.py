"""The options of the bots on offer, and saving a bot with the options that it was given."""

import asyncio
from typing import Any
from urllib.parse import quote

from fastapi import APIRouter, Response
from pydantic import BaseModel

from sparring.core.errors import UsageError
from sparring.web.adjusting import adjusted, options_of
from sparring.web.menu import Menu
from sparring.web.menu_bots import MenuBot
from sparring.web.state import Server, Visitor, reply

private = APIRouter(prefix="/api")


class Adjusted(BaseModel, extra="forbid"):
    game: str
    bot: str
    options: dict[str, Any] = {}


@private.get("/bot")
async def describe(game: str, bot: str, server: Server) -> Response:
    menu = server.menu(game)
    options = await options_of(menu, menu.bot(bot))
    return reply({"options": options, "exportable": bool(await _export(menu, menu.bot(bot)))})


@private.post("/bot/file")
async def save(asked: Adjusted, server: Server) -> Response:
    menu = server.menu(asked.game)
    return await _download(menu, await adjusted(menu, menu.bot(asked.bot), asked.options))


@private.post("/games/{id}/seats/{seat}/file")
async def save_live(id: str, seat: int, server: Server, visitor: Visitor) -> Response:
    runner = server.runner(id, visitor)
    if seat not in runner.seats:
        raise UsageError("There is no bot in that seat.")
    return await _download(runner.lineup.menu, runner.seats[seat].menu_bot)


async def _export(menu: Menu, bot: MenuBot) -> tuple[str, bytes] | None:
    return await asyncio.to_thread(lambda: menu.adapter.export_bot(bot.spec(menu.game)))


async def _download(menu: Menu, bot: MenuBot) -> Response:
    if not (file := await _export(menu, bot)):
        raise UsageError(f"{bot.name} cannot be saved as a file.")
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(file[0], safe='')}"}
    return Response(file[1], media_type="application/octet-stream", headers=headers)
