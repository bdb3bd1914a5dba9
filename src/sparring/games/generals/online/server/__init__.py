"""A generals.io server that existing bots can join unchanged."""

import asyncio
import errno
import os
from pathlib import Path
from typing import Self

from aiohttp import web

from sparring.core.errors import SparringError
from sparring.core.hosts import as_url, is_loopback
from sparring.games.generals.board import Board
from sparring.games.generals.export import as_replay
from sparring.games.generals.game import Generals
from sparring.games.generals.live import LiveGame
from sparring.games.generals.maps import generate
from sparring.games.generals.moves import Move
from sparring.games.generals.online.connection import SILENT
from sparring.games.generals.online.server import site
from sparring.games.generals.online.server.archive import Archive
from sparring.games.generals.online.server.members import Settings
from sparring.games.generals.online.server.state import ServerState
from sparring.games.generals.online.server.transport import Transport
from sparring.games.generals.recording import as_record
from sparring.games.generals.replays.writing import as_gior

__all__ = ["Server", "Settings"]


class Server:
    """Serves while it is entered. Port 0 is any free one; `url` then says which."""

    def __init__(
        self,
        settings: Settings,
        *,
        host: str = "127.0.0.1",
        port: int = 0,
        db: str | Path | None = None,
    ) -> None:
        self.state = ServerState(settings, Archive(db, settings.seed))
        self.url = ""
        self._host, self._port = host, port
        self._polling: asyncio.Task[None] | None = None
        self._transport = Transport(self.state)
        app = web.Application(middlewares=[site.guard(is_loopback(host), settings.origins)])
        app.add_routes(site.routes(self.state))
        app.router.add_route("*", "/socket.io{slash:/?}", self._transport.serve)
        self._runner = web.AppRunner(app, access_log=None, logger=SILENT, shutdown_timeout=1)

    async def __aenter__(self) -> Self:
        try:
            _warm_up()
            await self._runner.setup()
            await self.state.bots.open()
            await self._listen()
            self._polling = asyncio.create_task(self.state.poll_lobbies())
        except BaseException:
            await self.__aexit__()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._polling:
            self._polling.cancel()
        for listener in list(self._runner.sites):
            await listener.stop()
        try:
            await asyncio.gather(self.state.close(), self._transport.close())
            await self._runner.cleanup()
        finally:
            self.state.archive.close()

    async def _listen(self) -> None:
        try:
            await web.TCPSite(self._runner, self._host, self._port, backlog=1024).start()
        except OSError as error:
            cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
            hint = " Choose another with --port." * (error.errno == errno.EADDRINUSE)
            where = f"port {self._port} of {self._host}"
            raise SparringError(f"Cannot listen on {where}: {cause}.{hint}") from None
        everywhere = self._host in ("0.0.0.0", "::")
        self.url = as_url("127.0.0.1" if everywhere else self._host, self._runner.addresses[0][1])


def _warm_up() -> None:
    """Play, store and serve a game: a kernel that loaded in mid-game would stop every clock."""
    scenario = generate(0)
    live = LiveGame(Board(scenario))
    live.queues[0].append(Move(0, 1))
    live.step()
    live.board.view(0)
    live.surrender(0)
    as_gior(as_replay(Generals(), as_record(scenario, live), ["?"] * scenario.players))
