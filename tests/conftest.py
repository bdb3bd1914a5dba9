import contextlib
import os
import random
import secrets
import signal
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import psutil
import pytest

# The toy games are found through their entry points, here and in every process that a test starts.
TOYS = str(Path(__file__).parent / "toys")
sys.path.append(TOYS)
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), TOYS]))


@pytest.fixture(autouse=True)
def db(tmp_path_factory, monkeypatch):
    """No test touches the user's own store."""
    path = tmp_path_factory.mktemp("store") / "runs.db"
    monkeypatch.setenv("SPARRING_DB", str(path))
    return path


@pytest.fixture(autouse=True)
def _same_luck(monkeypatch):
    """A game that is given no seed gets the same one each time that its test runs."""
    luck = random.Random(0)
    monkeypatch.setattr(secrets, "randbelow", luck.randrange)
    monkeypatch.setattr(secrets, "randbits", luck.getrandbits)


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Moves into an empty folder, and writes files there."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / ".cache"))
    monkeypatch.setattr(sys, "path", [os.path.abspath(place) for place in sys.path])  # noqa: PTH100

    def write(name, text):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return name

    return write


@pytest.fixture
def cli(write):
    """Runs a command in this process."""
    from typer.testing import CliRunner

    from sparring.cli import app

    return lambda *words: CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


@pytest.fixture
def launch(write):
    """Starts `python -m MODULE` as a job of its own, and kills it after the test."""
    started = []

    def heed_ctrl_c():  # Tests that run in a shell's background hand down an ignored SIGINT.
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    def launch(*words, module="sparring", **settings):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        command = [sys.executable, "-m", module, *map(str, words)]
        job = {"start_new_session": True, "preexec_fn": heed_ctrl_c}
        started.append(subprocess.Popen(command, **job | pipes | settings))
        return started[-1]

    yield launch
    for process in started:
        with process:
            process.kill()


@pytest.fixture(scope="session")
def wait_for():
    def wait_for(condition, seconds=60):
        deadline = time.monotonic() + seconds
        while not (found := condition()):
            assert time.monotonic() < deadline, "waited in vain"
            time.sleep(0.01)
        return found

    return wait_for


@pytest.fixture(scope="session")
def all_gone(wait_for):
    """Waits until none of these process ids is running."""

    def running(pid):
        with contextlib.suppress(psutil.NoSuchProcess):
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
        return False

    return lambda pids: wait_for(lambda: not any(map(running, pids)))


@pytest.fixture
def one_thread():
    import torch

    before = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(before)
