"""`sparring ui` and `sparring play`, and how the app gets into a wheel."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import zipfile
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from sparring.arena.runs.store import Store
from tests.web.helpers import Client

ROOT = Path(__file__).parents[2]


def test_play_prints_its_address_and_ctrl_c_keeps_the_game(built, launch, db):
    process = launch(
        *("play", "bids", "--against", "dice:skill=3", "--no-browser", "--port", 0),
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    address = urlsplit(process.stdout.readline().strip())
    assert (address.hostname, address.path) == ("127.0.0.1", "/play/new")
    app = Client(address.port)
    assert app.api("about")["games"][0]["opponents"] == [app.bot("skill=3")]
    with app.follow(app.start("bids", "skill=3")) as tab:
        tab.phase("running")
        tab.send("command", 5)
        tab.until("frame", lambda frame: frame["step"] == 1)
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait(60) == 130
    assert "Traceback" not in process.stderr.read()
    with Store(db) as store:
        assert (store.result(1, 0).steps, store.result(1, 0).faults) == (1, [])


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        ("play chess", 2, "chess"),
        ("play bids --against die", 2, "dice"),
        ("play bids --speed 100", 2, "0.25 to 32"),
        ("play bids --room lobby", 2, "bids has no rooms"),
        ("play bids --server http://127.0.0.1:1", 2, "Leave out --server"),
        ("play bids --terminal", 2, "needs `Game.grid`"),
        ("ui --game bids --set stepz=1", 2, "steps"),
        ("ui --game bids --public --dataset games.data", 2, "no Data page"),
        ("ui --game bids --dataset games.data", 1, "games.data"),
        ("ui --game bids --training nowhere", 1, "no folder nowhere"),
    ],
)
def test_a_wrong_call_is_refused_before_anything_is_served(built, cli, words, status, cause):
    result = cli(*words.split(), "--no-browser", "--port", 0)
    assert (result.exit_code, result.stdout) == (status, "")
    assert cause in result.stderr


def test_a_port_in_use_is_named(built, cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = cli("ui", "--port", taken.getsockname()[1])
    assert result.exit_code == 1
    assert "in use" in result.stderr


def test_an_app_that_was_not_built_says_what_is_missing(cli, monkeypatch, tmp_path):
    monkeypatch.setattr("sparring.web.serve.STATIC", tmp_path)
    result = cli("ui")
    assert result.exit_code == 1
    assert "Node.js" in result.stderr


def test_a_wheel_holds_the_app_and_builds_without_node_too(built, tmp_path):
    for name in ("pyproject.toml", "hatch_build.py", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, tmp_path)
    skip = shutil.ignore_patterns("node_modules", "static", "weights", "__pycache__")
    for name in ("src", "frontend"):
        shutil.copytree(ROOT / name, tmp_path / name, ignore=skip)
    os.utime(tmp_path / "frontend/package-lock.json", (0, 0))  # So that nothing is downloaded.
    (tmp_path / "frontend/node_modules").symlink_to(ROOT / "frontend/node_modules")

    def wheel(path):
        command = [sys.executable, "-m", "hatchling", "build", "--target", "wheel"]
        subprocess.run(command, cwd=tmp_path, env=os.environ | {"PATH": path}, check=True)
        with zipfile.ZipFile(next(tmp_path.glob("dist/*.whl"))) as archive:
            assert "sparring/web/app.py" in archive.namelist()
            return "sparring/web/static/index.html" in archive.namelist()

    assert not wheel("")
    assert wheel(os.environ["PATH"])
    assert wheel(""), "What was built once, as in a source archive, needs no Node.js."
