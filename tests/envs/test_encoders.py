"""What the four games' encoders give beyond their environments."""

import random

import gymnasium
import numpy as np
import pytest

import sparring
from sparring import envs
from sparring.core.encoder import encoder_class
from sparring.games.duel.messages import Lean, Trigger
from sparring.games.generals.encoder import GeneralsEncoder
from sparring.games.generals.learn.observer import render
from sparring.games.snake.encoder import SnakeEncoder


def playout(name, steps, seed=1, planes=None, **options):
    """Seat 0's encoder, the state, the view and the observation, in each of its turns."""
    game, rng = sparring.load_game(name, options), random.Random(seed)
    kind = encoder_class(game)
    encoder = kind.with_options(game, 0, kind.Options(planes=planes)) if planes else kind(game, 0)
    state = game.start(game.setup(seed, game.players[0]))
    for _ in range(steps):
        if 0 in state.to_move:
            yield encoder, state, (view := state.view(0)), encoder.observe(view)
        if state.to_move:
            state.play([game.random_move(state.view(seat), rng) for seat in state.to_move])


@pytest.mark.parametrize("game", ["generals", "connect4", "snake"])
def test_legal_actions_and_moves_are_one_to_one(game):
    for encoder, _, view, observation in playout(game, 30):
        assert observation.shape == encoder.shape
        mask = encoder.mask(view)
        assert len(mask) == encoder.actions
        moves = [encoder.move(view, action) for action in np.flatnonzero(mask)]
        assert [encoder.action(view, move) for move in moves] == list(np.flatnonzero(mask))
        if game == "generals":  # Any default map fits whole.
            assert set(moves) == {None, *view.legal_moves(halves=True)}


def test_the_nearest_action_to_a_duels_move_makes_that_move():
    rng = np.random.default_rng(0)
    for encoder, _, view, _ in playout("duel", 300):
        move = encoder.move(view, rng.integers(encoder.action_parts).tolist())
        assert encoder.move(view, encoder.action(view, move)) == move


def test_a_duels_action_takes_in_the_moves_of_the_steps_before():
    [(encoder, _, view, _)] = playout("duel", 1)
    encoder.follow(view, (Lean(0, (0.6, 1.0, 0.0)), Trigger(0, "right")))
    first, second = encoder.action(view, ()), encoder.action(view, ())
    assert first[:3] == second[:3] == [4, 0, 2]
    assert (first[-1], second[-1]) == (1, 0)


@pytest.mark.parametrize(("width", "count"), [(9, 8), (8, 4)])
def test_the_symmetries_of_generals_are_those_of_the_datasets(same, width, count):
    *_, (encoder, _, view, observation) = playout("generals", 60, width=width, height=9)
    images = encoder.symmetries(observation, encoder.mask(view))
    rows = np.zeros(count, np.int64)
    symmetries = np.array([0, 2, 1, 3, 4, 6, 5, 7][:count])
    planes, masks = render(encoder._observer._memories, rows, symmetries, (9, width), 12)
    masks[:, -1] = True
    same(images, list(zip(planes, masks, strict=True)))


def test_a_snakes_masked_direction_stays_behind_it_in_each_symmetry():
    *_, (encoder, _, view, observation) = playout("snake", 5)
    images = encoder.symmetries(observation, encoder.mask(view))
    assert len({planes.tobytes() for planes, _ in images}) == 8
    for planes, mask in images:
        behind = np.argwhere(planes[2])[0] - np.argwhere(planes[3])[0]
        assert [[-1, 0], [0, 1], [1, 0], [0, -1]][mask.argmin()] == behind.tolist()


def test_connect_4_has_its_mirror_image(same):
    *_, (encoder, _, view, observation) = playout("connect4", 7)
    _, mirrored = encoder.symmetries(observation, np.arange(7))
    same(mirrored, (encoder.observe(view.mirrored()), np.arange(6, -1, -1)))


def test_a_critic_of_generals_sees_through_the_fog():
    *_, (encoder, state, _, observation) = playout("generals", 61)
    enemy = GeneralsEncoder(encoder.game, 1).observe(state.view(1))
    assert encoder.critic_features(state) == pytest.approx(enemy[[0, 3, 10]])
    assert not observation[[1, 4, 11]].any()


class Hungry(SnakeEncoder):
    def __init__(self, game, seat):
        super().__init__(game, seat)
        self.shape = self.shape[0] + 1, *self.shape[1:]

    def observe(self, view):
        planes = super().observe(view)
        return np.concatenate([planes, np.full_like(planes[:1], 2 + view.score)])


@pytest.mark.parametrize("kind", [SnakeEncoder, Hungry])
def test_a_batch_is_its_views_one_by_one(same, kind):
    views, game = [view for *_, view, _ in playout("snake", 9)], sparring.load_game("snake")
    encoder = kind(game, 0)
    expected = (
        np.array([each(view) for view in views]) for each in (encoder.observe, encoder.mask)
    )
    same(kind.observe_batch([kind(game, 0) for _ in views], views), tuple(expected))


def test_a_subclass_gets_its_plane_in_a_vector_environment(same):
    plain, ours = (
        gymnasium.make_vec("sparring/Snake-v0", 2, sight=1, encoder=kind) for kind in (None, Hungry)
    )
    seen = ours.reset(seed=1)[0]
    assert seen in ours.observation_space
    same(seen[:, :5], plain.reset(seed=1)[0])
    assert (seen[:, 5] == 2).all()


class Visible(GeneralsEncoder):
    @property
    def shape(self):
        planes, *size = super().shape
        return planes + 1, *size

    def observe(self, view):
        return np.concatenate([super().observe(view), self.fit(view.mine[None])])


def test_an_added_plane_of_generals_is_padded_and_cut_like_the_rest():
    env = envs.gym_env("generals", encoder=Visible, opponent="random")
    assert env.reset(seed=1)[0].shape == (13, 20, 20)
    for width, height in (18, 19), (30, 18):
        shown = []
        bot = envs.PolicyBot("generals", lambda seen, _: shown.append(seen) or 0, encoder=Visible)  # noqa: B023
        for *_, view, _ in playout("generals", 40, width=width, height=height):
            bot.act(view)
        assert shown[-1].shape == (13, 20, 20)
        assert np.array_equal(shown[-1][12], shown[-1][3])
