"""How `pytest -n auto --dist loadgroup --no-loadscope-reorder` shares out the tests."""

import gc

import pytest

from sparring.core.machine import cores

# These begin first, so that no process is left alone with a long one at the end. Each runs in one
# process, which makes its fixtures and loads its kernels once.
SLOWEST = [
    DOCS := "tests/test_docs.py",  # Its tests share nothing, and so go to any process.
    "tests/generals/planner/",
    "tests/generals/kit/",
    "tests/generals/puzzles/",
    "tests/envs/",
    "tests/generals/learn/",
    "tests/generals/trainers/",
    "tests/learn/",
    "tests/generals/replays/",
    "tests/web/test_other_games.py",
    "tests/web/test_pages.py",
    "tests/web/test_firefox.py",
    "tests/web/test_duel.py",
    "tests/test_examples.py",
    "tests/arena/test_survival.py",
    "tests/cli/test_outputs.py",
]


def pytest_configure():
    gc.set_threshold(50_000)  # Importing and compiling make many objects, and little garbage.


@pytest.hookimpl(tryfirst=True)
def pytest_xdist_auto_num_workers():
    """One more than the cores, since many tests wait for a clock."""
    return min(cores() + 1, len(SLOWEST))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """Any other file is a group by itself, so that its fixtures are made once."""
    if not hasattr(config, "workerinput"):
        return
    groups = {}
    for item in items:
        file = item.nodeid.partition("::")[0]
        groups[item] = next(filter(file.startswith, SLOWEST), file)
        if groups[item] != DOCS:
            item.add_marker(pytest.mark.xdist_group(groups[item]))
    order = {group: place for place, group in enumerate(SLOWEST)}
    items.sort(key=lambda item: order.get(groups[item], len(order)))
