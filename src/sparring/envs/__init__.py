"""Gymnasium and PettingZoo environments, for any game that has an encoder.

Importing this registers an id for each installed game, such as `sparring/Connect4-v0`.
"""

from sparring.core.errors import from_extra

with from_extra("rl", "An RL environment"):
    from sparring.envs.multi import aec_env, parallel_env
    from sparring.envs.policy import PolicyBot
    from sparring.envs.registration import env_spec, gym_env, register_installed_games

__all__ = ["PolicyBot", "aec_env", "env_spec", "gym_env", "parallel_env"]

register_installed_games()
