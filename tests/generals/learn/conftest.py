import pytest

from sparring.arena.pairings import play_pairings
from sparring.arena.pool import Serial
from sparring.games.generals.export import as_replay
from sparring.games.generals.game import Generals
from sparring.games.generals.learn.building import build


@pytest.fixture(scope="session")
def replays():
    """Short games on small maps that are not square, in which `rusher` gives checks."""
    options = {"width": 9, "height": 8, "max_turns": 200}
    with Serial() as pool:
        [played] = play_pairings(
            "generals",
            [("rusher", "expander")],
            games=40,
            seed=1,
            pool=pool,
            options=options,
            records=True,
        )
    return [
        as_replay(Generals(), record, [("rusher", "expander")[bot] for bot in result.bots])
        for result, record in zip(played.results, played.records, strict=True)
    ]


@pytest.fixture(scope="session")
def data(replays, tmp_path_factory):
    return build(replays, tmp_path_factory.mktemp("data") / "games.data", credit="Our own games.")


@pytest.fixture
def one_thread():
    import torch

    before = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(before)
