import json
import shutil
from pathlib import Path

import pytest

import sparring

BOTS = """
def perfect(view):
    return (1 - view["total"]) % 4 or 1

def slips(view):
    return 1 if 10 <= view["total"] <= 11 else perfect(view)

def baits(view):
    return 2 if view["total"] == 9 else perfect(view)

class Counts:
    def start(self, seat):
        self.seed, self.totals = seat.seed, []

    def act(self, view):
        self.totals.append(view["total"])
        if len(self.totals) == 3:
            raise ValueError(f"<b>{self.seed} {self.totals}")
        return 1
"""


@pytest.fixture
def race(write):
    """`race.py` and `bots.py`, and a way to play two games between two of those bots."""
    shutil.copy(Path(__file__).with_name("race.py"), "race.py")
    write("bots.py", BOTS)
    return lambda *bots: play("race.py", *(f"bots.py:{bot}" for bot in bots), games=2)


@pytest.fixture
def lines(cli):
    def lines(run, *flags):
        done = cli("review", run, "--json", "--workers", 0, *flags)
        assert done.exit_code == 0, done.output
        return [json.loads(line) for line in done.stdout.splitlines()]

    return lines


def play(game, *bots, games, **options):
    return sparring.match(game, *bots, games=games, seed=1, workers=0, options=options).run
