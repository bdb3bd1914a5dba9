import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo import test as pettingzoo_tests

import sparring
from sparring import envs

SHORT = {
    "generals": {"width": 10, "height": 10, "max_turns": 40},
    "connect4": {},
    "snake": {"width": 5, "height": 5},
    "duel": {"round_seconds": 3},
}
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo")


def make(game, **settings):
    return gymnasium.make(f"sparring/{game.title()}-v0", **SHORT[game] | settings)


@pytest.mark.parametrize("game", SHORT)
def test_gymnasiums_own_check_passes(game):
    env = make(game, render_mode="rgb_array")
    check_env(env.unwrapped)
    env.reset(seed=1)
    assert len(np.unique(env.render().reshape(-1, 3), axis=0)) > 1


@pytest.mark.parametrize("game", ["generals", "connect4", "duel"])
def test_pettingzoos_own_checks_pass(game):
    pettingzoo_tests.api_test(envs.aec_env(game, **SHORT[game]), num_cycles=100)
    pettingzoo_tests.seed_test(lambda: envs.aec_env(game, **SHORT[game]), num_cycles=60)
    pettingzoo_tests.parallel_api_test(envs.parallel_env(game, **SHORT[game]), num_cycles=100)
    pettingzoo_tests.parallel_seed_test(
        lambda: envs.parallel_env(game, **SHORT[game]), num_cycles=60
    )


def episode(env, seed, choose):
    (seen, info), total, done = env.reset(seed=seed), 0, False
    env.action_space.seed(seed)
    while not done:
        seen, reward, terminated, truncated, info = env.step(choose(seen, info["action_mask"]))
        assert seen in env.observation_space
        total, done = total + reward, terminated or truncated
    return total, info


def test_any_bot_is_the_opponent_and_a_move_outside_the_mask_forfeits(write):
    env = make("connect4", opponent="minimax:depth=3")
    totals = [
        episode(env, seed, lambda _, mask: env.action_space.sample(mask))[0] for seed in range(5)
    ]
    assert totals == [-1] * 5
    env = make("connect4", opponent=write("left.py", "def act(view):\n    return 1"), seat=0)
    assert episode(env, 0, lambda *_: 3) == (
        1,
        {"action_mask": pytest.approx([1] * 7), "reason": "four in a row", "stats": {}},
    )
    total, info = episode(env, 0, lambda *_: 0)
    assert (total, info["reason"], info["action_mask"][0]) == (-1, "forfeit", 0)


def test_each_side_sees_its_own_stones_first():
    env = envs.aec_env("connect4")
    env.reset(seed=0)
    env.step(2)
    assert np.argwhere(env.observe("player_0")).tolist() == [[0, 5, 2]]
    assert np.argwhere(env.observe("player_1")).tolist() == [[1, 5, 2]]


def test_a_simple_policy_wins_a_duel_in_the_environment_and_in_the_arena():
    def policy(seen, mask):
        kinds, ammo = seen[25:29], seen[29]  # Of the right hand.
        place, use = (1, 0) if not kinds.any() else (0, 1 if kinds[0] and ammo else 3)
        return [3, 2, 2, 0, 0, 0, place, 0, use]

    total, info = episode(make("duel", opponent="random", round_seconds=40), 1, policy)
    assert total == pytest.approx(
        1 + (info["stats"]["damage_dealt"] - info["stats"]["damage_taken"]) / 100, abs=0.3
    )
    bot, options = envs.PolicyBot("duel", policy), {"rounds": 1, "round_seconds": 40}
    assert (
        sparring.match("duel", bot, "random", games=2, seed=1, workers=0, options=options)
        .bots[0]
        .wins
        == 2
    )


@pytest.mark.parametrize(
    ("game", "settings"),
    [
        ("snake", {"sight": 2}),
        ("generals", {"pool": 4}),
        ("generals", {"pool": 4, "opponent": "self", "planes": "full"}),
    ],
)
def test_a_vector_environment_is_seeded_and_resets_itself(game, settings):
    def run():
        env = gymnasium.make_vec(
            f"sparring/{game.title()}-v0", 4, render_mode="rgb_array", **SHORT[game] | settings
        )
        (_, info), history, ended = env.reset(seed=1), [], np.zeros(4, bool)
        env.action_space.seed(1)
        for _ in range(90):
            seen, rewards, *over, info = env.step(
                env.action_space.sample(tuple(info["action_mask"]))
            )
            assert seen in env.observation_space
            assert not np.any([rewards, *over], 0)[ended].any()
            ended = np.any(over, 0)
            history.append((seen.tobytes(), int(ended.sum())))
        assert len(env.render()) == 4
        assert type(env).__module__.startswith("sparring")
        return history

    assert (history := run()) == run()
    assert sum(ends for _, ends in history) >= 8


@pytest.mark.parametrize(("game", "settings"), [("snake", {}), ("generals", {"planes": "full"})])
def test_a_vector_environment_shows_what_a_bot_would_be_shown(game, settings):
    env = gymnasium.make_vec(f"sparring/{game.title()}-v0", 2, **SHORT[game] | settings)
    (seen, info), shown = env.reset(seed=2), []
    bot = envs.PolicyBot(game, lambda *arrays: shown.append(arrays) or 0, **settings)
    env.action_space.seed(2)
    for _ in range(30 if game == "generals" else 3):
        bot.act(env._view(1))
        assert np.array_equal(shown[-1][0], seen[1])
        assert np.array_equal(shown[-1][1], info["action_mask"][1])
        seen, *_, info = env.step(env.action_space.sample(tuple(info["action_mask"])))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"widht": 5}, "Did you mean 'width'"),
        ({"opponent": "prefect"}, "'perfect'"),
        ({"seat": 2}, "seat must be"),
    ],
)
def test_a_wrong_setting_is_named(settings, cause):
    with pytest.raises(sparring.UsageError, match=cause):
        make("connect4", **settings)
