"""Follows a page of the manual as its reader would, but on small budgets and on loopback only."""

import contextlib
import io
import json
import re
import runpy
import shlex
import shutil
import subprocess
import textwrap
import tomllib
from pathlib import Path

import aiohttp
from typer.testing import CliRunner

from sparring.arena.sandbox import bubblewrap
from sparring.cli import app
from sparring.web.app import STATIC
from tests.shared import lacking

ROOT = Path(__file__).parents[1]

HERE = "--workers 0"
SHORT = "--set max_turns=200"
# Flags for the lines that match each pattern. They come last, and so overrule the page's own.
SMALLER = {
    r"^(match|tournament) (?!.*--cluster)": HERE,
    r"^(match|tournament|check \S+ \S+\.py|league) ": "--games 2",
    r"^(match|tournament|check) generals": SHORT,
    r"^match duel": "--set rounds=1 --set round_seconds=3 --set emotes=false",
    r"^(resume|review) ": HERE,
    r"^(league|compile) ": "--workers 1",
    r"^(ui|play(?!.*--terminal)) ": "--no-browser --port 0",
    r"^ui .*--public": "--host 127.0.0.1",
    r"^\S+ (tune|train red-team) ": f"--generations 1 --population 4 --pairs 1 {SHORT} {HERE}",
    r"^\S+ train red-team ": "--games 2",
    r"^\S+ train (?!red-team)": f"--steps 1 --test-games 0 --threads 1 --device cpu {HERE}",
    r"^\S+ train (ppo|dagger|alphazero) ": "--games 2 --batch 16",
    r"^\S+ train alphazero ": "--simulations 4",
    r"^generals train (ppo|dagger) ": "--max-turns 60 --against metrics",
    r"^generals train-judge ": f"--rounds 1 --games 2 {HERE}",
    r"^generals puzzles ": f"--count 2 {HERE}",
    r"^generals eval ": f"--puzzles 1 --games 2 --against metrics {SHORT} {HERE}",
    # At this speed a busy machine would get both players kicked for missing moves.
    r"^generals server ": "--port 0 --speed 200 --no-kicks",
    r"^generals connect ": "--games 1",
    r"^generals download ": "--per-second 100",
    r"^snake evolve ": f"--generations 1 --neat population=10 --held-out 6x6:2 {HERE}",
    r"^duel serve ": "--port 0",
}
SMALLER_IN_PYTHON = {
    "games=20": "games=2",
    "minutes=2": "steps=1, games=2, test_games=0, threads=1, workers=0",
}
LOOPBACK = r"(?:http|ws|tcp)://127\.0\.0\.1:\d+"


def blocks(page):
    """The language and the text of each fenced block."""
    text = page.read_text(encoding="utf-8")
    found = re.findall(r"^ *```(\S*)[^\n]*\n(.*?)^ *```$", text, re.DOTALL | re.MULTILINE)
    return [(language, textwrap.dedent(code)) for language, code in found]


async def fetch_the_first_page(server):
    """In place of Uvicorn's main loop, so that the app starts, answers once and stops."""
    port = server.servers[0].sockets[0].getsockname()[1]
    async with aiohttp.request("GET", f"http://127.0.0.1:{port}/") as answer:
        assert "<title>Sparring" in await answer.text()


class Reader:
    def __init__(self, launch, wait_for):
        self._launch, self._wait_for = launch, wait_for
        self._server = None  # The address of the one that the page has started.
        self.names = {}  # What the page's Python blocks have defined.
        self.output = ""

    def follow(self, page):
        for number, (language, code) in enumerate(blocks(page)):
            named = re.match(r"# (\w+\.\w+)\n", code)
            if language == "sh":
                for line in code.splitlines():
                    self._shell(shlex.split(line, comments=True))
            elif language == "toml":
                tomllib.loads(code)
                Path(named[1] if named else f"block{number}.toml").write_text(code, "utf-8")
            elif language == "python":
                file = Path(named[1] if named else f"block{number}.py")
                file.write_text(self._smaller(code), encoding="utf-8")
                if not named or "__main__" in code:
                    self._python(file)
                else:
                    assert page.read_text("utf-8").count(file.name) > 1, f"nothing uses {file}"
            else:
                assert language == "text" or language.startswith("{"), f"nothing runs {language}"

    def _smaller(self, code):
        for large, small in SMALLER_IN_PYTHON.items():
            code = re.sub(rf"\b{large}\b", small, code)
        return re.sub(LOOPBACK, self._server, code) if self._server else code

    def _python(self, file):
        earlier = {} if "import " in file.read_text("utf-8") else self.names
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            self.names |= runpy.run_path(str(file), earlier, run_name="__main__")
        self.output += printed.getvalue()

    def _shell(self, words):
        program, *rest = words
        if program == "sparring":
            self._sparring(rest)
        elif program == "dask":
            self._dask(rest)
        elif program == "make":  # CI itself runs under make, so only see that the target is there.
            subprocess.run([*words, "--dry-run"], cwd=ROOT, check=True, capture_output=True)
        elif program == "pip":  # `make wheel` installs the project.
            assert rest == ["install", "."]
        else:
            assert program in ("cp", "mkdir"), f"nothing runs {program}"
            subprocess.run(words, check=True)

    def _sparring(self, words):
        line = " ".join(words) + " "
        _require_programs(line)
        for pattern, flags in SMALLER.items():
            words += flags.split() if re.search(pattern, line) else []
        if "--minutes" in words:
            assert {"--steps", "--generations", "--rounds"} & {*words}, f"nothing shortens {line}"
        if re.match("generals (connect|download) ", line):
            words += ["--server", self._started()]
        if "--cluster" in words:
            words += ["--cluster", self._started()]
        if re.match("generals server |duel serve ", line):
            self._server = re.search(LOOPBACK, self._launch(*words).stdout.readline())[0]
            return
        result = CliRunner().invoke(app, words, catch_exceptions=False)
        assert result.exit_code == 0, (line, result.output)
        self.output += result.stdout

    def _dask(self, words):
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        quiet = {"module": "dask", "stderr": subprocess.DEVNULL}
        if words[0] == "scheduler":
            file = Path("scheduler.json")
            self._launch(*words, *local, "--port", 0, "--scheduler-file", file, **quiet)
            written = self._wait_for(lambda: file.exists() and file.read_text())
            self._server = json.loads(written)["address"]
        else:
            words[1] = self._started()
            self._launch(*words, *local, "--nthreads", 1, "--no-nanny", **quiet)

    def _started(self):
        assert re.fullmatch(LOOPBACK, self._server or ""), "the page must start a server first"
        return self._server


def _require_programs(line):
    if "cmd:node" in line and not shutil.which("node"):
        lacking("There is no Node.js.")
    if re.match("ui |play (?!.*--terminal)", line) and not (STATIC / "index.html").is_file():
        lacking("The browser app is not built.")
    if re.search("^league |--sandbox", line):
        try:
            bubblewrap.require()
        except bubblewrap.NoSandboxError as error:
            lacking(str(error))
