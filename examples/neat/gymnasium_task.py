"""Evolves a player for a Gymnasium task with discrete actions, on all cores.

    python examples/neat/gymnasium_task.py [TASK [GENERATIONS]]

It needs the extra `rl`. Stop it and run it again, and it goes on from its checkpoint.
"""

import sys
from functools import partial

import gymnasium
import numpy as np

from sparring import neat


def mean_return(task: str, net: neat.Net, seed: int, episodes: int = 2) -> float:
    total = 0.0
    with gymnasium.make(task) as env:
        for episode in range(episodes):
            observation, over = env.reset(seed=seed + episode)[0], False
            net.reset()
            while not over:
                action = int(np.argmax(net.activate(observation)))
                observation, reward, terminated, truncated, _ = env.step(action)
                total, over = total + reward, terminated or truncated
    return total / episodes


def report(run: neat.Run) -> None:
    last = run.history[-1]
    print(f"generation {last.number}: mean {last.mean:.1f}, champion {last.champion:.1f}")


if __name__ == "__main__":
    task = sys.argv[1] if sys.argv[1:] else "Acrobot-v1"
    env = gymnasium.make(task)
    run = neat.evolve(
        partial(mean_return, task),
        inputs=env.observation_space.shape[0],
        outputs=int(env.action_space.n),
        settings=neat.Settings(population=60),
        judge=partial(mean_return, task, seed=0, episodes=30),
        generations=int(sys.argv[2]) if sys.argv[2:] else 20,
        seed=1,
        checkpoint=f"{task}.checkpoint.json",
        watch=report,
    )
    run.champion.save(f"{task}.json")
    neat.draw(run.champion, f"{task}.png")
    fresh = mean_return(task, run.champion.compile(), seed=1000, episodes=100)
    print(f"{task}.json returns {fresh:.1f} on 100 new episodes.")
