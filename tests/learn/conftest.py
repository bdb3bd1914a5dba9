import json
import shutil
from pathlib import Path

import pytest

from sparring.learn.harness import curves

QUICK = "--threads", 1, "--device", "cpu", "--json"


@pytest.fixture(autouse=True)
def no_pictures(monkeypatch):
    """They take longer than all the rest."""
    monkeypatch.setattr(curves, "draw", lambda *_: None)


@pytest.fixture
def games(write, one_thread):
    shutil.copy(Path(__file__).with_name("games.py"), "tiny.py")
    write("perfect.py", "def act(view):\n    return view[0] % 4 or 1\n")


@pytest.fixture
def attempt(cli, games):
    def attempt(line, game="tiny.py:Race"):
        here = () if "--workers" in line else ("--workers", 0)
        return cli(game, "train", *line.split(), *here, *QUICK)

    return attempt


@pytest.fixture
def train(attempt):
    def train(line, game="tiny.py:Race"):
        result = attempt(line, game)
        assert result.exit_code == 0, result.stderr
        return json.loads(result.stdout)

    return train
