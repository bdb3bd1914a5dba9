"""A folder with a `run.sh` is a bot."""

import codecs
import os
import shutil
import sqlite3
from pathlib import Path

import pytest

import sparring
from sparring.arena.bots.specs import parse_bot, parse_bots
from sparring.arena.dispatch import Dispatcher
from sparring.arena.runner import MatchRunner
from sparring.arena.schedule import match_schedule
from sparring.arena.workers.pools import Serial
from sparring.core.contract import Seat
from sparring.envs.opponent import Opponent
from sparring.web.settings import Settings
from tests.web.helpers import serving

MAIN = """
import glob, json, sys

bid = sum(int(open(name).read()) for name in glob.glob("*/*.w"))
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        print('{"protocol": 1}')
    elif message["type"] == "view":
        print(json.dumps({"step": message["step"], "move": bid}))
"""
SCRIPT = """#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"
exec python -u -S \\
    main.py
"""


@pytest.fixture
def folder(write):
    """Its bid is in files that its code finds, but does not name."""
    write("my bot/run.sh", SCRIPT)
    write("my bot/main.py", MAIN)
    write("my bot/weights/a.w", "2")
    return Path("my bot")


def total(bot, workers=0, games=2):
    summary = sparring.match("bids", bot, "dice", games=games, options={"luck": 0}, workers=workers)
    assert not summary.faults
    return summary.bots[0].stats["total"]


@pytest.mark.parametrize(
    "name",
    ["my bot", "./my bot/", "my bot/run.sh", "cmd:my bot", "cmd:'my bot/'", "cmd:my bot/run.sh"],
)
def test_a_folder_is_started_in_itself_however_it_is_named(folder, name):
    assert total(name) == 8


def test_a_folder_plays_on_a_worker_from_within_itself(folder, monkeypatch):
    monkeypatch.chdir(folder)
    assert total(".", workers=1) == total("run.sh") == 8


@pytest.mark.parametrize(
    "content",
    [
        SCRIPT.replace("\n", "\r\n").encode(),
        codecs.BOM_UTF8 + b"exec python -u -S main.py",
        SCRIPT.replace("\n", "\r\n").encode("utf-16"),
    ],
)
def test_a_script_may_be_saved_on_windows(folder, content):
    (folder / "run.sh").write_bytes(content)
    assert total(folder) == 8


def test_a_machine_with_no_python_on_its_path_lends_ours(folder, monkeypatch):
    Path("bin").mkdir()
    for tool in "env", "bash", "dirname":
        Path("bin", tool).symlink_to(shutil.which(tool))
    monkeypatch.setenv("PATH", str(Path("bin").absolute()))
    assert total(folder) == 8


def test_a_folder_is_an_opponent_in_an_environment(folder):
    opponent = Opponent(sparring.load_game("bids"), "my bot")
    opponent.start(Seat(0, 2, 0))
    assert opponent.act({}) == 2
    opponent.close()


def test_a_folder_is_played_in_the_browser_under_its_name(folder, db):
    bots, options = [str(folder.absolute())], {"steps": "1", "luck": "0"}
    settings = Settings(db=db, countdown=0, game="turns", bots=bots, options=options, public=True)
    with serving(settings) as app, app.follow(app.start("turns", "my bot")) as tab:
        tab.phase("running")
        tab.send("command", 9)
        assert tab.phase("over")["outcome"]["stats"] == [{"total": 9}, {"total": 2}]


def test_a_built_in_bot_keeps_its_name_beside_a_folder(folder):
    folder.rename("dice")
    game = sparring.load_game("bids")
    assert [parse_bot(game, name).kind for name in ("dice", "dice/")] == ["built-in", "program"]


def test_the_files_of_a_folder(folder, write):
    unused = ["README.md", "runs.db", "run.log", ".git/HEAD", "__pycache__/x.pyc", "../rival.py"]
    for name in [*unused, "logic.py", *(f"games/{n}.json" for n in range(1001))]:
        write(folder / name, "")
    (folder / "weights/loop").symlink_to("..")
    found = parse_bot(sparring.load_game("bids"), folder).identity
    assert found.keys() == {"run.sh", "main.py", "logic.py", "weights/a.w"}


@pytest.mark.parametrize("file", ["run.sh", "main.py", "weights/a.w"])
def test_a_run_is_resumed_only_with_the_same_files(folder, db, file):
    total(folder, games=4)
    with sqlite3.connect(db) as raw:
        raw.executescript("DELETE FROM games WHERE number >= 2; UPDATE runs SET finished = 0")
    raw.close()
    before = (folder / file).read_text()
    (folder / file).write_text(before + "\n")
    with pytest.raises(sparring.SparringError, match=rf"has changed .*\({file}\)"):
        sparring.resume(1, workers=0)
    (folder / file).write_text(before)
    os.chdir("/")
    assert sparring.resume(1, workers=0).games == 4


def test_a_folder_travels_to_a_cluster(folder):
    class Elsewhere(Serial):
        is_local = False

    game = sparring.load_game("bids", {"luck": 0})
    runner = MatchRunner(game, parse_bots(game, [folder, "dice"]))
    fixture = match_schedule(game, 2).fixture(0, 0)
    with Elsewhere() as pool:
        Dispatcher(runner, pool).prepare([fixture])
        shutil.rmtree(folder)
        [((result, _), _)] = pool.map(runner.for_workers("run", "again"), [fixture])
    assert (result.faults, result.outcome.stats[0]["total"]) == ([], 8)


@pytest.mark.parametrize(
    ("bot", "said"),
    [
        ("my bot/weights", "my bot/weights is not a bot: it has no run.sh.$"),
        (".", "it has no run.sh. Did you mean my bot?"),
        ("my bot:depth=3", "takes no options"),
        ("cmd:bash 'my bot/run.sh'", "name that as the BOT: 'my bot/'"),
    ],
)
def test_a_wrong_name_is_explained(folder, write, bot, said):
    write("my bot/run.sh", "exec python -u -S main.py")
    with pytest.raises(sparring.SparringError, match=said):
        total(bot)


def test_a_folder_that_was_not_built_says_so(write):
    write("bot/run.sh", "exec ./agent")
    write("bot/build.sh", "cc -o agent main.c")
    with pytest.raises(sparring.SparringError, match=r"(?s)status 127.*agent.*build\.sh"):
        total("bot")
