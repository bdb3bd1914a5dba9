"""The vector environments in kernels, beside Gymnasium's `SyncVectorEnv` of the single ones."""

import inspect

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from gymnasium.wrappers.vector import RecordEpisodeStatistics

import sparring
from sparring import envs
from sparring.envs.make_vector import make_vector
from sparring.envs.vector import Vector

COUNT = 4
SMALL = {
    "snake": {"width": 3, "height": 2},
    "generals": {"width": 6, "height": 6, "max_turns": 60, "opponent": "metrics:opening=0"},
}
games = pytest.mark.parametrize("game", SMALL)


def native(game, count=COUNT, **settings):
    return gymnasium.make_vec(f"sparring/{game.title()}-v0", count, **SMALL[game] | settings)


def both(game, shared=None, **settings):
    """Ours takes the arguments of `SyncVectorEnv` as plain keywords."""
    theirs = native(game, vectorization_mode="sync", vector_kwargs=shared, **settings)
    return native(game, **(shared or {}), **settings), theirs


def legal(env, rng):
    return np.array([rng.choice(np.flatnonzero(mask)) for mask in env.call("action_masks")])


def play(same, ours, theirs, steps):
    """Returns the `infos` of each step."""
    rng, history = np.random.default_rng(0), []
    for step in range(steps):
        actions = legal(theirs, rng)
        if step % 7 == 0:
            actions[0] = rng.integers(theirs.single_action_space.n)
        same(result := ours.step(actions), theirs.step(actions))
        history.append(result[4])
        over = result[2] | result[3]
        if over.any() and theirs.metadata["autoreset_mode"] is AutoresetMode.DISABLED:
            same(*(env.reset(options={"reset_mask": over}) for env in (ours, theirs)))
    return history


def test_every_argument_of_gymnasiums_is_taken():
    wanted = inspect.signature(SyncVectorEnv).parameters.keys() - {"env_fns"}
    assert wanted <= inspect.signature(make_vector).parameters.keys()


@games
@pytest.mark.parametrize("limit", [None, 9])
@pytest.mark.parametrize("mode", AutoresetMode)
def test_episodes_end_and_begin_alike(same, game, mode, limit):
    ours, theirs = both(game, {"autoreset_mode": mode}, max_episode_steps=limit)
    assert isinstance(ours, Vector)
    assert ours.metadata == theirs.metadata
    for name in "observation_space", "action_space":
        assert getattr(ours, name) == getattr(theirs, name)
        assert getattr(ours, f"single_{name}") == getattr(theirs, f"single_{name}")
    same(ours.reset(seed=3), theirs.reset(seed=3))
    history = play(same, ours, theirs, 40 if limit else 130)
    if not limit:
        lasts = (infos.get("final_info", infos) for infos in history)
        reasons = {reason for infos in lasts for reason in infos.get("reason", ())}
        assert reasons >= {"snake": {"wall"}, "generals": {"capture", "length cap"}}[game]


def test_a_snake_wins_and_stalls_alike(same):
    ours, theirs = both("snake", width=2, height=2)
    same(ours.reset(seed=0), theirs.reset(seed=0))
    reasons = set()
    for _ in range(40):
        heads = [env.unwrapped._episode._state.view(0).head for env in theirs.envs]
        actions = np.array([1, 2, 0, 3])[heads]  # Round and round.
        same(result := ours.step(actions), theirs.step(actions))
        reasons.update(result[4].get("reason", ()))
    assert "won" in reasons

    ours, theirs = both("snake", width=3, height=2)
    same(ours.reset(seed=0), theirs.reset(seed=0))
    for _ in range(80):
        heads = [env.unwrapped._episode._state.view(0).head for env in theirs.envs]
        actions = np.array([1, 2, 3, 0, 3, 3])[heads]  # Round the left four cells.
        same(result := ours.step(actions), theirs.step(actions))
        reasons.update(result[4].get("reason", ()))
    assert "stalled" in reasons


@games
def test_seeds_and_reset_masks_mean_the_same(same, game):
    ours, theirs = both(game)
    some = np.array([True, False, True, False])
    for seed, mask in [
        (5, None),
        (None, None),
        ([7, 7, 0, 2**70], None),
        ([None, 1, None, 2], None),
        (None, some),
        (11, ~some),
        ([1, 2, None, 4], some),
    ]:
        options = {} if mask is None else {"reset_mask": mask}
        same(*(env.reset(seed=seed, options=dict(options)) for env in (ours, theirs)))
        assert ours.np_random_seed == theirs.np_random_seed
        play(same, ours, theirs, 12)


@games
def test_without_a_seed_the_games_differ(game):
    first, second = (native(game, width=12, height=12).reset()[0] for _ in range(2))
    assert not np.array_equal(first, second)


@pytest.mark.parametrize(
    ("game", "shared", "settings", "in_kernels"),
    [
        ("snake", {"copy": False}, {"sight": 1, "seat": 0, "disable_env_checker": True}, True),
        ("snake", {"autoreset_mode": "SameStep"}, {"render_mode": "rgb_array"}, True),
        ("snake", {"observation_mode": "different"}, {}, False),
        ("snake", {}, {"render_mode": "rgb_array_list"}, False),
        ("generals", {}, {"render_mode": "rgb_array", "planes": "full", "seat": 1}, True),
        ("generals", {"autoreset_mode": "SameStep"}, {"planes": "full", "opponent": None}, True),
        ("generals", {}, {"planes": "kit"}, True),
        ("generals", {}, {"opponent": ["random"], "swamps": 0.1, "modifiers": "torus"}, True),
        ("generals", {}, {"opponent": ["random"] * 2, "width": 12, "height": 12}, False),
    ],
)
def test_other_arguments_mean_the_same(same, game, shared, settings, in_kernels):
    ours, theirs = both(game, shared, **settings)
    assert isinstance(ours, Vector) == in_kernels
    same(ours.reset(seed=1), theirs.reset(seed=1))
    play(same, ours, theirs, 70)
    same(ours.render(), theirs.render())
    for name in "render_mode", "action_masks", "np_random_seed":
        same(ours.get_attr(name), theirs.get_attr(name))


@games
def test_the_action_of_an_environment_that_is_being_reset_is_ignored(same, game):
    ours, theirs = both(game, max_episode_steps=1)
    same(ours.reset(seed=1), theirs.reset(seed=1))
    for actions in [0] * COUNT, [-1] * COUNT:
        same(ours.step(np.array(actions)), theirs.step(np.array(actions)))


def test_gymnasiums_statistics_wrapper_counts_the_same(same):
    ours, theirs = map(RecordEpisodeStatistics, both("snake"))
    rng = np.random.default_rng(0)
    same(ours.reset(seed=1), theirs.reset(seed=1))
    for actions in rng.integers(4, size=(30, COUNT)):
        ours.step(actions), theirs.step(actions)
    assert len(ours.return_queue) > 10
    assert (ours.return_queue, ours.length_queue) == (theirs.return_queue, theirs.length_queue)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda env: env.reset(seed=[1, 2]), "list of 4"),
        (lambda env: env.reset(seed=-1), "from 0 up"),
        (lambda env: env.reset(seed=1.5), "must be an int"),
        (lambda env: env.reset(options={"reset_mask": np.ones(3, bool)}), "4 booleans"),
        (lambda env: env.reset(options={"reset_mask": np.ones(COUNT, int)}), "4 booleans"),
        (lambda env: env.reset(options={"reset_mask": np.zeros(COUNT, bool)}), "more true"),
        (lambda env: env.step(np.full(COUNT, 4)), "from 0 to 3"),
        (lambda env: [env.step(np.zeros(COUNT, int)) for _ in range(9)], "reset_mask"),
    ],
)
def test_what_gymnasiums_refuses_is_refused(call, cause):
    ours, theirs = both("snake", {"autoreset_mode": AutoresetMode.DISABLED})
    ours.reset(seed=0), theirs.reset(seed=0)
    with pytest.raises(sparring.UsageError, match=cause):
        call(ours)
    refusals = AssertionError, TypeError, ValueError, gymnasium.error.Error, sparring.UsageError
    with pytest.raises(refusals):
        call(theirs)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"autoreset_mode": "samestep"}, "SameStep"),
        ({"max_episode_steps": 0}, "from 1 up"),
        ({"opponent": "self", "count": 3}, "even num_envs"),
        ({"pool": 0}, "1 map or more"),
    ],
)
def test_a_wrong_argument_is_named(settings, cause):
    with pytest.raises(sparring.UsageError, match=cause):
        native("generals", **settings)


def test_self_play_is_pettingzoos_game(same):
    ours = native("generals", opponent="self", planes="full")
    rules = {key: SMALL["generals"][key] for key in ("width", "height", "max_turns")}
    both_sides, rng = (
        envs.parallel_env("generals", planes="full", **rules),
        np.random.default_rng(0),
    )
    same(list(ours.reset(seed=4)[0][2:]), list(both_sides.reset(seed=6)[0].values()))
    while both_sides.agents:
        actions = legal(ours, rng)
        *arrays, infos = ours.step(actions)
        *expected, told = both_sides.step(dict(zip(both_sides.agents, actions[2:], strict=True)))
        same([list(each[2:]) for each in arrays], [list(each.values()) for each in expected])
    stats = told["player_1"]["stats"]
    assert {name: infos["stats"][name][3] for name in stats} == stats
    with pytest.raises(sparring.UsageError, match="both sides"):
        ours.reset(options={"reset_mask": np.arange(COUNT) == 0})


def test_a_pool_holds_so_many_maps():
    env = native("generals", 16, pool=2, seat=0)
    first, second = ({seen.tobytes() for seen in env.reset(seed=seed)[0]} for seed in (0, 100))
    assert (len(first), len(second), first & second) == (2, 2, set())
