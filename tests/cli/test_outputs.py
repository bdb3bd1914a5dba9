"""Every command that writes keeps to one rule."""

import json
import os
import re
import sqlite3
from pathlib import Path

import numpy as np
import pytest

from sparring.games.generals.learn.datasets.dataset import Dataset
from sparring.games.generals.replays import Replay, write
from sparring.games.generals.scenario import Scenario

MATCH = "match bids dice dice:skill=2 --games 4 --seed 1 --workers 0"
BOOK = "connect4 book --set height=4 --plies 1 --table 16 --workers 0"
EVOLVE = "snake evolve out --generations 1 --boards 4x4:1 --held-out 4x4:1 --workers 0"
TUNE = "generals tune rusher --against random --population 4 --pairs 1 --generations 1 --workers 0"
TUNE += " --set max_turns=20"

# A command, the file that it writes, and what makes it other work.
WRITERS = [
    ("report 1 -o out.html", "out.html", "--db twin.db"),
    ("export 1 -o out.csv", "out.csv", "--db twin.db"),
    ("export 1 -o out.jsonl", "out.jsonl", "--db twin.db"),
    ("export 1 -o out", "out/run-1-game-4.json", "--db other.db"),
    ("new turns out.py", "out.py", None),
    (f"{BOOK} --set width=4 -o out.book", "out.book", "--set width=5"),
    (
        f"{BOOK.replace('--plies', '--self-play')} --set width=4 -o out.memo",
        "out.memo",
        "--set width=5",
    ),
    (f"{EVOLVE} --seed 1", "out/checkpoint.json", "--seed 2"),
    (f"{EVOLVE} --seed 1", "out/champion.json", None),
    (f"{TUNE} --state out.json", "out.json", "--sigma 0.5"),
    ("generals replay a.gior --out out.gioreplay", "out.gioreplay", None),
    ("generals replay a.gior --format gior --out out", "out/a.gior", None),
    ("generals replay a.gior --every 99 --out out.gif", "out.gif", "--player 0"),
    ("generals dataset a.gior --out out.data", "out.data", "b.gior"),
    ("generals audit a.data --sample 0 --out out.png", "out.png", "--sample 1"),
]


@pytest.fixture
def run(cli):
    """Runs a line, once what it reads is there."""

    def run(line):
        return cli(*line.split())

    for more in "", "--db twin.db", "--db other.db --seed 2":
        assert run(f"{MATCH} {more}").exit_code == 0
    for width, name in enumerate("ab", 4):
        scenario = Scenario(width=width, height=4, generals=(0, 15))
        moves = np.array([[0, 0, 1, 0, 6], [0, 0, width, 0, 12]])
        game = Replay(scenario=scenario, names=["x", "y"], moves=moves, afks=[[1, 20]], id=name)
        write(game, f"{name}.gior")
    return run


def prepared(run, line):
    if "audit" in line:
        assert run("generals dataset a.gior --out a.data").exit_code == 0
    return line


@pytest.mark.parametrize(("line", "name", "other"), WRITERS)
def test_only_the_same_work_is_replaced_without_force(run, line, name, other):
    path = Path(name)
    path.parent.mkdir(exist_ok=True)
    path.write_text("my notes\n")
    refused = run(prepared(run, line))
    assert (refused.exit_code > 0, path.read_text()) == (True, "my notes\n")
    assert name in refused.stderr
    assert "--force" in refused.stderr

    assert run(f"{line} --force").exit_code == 0
    assert path.read_bytes() != b"my notes\n"
    assert run(line).exit_code == 0

    if other:
        ours = path.read_bytes()
        assert "--force" in run(f"{line} {other}").stderr
        assert path.read_bytes() == ours
        assert run(f"{line} {other} --force").exit_code == 0
        assert path.read_bytes() != ours


@pytest.mark.parametrize(
    ("line", "start"),
    [
        ("report 1 -o -", b"<!doctype html>"),
        ("export 1 -o -", b'"run","game"'),
        ("export 1 --format jsonl -o -", b'{"version"'),
        ("new turns -", b'"""A bot'),
        (f"{BOOK} --set width=4 -o -", b"sparring-c4"),
        (f"{TUNE} --state -", b'{"format"'),
        ("generals replay a.gior --format gioreplay --out -", b'{"version"'),
        ("generals replay a.gior --every 99 --format gif --out -", b"GIF89a"),
        ("generals dataset a.gior --out -", b"PK"),
        ("generals audit a.data --sample 0 --out -", b"\x89PNG"),
    ],
)
def test_a_dash_is_standard_output_and_holds_nothing_else(run, line, start):
    shown = run(prepared(run, line)).stdout_bytes
    assert shown.lstrip().startswith(start)
    assert not Path("-").exists()
    if "tune" in line:
        assert len(json.loads(shown)["generations"]) == 1
        return
    name = {"new": "out.py", "generals replay": f"out.{line.split()[-3]}"}
    name = next((own for begins, own in name.items() if line.startswith(begins)), "out.csv")
    assert run(line.removesuffix("-") + name).exit_code == 0
    if "dataset" in line:  # A zip file holds the time.
        Path("shown").write_bytes(shown)
        assert Dataset("shown").summary() == Dataset(name).summary()
    else:
        assert shown == Path(name).read_bytes()


@pytest.mark.parametrize(
    "line",
    [
        "export 1 --format replays -o -",
        "snake evolve -",
        "generals download x --server local --out -",
    ],
)
def test_a_folder_cannot_be_standard_output(run, line):
    result = run(line)
    assert (result.exit_code, "is a folder" in result.stderr, Path("-").exists()) == (
        2,
        True,
        False,
    )


def test_standard_output_by_its_name_is_not_replaced(run, launch):
    Path("log").write_text("before\n")
    with Path("log").open("a") as log:
        assert launch("export", 1, "-o", "/dev/stdout", stdout=log).wait(60) == 0
    assert Path("log").read_text() == "before\n" + run("export 1").stdout


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("report 1 --db other.db -o alias", "other.db"),
        ("export 1 --db other.db --format csv -o alias", "other.db"),
        ("generals dataset a.gior --db other.db --out alias", "other.db"),
        ("generals dataset . --out alias", "a.gior"),
        ("generals replay a.gior --format gior --out .", "a.gior"),
        ("generals mine-puzzles a.gior --out alias", "a.gior"),
        ("generals train-planner a.gior --out alias", "a.gior"),
        ("generals audit a.data --sample 0 --out alias", "a.data"),
        (f"{TUNE} --maps a.gior --state alias", "a.gior"),
    ],
)
def test_an_input_is_never_replaced(run, line, name):
    prepared(run, line)
    os.link(name, "alias")
    before = Path(name).read_bytes()
    assert "is an input" in run(f"{line} --force").stderr
    assert Path(name).read_bytes() == before


@pytest.mark.parametrize(
    "line",
    ["mine-puzzles a.gior --out notes", "train-planner a.gior --out notes", "train-judge notes"],
)
def test_long_work_is_refused_before_it_begins(run, write, line):
    write("notes", "mine")
    result = run(f"generals {line}")
    assert re.fullmatch(r"Error: .*notes.*--force.\n", result.stderr)
    assert Path("notes").read_text() == "mine"


@pytest.mark.parametrize("line", [line for line, _, _ in WRITERS[:4]])
def test_the_output_of_a_run_that_has_grown_is_replaced(run, db, line):
    with sqlite3.connect(db) as raw:
        raw.executescript("UPDATE runs SET finished = 0; DELETE FROM games WHERE number % 2 = 0")
    raw.close()
    for each in f"{line} --details", "resume 1 --workers 0", line:
        assert run(each).exit_code == 0


def test_an_export_with_notes_added_is_kept(run):
    run("export 1 -o out.csv")
    Path("out.csv").write_text(Path("out.csv").read_text() + "checked\n")
    assert "--force" in run("export 1 -o out.csv").stderr


def test_a_report_with_no_mark_is_known_by_what_it_says(run):
    run("report 1")
    page = Path("run-1.html")
    page.write_bytes(re.sub(rb'<meta name="sparring-run".*', b"", page.read_bytes()))
    assert "--force" in run("report 1 --db other.db").stderr
    assert run("report 1").exit_code == 0


def test_a_champion_with_no_checkpoint_is_kept(run):
    run(EVOLVE)
    Path("out/checkpoint.json").unlink()
    before = Path("out/champion.json").read_bytes()
    assert "champion.json already exists" in run(EVOLVE).stderr
    assert Path("out/champion.json").read_bytes() == before
    assert not Path("out/checkpoint.json").exists()


@pytest.mark.parametrize("words", ["report 1 -o -", "export 1 --format jsonl", "export 1"])
def test_what_is_published_has_no_source_and_no_folder(cli, write, tmp_path, words):
    source = "def act(view):\n    return open(__file__ + '.weights').read(SECRET_LINE)"
    bots = [tmp_path / write(f"Ann Lee/{age}/bot.py", source) for age in ("new", "old")]
    cli("match", "bids", *bots, "--games", 2, "--workers", 1)
    public, whole = cli(*words.split()).stdout, cli(*words.split(), "--details").stdout
    assert "…/new/bot.py" in public
    assert "…/old/bot.py" in public
    assert str(tmp_path) in whole
    for private in tmp_path.name, "Lee", "SECRET_LINE", "Traceback":
        assert private not in public
    if words != "export 1":
        assert "FileNotFoundError" in public
        assert "…/bot.py.weights" in public
        assert "SECRET_LINE" in whole
