import functools

import pytest

from sparring.arena.league.playing import league
from sparring.arena.runs.store import Store
from sparring.arena.sandbox import bubblewrap
from tests.shared import lacking


@pytest.fixture
def sandbox():
    try:
        bubblewrap.require()
    except bubblewrap.NoSandboxError as error:
        lacking(str(error))


@pytest.fixture
def enter(write):
    """Writes entrants of the game `bids`, each of which always names one digit."""

    def enter(**digits):
        for name, digit in digits.items():
            write(f"class/{name}.py", f"def act(view): return {digit}")

    return enter


@pytest.fixture
def play(write):
    """For what has nothing to do with the sandbox. Trusted entrants start far sooner."""
    return functools.partial(league, folder="class", games=4, trusted=True, workers=0)


@pytest.fixture
def results(db):
    def results(run=1):
        with Store(db, create=False) as store:
            return [
                result for each in store.runs() if each.id == run for result in store.results(run)
            ]

    return results
