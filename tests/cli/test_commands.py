import base64
import csv
import io
import json
import re
import sqlite3
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest

from sparring.core.records import Record

MATCH = "match", "bids", "dice:skill=2", "dice", "--workers", 0, "--seed", 1


def test_a_match_prints_its_results_and_the_elo_interval(cli):
    result = cli("match", "bids", "dice:skill=9", "dice", "--set", "steps=30", "--workers", 1)
    assert result.exit_code == 0
    assert re.search(r"dice:skill=9 +100 +0 +0 +0 +100.0%", result.stdout)
    assert re.search(r"against dice: \+\d+ Elo \(95% interval \+\d+ to \+\d+\)", result.stdout)


def test_the_json_keys_that_scripts_rely_on(cli):
    summary = json.loads(cli(*MATCH, "--games", 10, "--json").stdout)
    fixed = {"run": 1, "game": "bids", "games": 10, "seed": 1, "mean_length": 4, "version": 1}
    assert fixed.items() <= summary.items()
    assert [bot["name"] for bot in summary["bots"]] == ["dice:skill=2", "dice"]
    keys = {"name", "wins", "draws", "losses", "faults", "score", "ms_per_move", "stats"}
    assert keys <= summary["bots"][0].keys()
    assert json.loads(cli("resume", 1, "--json").stdout) == summary


def test_an_sprt_says_which_elo_it_means(cli):
    assert "SPRT -5,40 (logistic Elo): H1 accepted" in cli(*MATCH, "--sprt", "-5,40").stdout
    assert (
        "(normalized Elo): H1" in cli(*MATCH, "--sprt", "0,40", "--sprt-model", "normalized").stdout
    )


def test_a_tournament_prints_ratings_and_the_cross_table(cli):
    bots = "dice", "dice:skill=9", "dice:skill=3"
    output = cli(
        "tournament", "bids", *bots, "--anchor", "dice", "--seed", 1, "--workers", 0
    ).stdout
    assert re.search(
        r"with dice at 0\n.*\ndice:skill=9 +\+\d+ .*\ndice:skill=3 .*\ndice +0", output
    )
    assert re.search(r"\n3 dice +[\d.]+% +[\d.]+% *\n", output)


def test_maps_is_short_for_an_option(cli, write):
    summary = cli(*MATCH, "--maps", write("m.txt", "x" * 500), "--games", 2, "--json").stdout
    assert json.loads(summary)["bots"][0]["stats"]["total"] > 500


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("match genrals a b", 2, "Did you mean 'generals'?"),
        ("match bids dise dice", 2, "Did you mean 'dice'?"),
        ("match bids cdm:node dice", 2, "Did you mean 'cmd'?"),
        ("match bids dice:skil=1 dice", 2, "Did you mean 'skill'?"),
        ("match bids dice:skill=11 dice", 2, "skill=11"),
        ("match bids dice:3 dice", 2, "Expected KEY=VALUE"),
        ("match bids dice dice --set step=1", 2, "Did you mean 'steps'?"),
        ("match bids dice dice --set steps", 2, "Expected KEY=VALUE"),
        ("match bids dice", 2, "2 to 6 players, not 1"),
        ("match bids dice dice dice dice dice dice dice", 2, "play a tournament"),
        ("match bids dice dice --games 0", 2, "at least 1"),
        ("match bids dice dice --workers -1", 2, "workers cannot be -1"),
        ("match bids dice dice --move-time nan", 2, "positive number of seconds"),
        ("check bids dice --move-time -1", 2, "positive number of seconds"),
        ("match bids dice dice --sprt 10", 2, "two Elo bounds"),
        ("match bids dice dice --sprt 10,0", 2, "ELO0 below ELO1"),
        ("match bids dice dice dice --sprt 0,10", 2, "compares two bots"),
        ("match bids dice cmd:", 2, "needs a command"),
        ("match bids dice cmd:'", 2, "No closing quotation"),
        ("match bids dice mine", 2, "Name a Python file with its .py"),
        ("match bids dice mine.py --workers 0", 2, "no class with an `act` method"),
        ("match bids dice missing.py", 1, "missing.py: No such file"),
        ("match bids dice ~no-such-user/bot.py", 1, "bot.py: No such file"),
        ("match ~no-such-user/game.py dice dice", 1, "game.py: No such file"),
        ("match bids dice dice --db .", 1, "is a folder"),
        ("match bids dice dice --db mine.py/runs.db", 1, "Cannot use"),
        ("tournament bids dice", 2, "at least two bots"),
        ("tournament bids dice dice --players 3", 2, "at least 3 bots"),
        ("tournament bids dice dice --anchor dise", 2, "Did you mean 'dice'?"),
        ("resume 7", 2, "no run 7"),
        ("report 99999999999999999999", 2, "no run"),
        ("export 1 -o games.xlsx", 2, "--format"),
        ("bots bds", 2, "Did you mean 'bids'?"),
        ("new bids mine.py", 1, "already exists"),
        ("new bids bot.js", 2, "ends in .py"),
        ("new bids nowhere/bot.py", 1, "Cannot write"),
        ("new bids ~no-such-user/bot.py", 1, "there is no folder ~no-such-user"),
        ("league bids ~no-such-user", 2, "A league is a folder"),
        ("connect4 solve --file ~no-such-user/games.txt", 1, "games.txt: No such file"),
    ],
)
def test_bad_input_gets_a_clear_error(cli, write, command, status, message):
    write("mine.py", "X = 1")
    result = cli(*command.split())
    assert (result.exit_code, result.stdout) == (status, "")
    assert message in result.stderr
    assert Path("mine.py").read_text() == "X = 1"


def test_a_name_that_looks_numbered_stays_apart_from_the_namesakes(cli):
    done = cli("tournament", "bids", "dice#2=dice", "dice", "dice", "--workers", 0, "--json")
    assert {bot["name"] for bot in json.loads(done.stdout)["bots"]} == {"dice", "dice#2", "dice#3"}


def test_runs_lists_what_is_stored(cli, db):
    assert "No runs" in cli("runs").stderr
    assert not db.exists()
    cli(*MATCH, "--games", 4)
    assert re.search(r"1 .* bids match +4 +finished +dice:skill=2, dice", cli("runs").stdout)
    assert json.loads(cli("runs", "--json").stdout)["bots"] == ["dice:skill=2", "dice"]


def test_bots_lists_bots_and_options(cli):
    output = cli("bots", "bids").stdout
    assert "dice: Rolls a digit" in output
    assert re.search(r"skill=0 +Added to each roll", output)
    assert re.search(r"--set steps=4 +How many digits", output)


@pytest.mark.parametrize("game", ["turns", "solo", "generals"])
def test_a_new_bot_passes_its_check(cli, db, game):
    assert cli("new", game, "first.py").exit_code == 0
    result = cli("check", game, "first.py", "--games", 2)
    assert (result.exit_code, re.findall(r"(?m)^\w+", result.stdout)) == (0, ["ok"] * 3)
    assert not db.exists()


def test_check_names_the_step_that_fails(cli, write):
    write("bot.py", "def act(view):\n    return [1, 2][view['seat'] * view['step']]")
    result = cli("check", "bids", "bot.py")
    assert result.exit_code == 1
    assert "FAILED game 2, seat 1, at step 2 (raised): IndexError" in result.stdout
    assert "return [1, 2]" in result.stdout
    assert (
        "FAILED Bot cmd:false cannot start: in the handshake"
        in cli("check", "bids", "cmd:false").stdout
    )


def test_exports_hold_every_game(cli, db):
    wins = json.loads(cli(*MATCH, "--games", 12, "--json").stdout)["bots"][0]["wins"]
    rows = list(csv.DictReader(io.StringIO(cli("export", 1).stdout)))
    assert [row["game"] for row in rows] == [str(n) for n in range(1, 13)]
    won = [row[f"bot_{seat}"] for row in rows for seat in (0, 1) if row[f"score_{seat}"] == "1.0"]
    assert won.count("dice:skill=2") == wins

    cli("export", 1, "-o", "games.JSONL")
    lines = [json.loads(line) for line in Path("games.JSONL").read_text().splitlines()]
    assert [line["scores"][0] for line in lines] == [float(row["score_0"]) for row in rows]
    cli("export", 1, "-o", "games")
    record = Record.from_json(Path("games/run-1-game-12.json").read_bytes())
    assert record.steps == lines[-1]["record"]["steps"]

    assert "is an input" in cli("export", 1, "--format", "csv", "-o", db).stderr
    assert "is an input" in cli("report", 1, "-o", db).stderr


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text, self.plots = set(), "", []
        self.feed(Path(path).read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        for name, value in attributes:
            if name in ("src", "href"):
                svg = base64.b64decode(
                    value.removeprefix("data:image/svg+xml;base64,"), validate=True
                )
                self.plots.append("".join(ElementTree.fromstring(svg).itertext()))

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize(
    ("command", "heading"),
    [
        ("match bids dice dice:skill=1 --games 1", "Cross table"),
        ("match solo dice --games 1", "Means on the same seeds"),
        ("tournament solo dice dice:skill=1", "Means on the same seeds"),
    ],
)
def test_a_report_is_one_file_with_its_plots(cli, command, heading):
    cli(*command.split(), "--workers", 0)
    assert cli("report", 1).stdout == "run-1.html\n"
    page = Page("run-1.html")
    assert len(page.plots) == 4
    assert heading in page.text


def test_an_unfinished_run_is_reported_as_such(cli, db):
    cli(*MATCH)
    with sqlite3.connect(db) as raw:
        raw.executescript("UPDATE runs SET finished = 0; DELETE FROM games WHERE number % 9 = 4")
    raw.close()
    assert "89/100" in cli("runs").stdout
    cli("report", 1)
    assert re.search(r"(?s)89 games.*not finished", Page("run-1.html").text)


def test_names_stay_text_everywhere(cli, write):
    names = ["<script>.py", "=1+1.py", "[bold]:smile:$x^$.py", "_\x1b[2J.py", "蛇.py"]
    shown = [name.replace("\x1b", "\\x1b") for name in names]
    for name in names:
        write(
            name, "def act(v):\n    assert v['seat'] or v['step'] < 3, '<b>\\x1b[31m'\n    return 1"
        )
    result = cli("match", "bids", *names, "--games", 5, "--workers", 0)
    cli("report", 1)
    page = Page("run-1.html")
    for text in (result.stdout, result.stderr, cli("runs").stdout, page.text, *page.plots[:2]):
        assert all(name in text for name in shown)
        assert "\x1b" not in text
    assert "<b>" in page.text
    assert not page.tags & {"script", "b"}

    rows = csv.DictReader(io.StringIO(cli("export", 1).stdout_bytes.decode("utf-8-sig")))
    assert [row["bot_0"] for row in rows] == [shown[0], "'=1+1.py", *shown[2:]]
