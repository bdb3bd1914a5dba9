import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture
def figure(write):
    """Runs an example, and gives the number that the pattern finds in what it prints."""

    def figure(command, pattern):
        script, *words = command.split()
        done = subprocess.run(
            [sys.executable, EXAMPLES / script, *words],
            env=os.environ | {"OMP_NUM_THREADS": "1"},
            capture_output=True,
            text=True,
        )
        found = re.search(pattern, done.stdout)
        assert found, done.stdout + done.stderr
        return float(found[1].replace(",", ""))

    return figure


def test_xor_is_solved_within_the_papers_evaluations(figure):
    assert figure("neat/xor.py 10", r"Solved 10 of 10, in ([\d,]+)") <= 4755


def test_two_poles_are_balanced(figure):
    assert figure("neat/double_pole.py --runs 3", r"in ([\d,]+) evaluations") < 20_000


def test_a_player_is_evolved_for_a_gymnasium_task(figure):
    random_play = 22
    assert figure("neat/gymnasium_task.py CartPole-v1 3", r"returns ([\d.]+)") > 3 * random_play
    assert Path("CartPole-v1.png").exists()


def test_stable_baselines_learns_to_eat(figure):
    assert figure("snake_ppo.py 20000", r"ppo +20 +0 +\d+ +([\d.]+)") > 3
