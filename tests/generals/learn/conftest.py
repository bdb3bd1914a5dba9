import pytest

from sparring.games.generals.learn.datasets.building import build


@pytest.fixture(scope="session")
def replays(play_replays):
    """Short games on small maps that are not square, in which `rusher` gives checks."""
    return play_replays(("rusher", "expander"), 40, width=9, height=8, max_turns=200)


@pytest.fixture(scope="session")
def data(replays, tmp_path_factory):
    return build(replays, tmp_path_factory.mktemp("data") / "games.data", credit="Our own games.")
