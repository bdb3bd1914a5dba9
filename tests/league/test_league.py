import json
import re
import shutil
import signal
import sys
from collections import Counter
from pathlib import Path

import psutil
import pytest

import sparring
from sparring.arena.bots import packed_process
from sparring.arena.runs.store import Store

NIM = Path(__file__).parents[2] / "examples/nim/sparring_nim.py"
NO_LUCK = {"luck": 0}


def table(standings):
    return [(row.name, row.version, row.games) for row in standings.rows]


def test_week_after_week(play, enter, write, cli, results, db):
    enter(ann=9, bob=5, cat=1)
    first = play("bids")
    assert (first.played, table(first)) == (12, [("ann", 1, 8), ("bob", 1, 8), ("cat", 1, 8)])
    assert first.rows[0].rating.low < first.rows[0].rating.value
    assert sum(row.rating.value for row in first.rows) == pytest.approx(0, abs=1e-6)

    enter(ann=9)
    write("class/__pycache__/ann.pyc", "")
    again = json.loads(cli("league", "bids", "class/", "--games", 4, "--trusted", "--json").stdout)
    assert again["played"] == 0
    wanted = {"name": "ann", "version": 1, "elo": first.rows[0].rating.value, "games": 8}
    assert again["standings"][0].items() >= {**wanted, "error": None}.items()

    enter(cat=7)
    third = play("bids")
    assert (third.played, table(third)) == (8, [("ann", 1, 8), ("cat", 2, 8), ("bob", 1, 8)])
    assert all(3 in result.bots for result in results()[12:])
    old, new = third.rows[1].history
    assert (old.version, old.games, new.version) == (1, 8, 2)
    assert old.rating.value < third.rows[2].rating.value < new.rating.value

    Path("class/bob.py").unlink()
    fourth = play("bids", games=6)
    assert (fourth.played, table(fourth)) == (2, [("ann", 1, 6), ("cat", 2, 6)])

    with Store(db) as store:
        assert store.run(1).plan.names == ["ann", "bob (v1)", "cat (v1)", "cat"]
        for result, record in store.games(1):
            *_, end = record.replay(sparring.load_game("bids"))
            assert end.outcome == result.outcome
    assert (
        cli("league", "bids", "class", "--trusted", "--games", 1, "--versions", "v").exit_code == 0
    )
    kept = {path.as_posix(): path.read_text()[-1] for path in Path("v/cat").rglob("*.py")}
    assert kept == {"v/cat/v1/cat.py": "1", "v/cat/v2/cat.py": "7"}
    for words in ("runs", "resume 1", "export 1", "review 1 --bot cat --workers 0"):
        assert "cat" in cli(*words.split()).stdout


def test_other_rules_or_options_are_another_season(play, write, capsys):
    game = write("nim.py", NIM.read_text())
    for name in ("ann", "bob"):
        write(f"class/{name}.py", "def act(view): return view.index(max(view)), 1")
    assert play(game, options={"heaps": 4}).season == 1
    assert (play(game).played, capsys.readouterr().err) == (0, "")
    second = play(game, options={"heaps": "3"})
    assert (second.season, second.played, second.games, second.rows[0].version) == (2, 4, 4, 1)
    assert "new season begins, number 2: the option heaps is 3, not 4" in capsys.readouterr().err
    assert play(game).played == 0
    assert "Back to season 1" in capsys.readouterr().err
    write(game, NIM.read_text().replace("rules_version = 1", "rules_version = 2"))
    assert play(game).played == 4
    assert "number 3: the rules version is 2, not 1" in capsys.readouterr().err


def test_broken_entrants_are_listed_and_the_rest_play(play, enter, write, results, monkeypatch):
    monkeypatch.setattr(packed_process, "SETTLING", 1.5)
    enter(ann=9, bob=5, cheat=10, hangs="__import__('time').sleep(60)", typo="(")
    write("class/helper.py", "WEIGHTS = 1, 2")
    write("class/lacks.py", "import needed\ndef act(view): return 7")
    write("class/needed/readme.md", "")
    write("class/quits/run.sh", "echo oh no >&2; exit 3")
    first = play("bids", games=10, move_time=0.1, options=NO_LUCK)
    assert table(first)[:2] == [("ann", 1, 10), ("bob", 1, 10)]
    errors = {row["name"]: row["error"] for row in first.to_json()["standings"][2:]}
    assert all(row["elo"] is None for row in first.to_json()["standings"][2:])
    for name, reason in {
        "cheat": r"Retired: It faulted in 4 games in a row.*illegal.*10 is not a digit",
        "hangs": r"Retired: .*timeout",
        "typo": r"Cannot start: SyntaxError",
        "helper": r"Cannot start: helper.py has no class with an `act` method",
        "lacks": r"Cannot start: ModuleNotFoundError",
        "needed": r"Refused: It has no bot.py",
        "quits": r"Cannot start: In the handshake it exited with status 3",
    }.items():
        assert re.match(reason, errors.pop(name))
    assert not errors
    assert Counter(bot for each in results() for bot in each.bots)[2] == 4

    for name in ("hangs", "helper", "lacks"):
        Path(f"class/{name}.py").unlink()
    shutil.rmtree("class/quits")
    assert play("bids", games=10, move_time=0.1, options=NO_LUCK).played == 0
    assert play("bids", games=10, move_time=0.1, options=NO_LUCK, retry=True).played == 4
    enter(cheat=7)
    mended = play("bids", games=10, move_time=0.1, options=NO_LUCK)
    assert (mended.played, table(mended)[1]) == (20, ("cheat", 2, 20))


def test_anchors_and_a_namesake(play, enter):
    enter(random=9)
    standings = play("bids", anchors=["random", "strong=dice:skill=3"], games=10)
    assert [row.name for row in standings.rows] == ["random", "strong", "random (anchor)"]
    assert (standings.anchor, standings.rows[2].rating.value) == ("random (anchor)", 0)
    Path("class/random.py").unlink()
    alone = play("bids", anchors=["random", "strong=dice:skill=3"], games=10)
    assert (alone.played, table(alone)) == (0, [("strong", 1, 10), ("random", 1, 10)])


@pytest.mark.parametrize(
    ("game", "settings", "seats"),
    [
        ("turns", {"players": 3}, 3),
        ("bids", {"players": 4, "options": {"teams": True}}, 4),
        ("solo", {}, 1),
    ],
)
def test_other_kinds_of_game(play, enter, results, game, settings, seats):
    enter(ann=0, bob=3, cat=6, dan=9)
    standings = play(game, **settings)
    assert [row.name for row in standings.rows] == ["dan", "cat", "bob", "ann"]
    assert {len(each.bots) for each in results()} == {seats}
    best = standings.to_json()["standings"][0]
    if seats == 1:
        assert (best["games"], best["elo"], best["mean"]) == (4, None, pytest.approx(39, abs=3))
    if seats == 4:
        assert all(a == b != c == d for a, b, c, d in (each.bots for each in results()))
    assert play(game, **settings).played == 0


def test_no_two_games_share_a_map_and_no_shown_seed_gives_one(play, enter, db):
    enter(ann=1, bob=2)
    play("bids", games=6, options={"luck": 10**9})
    with Store(db) as store:
        plan, maps = store.run(1).plan, [record.position["luck"] for _, record in store.games(1)]
    assert len({luck for both in maps for luck in both}) == 12
    guessed = plan.load_game().setup(plan.schedule.fixture(plan.seed, 0).map_seed, 2)
    assert guessed["luck"] != maps[0]


def test_what_is_published_and_what_each_author_gets(cli, write):
    write("class/<b>.py", "def act(view): return view.index(max(view)), max(view)")
    write("class/=1+1.py", "def act(view): return view.index(max(view)), 1")
    write("class/crash.py", "def act(view): raise ValueError('secret of crash ' + __file__)")
    write("class/typo.py", "secret of typo")
    words = "league", NIM, "class", "--games", 4, "--trusted", "--workers", 0, "--html", "a.html"
    words += "--set", "heaps=2", "--set", "largest=3"
    assert cli(*words, "--reports", "reports", "--anchor", "perfect").exit_code == 0
    page = Path("a.html").read_text()
    assert "&lt;b&gt;" in page
    assert all(
        part in page for part in ("Cross table", "History", "Games to watch", "95% interval")
    )
    for private in ("<b><", "<b>.", "secret", "Traceback", ".py", str(Path.cwd()), str(NIM.parent)):
        assert private not in page.replace("frames.py", "")
    reports = {path.stem: path.read_text() for path in Path("reports").iterdir()}
    assert reports.keys() == {"<b>", "=1+1", "crash", "typo"}
    for name in ("crash", "typo"):
        assert [own for own in reports if f"secret of {name}" in reports[own]] == [name]
    assert "Why it lost" in reports["=1+1"]
    assert "'=1+1" in cli("export", 1).stdout

    assert cli(*words, "--show", 2).exit_code == 0
    assert re.findall(r"\(game (\d+)\)", Path("a.html").read_text()) == ["2"]
    write("a.html", "mine")
    assert "already exists" in cli(*words).stderr
    assert Path("a.html").read_text() == "mine"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("bids nowhere", "A league is a folder"),
        ("bids class --games 0", "at least 1"),
        ("bids class --move-time 0", "positive number"),
        ("bids class --players 9", "for 2 to 6 players"),
        ("bids class --limit ram=1", "Unknown limit"),
        ("bids class --limit memory=1G", "whole number of MB"),
        ("bids class --anchor dcie", "Did you mean 'dice'"),
        ("bids class --reports class/out", "among the entrants"),
        ("bids class --html class/ann.py --force", "part of an entrant"),
        ("class/ann.py class", "out of the league's folder"),
    ],
)
def test_a_wrong_call(cli, enter, words, message):
    enter(ann=1)
    done = cli("league", *words.split())
    assert (done.exit_code, message in done.stderr) == (2, True), done.stderr


def test_the_folder_leaves_the_import_path(play, write):
    write("class/.keep", "")
    sys.path.insert(0, str(Path("class").resolve()))
    assert "An entrant is a NAME.py" in str(play("bids"))
    assert str(Path("class").resolve()) not in sys.path


def test_a_kill_and_then_two_calls_at_once(
    sandbox, launch, write, results, wait_for, all_gone, play
):
    for name in ("ann", "bob", "cat"):
        write(f"class/{name}.py", "import time\ndef act(view): return time.sleep(0.005) or 1")
    words = "league", "bids", "class", "--games", 20, "--workers", 1, "--json"
    killed = launch(*words)
    wait_for(lambda: len(results()) >= 5)
    family = [each.pid for each in psutil.Process(killed.pid).children(recursive=True)]
    killed.kill()
    killed.wait()
    all_gone(family)
    kept = results()
    assert len(kept) < 60
    outputs = [json.loads(each.communicate()[0]) for each in (launch(*words), launch(*words))]
    assert sorted(each["played"] for each in outputs) == [0, 60 - len(kept)]
    assert results()[: len(kept)] == kept
    assert set(Counter(each.bots for each in results()).values()) == {10}


def test_watching(launch, enter):
    enter(ann=9, bob=1)
    words = "--games", 2, "--workers", 0, "--trusted", "--json", "--html", "class/index.html"
    process = launch("league", "bids", "class", "--watch", *words)
    assert json.loads(process.stdout.readline())["played"] == 2
    enter(newcomer=5)
    later = json.loads(process.stdout.readline())
    assert (later["played"], later["standings"][1]["name"]) == (4, "newcomer")
    assert "newcomer" in Path("class/index.html").read_text()
    process.send_signal(signal.SIGINT)
    assert (process.communicate()[0], process.returncode) == ("", 130)


def test_a_bot_can_be_given_a_name(cli, write):
    write("lr=1.py", "def act(view): return 9")
    bots = "Old hand=dice:skill=1", "lr=1.py", "<b> = lr=1.py"
    words = "--games", 2, "--workers", 0, "--anchor", "Old hand", "--json"
    summary = json.loads(cli("tournament", "bids", *bots, *words).stdout)
    assert [bot["name"] for bot in summary["bots"]] == ["Old hand", "lr=1.py", "<b>"]
    assert summary["anchor"] == "Old hand"
