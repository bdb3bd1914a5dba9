import json
import re
import shutil
import socket
import subprocess
from pathlib import Path

import pytest
from websockets.sync.client import connect

from tests.shared import lacking

CSHARP = Path(__file__).parents[2] / "examples/duel-csharp"
SHOT = {
    "type": "fired", "time": 0, "id": 1, "who": "foe", "weapon": "ball", "damage": 10,
    "radius": 0.1, "position": [0, 1.6, -5], "velocity": [0, 0, 4],
}  # fmt: skip


@pytest.fixture
def address(launch):
    server = launch("duel", "serve", "master", "--port", "0", "--seed", "1")
    found = server.stdout.readline().strip()
    assert found.startswith("ws://127.0.0.1:"), server.stderr.read()
    return found


def test_a_bad_message_gets_an_error_and_the_connection_lives_on(address):
    line = socket.create_connection(("127.0.0.1", int(address.rpartition(":")[2])))
    with connect(address, sock=line, open_timeout=120) as brain:

        def ask(message):
            brain.send(message if isinstance(message, str | bytes) else json.dumps(message))
            return json.loads(brain.recv(120))

        assert json.loads(brain.recv(120)) == {"version": 1}
        for bad, cause in [
            ("{", "truncated"),
            (b"\xff\x00", "malformed"),
            ({"time": float("nan")}, "malformed"),
            ('{"time": 1e999}', "time"),
            ({"time": 0, "events": [SHOT | {"radius": -1}]}, "events[0].radius"),
            ({"time": 0, "events": [{"type": "exploded", "time": 0}]}, "exploded"),
            ({"time": 0, "event": []}, "unknown field `event`"),
        ]:
            assert cause in ask(bad)["error"]
        ask({"time": 0.1, "events": [SHOT]})
        replies = [ask({"time": tenth / 10, "debug": True}) for tenth in range(2, 12)]
    leans = [each for reply in replies for each in reply["commands"] if each["type"] == "lean"]
    assert leans[0]["time"] >= 0.3
    assert replies[3]["debug"]["predictions"][0]["id"] == 1


def test_the_csharp_client_drives_the_bot_in_a_world_of_its_own(address):
    if not shutil.which("mcs"):
        lacking("There is no Mono. Debian's is mono-mcs; .ci/run lists its libraries.")
    libraries = "-r:System.Runtime.Serialization", "-r:System.Numerics"
    subprocess.run(
        ["mcs", *libraries, "-warnaserror", "-out:world.exe", *CSHARP.glob("*.cs")], check=True
    )
    done = subprocess.run(
        ["mono", "world.exe", address], capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stderr
    balls, hits, shots, on_target = map(int, re.findall(r"\d+", done.stdout))
    assert (balls, hits) == (14, 0)
    assert shots == on_target >= 12


def test_a_bad_profile_or_a_busy_port_is_refused(cli, write):
    assert "key `speed`" in cli("duel", "serve", write("me.toml", "speed = 9")).stderr
    with socket.create_server(("127.0.0.1", 0)) as busy:
        assert "Cannot listen" in cli("duel", "serve", "--port", busy.getsockname()[1]).stderr
