import pytest

from sparring.arena.runs.store import Store


@pytest.fixture
def stored(db):
    """The games of a run, without their timings."""

    def stored(run):
        with Store(db, create=False) as store:
            return [(each.number, each.bots, record) for each, record in store.games(run)]

    return stored


@pytest.fixture
def games_so_far(db):
    def games_so_far(run=1):
        with Store(db, create=False) as store:
            return sum(each.games for each in store.runs() if each.id == run)

    return games_so_far


@pytest.fixture
def timeless():
    """A summary as JSON, without what differs between two plays of the same run."""

    def timeless(summary):
        bots = [
            {k: v for k, v in bot.items() if "ms" not in k.split("_")} for bot in summary["bots"]
        ]
        return {**summary, "run": None, "bots": bots}

    return timeless
