import pytest

from sparring.games.generals.learn.datasets.building import build


@pytest.fixture(scope="session")
def lopsided(play_replays, tmp_path_factory):
    """A dataset of short games on small maps, which `metrics` wins and `random` loses."""
    replays = play_replays(("metrics", "random"), 60, width=8, height=7, max_turns=300)
    path = tmp_path_factory.mktemp("data") / "lopsided.data"
    build(replays, path, credit="Ours.")
    return path
