from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def replay_sets():
    folder = Path(__file__).resolve().parents[3] / "shared" / "generals" / "replays"
    if not folder.is_dir():
        pytest.skip(f"The recorded games are not part of the project, and are not in {folder}.")
    return folder
