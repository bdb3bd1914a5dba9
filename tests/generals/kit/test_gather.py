from itertools import combinations

import numpy as np
import pytest

from sparring.games.generals.kit import MoveQueue
from sparring.games.generals.moves import Move
from tests.generals.kit.watching import Watcher, clear


def test_a_far_stack_is_worth_the_walk_only_with_moves_enough():
    kit = clear("a20 a1 a1 A1 a3 a3 # B1").kit
    assert [kit.gather(3, moves).army for moves in range(1, 7)] == [3, 5, 20, 22, 24, 24]


def test_a_stack_fights_its_way_home_if_that_pays():
    assert clear("a20 b5 A1 # B1").kit.gather(2, 2).army == 14
    assert clear("a5 b20 A1 # B1").kit.gather(2, 2) is None


def test_a_city_is_drained_last():
    assert clear("a9c a1 A1 a2 a2 # B1").kit.gather(2, 4).moves[0] == Move(4, 3)


def test_a_need_is_met_in_the_fewest_moves_and_kept_tiles_stay():
    kit = clear("a30 A30 a9 a9 10c # B1").kit
    assert kit.gather(4, 9, need=1).moves == (Move(2, 3), Move(3, 4))
    assert kit.gather(4, 9, need=7).route == (1, 2, 3, 4)
    assert kit.gather(4, 9, need=7, keep=kit.home).army == 6
    assert kit.gather(5, 9) is kit.gather(4, 0) is None


def test_a_city_of_theirs_grows_while_we_come():
    watcher = clear("A9 a1 a1 a1 b5c # B1")
    plan = watcher.kit.gather(4, 9)
    for move in plan.moves:
        watcher.board.step([move])
    assert plan.army == 2 == watcher.board.army[0, 4] - 1  # It has grown once more since.


def best_tree(gains, root, budget):
    """By brute force, on a board of 3 by 4."""

    def connected(tiles):
        reached = {root}
        for _ in tiles:
            reached |= {
                tile
                for tile in tiles
                for other in reached
                if abs(tile // 4 - other // 4) + abs(tile % 4 - other % 4) == 1
            }
        return len(reached) > len(tiles)

    trees = (tiles for size in range(budget + 1) for tiles in combinations(gains, size))
    return max(sum(map(gains.get, tiles)) for tiles in trees if connected(tiles))


def test_gathers_really_arrive_and_are_all_but_always_the_best_of_any_tree():
    shortfalls = []
    for seed in range(40):
        rng = np.random.default_rng(seed)
        words = rng.choice(["a1", "a2", "a3", "a9", "b2", ".", "#"], (3, 4)).astype(object)
        words[1, 1], words[2, 3] = "A1", "B50"
        watcher = clear("\n".join(map(" ".join, words)), turn=51)
        board, plan = watcher.board, watcher.kit.gather(5, 5)
        signed = np.where(board.owner == 0, board.army, -board.army).ravel() - 1
        gains = {t: signed[t] for t in range(12) if t != 5 and board.owner.flat[t] >= -1}
        shortfalls.append(1 + best_tree(gains, 5, 5) - (plan.army if plan else 1))
        for move in plan.moves if plan else ():
            assert board.offer(0, move)
            board.step()
        assert not plan or board.army[1, 1] == plan.army + (len(plan.moves) + 1) // 2
    assert min(shortfalls) == 0
    assert np.count_nonzero(shortfalls) <= 4


def test_a_queue_plays_a_plan_to_its_end():
    watcher = clear("a9 a5 A1 a1 . # B1")
    queue = MoveQueue(watcher.kit)
    move = queue.start(watcher.kit.gather(4, 9))
    while move:
        watcher.play(move)
        move = queue.next()
    assert watcher.board.owner[0, 4] == 0
    assert not queue
    assert queue.plan is None


@pytest.mark.parametrize(
    ("board", "ours", "theirs"),
    [
        ("A1 a30 a1 a1 a1 b5\n# # # b40 B1 #", (1, 2), (9, 3)),
        ("A1 a30 a1 a1 a1 b5\n# # # # B1 b40", (1, 2), (11, 5)),
        ("A1 a30 a1 a1 a1 b5\n# # # b15 B1 #", (1, 2), (9, 3)),
        ("A1 a30 a1 a1 a1 b5\n# # # # B1 #", None, None),
    ],
    ids=["cut off", "target reinforced", "army lost", "move not played"],
)
def test_a_queue_drops_a_stale_plan(board, ours, theirs):
    watcher = clear(board)
    queue = MoveQueue(watcher.kit)
    assert queue.start(watcher.kit.path(1, 5)) == Move(1, 2)
    watcher.play(ours, theirs)
    assert queue.next() is None


def test_a_queue_bears_a_small_surprise():
    watcher = Watcher("A1 a30 . b2 b2 . . B1", turn=60)
    queue = MoveQueue(watcher.kit)
    watcher.play(queue.start(watcher.kit.path(1, 4)))
    assert queue.next() == Move(2, 3)
