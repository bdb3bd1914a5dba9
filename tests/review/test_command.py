"""The command, for games that are not ours."""

import json
import os
import pty
import re
import shutil
import urllib.request
from pathlib import Path

import pytest

import sparring
from sparring.arena.runs.recorder import Recorder
from sparring.arena.runs.store import Store
from tests.review.conftest import play

REVIEWER = """

class Greed(sparring.Reviewer):
    causes = {"greed": "It took 2."}

    def explain(self, record, seat):
        moves = list(self.decisions(record, seat))
        if seat == 0:
            return None
        return sparring.Explanation(
            "greed",
            STEP,
            "A [red]sentence\\x1b.",
            [3],
            [sparring.TurningPoint(step, f"At {view['total']}.") for step, view, _ in moves[::-1]],
            curves={"Total": {"bot": {step: view["total"] for step, view, _ in moves}}},
            tables={"Moves": {"all": {"made": len(moves), "unknown": float("nan")}}},
        )

Race.reviewer = Greed
"""


def append(text):
    Path("race.py").write_text(Path("race.py").read_text() + text)


def test_the_planted_slip_is_found(race, cli, lines):
    run = race("slips", "baits")
    first, second = lines(run, "--bot", "bots.py:slips")
    assert [first[key] for key in ("game", "bot", "cause", "step")] == [
        1, "bots.py:slips", "blunder", 6,
    ]  # fmt: skip
    assert first["detail"] == "The move 1 turned a win into a loss; 2 kept it."
    assert (second["game"], second["cause"], second["step"]) == (2, "lost from the start", 1)
    assert lines(run, "--limit", 1) == [first]
    assert lines(run, "--bot", "bots.py:baits") == []

    done = cli("review", run, "--port", 9000)  # In workers.
    assert "bots.py:slips lost 2 of 2 games in run 1." in done.stdout
    assert re.search(r"blunder +1 +50%", done.stdout)
    assert f"Game 1, step 6: blunder. {first['detail']}" in done.stdout
    assert "http://127.0.0.1:9000/watch/run-1-1?t=6&view=0\n" in done.stdout
    assert "`sparring ui --port 9000`" in done.stderr
    with Store() as store:
        assert [each.games for each in store.runs()] == [2]


def test_open_starts_the_app_that_the_links_lead_to(race, launch, monkeypatch):
    monkeypatch.setenv("BROWSER", "true")
    process = launch("review", race("slips", "baits"), "--open", "--json", "--workers", 0)
    address, page = re.fullmatch(
        r"(http://127.0.0.1:\d+)/watch/(.*)\?.*", json.loads(process.stdout.readline())["link"]
    ).groups()
    assert next(line for line in process.stderr if "http" in line) == f"{address}/runs/1\n"
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(f"{address}/api/replays/{page}") as answer:
        assert json.load(answer)["title"] == "Run 1, game 1"


def test_json_stays_on_standard_output_under_a_progress_bar(race, launch, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    ours, theirs = pty.openpty()
    process = launch("review", race("slips", "baits"), "--json", "--workers", 0, stderr=theirs)
    assert [json.loads(line)["game"] for line in process.stdout] == [1, 2]
    assert b"Reviewing run 1" in os.read(ours, 10_000)
    os.close(ours)
    os.close(theirs)


def test_a_reviewer_that_was_written_after_the_run(race, cli, lines):
    run = race("slips", "baits")
    append(REVIEWER.replace("STEP", "1"))
    generic, own = lines(run)
    assert (generic["cause"], own["cause"], own["better"]) == ("blunder", "greed", [3])
    steps = [point["step"] for point in own["turning_points"]]
    assert steps == sorted(steps) == list(map(int, own["curves"]["Total"]["bot"]))
    assert own["tables"] == {"Moves": {"all": {"made": len(steps)}}}
    shown = cli("review", run, "--workers", 0).stdout
    assert re.search(r"greed +1 +50% +It took 2\.", shown)
    assert "A [red]sentence\\x1b." in shown
    assert re.search(r"Total, mean at step +1 +3 .*\nbot +1 +5 ", shown)
    assert "And 2 more turning points." in shown
    sparring.check_game(sparring.load_game("race.py"), 2)


def test_rules_that_have_changed_are_not_used(race, cli, lines):
    before = lines(run := race("slips", "baits"))
    Path("race.py").write_text(Path("race.py").read_text().replace(">= 21", ">= 31"))
    assert lines(run) == before
    append("def broken(")
    assert lines(run) == before
    assert "SyntaxError" in cli("review", run, "--workers", 0).stderr


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("99", r"a step must be 0 to \d+, not 99"),
        ("1 / 0", r"ZeroDivisionError"),
        ("1, 2", "wrong type"),
    ],
)
def test_a_faulty_reviewer_is_named(race, cli, step, message):
    text = REVIEWER.replace("STEP", step).replace("seat == 0", "False")
    append(text.replace("[3],", "") if "," in step else text)
    done = cli("review", race("slips", "baits"), "--workers", 0)
    assert done.exit_code == 1
    assert re.search(message, done.stderr)
    assert re.search(f"FAILED reviewer: .*{message}", cli("check", "race.py").stdout)


def test_faults_are_causes(write, lines):
    write("ten.py", "def act(view):\n    return 10 if view['step'] == 2 else 0")
    write("late.py", "class B:\n def act(self, view): return 0\n def finish(self, end): 1 / 0")
    found = lines(play("bids", "ten.py", "dice", "dice:skill=9", "dice", games=1, teams=True))
    assert [(each["bot"], each["cause"], each["step"]) for each in found] == [
        ("ten.py", "fault: illegal", 2),
        ("dice", "teammate forfeited", 2),
    ]
    assert found[0]["detail"] == "It forfeited at step 2: 10 is not a digit."
    [after_the_end] = lines(play("bids", "late.py", "dice:skill=9", games=1))
    assert after_the_end["cause"] == "count"


def test_a_game_with_no_optional_part_tells_how_it_ended(lines):
    found = lines(play("turns", "dice", "dice:skill=9", "dice:skill=5", games=1, luck=0))
    assert [(each["seat"], each["cause"], each["step"]) for each in found] == [
        (0, "count", 9),
        (2, "count", 11),
    ]
    assert found[0]["detail"].startswith('The game ended by "count" after 12 steps, with it in')


def test_a_game_of_which_only_the_result_is_known(cli, lines):
    outcome = sparring.Outcome.ranking("count", [0, 1])
    run, _ = Recorder(sparring.load_game("bids"), "online").add(["me", "you"], (30, outcome))
    [line] = lines(run)
    assert (line["bot"], line["step"], line["link"]) == ("me", 29, None)
    assert "http" not in cli("review", run, "--workers", 0).output


def test_wrong_calls(race, cli):
    run = race("slips", "baits")
    for words, message in {
        (9,): "There is no run 9",
        (run, "--bot", "bots"): "Choose from: bots.py:slips, bots.py:baits",
        (run, "--workers", -1): "cannot be -1",
    }.items():
        done = cli("review", *words)
        assert (done.exit_code, done.stdout) == (2, "")
        assert message in done.stderr


@pytest.mark.parametrize(
    ("run", "bot", "lost"), [(1, "random", 1), (2, "random", 2), (3, "greedy", 2)]
)
def test_runs_that_the_release_stored(lines, run, bot, lost):
    shutil.copy(Path(__file__).parents[1] / "promises/formats-1/runs.db", "runs.db")
    found = lines(run, "--db", "runs.db", "--bot", bot)
    assert [each["bot"] for each in found] == [bot] * lost
