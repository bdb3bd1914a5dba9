import itertools
import json
import shlex
import signal
import sys
from pathlib import Path

import numpy as np
import pytest

from sparring.arena.bots.specs import parse_bot
from sparring.arena.pool import open_pool
from sparring.arena.schedule import match_schedule
from sparring.arena.tuning.parameters import Parameter, bot_with, choose, find_parameters
from sparring.arena.tuning.search import Search, answer
from sparring.arena.tuning.state import Settings, load
from sparring.arena.tuning.tuner import Tuner
from sparring.core.errors import SparringError, UsageError
from sparring.core.registry import load_game

BIDDER = """
    import random
    from pydantic import Field
    import sparring

    class Bidder(sparring.Bot):
        class Options(sparring.Options):
            aim: float = Field(0.3, ge=0, le=1)
            care: float = Field(5, gt=0, lt=10)
            level: int = Field(2, ge=1, le=5)
            loud: bool = False

        def __init__(self, options):
            self.miss = abs(options.aim - 0.7) + abs(options.care - 3) / 10

        def act(self, view):
            return max(0, min(9, round(random.gauss(8 - 8 * self.miss, 2))))
"""


@pytest.fixture(autouse=True)
def bidder(write):
    write("bidder.py", BIDDER)


def settings(**changed):
    usual = {"bot": "bidder.py", "against": ("dice",), "sigma": 0.15, "population": 6, "pairs": 1}
    return Settings(game="bids", **{**usual, "seed": 1, **changed})


def tune(generations, path=None, workers=0, **changed):
    tuner = Tuner(settings(**changed), path and Path(path))
    with open_pool(workers) as pool:
        list(itertools.islice(tuner.run(pool), generations))
    return tuner


def spec(bot):
    return parse_bot(load_game("bids"), bot)


@pytest.fixture
def command(cli):
    usual = "bids tune --against dice --population 4 --workers 0"
    return lambda words: cli(*shlex.split(f"{usual} {words}"))


def test_options_start_as_typed_and_stay_within_their_bounds():
    aim, care, level = find_parameters("bids", spec("bidder.py:aim=0.9"))
    assert (aim, level) == (Parameter("aim", 0.9, 0, 1), Parameter("level", 2, 1, 5, whole=True))
    assert aim.at(0.3) == pytest.approx(0.8)
    for offset in (*np.linspace(-3, 3, 61), -0.5, 0.5):
        assert 0 < care.rounded(care.at(offset)) < 10
        assert level.rounded(level.at(offset)) in range(1, 6)


def test_keywords_are_options_too(write):
    source = """
        from typing import Annotated
        from pydantic import Field

        def act(view, greed=2.0, depth=3, name="x", fear: Annotated[float, Field(ge=0)] = 1):
            return 0
    """
    greed, depth, fear = find_parameters("bids", spec(write("f.py", source) + ":greed=-4"))
    assert (greed, fear) == (Parameter("greed", -4), Parameter("fear", 1, low=0))
    assert depth.whole
    assert (greed.at(0.25), fear.at(-1)) == (-2, 1)


def test_integers_are_tuned_only_if_named():
    aim, care, level = parameters = find_parameters("bids", spec("bidder.py"))
    assert choose(parameters, (), ()) == [aim, care]
    assert choose(parameters, (), ["aim"]) == [care]
    assert choose(parameters, ["level", "aim"], ()) == [aim, level]


@pytest.mark.parametrize(
    ("typed", "tuned"),
    [
        ("dice", "dice:nap=0.5"),
        ("dice: skill = 2, nap=1", "dice:skill=2,nap=0.5"),
        ("bidder.py:Bidder", "bidder.py:Bidder:nap=0.5"),
        ("bidder.py:Bidder:log=a:b,c", "bidder.py:Bidder:log=a:b,c,nap=0.5"),
        ("own.skill", "own.skill:nap=0.5"),
        ("dice:file=own.skill", "dice:file=own.skill,nap=0.5"),
    ],
)
def test_the_tuned_bot_keeps_what_was_typed(typed, tuned, write):
    write("own.skill", "3")
    assert bot_with(spec(typed), {"nap": 0.5}) == tuned


def test_fifty_options_improve_from_wins_and_losses_alone():
    rng = np.random.default_rng(0)
    best = rng.normal(0, 0.2, 50)
    search, means = Search(50, 0.15, 100), []
    for generation in range(25):
        points = np.array(search.ask(generation))
        lead = (best**2).sum() - ((points - best) ** 2).sum(axis=1)
        search.tell(points, rng.binomial(8, 1 / (1 + np.exp(-lead))))
        means.append(search.mean)
    found = answer([Parameter(str(i), 0) for i in range(50)], means)
    assert ((list(found.values()) - best) ** 2).sum() < 0.3 * (best**2).sum()


def test_pure_luck_does_not_shrink_the_spread():
    rng, search = np.random.default_rng(0), Search(3, 0.15, 20)
    for generation in range(200):
        search.tell(search.ask(generation), rng.random(20))
    assert np.std(search.ask(0), axis=0) == pytest.approx([0.15] * 3, rel=0.5)


@pytest.mark.parametrize("opponent", ["dice", "self"])
def test_a_bot_gets_better(opponent):
    tuned = tune(6, against=(opponent,), population=20, pairs=4).state.tuned
    miss = abs(tuned["aim"] - 0.7) + abs(tuned["care"] - 3) / 10
    assert miss < 0.3  # It starts at 0.6.


def test_candidates_share_maps_that_nothing_else_plays(monkeypatch):
    game, seeds = load_game("bids"), []
    setup = type(game).setup
    monkeypatch.setattr(
        type(game), "setup", lambda self, seed, n: seeds.append(seed) or setup(self, seed, n)
    )
    tuner = tune(2, against=("dice", "self", "dice"))
    assert [each.games for each in tuner.generations] == [6 * 3 * 2] * 2
    assert len(set(seeds)) == 2 * 3
    assert min(map(seeds.count, seeds)) == 6 * 2
    in_matches = {match_schedule(game, 2).fixture(1, n).map_seed for n in range(1000)}
    assert in_matches.isdisjoint(seeds)


def test_a_broken_run_ends_as_an_unbroken_one():
    shared = {"against": ("self",), "population": 4}
    tune(13, "whole.json", **shared)
    tune(3, "parts.json", **shared)
    tune(8, "parts.json", workers=2, seed=None, pairs=None, **shared)
    tune(2, "parts.json", **shared)
    assert Path("parts.json").read_bytes() == Path("whole.json").read_bytes()


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ({"sigma": 0.2}, "--sigma was 0.15 and is now 0.2"),
        ({"against": ("dice", "self")}, "--against was dice and is now dice self"),
        ({"without": ("aim",)}, "--except was not given and is now aim"),
        ({"options": {"luck": "2"}}, "--set was not given and is now luck=2"),
        ({"bot": "bidder.py:aim=1"}, "BOT was bidder.py and is now bidder.py:aim=1"),
    ],
)
def test_changed_settings_are_refused_by_name(changed, message):
    tune(1, "run.json")
    with pytest.raises(UsageError, match=message):
        tune(1, "run.json", **changed)


def test_an_edited_bot_stops_the_run(write):
    with open_pool(0) as pool:
        run = Tuner(settings(), Path("run.json")).run(pool)
        next(run)
        write("bidder.py", BIDDER.replace("0.3", "0.4"))
        with pytest.raises(SparringError, match="changed during the run"):
            next(run)
    with pytest.raises(UsageError, match=r"bidder.py\) changed; option aim changed"):
        tune(1, "run.json")
    assert len(load(Path("run.json")).generations) == 1


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: "my notes", "not the state of a tuning run"),
        (lambda text: text[:-20], "not the state of a tuning run"),
        (lambda text: text.replace('"version":1', '"version":2'), "has version 2"),
        (lambda text: text.replace('"mean":[', '"mean":[0,'), "generation 1 is incomplete"),
    ],
)
def test_a_file_that_cannot_be_read_is_left_alone(spoil, message):
    path = tune(1, "run.json").path
    path.write_text(text := spoil(path.read_text()))
    with pytest.raises(SparringError, match=message):
        tune(1, path)
    assert path.read_text() == text


def test_the_command_prints_a_bot_to_paste(command, cli, write):
    write("my bots/bidder.py", BIDDER)
    words = "'my bots/bidder.py:level=3' --only aim --state run.json"
    first = command(f"{words} --generations 2")
    assert "Generation 2: 32 games" in first.stderr
    [bot] = shlex.split(first.stdout)
    assert bot.startswith("my bots/bidder.py:level=3,aim=")
    assert cli("match", "bids", bot, "dice", "--games", 2, "--workers", 0).exit_code == 0
    assert command(f"{words} --generations 0").stdout == first.stdout
    more = json.loads(command(f"{words} --minutes 1e-9 --json").stdout)
    assert (more["generations"], more["games"], more["forfeits"]) == (3, 96, 0)


def test_faults_are_reported(command, write):
    write("frail.py", "def act(view, load=1.0):\n    assert load < 1, 'too heavy'\n    return 9")
    result = command("frail.py --generations 2 --seed 1")
    assert "Candidates forfeited" in result.stderr
    assert "frail.py:load=1." in result.stderr
    assert result.stderr.count("line 2, in act") == 1
    assert "of which candidates forfeited" in result.stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("bidder.py --only ami", "Did you mean 'aim'?"),
        ("bidder.py --except aim,care", "nothing to tune"),
        ("bidder.py --sigma nan", "--sigma"),
        ("bidder.py --pairs 0", "--pairs"),
        ("bidder.py --minutes 0", "--minutes"),
        ("bidder.py --generations 0", "needs an existing --state"),
        ("bidder.py --state no/such.json", "Cannot write"),
        ("bidder.py --against dize", "Did you mean 'dice'?"),
        ("bidder.py:aim=2", "aim=2"),
        ("cmd:cat", "has no options"),
    ],
)
def test_mistakes_are_named(command, words, message):
    result = command(words)
    assert result.exit_code in (1, 2)
    assert message in result.stderr


def test_a_missing_extra_gives_the_install_line(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "cmaes", None)
    assert 'pip install ".[train]"' in command("bidder.py").stderr


def test_a_killed_command_goes_on_and_an_interrupted_one_answers(launch):
    words = "bids tune bidder.py --against dice --population 6 --pairs 1 --seed 1 --minutes 5"
    for stop in (signal.SIGKILL, signal.SIGINT):
        process = launch(*words.split(), "--workers", 1, "--state", "run.json")
        assert process.stderr.readline().startswith("Generation")
        process.send_signal(stop)
        printed, _ = process.communicate(timeout=60)
    assert process.returncode == 130
    assert printed.strip() == tune(len(load(Path("run.json")).generations)).bot
