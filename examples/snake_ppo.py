"""Trains Snake with Stable-Baselines3's PPO, and enters the result in a match.

pip install ".[rl]" stable-baselines3
python examples/snake_ppo.py [STEPS]
"""

import sys

from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env

import sparring
from sparring.envs import PolicyBot

SIGHT = 2
"""A window that follows the head is far easier to learn from than the whole board."""


def train(steps: int) -> PPO:
    envs = make_vec_env("sparring/Snake-v0", n_envs=16, env_kwargs={"sight": SIGHT})
    model = PPO("MlpPolicy", envs, n_steps=128, batch_size=256, learning_rate=1e-3, seed=1)
    return model.learn(steps)


if __name__ == "__main__":
    model = train(int(sys.argv[1]) if sys.argv[1:] else 200_000)

    def ppo(observation, mask):
        return model.predict(observation, deterministic=True)[0]

    bot = PolicyBot("snake", ppo, name="ppo", sight=SIGHT)
    print(sparring.match("snake", bot, "random", "greedy", games=20, seed=1, workers=0))
