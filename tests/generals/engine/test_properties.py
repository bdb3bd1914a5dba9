"""What must hold in any position."""

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy.ndimage import binary_dilation

from sparring.games.generals import View
from sparring.games.generals.board import board_from_planes

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=200)
seeds = st.integers(0, 2**32)
TEAMS = st.sampled_from([[0, 1], [0, 1, 2], [0, 0, 1, 1]])
AROUND = np.ones((3, 3), bool)


def crowded(rng, teams, shape):
    """Planes with fights everywhere, and the rest of the arguments of `board_from_planes`."""
    owner = rng.integers(View.MOUNTAIN, len(teams), shape)
    tiles = rng.permutation(owner.size).tolist()
    generals, cities = tiles[: len(teams)], tiles[len(teams) : len(teams) + 3]
    owner.flat[generals] = range(len(teams))
    owner.flat[cities] = np.maximum(owner.flat[cities], View.NEUTRAL)
    army = rng.integers(0, 12, shape) * (owner != View.MOUNTAIN)
    return owner, army, {"generals": generals, "cities": cities, "teams": teams}


def growth(board):
    """What the half-turn that has just ended added, worked out from the board after it."""
    owned = board.owner >= 0
    producers = np.count_nonzero(board.generals >= 0) + np.count_nonzero(owned & board.cities)
    return producers * (board.turn % 2 == 0) + np.count_nonzero(owned) * (board.turn % 50 == 0)


@seeded
@given(seeds, TEAMS, st.sampled_from([0, 1, 49]))
def test_army_is_conserved_up_to_growth_and_fights(seed, teams, turn):
    rng = np.random.default_rng(seed)
    owner, army, rest = crowded(rng, teams, (4, 4))
    board = board_from_planes(owner, army, turn=turn, **rest)
    assume(legal := board.view(0).legal_moves(halves=True))
    move = legal[rng.integers(len(legal))]
    board.step([move])
    assume(not board.captures)

    stack, defender = army.flat[move.source], owner.flat[move.target]
    sent = stack // 2 if move.half else stack - 1
    hostile = defender < 0 or teams[defender] != teams[0]
    fallen = 2 * min(sent, army.flat[move.target]) * hostile
    assert board.army.sum() == army.sum() - fallen + growth(board)


@pytest.mark.parametrize("teams", [None, [1, 1, 2, 2]])
def test_whole_games_keep_their_books(wander, teams):
    """Scores and sight are kept up move by move, so compare them with a count from scratch."""
    captures = 0
    for seed in range(2):
        total = np.inf
        for board, _ in wander(seed, 4, turns=500, teams=teams):
            assert board.army.sum() <= total + growth(board)
            total = board.army.sum()
            for player, team in enumerate(board.teams):
                mine = board.owner == player
                assert board.total_land[player] == mine.sum()
                assert board.total_army[player] == board.army[mine].sum()
                ours = np.isin(board.owner, np.flatnonzero(board.teams == team))
                assert (board.view(player).visible == binary_dilation(ours, AROUND)).all()
        captures += len(board.captures)
    assert captures


@seeded
@given(seeds, TEAMS)
def test_what_is_under_fog_leaves_no_trace_in_a_view(seed, teams):
    rng = np.random.default_rng(seed)
    owner, army, rest = crowded(rng, teams, (7, 8))
    friends = np.isin(owner, np.flatnonzero(np.equal(teams, teams[0])))
    friends.flat[rest["generals"]] = False
    owner[friends & (rng.random(owner.shape) < 0.85)] = View.NEUTRAL
    board = board_from_planes(owner, army, **rest)

    # Shuffle the hidden ground, generals included, and the hidden mountains and cities.
    view, place = board.view(0), np.arange(owner.size)
    for hidden in (view.owner == View.FOG, view.owner == View.FOG_OBSTACLE):
        place[hidden.ravel()] = rng.permutation(np.flatnonzero(hidden))
    moved_owner, moved_army = np.empty_like(owner), np.empty_like(army)
    moved_owner.flat[place], moved_army.flat[place] = owner.ravel(), army.ravel()
    generals, cities = place[rest["generals"]].tolist(), place[rest["cities"]].tolist()
    twin = board_from_planes(moved_owner, moved_army, generals=generals, cities=cities, teams=teams)

    assume((twin.army != board.army).any())
    assert twin.view(0) == view


@seeded
@given(seeds, TEAMS)
def test_a_view_lists_exactly_the_moves_that_the_board_accepts(seed, teams):
    owner, army, rest = crowded(np.random.default_rng(seed), teams, (3, 4))
    board = board_from_planes(owner, army % 3, **rest)
    pairs = [(source, target) for source in range(-1, 13) for target in range(-1, 13)]
    accepted = {pair for pair in pairs if board.offer(0, pair)}
    assert {move[:2] for move in board.view(0).legal_moves()} == accepted
    assert board.view(0).legal_mask().sum() == len(accepted)
