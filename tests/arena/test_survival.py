"""Runs that are killed, shared, moved to a cluster or starved of disk."""

import contextlib
import json
import os
import random
import re
import resource
import signal
import socket
import sqlite3
import subprocess
import time
from pathlib import Path

import psutil
import pytest

import sparring
from sparring.arena.runs.store import Store

GAMES = 300
BOT = """
    import os, random, time
    from helper import LOWEST

    moves = 0

    def act(view):
        global moves
        moves += 1
        time.sleep(0.002 * (moves <= 75))
        while moves > 75 and os.path.exists(os.environ.get("GATE", "")):
            time.sleep(0.01)
        assert os.environ.get("PYTHONHASHSEED") != "6640"
        return random.randrange(LOWEST, 10)
"""


@pytest.fixture
def match(write):
    write("helper.py", "LOWEST = 1")
    return ["match", "bids", write("bot.py", BOT), "dice", "--games", GAMES, "--seed", 9, "--json"]


@pytest.fixture
def gate(tmp_path_factory, monkeypatch):
    """While this file exists, no process plays more than 25 games, so the run cannot end."""
    monkeypatch.setenv("GATE", str(path := tmp_path_factory.mktemp("gate") / "closed"))
    return path


@pytest.fixture
def equals_an_unbroken_run(write, stored, timeless, gate):
    def check(process):
        gate.unlink(missing_ok=True)
        output, errors = process.communicate(timeout=120)
        assert process.returncode == 0, errors
        write("helper.py", "LOWEST = 1")
        write("bot.py", BOT)
        unbroken = sparring.match("bids", "bot.py", "dice", games=GAMES, seed=9, workers=0)
        summary = json.loads(output)
        assert timeless(summary) == timeless(json.loads(json.dumps(unbroken.to_json())))
        assert stored(summary["run"]) == stored(unbroken.run)
        return True

    return check


def workers_of(pid):
    """Without their forks, which have the same command line."""
    parents = {}
    for child in psutil.Process(pid).children(recursive=True):
        with contextlib.suppress(psutil.NoSuchProcess):  # It may end while it is read.
            if "workers.worker" in str(child.cmdline()):
                parents[child] = child.ppid()
    return [child for child in parents if parents[child] not in {each.pid for each in parents}]


def test_kill_at_any_moment_then_resume(
    match, launch, wait_for, games_so_far, stored, equals_an_unbroken_run, gate
):
    gate.touch()
    rng, kept = random.Random(0), []
    process = launch(*match, "--workers", 2)
    for _ in range(4):
        wait_for(lambda: games_so_far() > len(kept))  # noqa: B023
        time.sleep(rng.uniform(0, 0.1))
        process.kill()
        process.wait()
        assert all(game in stored(1) for game in kept)
        kept = stored(1)
        process = launch("resume", 1, "--json", "--workers", rng.choice([1, 2]), cwd="/")
    assert len(kept) < GAMES
    assert equals_an_unbroken_run(process)


def test_resuming_fills_gaps_and_two_may_do_it_at_once(match, launch, db, equals_an_unbroken_run):
    assert launch(*match).wait() == 0
    with sqlite3.connect(db) as raw:
        raw.execute("DELETE FROM games WHERE number % 7 = 3 OR number > 250")
        raw.execute("UPDATE runs SET finished = 0")
    raw.close()
    first, second = (launch("resume", 1, "--json", "--workers", 1) for _ in range(2))
    assert first.wait() == second.wait() == 0
    assert equals_an_unbroken_run(first)
    assert equals_an_unbroken_run(second)


def test_a_killed_worker_changes_nothing_even_if_the_bot_was_edited(
    match, write, launch, wait_for, games_so_far, equals_an_unbroken_run, gate
):
    gate.touch()
    process = launch(*match, "--workers", 2)
    wait_for(games_so_far)
    write("helper.py", "LOWEST = 8  # Not for the run under way.")
    victims = workers_of(process.pid)
    assert len(victims) == 2
    for victim in victims:
        victim.kill()
    assert equals_an_unbroken_run(process)


def test_two_runs_write_to_one_new_store_at_once(match, launch, equals_an_unbroken_run):
    first, second = launch(*match, "--workers", 1), launch(*match, "--workers", 1)
    assert first.wait() == second.wait() == 0
    assert equals_an_unbroken_run(first)
    assert equals_an_unbroken_run(second)


def test_a_full_disk_stops_the_run_and_damages_nothing(
    match, launch, games_so_far, equals_an_unbroken_run
):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (120_000, 120_000))

    process = launch(*match, preexec_fn=little_room)
    _, errors = process.communicate()
    assert process.returncode == 1
    assert re.fullmatch(r"Error: .* Is the disk full\? .*\n.*sparring resume 1\n", errors)
    assert 0 < games_so_far() < GAMES
    assert equals_an_unbroken_run(launch("resume", 1, "--json"))


def reopen(db):
    with sqlite3.connect(db) as raw:
        raw.execute("UPDATE runs SET finished = 0")
    raw.close()


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        ("bot.py", r"bot bot.py has changed since it began \(bot.py\)"),
        ("helper.py", r"bot bot.py has changed since it began \(helper.py\)"),
        ("a.skill", r"bot a.skill has changed since it began \(a.skill\)"),
        ("maps.txt", "its maps have changed"),
    ],
)
def test_resuming_after_a_change_is_refused_by_name(match, write, db, file, cause):
    options = {"maps": write("maps.txt", "")}
    sparring.match("bids", "bot.py", write("a.skill", "1"), games=2, options=options, workers=0)
    reopen(db)
    Path(file).write_text(Path(file).read_text() + "\n")
    with pytest.raises(sparring.SparringError, match=cause):
        sparring.resume(1, workers=0)


def test_resuming_needs_the_same_rules_and_bots_that_can_be_found(db, monkeypatch):
    sparring.match("bids", lambda view: 1, "dice", games=2, workers=0)
    reopen(db)
    with pytest.raises(sparring.SparringError, match="<lambda> was a Python object"):
        sparring.resume(1)
    monkeypatch.setattr("toy_games.Bids.rules_version", 2)
    with pytest.raises(sparring.SparringError, match="rules of bids have changed"):
        sparring.resume(1)


def another_database(path):
    sqlite3.connect(path).execute("CREATE TABLE runs (mine)").connection.close()


def newer_store(path):
    with Store(path):
        pass
    sqlite3.connect(path).execute("PRAGMA user_version = 3").connection.close()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda path: path.write_text("x"), "not a Sparring store"),
        (lambda path: path.write_text("my thesis\n" * 999), "not a Sparring store"),
        (another_database, "not a Sparring store"),
        (newer_store, "version 3; upgrade"),
    ],
)
def test_a_file_that_is_not_our_store_is_left_alone(cli, db, make, message):
    make(db)
    before = db.read_bytes()
    for command in (["match", "bids", "dice", "dice"], ["runs"]):
        result = cli(*command)
        assert (result.exit_code, message in result.stderr) == (1, True)
    assert db.read_bytes() == before
    assert list(db.parent.iterdir()) == [db]


def test_a_cluster_plays_the_same_run_and_survives_a_killed_worker(
    match, gate, launch, wait_for, games_so_far, all_gone, equals_an_unbroken_run, tmp_path_factory
):
    elsewhere = {"cwd": tmp_path_factory.mktemp("dask"), "stderr": subprocess.DEVNULL}
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    file = Path("scheduler.json").absolute()
    launch("scheduler", *local, "--port", 0, "--scheduler-file", file, module="dask", **elsewhere)
    address = json.loads(wait_for(lambda: file.exists() and file.read_text()))["address"]
    one = ["worker", address, *local, "--nthreads", 1, "--no-nanny"]
    elsewhere["env"] = {**os.environ, "PYTHONHASHSEED": "6640"}  # As Dask's nanny sets it.
    doomed = launch(*one, module="dask", **elsewhere)
    gate.touch()
    process = launch(*match, "--cluster", address)
    wait_for(games_so_far)

    orphans = [worker.pid for worker in workers_of(doomed.pid)]
    assert orphans
    assert not workers_of(process.pid)
    os.kill(doomed.pid, signal.SIGKILL)
    assert games_so_far() < GAMES
    Path("bot.py").unlink()  # The next worker has only what is sent to it.
    Path("helper.py").unlink()
    gate.unlink()
    survivor = launch(*one, module="dask", **elsewhere)
    process.wait(120)
    assert equals_an_unbroken_run(process)
    all_gone(orphans)
    assert not workers_of(survivor.pid)


def test_a_cluster_that_is_not_there(cli, monkeypatch):
    monkeypatch.setattr("sparring.arena.workers.cluster._CONNECT_SECONDS", 0.2)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{ours.getsockname()[1]}"
        result = cli("match", "bids", "dice", "dice", "--cluster", address)
    assert result.exit_code == 1
    assert f"Cannot reach a Dask scheduler at {address}" in result.stderr
