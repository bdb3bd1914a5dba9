from collections import Counter
from random import Random

import numpy as np
import pytest

import sparring
from sparring.games.snake import Batch, Move, View

STEPS = {Move.UP: (0, -1), Move.RIGHT: (1, 0), Move.DOWN: (0, 1), Move.LEFT: (-1, 0)}


def start(width, height, seed):
    game = sparring.load_game("snake", {"width": width, "height": height})
    return game.start(game.setup(seed, 1))


def laid(body, heading, fruit, side=3, moves=0):
    scene = {"width": side, "height": side, "body": body, "heading": heading, "fruit": fruit}
    return sparring.load_game("snake").start({**scene, "moves": moves, "luck": 1})


def plain_step(view, move):
    """The body after a move, or how the game is lost."""
    dx, dy = STEPS[view.heading if move == view.heading ^ 2 else move]
    x, y = view.head % view.width + dx, view.head // view.width + dy
    if not (0 <= x < view.width and 0 <= y < view.height):
        return "wall"
    cell = y * view.width + x
    rest = view.body if cell == view.fruit else view.body[:-1]
    return "body" if cell in rest else [cell, *rest]


@pytest.mark.parametrize("size", [(2, 2), (2, 5), (3, 3), (4, 3), (64, 2)])
def test_random_games_go_as_with_plain_lists(size):
    rng = Random(0)
    for seed in range(40):
        state = start(*size, seed)
        first = state.view(0)
        assert first.length == 1
        assert first.neighbour(first.head, first.heading) is not None
        while state.to_move and (view := state.view(0)).moves < 200:
            move = rng.choice(view.safe_moves() * 20 + list(Move))
            wanted = plain_step(view, move)
            state.play([move])
            if isinstance(wanted, str):
                assert state.outcome.reason == wanted
            else:
                assert state.view(0).body == wanted
                assert state.view(0).fruit not in wanted


def test_the_head_may_enter_the_cell_that_the_tail_leaves():
    state = laid([0, 1, 4, 3], "L", 8)
    state.play([Move.DOWN])
    assert (state.view(0).body, state.outcome) == ([3, 0, 1, 4], None)


def test_filling_the_board_wins_and_a_long_game_stalls():
    full, slow = laid([3, 1, 0], "D", 2, side=2), laid([0], "R", 8, moves=80)
    full.play([Move.LEFT])
    slow.play([Move.RIGHT])
    assert (full.outcome.reason, full.outcome.stats[0]["score"]) == ("won", 3)
    assert slow.outcome.reason == "stalled"


def test_fruit_falls_evenly_on_the_free_cells():
    game, counts = sparring.load_game("snake"), Counter()
    scene = {"width": 3, "height": 3, "body": [1, 0], "heading": "R", "fruit": 2, "moves": 0}
    for fruit_seed in range(3000):
        state = game.start({**scene, "luck": fruit_seed})
        state.play([Move.RIGHT])
        counts[state.view(0).fruit] += 1
    assert sorted(counts) == [3, 4, 5, 6, 7, 8]
    assert all(430 < count < 570 for count in counts.values())


def test_a_copy_keeps_the_fruit_to_come_and_a_sample_draws_it_anew():
    def next_fruit(state):
        state.play([Move.RIGHT])
        return state.view(0).fruit

    game, state = sparring.load_game("snake"), laid([4], "right", 5)
    samples = {next_fruit(game.sample_state(state.view(0), Random(seed))) for seed in range(60)}
    assert samples == {0, 1, 2, 3, 6, 7, 8}
    assert next_fruit(state.copy()) == next_fruit(state)
    assert state.view(0).moves == 1


def test_a_click_beside_the_head_is_a_legal_move():
    game, view = sparring.load_game("snake"), laid([1, 0], "right", 5).view(0)
    assert game.legal_moves(view) == [Move.UP, Move.RIGHT, Move.DOWN]
    cells = [cell for row in game.grid(view) for cell in row]
    assert "".join(cell.text or "." for cell in cells) == "■>...●..."
    clicks = {at: cell.move for at, cell in enumerate(cells) if cell.move is not None}
    assert clicks == {2: Move.RIGHT, 4: Move.DOWN}


def test_a_batch_follows_the_same_rules():
    batch, rng = Batch(16, width=4, height=4, seed=1), np.random.default_rng(1)
    for _ in range(60):
        views, moves = [batch.view(i) for i in range(16)], rng.integers(4, size=16)
        batch.step(moves)
        for index, view in enumerate(views):
            wanted = plain_step(view, Move(moves[index]))
            crashed = isinstance(wanted, str)
            assert batch.reward[index] == (-1 if crashed else len(wanted) - view.length)
            assert batch.done[index] if crashed else batch.view(index).body == wanted
        batch.reset(batch.done)


@pytest.mark.parametrize(
    ("body", "fruit", "cause"), [([0, 2], 5, "broken"), ([0, 0], 5, "different"), ([0], 0, "free")]
)
def test_an_impossible_position_is_refused(body, fruit, cause):
    with pytest.raises(sparring.SparringError, match=cause):
        View.of(3, 3, body, "up", fruit)
