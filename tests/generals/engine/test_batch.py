import numpy as np
import pytest

from sparring import UsageError
from sparring.games.generals import Batch, Board, Modifier, Move, Scenario, generate

CORRIDOR = Scenario(width=2, height=1, generals=[0, 1])


def random_actions(batch, rng):
    masks = batch.legal_masks().reshape(batch.games, batch.players, -1)
    slots = (masks * rng.random(masks.shape)).argmax(axis=2)
    halves = rng.random(slots.shape) < 0.2
    return np.where(masks.any(axis=2), slots + halves * masks.shape[2], Batch.WAIT)


def as_move(batch, action):
    if action == Batch.WAIT:
        return None
    half, row, column, direction = np.unravel_index(action, (2, batch.height, batch.width, 4))
    down, right = [(-1, 0), (1, 0), (0, -1), (0, 1)][direction]
    target = (row + down) % batch.height * batch.width + (column + right) % batch.width
    return Move(row * batch.width + column, target, half)


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize(
    "rules",
    [
        {},
        {"modifiers": [Modifier.TORUS]},
        {"modifiers": [Modifier.MISTY_VEIL]},
        {"players": 4, "teams": [1, 1, 2, 2]},
    ],
)
def test_a_batch_plays_as_single_boards_do(rules, threads):
    maps = [generate(seed, width=5, height=5, swamps=0.1, **rules) for seed in range(3)]
    batch, rng = Batch(maps, 4, max_turns=120, threads=threads), np.random.default_rng(0)
    boards = [Board(maps[index]) for index in batch.map]
    for _ in range(200):
        actions, masks = random_actions(batch, rng), batch.legal_masks()
        for game, board in enumerate(boards):
            for player in range(batch.players):
                view = board.view(player)
                assert batch.view(game, player) == view
                assert (masks[game, player] == view.legal_mask()).all()
            assert (batch.army[game, -1] == view.army).all()
            assert (batch.owner[game, -1] == view.owner).all()
            assert ((batch.labels[game, -1] & Batch.CITY != 0) == view.cities).all()
            assert batch.total_army[game].tolist() == view.total_army.tolist()
            board.step([as_move(batch, action) for action in actions[game]])
        batch.step(actions)
        assert not batch.discarded.any()
        finished = batch.done.copy()
        assert finished.tolist() == [board.over or board.turn == 120 for board in boards]
        batch.reset(batch.done)
        for game in np.flatnonzero(finished):
            boards[game] = Board(maps[batch.map[game]])


def test_a_result_is_paid_once_and_the_game_waits_for_its_reset():
    hill = Scenario(width=2, height=1, generals=[0, 1], neutrals=[0], neutral_armies=[9])
    batch = Batch([hill], 2, max_turns=2)
    batch.step([[3, Batch.WAIT], [Batch.WAIT, Batch.WAIT]])
    assert (batch.reward.tolist(), batch.done.tolist()) == ([[1, -1], [0, 0]], [True, False])
    batch.step(np.full((2, 2), Batch.WAIT))
    assert (batch.turn.tolist(), batch.truncated.tolist()) == ([1, 2], [False, True])
    assert not batch.reward.any()
    assert not batch.legal_masks().any()
    batch.reset([True, False])
    assert (str(batch.board(0)), batch.done.tolist()) == ("A9 B1", [False, True])


@pytest.mark.parametrize("action", [0, 7, 16, -2, 2**63 - 1, -(2**63)])
def test_any_other_action_is_discarded(action):
    batch = Batch([CORRIDOR], 1)
    batch.step([[action, Batch.WAIT]])
    assert (batch.discarded.tolist(), str(batch.board(0))) == ([[True, False]], "A1 B1")


def test_smaller_maps_are_padded_with_mountains():
    tall = Scenario(width=1, height=3, generals=[0, 2], cities=[1], city_armies=[5])
    batch = Batch([CORRIDOR, tall], 16)
    pictures = {" ".join(str(batch.board(game)).split()) for game in range(16)}
    assert pictures == {"A1 B1 # # # #", "A1 # 5c # B1 #"}


def test_arrays_are_windows_and_views_are_copies():
    batch = Batch([CORRIDOR], 1)
    army, view = batch.army, batch.view(0, 0)
    batch.step([[-1, -1]]), batch.step([[-1, -1]])
    assert (army[0, 0, 0, 0], view.army[0, 0]) == (2, 1)
    with pytest.raises(ValueError, match="read-only"):
        army[:] = 0


@pytest.mark.parametrize(
    ("misuse", "cause"),
    [
        (lambda: Batch([], 1), "at least one map"),
        (lambda: Batch([CORRIDOR, generate(0, 3)], 1), "different numbers of players"),
        (lambda: Batch([generate(0, width=w, modifiers=[7]) for w in (9, 10)], 1), "torus"),
        (lambda: Batch([CORRIDOR], 2).step([0, 0]), r"shaped \(2, 2\)"),
        (lambda: Batch([CORRIDOR], 1).step([[0.5, 0]]), "integers"),
        (lambda: Batch([CORRIDOR], 2).reset([0, 1]), "2 booleans"),
    ],
)
def test_misuse_is_named(misuse, cause):
    with pytest.raises(UsageError, match=cause):
        misuse()
