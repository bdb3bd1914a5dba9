"""Bots that are other programs."""

import json
import shlex
import shutil
import signal
import sys
from pathlib import Path

import pytest

import sparring
from sparring.arena.workers import watchdog

PYTHON = shlex.quote(sys.executable)
EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def program(write):
    def program(on_view="pass", on_hello="pass", protocol=1):
        write(
            "program.py",
            f"""
            import json, os, subprocess, sys, time

            for line in sys.stdin:
                with open("heard.jsonl", "a") as log:
                    log.write(line)
                message = json.loads(line)
                if message["type"] == "hello":
                    {on_hello}
                    print(json.dumps({{"protocol": {protocol}}}), flush=True)
                elif message["type"] == "view":
                    answer = {{"step": message["step"], "move": 9}}
                    if message["view"]["seat"] == 0 and message["step"] == 1:
                        print("about to", file=sys.stderr, flush=True)
                        {on_view}
                    print(json.dumps(answer), end="\\r\\n\\r\\n", flush=True)
            """,
        )
        return f"cmd:{PYTHON} -S program.py"

    return program


def test_the_messages_of_a_match(program):
    options = {"steps": 1, "luck": 0}
    sparring.match("bids", program(), lambda v: 0, games=2, move_time=5, options=options, workers=0)
    heard = [json.loads(line) for line in Path("heard.jsonl").read_text().splitlines()]
    assert 0 <= heard[1].pop("seed") == int(heard[1].pop("full_seed")) >> 10 < 2**53
    assert heard[0].pop("options").items() >= options.items()
    assert heard[3].pop("stats") == [{"total": 9}, {"total": 0}]
    assert heard[:4] == [
        {"type": "hello", "protocol": 1, "game": "bids", "rules_version": 1},
        {"type": "start", "seat": 0, "players": 2, "move_time": 5},
        {"type": "view", "step": 0, "time_left": 5, "view": {"step": 0, "seat": 0, "total": 0}},
        {"type": "end", "reason": "count", "scores": [1, 0], "places": [1, 2]},
    ]
    assert [message["type"] for message in heard[4:]] == ["start", "view", "end"]


@pytest.mark.parametrize(
    ("misdeed", "kind", "message"),
    [
        ("sys.exit(3)", "exited", "exited with status 3"),
        ("subprocess.Popen(['sleep', '60']); os._exit(0)", "exited", "exited with status 0"),
        ("time.sleep(60)", "timeout", "did not answer in time"),
        ("while True: print('x' * 999, end='')", "flood", "over 1 MB"),
        ("while True: print('\\n' * 9999)", "flood", "over 1 MB"),
        ("print('debugging')", "malformed", "sent 'debugging', not {\"step\": 1"),
        ("os.write(1, b'\\xff\\n')", "malformed", "sent"),
        ("answer['step'] = 0", "malformed", 'not {"step": 1'),
        ("answer['move'] = 'up'", "malformed", "A move is a digit"),
    ],
)
def test_a_misdeed_loses_one_game_and_the_program_starts_again(program, misdeed, kind, message):
    summary = sparring.match("bids", program(misdeed), lambda v: 0, games=2, move_time=1, workers=0)
    assert (summary.bots[0].wins, summary.bots[0].losses, summary.bots[0].faults) == (1, 1, 1)
    fault = summary.faults[0].first
    assert (fault.step, fault.kind, fault.detail) == (1, kind, "about to")
    assert message in fault.message


def test_flooding_standard_error_is_a_fault_too(program):
    bot = program("while True: print('x' * 999, file=sys.stderr)")
    assert sparring.match("solo", bot, games=1, workers=1).faults[0].first.kind == "flood"


def test_the_handshake_has_its_own_deadline(program, monkeypatch):
    bot = program(on_hello="time.sleep(1.2)")
    assert not sparring.match("solo", bot, games=1, move_time=0.5, workers=0).faults
    monkeypatch.setattr(watchdog, "STARTUP", 0.1)
    with pytest.raises(sparring.SparringError, match="in the handshake it did not answer in time"):
        sparring.match("solo", bot, workers=0)


def test_a_program_that_cannot_start_stops_the_run(program):
    for bot, message in [
        (lambda: "cmd:no-such-program --fast", "no-such-program: No such file"),
        (lambda: program(on_hello="sys.exit('no licence')"), "status 1.\nno licence"),
        (lambda: program(on_hello="print('Welcome!')"), "sent 'Welcome!'"),
        (lambda: program(protocol=2), "asked for protocol 2; ours is 1"),
    ]:
        with pytest.raises(sparring.SparringError, match=f"cannot start.*{message}"):
            sparring.match("bids", bot(), "dice", workers=0)


SPAWN = (
    "kids = [subprocess.Popen(['sleep', '60'], start_new_session=s) for s in {sessions}]; "
    "open('pids', 'a').write(' '.join(str(p) for p in [os.getpid(), *(k.pid for k in kids), '']))"
)


def pids():
    return [int(pid) for pid in Path("pids").read_text().split()] if Path("pids").exists() else []


@pytest.mark.parametrize("then", ["pass", "time.sleep(60)"])
def test_no_process_outlives_a_run(program, write, all_gone, then):
    spawn = SPAWN.format(sessions=(False, True))
    write("bot.py", f"import os, subprocess\n{spawn}\ndef act(view): return 1")
    sparring.match("bids", program(f"{spawn}; {then}"), "bot.py", games=1, move_time=0.5, workers=1)
    assert len(pids()) == 6
    all_gone(pids())


@pytest.mark.parametrize(
    ("stop", "status", "sessions"),
    [(signal.SIGINT, 130, (False, True)), (signal.SIGKILL, -9, (False, False))],
)
def test_no_process_outlives_a_stopped_run(
    program, write, launch, wait_for, all_gone, stop, status, sessions
):
    spawn = SPAWN.format(sessions=sessions)
    write("bot.py", f"import os, subprocess\n{spawn}\ndef act(view): return 1")
    run = launch("match", "bids", program(f"{spawn}; time.sleep(60)"), "bot.py", "--workers", 1)
    wait_for(lambda: len(pids()) == 6)
    run.send_signal(stop)
    _, errors = run.communicate(timeout=45)
    assert run.returncode == status
    assert "Traceback" not in errors
    assert ("sparring resume 1" in errors) == (stop == signal.SIGINT)
    all_gone(pids())


@pytest.mark.skipif(not shutil.which("node"), reason="Node.js is not installed")
def test_the_javascript_example_beats_random():
    bot = f"cmd:node {shlex.quote(str(EXAMPLES / 'bot.js'))}"
    summary = sparring.match("generals", bot, "random", games=2, seed=1, workers=0)
    assert (summary.bots[0].wins, summary.bots[0].stats["discarded"]) == (2, 0)
