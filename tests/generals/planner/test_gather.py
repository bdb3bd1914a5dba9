from itertools import combinations

import numpy as np
import pytest

from sparring.core.kernels import kernel
from sparring.games.generals.bots.planner.belief.memory import remember
from sparring.games.generals.bots.planner.options import PlannerOptions
from sparring.games.generals.bots.planner.plans.gather import (
    IMPASSABLE,
    find_gathers,
    order_gather,
    pick_gather,
)
from sparring.games.generals.bots.planner.state import MINE, WALL, new_state
from sparring.games.generals.moves import Move
from sparring.games.generals.scenario import Modifier
from sparring.games.generals.text import parse


@kernel
def _gather(states, view, budget):
    state = states[0]
    remember(state, view)
    for tile in range(state.tiles + 1):
        state.gain[tile] = (state.army[tile] if state.side[tile] == MINE else -state.army[tile]) - 1
        state.tile_cost[tile] = (
            IMPASSABLE if state.side[tile] == WALL else 100 - int(state.gain[tile])
        )
    find_gathers(state, state.home, state.tile_cost, state.gain, budget)
    pick_gather(state, budget)
    order_gather(state)


def gather(board, budget):
    states = new_state(PlannerOptions(), 0)
    _gather(states, board.view(0)._buffer, budget)
    return states[0]


def board_of(text):
    return parse(text, turn=51, modifiers=[Modifier.CRYSTAL_CLEAR])


def test_a_far_stack_is_worth_the_walk_only_with_moves_enough():
    board = board_of("a20 a1 a1 A1 a3 a3 # B1")
    armies = [gather(board, moves)["gather"]["army"] for moves in range(1, 7)]
    assert armies == [2, 4, 19, 21, 23, 23]


def test_a_stack_fights_its_way_home_if_that_pays():
    assert gather(board_of("a20 b5 A1 # B1"), 2)["gather"]["army"] == 13
    assert gather(board_of("a5 b20 A1 # B1"), 2)["gather"]["moves"] == 0


def test_a_city_is_drained_last():
    state = gather(board_of("a9c a1 A1 a2 a2 # B1"), 4)
    assert state["gather"]["source"] == 4


@pytest.mark.parametrize("seed", range(12))
def test_the_gather_is_the_best_subtree_and_really_arrives(seed):
    rng, budget = np.random.default_rng(seed), 5
    words = rng.choice(["a1", "a2", "a3", "a9", "b2", ".", "#"], (3, 4)).astype(object)
    words[1, 1], words[2, 3] = "A1", "B50"
    board = board_of("\n".join(map(" ".join, words)))
    state = gather(board, budget)
    parent, gain, promised = state["tree"]["parent"], state["gain"], state["gather"]["army"]
    linked = [tile for tile in range(12) if tile != 5 and state["tree"]["cost"][tile] < IMPASSABLE]
    subtrees = (
        tiles
        for size in range(budget + 1)
        for tiles in combinations(linked, size)
        if all(parent[tile] in (5, *tiles) for tile in tiles)
    )
    assert promised == max(sum(gain[tile] for tile in tiles) for tiles in subtrees)

    tiles = state["gather"]["tile"][: state["gather"]["moves"]].tolist()
    for tile in reversed(tiles):
        assert board.offer(0, Move(tile, int(parent[tile])))
        board.step()
    assert board.army[1, 1] == 1 + promised + (len(tiles) + 1) // 2
