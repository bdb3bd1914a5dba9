"""PettingZoo's own conversions and wrappers, on ours."""

import pytest
from pettingzoo import test as checks
from pettingzoo.utils import conversions, wrappers

from sparring import envs

CASES = {
    "generals": ("generals", {"width": 8, "height": 8, "max_turns": 30}),
    "crowd": ("generals", {"players": 4, "width": 7, "height": 7, "max_turns": 600}),
    "connect4": ("connect4", {}),
    "duel": ("duel", {"round_seconds": 2}),
}
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo")


def make(kind, case):
    game, settings = CASES[case]
    return kind(game, **settings)


def play(env, seed=1):
    """A whole game of a parallel environment, as what each step returns."""
    history = [env.reset(seed=seed)]
    for number, agent in enumerate(env.agents):
        env.action_space(agent).seed(number)
    while env.agents:
        masks = {agent: history[-1][-1][agent]["action_mask"] for agent in env.agents}
        actions = {agent: env.action_space(agent).sample(mask) for agent, mask in masks.items()}
        history.append(tuple(map(dict, env.step(actions))))
    return history


@pytest.mark.parametrize("case", ["generals", "crowd", "duel"])
def test_the_two_kinds_convert_into_each_other(same, case):
    expected = play(make(envs.parallel_env, case))
    same(play(conversions.aec_to_parallel(make(envs.aec_env, case))), expected)
    there = wrappers.BaseWrapper(conversions.parallel_to_aec(make(envs.parallel_env, case)))
    same(play(conversions.aec_to_parallel(there)), expected)
    if case == "crowd":  # Some general fell while the game went on.
        assert any(not seen[3].any() for seen in expected[-2][0].values())


def test_a_game_of_turns_converts_as_one(same):
    converted = play(conversions.turn_based_aec_to_parallel(make(envs.aec_env, "connect4")))
    expected = play(make(envs.parallel_env, "connect4"))
    same([step[:-1] for step in converted], [step[:-1] for step in expected])
    with pytest.raises(AssertionError, match="is_parallelizable"):
        conversions.aec_to_parallel(make(envs.aec_env, "connect4"))


@pytest.mark.parametrize("case", ["generals", "connect4", "duel"])
def test_wrapped_environments_pass_pettingzoos_checks(case):
    for wrap in wrappers.OrderEnforcingWrapper, wrappers.AssertOutOfBoundsWrapper:
        checks.api_test(wrap(make(envs.aec_env, case)), num_cycles=100)
    checks.api_test(conversions.parallel_to_aec(make(envs.parallel_env, case)), num_cycles=100)
    twice = wrappers.MultiEpisodeParallelEnv(make(envs.parallel_env, case), 2)
    assert len(play(twice)) > len(play(make(envs.parallel_env, case)))


@pytest.mark.parametrize("case", ["generals", "connect4"])
def test_a_wrapper_can_end_the_game_at_an_illegal_move(case):
    env = wrappers.TerminateIllegalWrapper(make(envs.aec_env, case), illegal_reward=-5)
    env = wrappers.OrderEnforcingWrapper(wrappers.AssertOutOfBoundsWrapper(env))
    for _ in range(2):
        env.reset(seed=0)
        rewards = {}
        for agent in env.agent_iter():
            _, rewards[agent], terminated, *_ = env.last()
            env.step(None if terminated else 0)
        assert rewards == {"player_0": -5, "player_1": 0}
