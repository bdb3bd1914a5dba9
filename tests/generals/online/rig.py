"""Both ends of the protocol written out by hand, to try the real ones against."""

import asyncio
import contextlib
import itertools
import json
import time

import aiohttp
import socketio
from aiohttp import web

from sparring.arena.bots.specs import parse_bots
from sparring.games.generals.game import Generals
from sparring.games.generals.online.addresses import locate
from sparring.games.generals.online.client import Session
from sparring.games.generals.online.client.request import Request

PATIENCE = 60
OPTION_KEYS = """chatRecordingDisabled city_density city_fairness defeat_spectate desert_density
eventId event_team game_speed height lookout_density map max_players modifier_options modifiers
mountain_density observatory_density public spawn_fairness spectate_chat stronghold_density
stronghold_strength_max stronghold_strength_min swamp_density tunnel_density tunnel_limit_max
tunnel_limit_min width""".split()  # noqa: SIM905
DEFAULT_OPTIONS = dict.fromkeys(OPTION_KEYS) | {"modifiers": []}
"""As generals.io's `game_start` has them."""


def room_update(names, own, votes=(), owner=0, **options):
    """generals.io's `queue_update` in a private room."""
    positions = list(range(len(names)))
    return {
        "bans": [],
        "isForcing": own in votes,
        "kicks": [],
        "lobbyIndex": own,
        "numForce": list(votes),
        "numPlayers": len(names),
        "options": {"map": None, "modifiers": []} | options,
        "owner": owner,
        "playerCap": 16,
        "playerColors": positions,
        "playerIndices": positions,
        "teamSize": 1,
        "teams": [position + 1 for position in positions],
        "usernames": list(names),
    }


async def until(condition):
    async with asyncio.timeout(PATIENCE):
        while not (found := condition()):
            await asyncio.sleep(0.001)
    return found


def patched(old, diff):
    new, numbers = [], iter(diff)
    for keep in numbers:
        new += old[len(new) : len(new) + keep]
        new += itertools.islice(numbers, next(numbers, 0))
    return new


class Raw:
    """A WebSocket client with no Socket.IO library."""

    def __init__(self, socket, name):
        self.socket, self.name, self.id = socket, name, f"secret-of-{name}"
        self.frames, self.events, self.map, self.cities = [], [], [], []
        self.start = self.update = None
        self._read, self._told, self._asked = 0, 0, itertools.count()
        self.listening = asyncio.create_task(self._listen())

    async def _listen(self):
        async for message in self.socket:
            self.frames.append(frame := message.data)
            if frame == "2":
                await self.write("3")
            elif frame.startswith("42"):
                self.events.append(event := json.loads(frame[2:]))
                if event[0] == "game_start":
                    self.start, self.update = event[1], None
                elif event[0] == "game_update":
                    self.update, self.map = event[1], patched(self.map, event[1]["map_diff"])
                    self.cities = patched(self.cities, event[1]["cities_diff"])

    async def write(self, *frames):
        with contextlib.suppress(ConnectionError, aiohttp.ClientError):
            for frame in frames:
                text = isinstance(frame, str)
                await (self.socket.send_str if text else self.socket.send_bytes)(frame)

    async def ask(self, *event):
        """Returns the acknowledgement, by when all that the event caused has arrived."""
        number = next(self._asked)
        await self.write(f"42{number}{json.dumps(event)}")
        answer = await until(lambda: [f for f in self.frames if f.startswith(f"43{number}[")])
        return json.loads(answer[0].removeprefix(f"43{number}"))

    async def expect(self, name):
        """The arguments of the next such event."""

        def find():
            return [at for at in range(self._read, len(self.events)) if self.events[at][0] == name]

        self._read = (await until(find))[0] + 1
        return self.events[self._read - 1][1:]

    async def heard(self, name):
        """The arguments of every such event that the server has sent so far."""
        await self.ask("nothing")
        return [event[1:] for event in self.events if event[0] == name]

    async def news(self):
        """The events since the last call."""
        await self.ask("nothing")
        news, self._told = self.events[self._told :], len(self.events)
        return news

    async def lobby(self):
        return (await self.heard("queue_update"))[-1][0]

    async def reach(self, turn):
        await until(lambda: self.update and self.update["turn"] >= turn)
        return self.update

    @property
    def seat(self):
        return self.start["playerIndex"]

    @property
    def army(self):
        return self.map[2 : 2 + self.map[0] * self.map[1]]

    @property
    def owner(self):
        return self.map[2 + len(self.army) :][: len(self.army)]

    @property
    def tunnels(self):
        return self.map[2 + 2 * len(self.army) :]

    @property
    def general(self):
        return self.update["generals"][self.seat]

    def around(self, tile):
        """The neighbours that it can see and enter."""
        width, owner = self.map[0], self.owner
        tiles = [tile - width, tile + width]
        tiles += [tile + step for step in (-1, 1) if 0 <= tile % width + step < width]
        return [each for each in tiles if 0 <= each < len(owner) and owner[each] >= -1]

    @property
    def doorstep(self):
        return min(self.around(self.general), key=self.army.__getitem__)


async def gather_in(room, clients, teams=(), **options):
    """Starts a game in the room, and waits for its first update."""
    for client in clients:
        client.update = None
        await client.ask("join_private", room, client.id)
    await clients[0].ask("set_custom_options", room, options)
    for client, team in zip(clients, teams, strict=False):
        await client.ask("set_custom_team", room, team)
    for client in clients:
        await client.ask("set_force_start", room, True)
    for client in clients:
        await client.reach(1)


@contextlib.asynccontextmanager
async def serving(app):
    runner = web.AppRunner(app, shutdown_timeout=0.1)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    try:
        yield f"http://127.0.0.1:{runner.addresses[0][1]}"
    finally:
        await runner.cleanup()


class StandIn:
    """A server that says only what a test tells it to, to its newest client."""

    def __init__(self):
        self.server = socketio.AsyncServer(async_mode="aiohttp", async_handlers=False)
        self.server.on("*", self._receive)
        self.server.attach(app := web.Application())
        app.router.add_get("/{path:.*}", self._serve)
        self.serving, self.files = serving(app), {}
        self.events, self._read = [], 0
        self.name_error, self.known_name = "", None
        self.first_answers, self.named_at = [], []
        """Events that answer the next `set_username`s, in place of `name_error`."""

    async def _serve(self, request):
        body = self.files.get(request.path)
        return web.Response(body=body, status=200 if body else 404)

    async def _receive(self, event, sid, *arguments):
        self.sid = sid
        self.events.append([event, *arguments])
        if event == "set_username":
            self.named_at.append(time.monotonic())
            usual = "error_set_username", self.name_error
            await self.say(*self.first_answers.pop(0) if self.first_answers else usual)
        return self.known_name

    expect = Raw.expect

    def heard(self, name):
        return [event[1:] for event in self.events if event[0] == name]

    async def say(self, event, *arguments):
        await self.server.emit(event, arguments, to=self.sid)

    async def hang_up(self):
        await self.server.disconnect(self.sid)


class Client:
    """`connect`, in a task."""

    def __init__(self, url, *bots, **request):
        self.lines, self.games = [], []
        request = {"room": None if "queue" in request else "den"} | request
        self.session = Session(
            Request(address=locate(url), bots=parse_bots(Generals(), bots), **request),
            log=self.lines.append,
            report=self.games.append,
        )
        self.task = asyncio.create_task(self.session.run())

    async def done(self):
        await asyncio.wait_for(self.task, 5 * PATIENCE)
        return self.games

    def said(self, words):
        return [line for line in self.lines if words in line]
