"""The commands in processes of their own, on the real clock."""

import asyncio
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import aiohttp
import psutil
import pytest

from sparring.games.generals.replays import Playback, read
from tests.generals.online.rig import Raw

ROOT = Path(__file__).resolve().parents[3]
MODULES = ROOT / "tests" / "node_modules"


@pytest.fixture(scope="module")
def url(tmp_path_factory, all_gone):
    """A server with `planner` in room den. Without kicks, a busy machine cannot end a game."""
    store = tmp_path_factory.mktemp("server") / "runs.db"
    words = "generals server --port 0 --speed 50 --fill planner --room den --no-kicks --seed 1"
    command = [sys.executable, "-m", "sparring", *words.split(), "--db", store]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[-1]
            started = psutil.Process(server.pid).children(recursive=True)
            server.send_signal(signal.SIGTERM)
            assert server.wait(60) == 130
            all_gone([each.pid for each in started])
        finally:
            server.kill()


def downloaded(cli, url, id):
    assert cli("generals", "download", f"{url}/replays/{id}", "--server", url).exit_code == 0
    [replay] = read(f"replays/{id}.gior")
    return replay, Playback(replay).run()


def test_the_javascript_example_plays_planner(url, cli):
    if not (shutil.which("node") and (MODULES / "socket.io-client").is_dir()):
        pytest.skip("It needs Node.js, and `npm install --prefix tests`.")
    command = ["node", ROOT / "examples" / "online-bot.js", url, "den"]
    environment = os.environ | {"NODE_PATH": str(MODULES)}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stderr) == (0, "")
    verb, _, id, *_ = done.stdout.split()
    replay, playback = downloaded(cli, url, id)
    assert replay.names == ["[Bot] JavaScript", "[House] planner"]
    assert (playback.end, playback.board.winners) == ("capture", [int(verb == "Lost")])
    assert set(replay.moves[:, 0]) == {0, 1}


@pytest.mark.anyio
async def test_a_raw_websocket_client_plays_planner(url, cli):
    address = f"{url}/socket.io/?EIO=4&transport=websocket"
    async with (
        asyncio.timeout(300),
        aiohttp.ClientSession() as http,
        http.ws_connect(address) as socket,
    ):
        client = Raw(socket, "raw")
        await client.write("40", '42["set_username","raw","raw"]')
        await client.write('42["join_private","den","raw"]', '42["set_force_start",null,1]')
        while ["game_over", None, None] not in client.events:
            if client.update and client.general >= 0 and client.army[client.general] > 1:
                await client.write(f'42["attack",{client.general},{client.doorstep}]')
            await asyncio.sleep(0.05)
        turns = [update["turn"] for update, _ in await client.heard("game_update")]
    replay, playback = await asyncio.to_thread(downloaded, cli, url, client.start["replay_id"])
    assert (playback.end, set(replay.moves[:, 0])) == ("capture", {0, 1})
    assert turns == list(range(1, playback.board.turn + 1))
    assert client.army == playback.board.army.ravel().tolist()
    assert client.owner == playback.board.owner.ravel().tolist()


def test_connect_plays_and_stores_its_games(url, cli, write):
    write("quitter.py", "def act(view):\n    assert view.turn < 30, 'enough'\n")
    options = "--room", "den", "--games", 2, "--json", "--set", "game_speed=25"
    result = cli("generals", "connect", "quitter.py", "--server", url, *options)
    games = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(game["scores"], game["reason"]) for game in games] == [([0, 1], "surrender")] * 2
    assert f"To join: {url}/games/den" in result.stderr
    assert "AssertionError: enough" in result.stderr
    assert downloaded(cli, url, games[1]["id"])[0].extras["settings"][0] == 25
    assert json.loads(cli("runs", "--json").stdout)["games"] == 2


def test_a_port_in_use_is_explained(url, cli):
    result = cli("generals", "server", "--port", url.rpartition(":")[2])
    assert (result.exit_code, "Choose another with --port." in result.stderr) == (1, True)
