import asyncio
import contextlib
import dataclasses
import socket

import aiohttp
import pytest

from sparring.arena.bots.players import build_player
from sparring.arena.bots.process import Answer
from sparring.arena.faults import FaultError
from sparring.games.generals.moves import as_move
from sparring.games.generals.online import realtime
from sparring.games.generals.online.client import player
from sparring.games.generals.online.server import Server, Settings, match
from tests.generals.online.rig import Client, Raw, StandIn, until


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(autouse=True)
def secret(tmp_path, monkeypatch):
    """No test touches the user's own accounts."""
    path = tmp_path / "config" / "generals-secret.json"
    monkeypatch.setattr("platformdirs.user_config_path", lambda _: path.parent)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(path.parent))
    monkeypatch.delenv("SPARRING_USER_ID", raising=False)
    return path


@pytest.fixture
def deaf_url():
    """A port that is ours, and that nothing listens on."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


class Clock:
    """Games run up to half-turn `turn`, and wait there."""

    turn = 1

    def allows(self, game):
        return game.board.turn < self.turn

    async def run_to(self, turn, *clients):
        self.turn = turn
        for client in clients:
            await client.reach(turn)


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()

    async def rest(game, _):
        await asyncio.sleep(0)
        await until(lambda: game.ended.is_set() or clock.allows(game))

    monkeypatch.setattr(match.Match, "_rest", rest)
    monkeypatch.setattr(match.Match, "stagger", lambda *_: asyncio.sleep(0))
    monkeypatch.setattr(match, "_COUNTDOWN", 0)
    return clock


@dataclasses.dataclass
class BotGame:
    """What one bot was given in one game."""

    spec: object
    seat: object
    views: list = dataclasses.field(default_factory=list)
    moves: list = dataclasses.field(default_factory=list)
    outcome: object = None


@pytest.fixture
def bots(monkeypatch):
    """Bots run in this process, which saves seconds, and only while `thinking` is set."""

    class Near:
        thinking, alive = asyncio.Event(), True
        games, practice = [], []

        def __init__(self, game, spec):
            self.spec, self.player = spec, build_player(game, spec)

        async def open(self):
            pass

        close = open

        async def start(self, seat):
            self.game = BotGame(self.spec, seat)
            (self.games if seat.move_time else self.practice).append(self.game)
            self.player.start(seat)

        async def act(self, view, step):
            self.game.views.append(view)
            await self.thinking.wait()
            try:
                self.game.moves.append(move := as_move(self.player.act(view)))
            except ZeroDivisionError as error:
                raise FaultError("raised", str(error)) from None
            return Answer(move, 0.001)

        async def finish(self, outcome):
            self.game.outcome = outcome

    Near.thinking.set()
    monkeypatch.setattr(realtime, "RemoteBot", Near)
    return Near


@pytest.fixture
async def stack():
    async with contextlib.AsyncExitStack() as stack:
        yield stack


@pytest.fixture
async def http(stack):
    return await stack.enter_async_context(aiohttp.ClientSession())


@pytest.fixture
def log():
    return []


@pytest.fixture
def serve(stack, clock, log):
    async def serve(port=0, **settings):
        server = Server(Settings(log=log.append, **{"kicks": False} | settings), port=port)
        await stack.enter_async_context(server)
        stack.push_async_callback(asyncio.sleep, 0.02)  # It would wait for clients just leaving.
        return server

    return serve


@pytest.fixture
async def server(serve):
    return await serve()


@pytest.fixture
def enter(stack, http):
    """Connects a raw client for each name."""

    async def one(server, name):
        socket = await http.ws_connect(f"{server.url}/socket.io/?EIO=4&transport=websocket")
        stack.push_async_callback(socket.close)
        assert (await socket.receive_str()).startswith('0{"sid":')
        await socket.send_str("40")
        assert (await socket.receive_str()).startswith('40{"sid":')
        client = Raw(socket, name)
        await client.ask("set_username", client.id, name)
        return client

    async def enter(server, *names):
        return [await one(server, name) for name in names]

    return enter


@pytest.fixture
def connect(stack, bots, monkeypatch):
    monkeypatch.setattr(player, "FIRST_PAUSE", 0.01)
    monkeypatch.setattr(player, "LONGEST_PAUSE", 0.2)

    async def stop(client):
        client.task.cancel()
        await asyncio.gather(client.task, return_exceptions=True)

    def connect(url, *specs, **request):
        stack.push_async_callback(stop, client := Client(url, *specs, **request))
        return client

    return connect


@pytest.fixture
async def site(stack, write, monkeypatch):
    """`east.py` always moves from the first tile to the second."""
    write("east.py", "def act(view):\n    return 0, 1\n")
    monkeypatch.setattr(player, "REPEAT", 0.02)
    monkeypatch.setattr("sparring.games.generals.online.client.results._PAUSES", [0])
    site = StandIn()
    site.url = await stack.enter_async_context(site.serving)
    return site
