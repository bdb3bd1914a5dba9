"""A server in a thread, a client that is no browser, a small map, and bots to put on it."""

import contextlib
import http.client
import json
import socket
import threading
import time

import numpy as np
from websockets.sync.client import connect

from sparring.web.serve import listen, server_for

# A . . . B    Nothing stands between the generals, and neither sees the other.
# . . # . .
# . c . . .
MAP = {
    "version": 15,
    "id": "lane",
    "mapWidth": 5,
    "mapHeight": 3,
    "usernames": ["<img src=x onerror=alert(1)>", "Zoë"],
    "stars": [0, 0],
    "cities": [11],
    "cityArmies": [40],
    "generals": [0, 4],
    "mountains": [7],
    "moves": [
        [1, 4, 9, 0, 18],
        *([0, tile, tile + 1, 0, 20 + tile] for tile in range(4)),
    ],
    "afks": [],
    "teams": None,
}

BOTS = """
import os
import time
from pathlib import Path

import sparring


class Lamb:
    '''Leaves its general bare, and says so.'''

    def start(self, seat):
        Path(__file__).with_name("pid").write_text(str(os.getpid()))

    def act(self, view):
        self.view, self.home = view, int(view.generals[view.player])
        return self.home, self.home + view.width

    def overlay(self):
        return sparring.Overlay(
            text=f"<i>Grazing</i> at {self.view.turn}",
            winning=0.25,
            heat={"grass": self.view.army},
            paths={"stroll": [self.home, self.home + self.view.width]},
            moves=[((self.home, self.home + self.view.width), 0.9), (None, 0.1)],
        )


class Sleeper:
    def act(self, view):
        time.sleep(25)


class Crasher:
    def act(self, view):
        if view.turn >= 4:
            os._exit(3)
"""


@contextlib.contextmanager
def serving(settings):
    server = server_for(settings)
    with listen("127.0.0.1", 0) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield Client(listener.getsockname()[1])
        finally:
            server.should_exit = True
            thread.join()


class Client:
    """One visitor, which keeps its cookie."""

    def __init__(self, port):
        self.port, self.url, self._headers = port, f"http://127.0.0.1:{port}", {}

    def another(self):
        return Client(self.port)

    def ask(self, path, body=None, **headers):
        """The response, with its body as `content`. With a `body`, it is a POST."""
        headers = self._headers | {key.replace("_", "-"): value for key, value in headers.items()}
        if isinstance(body, dict):
            body, headers["Content-Type"] = json.dumps(body), "application/json"
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, 300)) as line:
            line.request("GET" if body is None else "POST", path, body, headers)
            response = line.getresponse()
            response.content = response.read()
        if cookie := response.getheader("Set-Cookie"):
            self._headers["Cookie"] = cookie.partition(";")[0]
        return response

    def api(self, path, body=None):
        response = self.ask(f"/api/{path}", body)
        assert response.status == 200, response.content
        is_json = response.getheader("Content-Type") == "application/json"
        return json.loads(response.content) if is_json else response.content

    def refusal(self, path, body=None, **headers):
        response = self.ask(f"/api/{path}", body, **headers)
        return response.status, json.loads(response.content).get("error")

    def bot(self, ending):
        """The id of the bot whose name ends so."""
        bots = self.api("about")["games"][0]["bots"]
        return next(bot["id"] for bot in bots if bot["name"].endswith(ending))

    def socket(self, path, **settings):
        return connect(
            f"ws://127.0.0.1:{self.port}/api/{path}",
            sock=socket.create_connection(("127.0.0.1", self.port)),
            additional_headers=self._headers,
            open_timeout=120,
            max_queue=None,
            **settings,
        )

    def start(self, game, *bots, **setup):
        return self.api("games", {"game": game, "bots": list(map(self.bot, bots)), **setup})["id"]

    @contextlib.contextmanager
    def follow(self, id, query=""):
        with self.socket(f"games/{id}{query}") as line:
            yield Tab(line)


class Tab:
    def __init__(self, line):
        self._line, self.status = line, {}

    def send(self, type, data=None):
        self._line.send(json.dumps({"type": type, "data": data}))

    def until(self, type, condition=lambda _: True):
        """The next such message. The limit leaves time to compile kernels."""
        deadline = time.monotonic() + 300
        while True:
            message = json.loads(self._line.recv(deadline - time.monotonic()))
            if message["type"] == "status":
                self.status = message
            if message["type"] == type and condition(message):
                return message

    def skip_backlog(self):
        with contextlib.suppress(TimeoutError):
            while True:
                self._line.recv(0)

    def phase(self, phase):
        if self.status.get("phase") != phase:
            self.until("status", lambda status: status["phase"] == phase)
        return self.status


def unpack(data):
    """Each of generals.io's packed frames: its owners, armies, and land by player."""
    numbers = np.frombuffer(data, "<i4")
    width, height, players, _ = numbers[:4]
    owner, army, at = np.zeros(width * height, np.int8), np.zeros(width * height, int), 4
    while at < len(numbers):
        land, count = numbers[at : at + players], numbers[at + 3 * players]
        at += 3 * players + 1 + 2 * count
        looks, armies = numbers[at - 2 * count : at].reshape(2, -1)
        owner[looks >> 16], army[looks >> 16] = looks.astype(np.int8), armies
        yield owner.tolist(), army.tolist(), land.tolist()
