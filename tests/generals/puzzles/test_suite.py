import dataclasses
import json
import lzma
import zlib
from collections import Counter
from pathlib import Path

import msgspec
import numpy as np
import pytest

from sparring.arena.pool import open_pool
from sparring.core.errors import SparringError
from sparring.games.generals import View
from sparring.games.generals.puzzles import kills, mining, suite
from sparring.games.generals.puzzles.kills import Knowledge
from sparring.games.generals.puzzles.puzzle import Trial, solution_works
from sparring.games.generals.puzzles.runner import run_puzzles
from sparring.games.generals.replays import Playback, checksum, read, write


@pytest.fixture(scope="module")
def puzzles():
    return suite.load()


@pytest.fixture
def run(cli):
    def run(arguments):
        result = cli("generals", *arguments.split())
        return result.exit_code, result.stdout

    return run


def of_kind(puzzles, kind):
    return [puzzle for puzzle in puzzles if puzzle.kind == kind]


def test_the_halves_are_full_and_share_no_game_with_each_other_or_with_training(puzzles):
    assert set(Counter((puzzle.kind, puzzle.half) for puzzle in puzzles).values()) == {500}
    assert len({(puzzle.kind, puzzle.game.id) for puzzle in puzzles}) == 2000
    remainders = {(p.half, zlib.crc32(p.game.id.encode()) % 8) for p in puzzles}
    assert remainders == {("practice", 0), ("held-out", 4)}


def test_the_engine_confirms_every_solution(puzzles):
    assert [puzzle.id for puzzle in puzzles if not solution_works(puzzle)] == []


def test_waiting_fails(puzzles):
    idle = (dataclasses.replace(puzzle, solution=[]) for puzzle in puzzles[::10])
    assert [puzzle.id for puzzle in idle if solution_works(puzzle)] == []


def test_a_kill_is_proven_from_the_players_own_views(puzzles):
    for puzzle in of_kind(puzzles, "kill")[::10]:
        views = [*puzzle.earlier_views(), puzzle.board().view(puzzle.player)]
        goal = max(view.generals[1 - puzzle.player] for view in views)
        mountains = np.any([view.owner.ravel() == View.MOUNTAIN for view in views], axis=0)
        assert goal >= 0
        assert kills.proves(Knowledge.of(views[-1], int(goal), mountains), puzzle.solution)


def test_a_defence_is_found_from_the_players_own_view(puzzles):
    for puzzle in of_kind(puzzles, "defence")[::20]:
        view = puzzle.board().view(puzzle.player)
        assert mining.checking_stack(view) == puzzle.stack
        assert mining.find_defence(puzzle.game, view, puzzle.stack).solution == puzzle.solution


def test_a_bot_sees_each_view_in_order_and_its_early_answers_do_nothing(puzzles):
    puzzle = min(puzzles, key=lambda puzzle: puzzle.turn)
    trial, shown = Trial(puzzle), []
    while not trial.played:
        shown.append(trial.view(puzzle.player))
        trial.play([next(iter(shown[-1].legal_moves()), None)])
    assert [view.turn for view in shown] == list(range(puzzle.turn + 1))
    assert shown[-1] == puzzle.board().view(puzzle.player)


def test_a_bot_that_knows_the_solution_passes(puzzles):
    for puzzle in puzzles[::400]:
        line = dict(enumerate(puzzle.solution, puzzle.turn))
        with open_pool(0) as pool:
            [attempt] = run_puzzles(lambda view, line=line: line.get(view.turn), [puzzle], pool)
        assert attempt.solved


def test_the_positions_are_those_of_the_real_games(puzzles, replay_sets):
    waiting = {puzzle.game.id: puzzle for puzzle in puzzles}
    for real in read(replay_sets / "ladder.tar.xz"):
        if puzzle := waiting.pop(real.id, None):
            assert checksum(Playback(real).run(puzzle.turn).board) == checksum(puzzle.board())
    assert not waiting


def test_mining_finds_a_shipped_kill_again(puzzles, run):
    puzzle = min(of_kind(puzzles, "kill"), key=lambda puzzle: puzzle.turn)
    last = [[0, puzzle.turn]]
    write(dataclasses.replace(puzzle.game, afks=last), "game.gior")
    assert run("mine-puzzles game.gior --out mine.xz --workers 0")[0] == 0
    [found] = of_kind(suite.load(Path("mine.xz")), "kill")
    assert (found.id, found.solution, found.themes) == (puzzle.id, puzzle.solution, puzzle.themes)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "not a puzzle suite"),
        (lzma.compress(msgspec.msgpack.encode({"format": 9})), "has version 9"),
    ],
)
def test_a_foreign_or_newer_suite_is_refused(tmp_path, data, cause):
    (tmp_path / "suite").write_bytes(data)
    with pytest.raises(SparringError, match=cause):
        suite.load(tmp_path / "suite")


def test_the_command_scores_a_bot(run):
    status, out = run("puzzles random --half held-out --count 15 --workers 0 --json")
    report = json.loads(out)
    assert (status, report["bot"], report["half"]) == (0, "random", "held-out")
    assert report["training"]["held_out"]
    for score in report["kill"], report["defence"]:
        assert score["puzzles"] == score["solved"] + len(score["failed"]) == 15
        assert score["score"] < 0.5


def test_a_failure_is_shown_as_text(puzzles, run):
    Path("idle.py").write_text("def act(view):\n    return None\n")
    puzzle = of_kind(puzzles, "defence")[0]
    out = run(f"puzzles idle.py --puzzle {puzzle.id} --workers 0")[1]
    assert "lost its general after" in out
    assert "bot:      wait" in out
    assert run(f"puzzles idle.py --puzzle {puzzle.id}x")[0] == 2


def test_a_bot_that_crashes_fails_and_is_told_why(run):
    Path("crash.py").write_text("import os\n\ndef act(view):\n    os._exit(3)\n")
    status, out = run("puzzles crash.py --count 1 --kind kill --workers 1")
    assert (status, "1 fault" in out, "0.0%" in out) == (0, True, True)
