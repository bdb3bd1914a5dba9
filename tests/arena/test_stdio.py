"""`sparring stdio` runs a bot as a program."""

import io
import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import sparring
from sparring.arena.bots.serving import Lines, ServedBot
from sparring.arena.bots.specs import JSON_LINES
from sparring.core.registry import game_class, resolve
from sparring.games.generals import Move, text
from sparring.games.generals.bots.grid import describe, interpret
from sparring.games.generals.bots.random import Random

GRID = game_class("generals").bot_protocols["grid"]
STDIO = [sys.executable, "-m", "sparring", "stdio"]
WHIST = str(Path(__file__).parents[2] / "examples" / "whist.py")
HELLO = {"type": "hello", "protocol": 1, "game": "bids", "rules_version": 1}
START = {"type": "start", "seat": 0, "players": 2, "seed": 5}
VIEW = {"type": "view", "step": 0, "view": {"step": 0}}
END = {"type": "end", "reason": "count", "scores": [1, 0], "places": [1, 2]}


@pytest.fixture
def both_ways(write, stored):
    """The games of a direct match, and those of one through the program."""

    def both_ways(game, bots, protocol="cmd", **settings):
        flags = ["--grid"] * (protocol == "grid")
        for bot in bots[0], f"{protocol}:{shlex.join([*STDIO, game, bots[0], *flags])}":
            settings = {"games": 2, "seed": 3, "workers": 0, **settings}
            summary = sparring.match(game, bot, *bots[1:], **settings)
            assert not summary.faults
        return stored(1), stored(2)

    return both_ways


@pytest.mark.parametrize(
    ("game", "bots", "options"),
    [
        ("connect4", ["random", "random"], {"width": 5}),
        ("snake", ["safe"], {"width": 6, "height": 4}),
        ("duel", ["regular", "novice"], {"round_seconds": 2}),
        ("generals", ["random"] * 3, {"max_turns": 60, "swamps": 0.1}),
        (WHIST, ["random"] * 2, {}),
    ],
)
def test_json_lines_give_the_same_games(both_ways, game, bots, options):
    direct, served = both_ways(game, bots, options=options)
    assert direct == served


def test_a_users_bot_is_told_the_same_and_may_print(both_ways, write):
    source = """
        import os, random, subprocess, sys
        print("loading")

        class Noisy:
            told = 0

            def __init__(self, game):
                self.luck = game.options.luck

            def start(self, seat):
                self.dice = random.Random(f"{seat} {self.luck} {self.told}")

            def act(self, view):
                print("thinking", file=sys.__stdout__, flush=True)
                subprocess.run("echo aloud", shell=True)
                return self.dice.randrange(5) + random.randrange(5)

            def finish(self, outcome):
                self.told = outcome
        """
    bots = [write("noisy.py", source), "dice"]
    direct, served = both_ways("bids", bots, options={"luck": 3}, move_time=9.5, games=4)
    assert direct == served


def test_the_grid_protocol_gives_the_same_games(both_ways):
    options = {"max_turns": 150, "modifiers": "torus", "width": 6, "height": 7}
    direct, served = both_ways("generals", ["random"] * 2, "grid", options=options, games=1)
    assert direct == served


@pytest.mark.parametrize("seat", [0, 1])
def test_in_another_arena_the_grid_protocol_has_the_competitions_rules(monkeypatch, seat):
    monkeypatch.setenv("SPARRING_SEED", "9")
    board = text.parse("A1 a70 b70 B1 .\n# a9c b2c . .", rules="competition")
    view, direct = board.view(seat), Random()
    direct.start(sparring.Seat(seat, 2, 9))
    answers = served("generals", GRID, f"{seat} 2 5\n" + describe(view) * 50).splitlines()
    moves = [interpret(view, *map(int, answer.split(" "))) for answer in answers]
    assert moves == [direct.act(view) for _ in range(50)]
    assert Move.build(1 + seat) in moves


def talk(*words, says):
    text = "".join(f"{each if isinstance(each, str) else json.dumps(each)}\r\n\n" for each in says)
    return subprocess.run([*STDIO, *words], input=f"\ufeff{text}", capture_output=True, text=True)


def test_only_a_fault_within_a_game_ends_the_program(write):
    source = """
        import sys

        class Frail:
            def act(self, view):
                return len(sys.stdin.read()) + 6 // (1 - view["step"])

            def finish(self, outcome):
                raise KeyError(outcome.reason)
        """
    later = {**VIEW, "view": {"step": 1}}
    done = talk("bids", write("bot.py", source), says=[HELLO, START, END, START, VIEW, later, END])
    assert (done.returncode, done.stdout) == (1, '{"protocol":1}\n{"step":0,"move":6}\n')
    assert "KeyError: 'count'" in done.stderr
    assert "Error: Bot bot.py faulted (raised): ZeroDivisionError" in done.stderr


def test_a_game_may_print_as_it_loads(cli):
    cli("new-game", "loud.py")
    Path("loud.py").write_text(Path("loud.py").read_text() + "print('loading')\n")
    done = talk("loud.py", "random", says=[{**HELLO, "game": "loud"}])
    assert (done.returncode, done.stdout, done.stderr) == (0, '{"protocol":1}\n', "loading\n")


def test_only_a_game_with_a_grid_protocol_takes_the_flag():
    done = talk("bids", "dice", "--grid", says=[])
    assert (done.returncode, done.stdout) == (2, "")
    assert "bids has no grid protocol" in done.stderr


def served(game, protocol, heard):
    bot = ServedBot(game_class(game), "random", {}, None)
    resolve(resolve(protocol).server)(bot, Lines(io.BytesIO(heard.encode()), said := io.BytesIO()))
    return said.getvalue().decode()


@pytest.mark.parametrize(
    ("says", "cause"),
    [
        ([0], "line 1 .* add --grid"),
        ([{**HELLO, "protocol": 2}], "speaks protocol 2; ours is 1"),
        ([{**HELLO, "game": "go"}], "plays go rules version 1, not bids"),
        ([{**HELLO, "options": {"lick": 1}}], "Unknown bids option 'lick'"),
        ([START], "a hello must come first"),
        ([HELLO, START, END, VIEW], "line 4 .* a start must come first"),
        ([HELLO, {**START, "seat": 2}], "no seat 2"),
        ([HELLO, {**START, "seed": -1}], "a seed is a whole number"),
        ([HELLO, START, {"type": "view"}], "missing required field `step`"),
    ],
)
def test_wrong_json_lines_are_refused(says, cause):
    with pytest.raises(sparring.SparringError, match=cause):
        served("bids", JSON_LINES, "\n".join(map(json.dumps, says)))


@pytest.mark.parametrize(
    ("heard", "cause"),
    [
        (json.dumps(HELLO), "leave out --grid"),
        ("2 1 2", "the player, 0 or 1"),
        ("0 1 2000", "from 0 to 128"),
        ("0 1 2\n0 1 1 1", "line 2 .* expected 5 whole numbers"),
        ("0 1 2\n0 1 1 1 1\n4 6", "line 3 .* from 0 to 5"),
        ("0 1 2\n0 1 1 1 1\n4 1\n1 0", "ended in the middle of a turn"),
    ],
)
def test_wrong_grid_lines_are_refused(heard, cause):
    with pytest.raises(sparring.SparringError, match=cause):
        served("generals", GRID, heard)
