import itertools
import math
from pathlib import Path

import pytest

from sparring import SparringError, neat
from sparring.neat import Run, Settings

SMALL = Settings(population=30)
SCRIPT = """
    import os, sys
    from sparring import neat

    def fitness(net, seed):
        return -abs(net.activate([1, seed % 7])[0] - 0.3)

    def watch(run):
        if len(run.history) == int(sys.argv[2]):
            os.kill(os.getpid(), 9)

    neat.evolve(fitness, 2, 1, generations=8, seed=3, checkpoint=sys.argv[1], watch=watch,
                workers=int(sys.argv[3]))
"""


def near(net, seed):
    return -abs(net.activate([1.0])[0] - 0.3)


def evolve(fitness=near, settings=SMALL, **more):
    return neat.evolve(
        fitness, 1, 1, settings, **{"generations": 10, "seed": 1, "workers": 0} | more
    )


def test_the_best_is_never_lost():
    bests = [each.best for each in evolve(generations=30).history]
    assert bests == sorted(bests)
    assert bests[-1] > -1e-3


def test_a_killed_run_equals_an_unbroken_one_whatever_the_workers(write, launch):
    write("run.py", SCRIPT)
    assert launch("whole.json", 0, 0, module="run").wait() == 0
    assert launch("broken.json", 3, 0, module="run").wait() == -9
    assert launch("broken.json", 0, 2, module="run").wait() == 0
    assert Path("broken.json").read_bytes() == Path("whole.json").read_bytes()
    assert [each.number for each in Run.load("broken.json").history] == list(range(1, 9))


def test_settings_can_change_on_resuming(tmp_path):
    first = evolve(generations=3, checkpoint=tmp_path / "run.json")
    second = evolve(
        settings=Settings(population=11), generations=6, checkpoint=tmp_path / "run.json"
    )
    assert second.history[:3] == first.history
    assert len(second.population) == 11
    assert second.score >= first.score


def test_the_judge_chooses_the_champion():
    run = evolve(judge=lambda net: net.activate([1.0])[0], finalists=30)
    assert run.score == run.champion.compile().activate([1.0])[0] > 0.9


def sometimes(failure):
    calls = itertools.count()
    return lambda net, seed: failure() if next(calls) % 3 else near(net, seed)


@pytest.mark.parametrize(
    "failure", [lambda: math.nan, lambda: math.inf, lambda: 1 / 0, lambda: None]
)
def test_a_fitness_that_sometimes_fails_is_counted_and_ranks_last(failure):
    run = evolve(sometimes(failure))
    assert [each.failures for each in run.history] == [20] * 10
    assert -0.2 < run.score <= 0


def test_a_fitness_that_always_fails_says_why():
    with pytest.raises(SparringError, match=r"ZeroDivisionError.*test_evolution\.py, line"):
        evolve(lambda net, seed: 1 / 0)


@pytest.mark.parametrize(
    "settings",
    [
        Settings(population=30, species=1),
        Settings(population=30, stagnation=1, protected=1),
        Settings(population=2, elites=5, species=9),
        Settings(population=30, remove_link=1, remove_node=1, add_link=0),
    ],
)
@pytest.mark.parametrize("value", [0.0, -1e308])
def test_a_run_outlives_stagnation_and_odd_settings(settings, value):
    run = evolve(lambda net, seed: value, settings, generations=25)
    assert (len(run.history), len(run.population)) == (25, settings.population)


def test_a_run_is_plotted_and_a_damaged_checkpoint_is_left_alone(tmp_path):
    neat.plot(evolve(checkpoint=(path := tmp_path / "run.json")), tmp_path / "run.svg")
    assert "genomes in each species" in (tmp_path / "run.svg").read_text()
    path.write_bytes(cut := path.read_bytes()[:-50])
    with pytest.raises(SparringError, match="is not a checkpoint"):
        evolve(checkpoint=path)
    assert path.read_bytes() == cut
