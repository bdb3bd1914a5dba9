"""What generals.io adds to the arena: the grid protocol and its own replay files."""

import gzip
import json
import re
import shlex
import sys
from pathlib import Path

import numpy as np
import pytest

import sparring
from sparring.games.generals import Move, replays
from sparring.games.generals.bots.grid import Grid, describe, interpret
from tests.generals.engine.test_competition import starting_board
from tests.shared import outside

GRID = f"grid:{shlex.quote(sys.executable)} -S"


def small_view(**changes):
    described = {
        "turn": 7,
        "player": 1,
        "width": 4,
        "height": 2,
        "army": [5, 40, 0, 0, 2, 0, 9, 0],
        "owner": [1, -1, -2, -3, 1, -1, 0, -4],
        "cities": [1],
        "generals": [-1, 0],
        "total_land": [3, 2],
        "total_army": [20, 7],
        "alive": [True, True],
        "teams": [0, 1],
    }
    return sparring.load_game("generals").view_from_json(described | changes)


def test_a_view_in_the_grid_protocol():
    kind, owner, army = "4 3 2 0\n1 1 1 5\n", "1 0 0 0\n1 0 2 0\n", "5 40 0 0\n2 0 9 0\n"
    assert describe(small_view()) == "7 2 7 3 20\n" + kind + owner + army


@pytest.mark.parametrize(
    ("answer", "move"),
    [
        ((0, 1, 1, 0, 0), Move(5, 1)),
        ((0, 0, 1, 1, 1), Move(1, 5, True)),
        ((0, 1, 1, 2, 0), Move(5, 4)),
        ((0, 1, 1, 3, 0), Move(5, 6)),
        ((0, 0, 3, 3, 0), Move(3, -1)),  # Off the edge, and not onto the next row.
        ((1, -1, -1, -1, 0), None),
        ((2, 1, 2, 9, 9), Move(6, 6)),
        ((2, 0, 4, 0, 0), Move(-1, -1)),
    ],
)
def test_an_answer_in_the_grid_protocol(answer, move):
    assert interpret(small_view(), *answer) == move


@pytest.mark.parametrize(
    ("answer", "move"),
    [
        ((7, 1, 1, 2, 0), Move(5, 4)),
        ((0, 1, 1, 9, 2), Move(5, 6)),
        ((0, 1, 1, -4, 1), Move(5, 1, True)),
    ],
)
def test_only_the_competitions_rules_take_numbers_out_of_range(answer, move):
    assert interpret(small_view(rules="competition"), *answer) == move
    with pytest.raises(ValueError, match=r"^$"):
        interpret(small_view(), *answer)


def test_programs_hear_and_are_understood_as_in_the_competitions_own_games(write):
    source = """
        import json, sys, zlib

        game, read = json.load(open("game.json")), sys.stdin.buffer.readline
        player = int(sys.argv[1])
        assert read() == b"%d %d %d\\n" % (player, game["height"], game["width"])
        for frames, actions in zip(game["frames"], game["actions"]):
            heard = b"".join(read() for _ in range(1 + 3 * game["height"]))
            assert zlib.crc32(heard) == frames[player]
            print(*actions[player], sep=" \\t", flush=True)
        """
    command = [sys.executable, "-S", write("bot.py", source)]
    lines = gzip.decompress(outside("generals/competition.jsonl.gz").read_bytes()).splitlines()
    rules, builds = sparring.load_game("generals", {"rules": "competition"}), 0
    for game in (each for each in map(json.loads, lines) if each["height"] > 3):
        write("game.json", json.dumps(game))
        board, bots = starting_board(game), [Grid(rules, "bot", [*command, seat]) for seat in "01"]
        for seat, bot in enumerate(bots):
            bot.start(sparring.Seat(seat, 2, 0))
        while not board.over:
            board.step([bot.act(board.view(seat)) for seat, bot in enumerate(bots)])
        for bot in bots:
            bot.close()
        assert board.turn == game["end_turn"]
        builds += board.cities.sum()
    assert builds


def test_a_grid_program_is_started_for_each_game(write):
    write(
        "bot.py",
        """
        import os, sys, time

        time.sleep(0.6)
        player, height, width = map(int, input().split())
        while line := sys.stdin.readline():
            rows = [input().split() for _ in range(3 * height)]
            assert {len(row) for row in rows} == {width}
            row, column = divmod(sum(rows[:height], []).index("4"), width)
            turn = int(line.split()[0])
            answer = f"0 {row} {column} {turn % 4} 0"
            print("oops" if (player, turn) == (1, 9) else answer, flush=True)
        print(os.environ["SPARRING_SEED"], file=open("ended", "a"))
        """,
    )
    summary = sparring.match(
        "generals",
        f"{GRID} bot.py",
        "random",
        games=2,
        seed=1,
        move_time=0.5,
        options={"max_turns": 20},
        workers=0,
    )
    bot, fault = summary.bots[0], summary.faults[0].first
    assert (bot.draws, bot.losses, bot.faults) == (1, 1, 1)
    assert bot.stats["land"] > 1
    assert (fault.step, fault.kind) == (9, "malformed")
    assert Path("ended").read_text().split()[0].isdigit()


def test_a_grid_program_that_cannot_start_stops_the_run(write):
    with pytest.raises(sparring.SparringError, match=r"(?s)cannot start.*missing\.py"):
        sparring.match("generals", f"{GRID} missing.py", "random", workers=0)
    with pytest.raises(sparring.SparringError, match="for 2 players, not 3"):
        sparring.match("generals", "grid:cat", "random", "random", workers=0)


@pytest.fixture
def entry(write):
    """A folder as the competition takes it. It shuttles from its general, unless it does `more`."""

    def entry(more="pass"):
        write("bot/run.sh", "exec python -u -S main.py")
        source = f"""
            import sys

            player, height, width = map(int, input().split())
            while line := sys.stdin.readline():
                turn, rows = int(line.split()[0]), [input().split() for _ in range(3 * height)]
                row, column = divmod(sum(rows[:height], []).index("4"), width)
                answer = 0, row, column, turn // 2 % 4, 0
                {more}
                print(*answer)
            """
        write("bot/main.py", source)
        return "bot"

    return entry


@pytest.mark.parametrize(
    ("more", "width", "hint"),
    [
        ("pass", 22, None),
        ("if turn < 24: answer = 1, 0, 0, 0, 0", 22, None),
        ("answer = 1, 0, 0, 0, 0", 21, None),
        ("if width > 21: answer = 1, 0, 0, 0, 0", 22, "hardly moves on a map larger than 21×21"),
        ("assert turn < 5", 21, None),
        ("assert turn < 5", 22, "fails on a map larger than 21×21"),
        ("if turn > 9: answer = 2, row, column, 0, 0", 21, "tries to build castles"),
    ],
)
def test_a_summary_names_the_likely_cause_and_the_flag(entry, more, width, hint):
    options = {"max_turns": 40, "width": width, "height": 10}
    summary = sparring.match("generals", "random", entry(more), games=2, options=options, workers=0)
    assert [(each.bot, each.games) for each in summary.hints] == [("bot", 2)] * bool(hint)
    if hint:
        assert re.search(f"bot, in 2 games: It {hint}.*--set rules=competition", str(summary))
        assert sparring.resume(1).hints == summary.hints
        assert summary.bots[1].stats["discarded"] >= 30 * ("build" in hint)


def test_the_competitions_rules_need_no_hint(entry):
    bot = entry("if turn > 9: answer = 2, row, column, 0, 0")
    options = {"max_turns": 40, "rules": "competition"}
    summary = sparring.match("generals", bot, "random", games=1, options=options, workers=0)
    assert (summary.hints, summary.faults) == ((), ())


def test_check_names_the_likely_cause_once(cli, entry):
    flags = "--set", "max_turns=40", "--set", "width=22", "--games", 2
    result = cli("check", "generals", entry("answer = 1, 0, 0, 0, 0"), *flags)
    assert (result.exit_code, result.stdout.count("hardly moves")) == (0, 1)
    result = cli("check", "generals", entry("assert width <= 21"), *flags)
    assert result.exit_code == 1
    assert re.search("(?s)cannot start.*AssertionError.*cmd:.*rules=competition", result.stdout)


def quitter(view):
    return 1 // 0 if view.turn == 30 else (-5, 10**6)


@pytest.mark.parametrize(
    ("bots", "options"),
    [
        (["metrics", "random"], {}),
        (["metrics", quitter], {}),
        (["metrics", quitter, "metrics"], {}),
        (["metrics", quitter, "metrics", "random"], {"teams": "1,1,2,2"}),
        (["random", "random"], {"max_turns": 40}),
    ],
)
def test_an_exported_replay_plays_back_to_the_same_board(cli, stored, bots, options):
    summary = sparring.match("generals", *bots, games=2, seed=1, options=options, workers=0)
    assert cli("export", 1, "--format", "replays").stdout == "2 replays in run-1\n"
    for number, seating, record in stored(1):
        (replay,) = replays.read(f"run-1/run-1-game-{number + 1}.gior")
        assert list(replay.names) == [summary.bots[bot].name for bot in seating]
        *_, ours = record.replay(sparring.load_game("generals"))
        playback = replays.Playback(replay).run(len(record.steps))
        assert np.array_equal(playback.board.army, ours.board.army)
        assert np.array_equal(playback.board.owner, ours.board.owner)
        winners = [seat for seat, score in enumerate(record.outcome.scores) if score == 1]
        assert playback.run().board.winners == winners
