import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from sparring import Overlay
from sparring.arena.workers.pools import Serial
from sparring.games.generals.learn import actions
from sparring.games.generals.learn.datasets.dataset import Dataset
from sparring.games.generals.learn.evaluation import agreement, play
from sparring.games.generals.replays import read


def agreement_of(bot, side):
    with Serial() as pool:
        return agreement.agreement(bot, iter([side]), pool)


@pytest.fixture
def side(lopsided):
    return next(agreement.recorded_sides(Dataset(lopsided), "train", 1, 0))


def oracle(side, view):
    return actions.to_move(side.actions[view.turn], view.width, view.height)


def test_a_bot_that_knows_the_game_agrees_with_every_move(side):
    figures = agreement_of(lambda view: oracle(side, view), side)
    assert figures["moves"] == np.count_nonzero(side.actions != actions.WAIT) > 10
    assert (figures["top1"], figures["top5"], figures["unmasked_legal"]) == (1, None, None)


def test_the_overlay_gives_the_top_five(side):
    class Hesitant:
        def act(self, view):
            self.move = oracle(side, view)

        def overlay(self):
            return Overlay(moves=[(None, 0.6), (self.move, 0.4)])

    figures = agreement_of(Hesitant, side)
    assert (figures["top1"], figures["top5"]) == (0, 1)


def test_logits_give_the_unmasked_choice_and_the_legal_ranking(side):
    class Dreamer:
        """It would best like to move from a tile that is not its own, on odd half-turns."""

        def act(self, view):
            self.scores = np.zeros(actions.count(view.height, view.width))
            self.scores[side.actions[view.turn]] = 1
            self.scores[8 * view.mine.argmin()] = 2 * (view.turn % 2)

        def logits(self):
            return self.scores

    figures, turns = agreement_of(Dreamer, side), np.flatnonzero(side.actions != actions.WAIT)
    assert figures["top1"] == figures["top5"] == 1
    assert figures["unmasked_own"] == figures["unmasked_legal"] == np.mean(turns % 2 == 0)


def test_a_crash_is_counted(side):
    assert agreement_of(lambda view: 1 / 0, side)["faults"] == 1


def test_undoing_and_pacing_are_counted_over_waits():
    moves = [[1, 2], None, [2, 1, 1], [1, 2], [2, 3], [3, 2]]
    record = SimpleNamespace(steps=[[None, move] for move in moves])
    pairing = SimpleNamespace(results=[SimpleNamespace(bots=(1, 0))], records=[record])
    assert play.habits([pairing]) == {"moves": 5, "undo": 0.6, "back_and_forth": 0.2}


def test_the_command_reports_every_figure(cli, lopsided):
    command = "generals", "eval", "metrics", "--data", lopsided, "--split", "train", "--workers", 0
    command += "--replays", 3, "--puzzles", 2, "--games", 4, "--against", "random"
    report = json.loads(cli(*command, "--json").stdout)
    assert 0.2 < report["agreement"]["top1"] < 0.9  # Half of the recorded moves are random.
    assert report["puzzles"]["kill"]["puzzles"] == report["puzzles"]["defence"]["puzzles"] == 2
    against = report["against"]["random"]
    assert 0 < against["low"] < against["score"] == against["high"] == 1
    assert report["habits"]["moves"] > 100
    text = cli(*command).stdout
    assert all(word in text for word in ("top-5", "n/a", "checks", "back and forth", "+4 =0 -0"))


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (("--games", 3), 2, "even"),
        (("--against", "metrix"), 2, "Did you mean 'metrics'"),
        (("--data", "absent"), 1, "Cannot read the dataset"),
        (("--games", 0, "--puzzles", 0), 2, "nothing to measure"),
    ],
)
def test_wrong_calls(cli, words, status, message):
    result = cli("generals", "eval", "random", "--workers", 0, *words)
    assert (result.exit_code, message in result.stderr) == (status, True)


def test_red_teaming_finds_an_exploit_lists_the_losses_and_resumes(cli, write):
    write(
        "sleeper.py",
        """
        from pydantic import Field
        from sparring import Options
        from sparring.games.generals.bots.metrics import Metrics

        class Sleeper(Metrics):
            class Options(Options):
                zeal: float = Field(0.4, ge=0, le=1)

            def __init__(self, options):
                super().__init__()
                self.awake = options.zeal > 0.5

            def act(self, view):
                return super().act(view) if self.awake else None
        """,
    )
    command = "generals", "train", "red-team", "red", "random", "--attacker", "sleeper.py:Sleeper"
    command += "--population", 8, "--pairs", 1, "--games", 6, "--workers", 0
    command += "--set", "width=7", "--set", "height=7", "--set", "max_turns=200"
    assert "It lost" in cli(*command, "--generations", 1).stdout
    result = cli(*command, "--generations", 3, "--json")
    assert "Generation 1:" not in result.stderr
    report = json.loads(result.stdout)
    [found] = report["attackers"]
    assert found["before"]["wins"] == 0 < found["after"]["wins"] == len(report["lost"])
    assert sum(report["causes"].values()) == len(list(Path("red/lost").iterdir()))
    [replay] = read(report["lost"][0]["file"])
    assert replay.names[report["lost"][0]["seat"]] == "random"
    assert report == json.loads(Path("red/report.json").read_text())
    assert Path("red/curves.png").exists()
