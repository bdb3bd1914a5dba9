import pytest

from tests.shared import outside


@pytest.fixture(scope="session")
def replay_sets():
    return outside("generals/replays")
