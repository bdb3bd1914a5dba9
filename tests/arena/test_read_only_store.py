import contextlib
import os
import shutil
import tempfile
from pathlib import Path

import pytest

import sparring
from sparring.arena.runs.store import Store

NOBODY = 65534


@pytest.fixture
def folder():
    """Unlike pytest's own folders, one that any user may enter."""
    with tempfile.TemporaryDirectory(suffix=" 100% ?#") as name:
        Path(name).chmod(0o755)
        yield Path(name)


@contextlib.contextmanager
def unprivileged():
    """Permissions do not hold for root."""
    if os.getuid():
        yield
        return
    os.setresuid(NOBODY, NOBODY, 0)
    try:
        yield
    finally:
        os.setresuid(0, 0, 0)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("leftovers", [[], ["-wal"], ["-wal", "-shm"]])
@pytest.mark.parametrize(
    ("folder_mode", "file_mode"), [(0o555, 0o444), (0o555, 0o666), (0o777, 0o444)]
)
def test_a_read_only_store_is_read_whole_and_left_alone(
    cli, db, folder, leftovers, folder_mode, file_mode
):
    path = folder / "runs.db"
    with contextlib.ExitStack() as stack:
        if leftovers:  # While it is open, the games are only in the log.
            stack.enter_context(Store(db))
        sparring.match("bids", "dice", "dice", games=6, workers=0)
        for suffix in "", *leftovers:
            shutil.copyfile(f"{db}{suffix}", f"{path}{suffix}")
            Path(f"{path}{suffix}").chmod(file_mode)
    commands = ["runs"], ["resume", 1], ["report", 1, "-o", "-"], ["export", 1, "-o", "-"]
    expected = [cli(*words, "--db", db).stdout for words in commands]
    folder.chmod(folder_mode)
    before = contents(folder)

    with unprivileged():
        results = [cli(*words, "--db", path) for words in commands]
        with pytest.raises(sparring.SparringError, match="it or its folder is read-only"):
            Store(path)
    assert [each.exit_code for each in results] == [0] * 4
    assert [each.stdout for each in results] == expected
    assert len(expected[-1].splitlines()) == 7
    after = contents(folder)
    assert after.keys() == before.keys()
    assert all(after[name] == before[name] for name in before if not name.endswith("-shm"))


def test_games_are_never_added_to_a_copy_in_place_of_the_store(db, folder):
    path = folder / "runs.db"
    with Store(db) as store:
        sparring.match("bids", "dice", "dice", games=2, workers=0)
        plan = store.run(1).plan
        for suffix in "", "-wal":
            shutil.copyfile(f"{db}{suffix}", f"{path}{suffix}")
            Path(f"{path}{suffix}").chmod(0o444)
    with (
        unprivileged(),
        Store(path, create=False) as store,
        pytest.raises(sparring.SparringError, match="read-only"),
    ):
        store.begin(plan)
