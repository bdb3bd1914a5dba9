"""From `sparring new-game` to a match, and what `sparring check` says once the game is broken."""

import json
from pathlib import Path

import pytest

import sparring
from sparring.core.conformance import playthrough

WHIST = Path(__file__).parents[2] / "examples/whist.py"
PARTS = ["rules", "legal_moves", "sample_state", "copy", "evaluate", "grid", "encoder"]


def statuses(result):
    lines = (line.split() for line in result.stdout.splitlines() if line[0] != " ")
    return {part.rstrip(":"): status for status, part, *_ in lines}


@pytest.fixture
def changed(cli):
    """The starter game, or another, with some of its text replaced."""

    def changed(old, new, source=None):
        source = source or cli("new-game", "-").stdout
        assert old in source
        Path("game.py").write_text(source.replace(old, new), encoding="utf-8")
        return "game.py"

    return changed


def test_a_new_game_gets_every_tool(cli):
    assert "sparring match my-hex.py mcts random" in cli("new-game", "my-hex.py").stdout
    assert len(Path("my-hex.py").read_text(encoding="utf-8").splitlines()) < 100
    assert statuses(cli("check", "my-hex.py:MyHex")) == dict.fromkeys(PARTS, "ok")
    listed = cli("bots", "my-hex.py").stdout
    assert all(text in listed for text in ("my-hex: Mark", "random:", "minimax:", "exploration="))

    assert "match my-hex.py mine.py random" in cli("new", "my-hex.py", "mine.py").stdout
    assert cli("check", "my-hex.py", "mine.py", "--games", 2).exit_code == 0
    words = "minimax", "mine.py", "--games", 6, "--workers", 1, "--json"
    minimax, mine = json.loads(cli("match", "my-hex.py", *words).stdout)["bots"]
    assert (minimax["losses"], mine["faults"]) == (0, 0)
    assert minimax["wins"]


@pytest.mark.parametrize("stem", ["2048", "none", "a b'\"c", "围棋", "random", "numpy"])
def test_any_name_gives_a_game_that_works(cli, stem):
    assert cli("new-game", f"{stem}.py").exit_code == 0
    sparring.check_game(sparring.load_game(f"{stem}.py"), 2)


def test_nothing_of_the_users_is_overwritten(cli, write):
    assert cli("new-game", "game.py").exit_code == cli("new-game", "game.py").exit_code == 0
    assert cli("new", "game.py", "game.py", "--force").exit_code == 2
    assert "--force" in cli("new-game", write("game.py", "mine")).stderr
    assert Path("game.py").read_text(encoding="utf-8") == "mine"
    assert cli("new-game", "game.py", "--force").exit_code == 0
    assert "game.py" in cli("new-game", "game").stderr


LEGAL = '[cell for cell, owner in enumerate(view["board"]) if owner is None]'
SAMPLE = 'return MygameState(view["board"], view["turn"])'
FORFEIT = "    def forfeit("


def method(text, before):
    return before, f"    def {text}\n\n{before}"


@pytest.mark.parametrize(
    ("old", "new", "part", "said"),
    [
        ("list(self.board)}", "self.board}", "rules", "a view must not change"),
        ('"forfeit", -1', "None, -1", "rules", "after `forfeit`"),
        ("self.board[cell], self.turn = seat,", "self.turn =", "rules", "goes on for 500 steps"),
        ("[cell], seat = moves,", "[cell], seat = 1 / 0,", "rules", "ZeroDivisionError"),
        (LEGAL, "range(9)", "legal_moves", "is taken"),
        (LEGAL, LEGAL + "[1:]", "legal_moves", "must not be empty"),
        (LEGAL, f"set({LEGAL})", "legal_moves", "not a set"),
        (LEGAL, 'view["cells"]', "legal_moves", "KeyError"),
        (
            LEGAL,
            f"list(range(9))\n\n    def random_move(self, view, rng): return {LEGAL}[0]",
            "legal_moves",
            "is taken",
        ),
        (
            LEGAL,
            f"{LEGAL}[:1]\n\n    def random_move(self, view, rng): return {LEGAL}[-1]",
            "legal_moves",
            "lacks 8, which `random_move` gives",
        ),
        (SAMPLE, "return None", "sample_state", "must give a State"),
        (SAMPLE, SAMPLE.replace('view["turn"]', "0"), "sample_state", "seat 1 to move"),
        (SAMPLE, SAMPLE.replace('view["board"]', "[None] * 9"), "sample_state", "same view"),
        (
            SAMPLE,
            f'state = {SAMPLE[7:]}; state.board = view["board"]; return state',
            "sample_state",
            "share nothing",
        ),
        (
            SAMPLE,
            f"state = {SAMPLE[7:]}; state.points = [5, 0]; return state",
            "sample_state",
            "must be exact",
        ),
        (*method("copy(self): return self", FORFEIT), "copy", "a new State"),
        (
            *method("copy(self): return __import__('copy').copy(self)", FORFEIT),
            "copy",
            "must",
        ),
        (*method("copy(self): return type(self)(self.board, 0)", FORFEIT), "copy", "play on as"),
        (" / len(LINES)", "", "evaluate", "from -1 to 1"),
        (" / len(LINES)", " * float('nan')", "evaluate", "not nan"),
        ("[cells[0:3], cells[3:6], cells[6:9]]", "cells", "grid", "a list of rows"),
        ('sparring.Cell("X", "crimson")', '"X"', "grid", "`Cell`s"),
        ('"crimson"', "(255, 0, 0)", "grid", "#rrggbb"),
        ('"crimson"', '"crimsen"', "grid", "no CSS name"),
        ("move=i)", "move=8 - i)", "grid", "not legal"),
        ("(2, 9), 9", "(2, 3, 3), 9", "encoder", "shape (2, 3, 3)"),
        ("np.float32", "np.float64", "encoder", "not of float64"),
        ("(2, 9), 9", "(2, 9), 8", "encoder", "from 0 to 7"),
        ("return int(action)", "return 8 - action", "encoder", "whose action is"),
        (
            *method("mask(self, view): return np.ones(9, bool)", "    def action("),
            "encoder",
            "`mask` allows",
        ),
    ],
)
def test_check_names_the_part_that_is_wrong(cli, changed, monkeypatch, old, new, part, said):
    monkeypatch.setattr(playthrough, "MAX_STEPS", 500)
    result = cli("check", file := changed(old, new))
    assert result.exit_code == 1
    assert [name for name, status in statuses(result).items() if status == "FAILED"] == [part]
    assert said in result.stdout
    with pytest.raises(AssertionError, match=f"^{part}: "):  # noqa: PT012
        for seed in range(4):
            sparring.check_game(sparring.load_game(file), 2, seed)


@pytest.mark.parametrize(
    ("hand", "said"),
    [
        ('__import__("random").sample(unseen, view["other_hand"])', "`rng` alone"),
        ('Whist.real.hands[1 - view["seat"]]', "sample_state"),
        ('unseen[: view["other_hand"]]', "Draw what is hidden"),
    ],
)
def test_a_hidden_hand_must_be_drawn_from_the_generator(cli, changed, hand, said):
    start = "return WhistState(position)"
    source = WHIST.read_text(encoding="utf-8")
    source = source.replace(start, f"Whist.real = {start[7:]}; return Whist.real")
    result = cli("check", changed('rng.sample(unseen, view["other_hand"])', hand, source))
    assert statuses(result)["sample_state"] == "FAILED"
    assert said in result.stdout


def test_long_games_are_checked_fewer_times_unless_more_are_asked_for(cli):
    assert "1 random game, 500 steps" in cli("check", "bids", "--set", "steps=500").stdout
    assert "2 random games" in cli("check", "bids", "--set", "steps=500", "--games", 2).stdout


def test_a_traceback_has_only_the_users_lines(cli, changed):
    shown = cli("check", changed(" / len(LINES)", " / 0")).stdout
    assert "FAILED evaluate: raised ZeroDivisionError" in shown
    [place] = (line for line in shown.splitlines() if "File " in line)
    assert 'game.py", line' in place


def test_a_missing_part_is_no_failure_and_says_what_it_would_give(cli, changed):
    result = cli("check", changed("def sample_state", "def unused"))
    assert result.exit_code == 0
    assert "absent sample_state: would give the bots minimax and mcts" in result.stdout
