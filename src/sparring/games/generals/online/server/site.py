"""The server's plain HTTP: replays, each player's games, and the page behind a room's link."""

import shlex
from collections.abc import Collection
from html import escape
from typing import Any
from urllib.parse import urlsplit

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from sparring.core.errors import SparringError
from sparring.core.hosts import is_loopback
from sparring.core.text import counted
from sparring.games.generals.online.server.state import ServerState

_PAGE_SIZE = 200
_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>{title}</title>
<style>body {{ font: 16px/1.5 system-ui, sans-serif; max-width: 44rem; margin: 3rem auto;
padding: 0 1rem }} :root {{ color-scheme: light dark }}
pre {{ white-space: pre-wrap; user-select: all }}</style>
<h1>{title}</h1><p>{text}</p><pre>{command}</pre></html>"""


def guard(private: bool, origins: Collection[str]) -> Middleware:
    """Keeps out the web pages of other sites, which a browser lets reach this machine too.

    A `private` server answers only to loopback names, or a site could point its own name here.
    """

    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            stranger = private and not is_loopback(urlsplit(f"//{request.host}").hostname)
        except ValueError:
            stranger = True
        if stranger:
            raise web.HTTPForbidden(text="Call this server localhost, or start it with --host.")
        if origin := request.headers.get("Origin"):
            foreign = origin not in origins and origin.partition("://")[2] != request.host
        else:
            fetch = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
            foreign = fetch and request.path.startswith("/socket.io")
        if foreign:
            raise web.HTTPForbidden(text="To let this page in, name it with --allow-origin.")
        return await handler(request)

    return check


def routes(state: ServerState) -> list[Any]:
    async def replay(request: web.Request) -> web.Response:
        id = request.match_info["id"].removesuffix(".gior")
        try:
            data = await state.archive.replay(id)
        except SparringError as error:
            raise web.HTTPInternalServerError(text=str(error)) from None
        if data is None:
            raise web.HTTPNotFound(text="There is no such game, or it has not ended yet.")
        return web.Response(
            body=data, headers={"Content-Disposition": f'attachment; filename="{id}.gior"'}
        )

    async def games(request: web.Request) -> web.Response:
        query = request.query
        try:
            offset, count = int(query.get("offset", 0)), int(query.get("count", _PAGE_SIZE))
        except ValueError:
            raise web.HTTPBadRequest(text="offset and count must be numbers.") from None
        entries = (await state.archive.games_of(query.get("u", "")))[max(0, offset) :]
        page = entries[: max(0, min(count, _PAGE_SIZE))]
        return web.json_response([entry.to_json() for entry in page])

    async def settings(request: web.Request) -> web.Response:
        return web.json_response({"aws_replay_saving_down": False})

    async def room(request: web.Request) -> web.Response:
        id = request.match_info["id"]
        waiting = ", ".join(member.name for member in state.room(id).members) or "nobody yet"
        return _page(
            f"Room {id}",
            f"Waiting here: {waiting}. To play or watch in your browser, run:",
            f"sparring play generals --room={shlex.quote(id)} --server {_own(request)}",
        )

    async def front(request: web.Request) -> web.Response:
        return _page(
            "A generals.io server",
            f"{counted(len(state.matches), 'game')} under way. Point a bot here, or run:",
            f"sparring generals connect planner --server {_own(request)}",
        )

    return [
        web.get("/", front),
        web.get("/games/{id}", room),
        web.get("/replays/{id}", replay),
        web.get("/api/replay/{id}", replay),
        web.get("/api/serverSettings", settings),
        web.get("/api/replaysForUsername", games),
    ]


def _own(request: web.Request) -> str:
    return shlex.quote(f"http://{request.host}")


def _page(title: str, text: str, command: str) -> web.Response:
    return web.Response(
        text=_PAGE.format(title=escape(title), text=escape(text), command=escape(command)),
        content_type="text/html",
        headers={"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'"},
    )
