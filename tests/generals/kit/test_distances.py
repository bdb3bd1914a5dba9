import numpy as np
import pytest
from scipy.sparse.csgraph import shortest_path

from sparring.core.kernels import kernel
from sparring.games.generals import Board, Modifier, generate
from sparring.games.generals.engine.layout import open_view
from sparring.games.generals.kit.distances import BLOCKED, breadth_first, list_neighbours, measure

CORRIDOR = np.array([[max(i - 1, 0), min(i + 1, 5), i, i] for i in range(6)])


@kernel
def _list_neighbours(view, near, outside):
    list_neighbours(open_view(view).head, near, outside)


@pytest.mark.parametrize("torus", [False, True])
@pytest.mark.parametrize("outside", [-1, 63])
def test_distances_are_those_of_scipy(torus, outside):
    board = Board(generate(2, width=9, height=7, modifiers=[Modifier.TORUS] * torus))
    free, home = board.owner.ravel() >= -1, board.generals[0]
    down, across = (abs(axis[:, None] - axis) for axis in divmod(np.arange(63), 9))
    if torus:
        down, across = np.minimum(down, 7 - down), np.minimum(across, 9 - across)
    wanted = shortest_path((down + across == 1) & free & free[:, None], indices=home).clip(0, 99)

    near, queue = np.zeros((63, 4), np.int64), np.zeros(64, np.int64)
    _list_neighbours(board.view(0)._buffer, near, outside)
    steps = np.where([*free, False], 99, BLOCKED)
    steps[home] = 0
    reached = measure(near, steps, queue, 63, 99)
    assert steps[:63].tolist() == wanted.tolist()
    assert steps[queue[:reached]].tolist() == sorted(wanted[wanted < 99])


def test_a_walk_ends_before_it_is_far():
    steps = np.array([0, 3, 3, 3, 3, 3])
    assert measure(CORRIDOR, steps, np.zeros(7, np.int64), 6, 3) == 3
    assert steps.tolist() == [0, 1, 2, 3, 3, 3]


def test_a_dead_end_is_entered_and_left_only_if_it_is_a_source():
    steps, dead_ends = np.array([0, 9, 9, 9, 9, 9]), np.array([1, 0, 1, 0, 0, 0])
    breadth_first(CORRIDOR, steps, np.zeros(7, np.int64), 1, 9, dead_ends)
    assert steps.tolist() == [0, 1, 2, 9, 9, 9]
