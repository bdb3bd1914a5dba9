import pytest

from sparring.arena.pairings import play_pairings
from sparring.arena.workers.pools import Serial
from sparring.games.generals.export import as_replay
from sparring.games.generals.game import Generals
from tests.shared import outside


@pytest.fixture(scope="session")
def replay_sets():
    return outside("generals/replays")


@pytest.fixture(scope="session")
def play_replays():
    def play_replays(bots, games, **options):
        settings = {"games": games, "seed": 1, "options": options, "records": True}
        with Serial() as pool:
            [played] = play_pairings("generals", [bots], pool=pool, **settings)
        return [
            as_replay(Generals(), record, [bots[bot] for bot in result.bots])
            for result, record in zip(played.results, played.records, strict=True)
        ]

    return play_replays


@pytest.fixture
def no_pictures(monkeypatch):
    monkeypatch.setattr("sparring.learn.harness.curves.draw", lambda *_: None)
