import pytest

from sparring.arena.pairings import play_pairings
from sparring.arena.pool import Serial
from sparring.games.generals.export import as_replay
from sparring.games.generals.game import Generals


@pytest.fixture(scope="session")
def lopsided(tmp_path_factory):
    """A dataset of short games on small maps, which `metrics` wins and `random` loses."""
    from sparring.games.generals.learn.building import build

    options = {"width": 8, "height": 7, "max_turns": 300}
    with Serial() as pool:
        [played] = play_pairings(
            "generals",
            [("metrics", "random")],
            games=60,
            seed=1,
            pool=pool,
            options=options,
            records=True,
        )
    path = tmp_path_factory.mktemp("data") / "lopsided.data"
    build(
        (as_replay(Generals(), each, ["a", "b"]) for each in played.records), path, credit="Ours."
    )
    return path


@pytest.fixture
def one_thread():
    import torch

    before = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(before)
