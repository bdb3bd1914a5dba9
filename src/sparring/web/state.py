"""What the routes share."""

import asyncio
from collections.abc import Mapping
from typing import Annotated, Any

from fastapi import Depends, Response
from starlette.requests import HTTPConnection

from sparring.arena.runs.plan import Plan
from sparring.arena.runs.store import Store
from sparring.arena.versions.renaming import with_current_names
from sparring.core.contract import Game
from sparring.core.errors import UsageError, unknown
from sparring.core.records import encode
from sparring.core.registry import game_class, game_names, resolve
from sparring.core.text import one_line
from sparring.web.adapter import Rooms
from sparring.web.lobby import Lobby
from sparring.web.menu import Menu, menus_for
from sparring.web.replay_index import ReplayEntry, ReplayIndex
from sparring.web.runner import GameRunner
from sparring.web.seats import bot_seed
from sparring.web.settings import RefusalError, Settings


class ServerState:
    """Making one checks the settings, and raises `SparringError`."""

    def __init__(self, settings: Settings) -> None:
        self.settings, self.menus = settings, menus_for(settings)
        with Store(settings.db) as store:
            self.db = store.path
        self.lobby, self.replays = Lobby(settings), ReplayIndex(self.db, self._game_of)
        self.overlay_bots = 0
        """How many are running, to show what they make of replays."""
        self._stored_menus: dict[object, Menu] = {}
        self.rooms: dict[str, Rooms] = {}
        """By game."""
        for name, menu in self.menus.items():
            if menu.adapter.rooms and not settings.public:
                self.rooms[name] = resolve(menu.adapter.rooms)(settings.server)
        if settings.server is not None and not self.rooms:
            raise UsageError("No game that is on offer has rooms to join. Leave out --server.")

    def menu(self, game: str) -> Menu:
        if game not in self.menus:
            raise unknown("game", game[:40], self.menus)
        return self.menus[game]

    def menu_to_watch(self, game: str) -> Menu:
        """Of a game that is on offer, or else installed. The name is never taken for a file."""
        if game in self.menus:
            return self.menus[game]
        if game not in game_names():
            name = one_line(game[:40])
            raise UsageError(f"This is a game of {name}. Start the app with --game and its file.")
        return self._other_menu(game_class(game), {})

    def runner(self, id: str, visitor: str) -> GameRunner:
        if not isinstance(runner := self.lobby.find(id, visitor), GameRunner):
            raise RefusalError(404, "That is a room on a game server, not a game of ours.")
        return runner

    async def replay(self, source: str, visitor: str) -> ReplayEntry:
        """Raises `SparringError` unless the visitor may see the whole of that game."""
        if source.startswith("live-"):
            id = source.removeprefix("live-")
            if not (stored := self.lobby.past(id, visitor).stored):
                return await self._so_far(self.runner(id, visitor))
            source = stored
        if self.settings.public and source not in self.lobby.sources_of(visitor):
            raise RefusalError(404, "You can watch only the games that you have played here.")
        return await asyncio.to_thread(self.replays.get, source)

    def _game_of(self, plan: Plan) -> tuple[Game[Any, Any], Menu]:
        """Of a stored run. A public server loads nothing: it shows only what was played on it."""
        if self.settings.public:
            return self.menu(plan.game).game, self.menu(plan.game)
        game, offered = plan.load_game(), self.menus.get(plan.game)
        rules = type(game)
        options = {} if game.web else with_current_names(game.Options, plan.options)
        is_offered = offered is not None and type(offered.game) is rules
        if offered and is_offered and (game.web or offered.game.options == game.options):
            return game, offered
        menu = self._other_menu(rules, options)
        if offered and is_offered:
            menu.bots = offered.bots
        return game, menu

    def _other_menu(self, rules: type[Game[Any, Any]], options: Mapping[str, object]) -> Menu:
        if (key := (rules, encode(options))) not in self._stored_menus:
            self._stored_menus[key] = Menu(rules, options, self.settings)
        return self._stored_menus[key]

    @staticmethod
    async def _so_far(runner: GameRunner) -> ReplayEntry:
        if not runner.may_see(None):
            raise RefusalError(403, "A person is playing this game. Watch it once it is over.")
        match, menu, names = runner.match.snapshot(), runner.lineup.menu, runner.names
        record = await asyncio.to_thread(match.record)
        replay = await asyncio.to_thread(menu.adapter.replay, match.game, record, names)
        replay.length = match.step
        seeds = [bot_seed(runner.id, seat) for seat in range(len(names))]
        return ReplayEntry(replay, menu, "Live game", seeds)


async def _server(connection: HTTPConnection) -> ServerState:
    server: ServerState = connection.app.state.server
    return server


async def _visitor(connection: HTTPConnection) -> str:
    visitor: str = connection.state.visitor
    return visitor


Server = Annotated[ServerState, Depends(_server)]
Visitor = Annotated[str, Depends(_visitor)]


def reply(content: Any) -> Response:
    return Response(encode(content), media_type="application/json")
