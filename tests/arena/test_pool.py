import errno
import itertools
import os
import signal
from pathlib import Path

import pytest

from sparring import SparringError
from sparring.arena.pairings import play_pairings
from sparring.arena.pool import open_pool
from sparring.arena.workers.pipes import send


@pytest.fixture(scope="module", params=[0, 2], ids=["serial", "processes"])
def pool(request):
    with open_pool(request.param) as pool:
        yield pool


def test_a_closure_is_mapped_in_order(pool):
    offset = 7
    assert list(pool.map(lambda n: n + offset, range(3000))) == list(range(7, 3007))
    assert list(pool.map(abs, [])) == []


def test_tasks_may_be_endless(pool):
    assert list(itertools.islice(pool.map(str, itertools.count()), 3)) == ["0", "1", "2"]
    assert list(pool.map(len, [b"x" * 5_000_000, b""])) == [5_000_000, 0]


def test_an_error_comes_back_and_the_pool_lives_on(pool):
    with pytest.raises(ZeroDivisionError):
        list(pool.map(lambda n: 1 / n, [1, 0, 2]))
    assert list(pool.map(lambda n: 1 / n, [2])) == [0.5]


def test_a_context_manager_is_entered_once_a_worker(tmp_path):
    class Logged:
        def __enter__(self):
            self.log = (tmp_path / "log").open("a", buffering=1)
            self.log.write("enter ")

        def __exit__(self, *_):
            self.log.write("exit")
            self.log.close()

        def __call__(self, task):
            return task

    with open_pool(1) as pool:
        assert list(pool.map(Logged(), range(50))) == list(range(50))
    assert (tmp_path / "log").read_text() == "enter exit"


def test_a_task_whose_worker_is_killed_runs_again(tmp_path):
    def fragile(n):
        if n == 40 and not (marker := Path(tmp_path, "killed")).exists():
            marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return n

    with open_pool(2) as pool:
        assert list(pool.map(fragile, range(100))) == list(range(100))
        assert (tmp_path / "killed").exists()
        with pytest.raises(SparringError, match="exited with status 3, 3 times on one task"):
            list(pool.map(os._exit, [3]))


def test_pairings_share_their_maps_and_store_nothing(pool, db):
    groups = [("dice:skill=9", "dice"), ("dice", "dice:skill=9"), (lambda view: 0, "dice")]
    strong, weak, idle, mirror = play_pairings(
        "bids", [*groups, ("dice", "dice")], games=20, seed=1, pool=pool, records=True
    )
    assert strong.score > 0.9 > 0.1 > max(weak.score, idle.score)
    assert set(mirror.scores) >= {0, 1}
    assert [result.bots for result in weak.results] == [(0, 1), (1, 0)] * 10
    maps = [record.position for record in strong.records]
    assert maps == [record.position for record in idle.records]
    assert maps[::2] == maps[1::2]
    assert not db.exists()


@pytest.mark.parametrize("code", [errno.EPIPE, errno.EINVAL])
def test_a_dead_child_is_noticed_as_each_system_reports_it(code):
    class Closed:
        def write(self, data):
            raise OSError(code, os.strerror(code))

    with pytest.raises(EOFError):
        send(Closed(), b"task")
