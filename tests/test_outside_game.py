"""The example `nim` is built and installed as a package of its own, and gets the whole arena."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

NIM = Path(__file__).parents[1] / "examples/nim"
PROGRAM = """
import json, sys

for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        print(json.dumps({"type": "ready", "protocol": 1}), flush=True)
    elif message["type"] == "view":
        heaps = message["view"]
        move = [heaps.index(max(heaps)), 1]
        print(json.dumps({"type": "move", "step": message["step"], "move": move}), flush=True)
"""


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("nim")
    pip = "pip", "install", "--no-index", "--no-build-isolation", "--quiet", "--target", folder
    subprocess.run([sys.executable, "-m", *pip, NIM], check=True, capture_output=True)
    return folder


@pytest.fixture
def run(installed, write):
    def run(module, *words):
        command = [sys.executable, "-m", module, *map(str, words)]
        environment = os.environ | {"PYTHONPATH": str(installed)}
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


def test_it_passes_the_exported_contract_test(run, write):
    assert "5 passed" in run("pytest", write("test_nim.py", (NIM / "test_nim.py").read_text()))


def test_it_gets_tournaments_outside_bots_and_reports(run, write):
    run("sparring", "new", "nim", "mine.py")
    program = f"cmd:{sys.executable} {write('program.py', PROGRAM)}"
    bots, flags = ("perfect", "greedy", "mine.py", program), ("--games", 20, "--seed", 1, "--json")
    result = json.loads(run("sparring", "tournament", "nim", *bots, *flags, "--workers", 1))
    perfect, *others = result["bots"]
    assert not any(bot["faults"] for bot in result["bots"])
    assert all(perfect["score"] > other["score"] + 0.2 for other in others)

    run("sparring", "report", result["run"], "--out", "report.html")
    assert "greedy" in Path("report.html").read_text(encoding="utf-8")
