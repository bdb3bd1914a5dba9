"""The way back to the arena, for a policy that knows one size of generals.io map."""

import numpy as np
import pytest

import sparring
from sparring.core.contract import Seat
from sparring.envs import PolicyBot
from sparring.games.generals import Batch, maps
from sparring.games.generals.bots.metrics import Metrics
from sparring.games.generals.learn import actions
from sparring.games.generals.learn.observer import Observer


def explorer(observation, mask):
    """For 20×20 only. It walks its largest army to the nearest enemy, or else into the fog."""
    planes, moves = observation.reshape(12, 20, 20), mask[:3200].reshape(20, 20, 2, 4)[:, :, 0]
    if not moves.any():
        return 3200
    row, column = divmod(int((planes[0] * moves.any(2)).argmax()), 20)
    goals = next((plane > 0 for plane in planes[[11, 4, 6]] if plane.any()), planes[5] > 0)
    free = planes[7] + planes[8] + planes[9] == 0
    steps = np.pad(np.where(goals, 0, 999), 1, constant_values=999)
    for _ in range(40):
        near = np.min([steps[:-2, 1:-1], steps[2:, 1:-1], steps[1:-1, :-2], steps[1:-1, 2:]], 0)
        steps[1:-1, 1:-1] = np.minimum(steps[1:-1, 1:-1], np.where(free, near + 1, 999))
    around = steps[row + np.array([0, 2, 1, 1]), column + np.array([1, 1, 0, 2])]
    return 8 * (20 * row + column) + np.where(moves[row, column], around, 9999).argmin()


def test_a_policy_for_20_by_20_plays_a_default_match_under_its_name():
    bot = PolicyBot("generals", explorer, name="explorer")
    ours = sparring.match("generals", bot, "random", games=8, seed=1, workers=1).bots[0]
    assert (ours.wins, ours.stats["discarded"], ours.name) == (8, 0, "explorer")


def views_of_a_game(width, height):
    batch, bots = Batch([maps.generate(1, width=width, height=height)], 1), []
    for seat in range(2):
        bots.append(Metrics())
        bots[seat].start(Seat(seat, 2, seat))
    while not batch.done[0] and batch.turn[0] < 400:
        views = [batch.view(0, seat) for seat in range(2)]
        moves = [bot.act(view) for bot, view in zip(bots, views, strict=True)]
        yield views[0]
        tiles = batch.width * batch.height
        batch.step([[in_batch(move, batch.width, tiles) for move in moves]])


def in_batch(move, width, tiles):
    if move is None:
        return Batch.WAIT
    direction = [-width, width, -1, 1].index(move.target - move.source)
    return 4 * (move.half * tiles + move.source) + direction


def shown(**settings):
    """A function from a view to the arrays that a policy gets."""
    arrays = []
    bot = PolicyBot("generals", lambda *given: arrays.append(given) or -1, **settings)
    return lambda view: (bot.act(view), arrays.pop())[1]


def test_a_smaller_map_looks_like_one_with_mountains_around_it(same):
    small = maps.generate(1, width=7, height=8)
    narrow, wide = Batch([small], 1), Batch([small, maps.generate(1, width=9, height=10)], 1)
    while wide.map[0]:
        wide.reset()
    show, observer = shown(width=9, height=10, planes="full"), Observer("full")
    rng = np.random.default_rng(0)
    while not narrow.done[0] and narrow.turn[0] < 400:
        observer.see(wide.view(0, 1))
        same(show(narrow.view(0, 1)), (observer.planes(), observer.mask(wait=True)))
        moves = np.argwhere(narrow.legal_masks()[0, 1])
        for batch, at in zip((narrow, wide), [rng.integers(max(1, len(moves)))] * 2, strict=True):
            shape = batch.height, batch.width, 4
            batch.step([[-1, np.ravel_multi_index(moves[at], shape) if len(moves) else -1]])
    assert observer.planes()[8, 8].any() or observer.planes()[8, :, 7].any()


@pytest.mark.parametrize(("width", "height"), [(23, 23), (18, 23), (30, 19), (20, 20)])
def test_each_action_of_the_window_is_the_move_that_it_looks_like(width, height):
    rng, chosen = np.random.default_rng(0), []

    def policy(observation, mask):
        assert (observation.shape, mask.shape) == ((12, 20, 20), (3201,))
        chosen[:] = observation, rng.choice(np.flatnonzero(mask))
        return chosen[1]

    bot, moved = PolicyBot("generals", policy), 0
    for view in views_of_a_game(width, height):
        move, (observation, action) = bot.act(view), chosen
        armies = np.round(np.expm1(4 * observation[0])).ravel()
        assert armies.max() == view.army[view.mine].max()
        if (seen := actions.to_move(action, 20, 20)) is None:
            assert move is None
            continue
        assert move in view.legal_moves(halves=True)
        assert (armies[seen.source], seen.half) == (view.army.flat[move.source], move.half)
        step = np.subtract(divmod(move.target, width), divmod(move.source, width))
        assert list(np.subtract(divmod(seen.target, 20), divmod(seen.source, 20))) == list(step)
        moved += 1
    assert moved > 100


@pytest.mark.parametrize(
    ("side", "settings", "shape"),
    [
        (10, {}, (10, 10)),
        (18, {}, (20, 20)),
        (10, {"width": 20, "height": 20}, (20, 20)),
        (22, {"width": 12, "height": 14}, (14, 12)),
        (22, {"width": None, "height": None}, (22, 22)),
    ],
)
def test_the_size_that_a_policy_is_shown(side, settings, shape):
    view = Batch([maps.generate(1, width=side, height=side)], 1).view(0, 0)
    assert shown(**settings)(view)[0].shape == (12, *shape)
