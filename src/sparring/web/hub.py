"""What the routes share."""

import asyncio
from typing import Annotated, Any

from fastapi import Depends, Response
from starlette.requests import HTTPConnection

from sparring.arena.runs.recorder import Recorder
from sparring.arena.runs.store import Store
from sparring.core.errors import unknown
from sparring.core.records import encode
from sparring.web.lobby import Lobby
from sparring.web.menu import Menu, menus_for
from sparring.web.replay_index import Shelf, Showing
from sparring.web.runner import GameRunner
from sparring.web.seats import bot_seed
from sparring.web.settings import RefusalError, Settings


class Hub:
    """Making one checks the settings, and raises `SparringError`."""

    def __init__(self, settings: Settings) -> None:
        self.settings, self.menus = settings, menus_for(settings)
        self.journals = {
            name: Recorder(menu.stage.game, "play", settings.db)
            for name, menu in self.menus.items()
        }
        with Store(settings.db) as store:
            self.db = store.path
        self.lobby, self.shelf = Lobby(settings), Shelf(self.db)
        self.thinkers = 0

    def menu(self, game: str) -> Menu:
        if game not in self.menus:
            raise unknown("game", game[:40], self.menus)
        return self.menus[game]

    def table(self, id: str, visitor: str) -> GameRunner:
        if not isinstance(table := self.lobby.find(id, visitor), GameRunner):
            raise RefusalError(404, "That is a room on a game server, not a game of ours.")
        return table

    async def showing(self, source: str, visitor: str) -> Showing:
        """Raises `SparringError` unless the visitor may see the whole of that game."""
        if source.startswith("live-"):
            id = source.removeprefix("live-")
            if not (stored := self.lobby.stored_as(id, visitor)):
                return await self._so_far(self.table(id, visitor))
            source = stored
        if self.settings.public and source not in self.lobby.sources_of(visitor):
            raise RefusalError(404, "You can watch only the games that you have played here.")
        return await asyncio.to_thread(self.shelf.get, source)

    @staticmethod
    async def _so_far(table: GameRunner) -> Showing:
        if not table.may_see(None):
            raise RefusalError(403, "A person is playing this game. Watch it once it is over.")
        match, stage, names = table.match.snapshot(), table.lineup.stage, table.names
        reel = await asyncio.to_thread(lambda: stage.reel(match.game, match.record(), names))
        reel.length = match.step
        return Showing(reel, "Live game", [bot_seed(table.id, seat) for seat in range(len(names))])


async def _hub(connection: HTTPConnection) -> Hub:
    hub: Hub = connection.app.state.hub
    return hub


async def _visitor(connection: HTTPConnection) -> str:
    visitor: str = connection.state.visitor
    return visitor


TheHub = Annotated[Hub, Depends(_hub)]
Visitor = Annotated[str, Depends(_visitor)]


def reply(content: Any) -> Response:
    return Response(encode(content), media_type="application/json")
