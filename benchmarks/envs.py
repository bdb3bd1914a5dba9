"""The vector environments on one core, beside the Gymnasium environment of generals-bots 2.5.0.

    python benchmarks/envs.py

Both play random legal moves for both sides on 20×20 maps, and give each side a float tensor and a
mask. A step is one half-turn of one game. Only `step` is timed.
"""

import time

import gymnasium
import numpy as np
from peers import ask_peer

import sparring.envs  # noqa: F401 (It registers the environments.)

PEER = "generals-bots==2.5.0"
SIDE, STEPS, ROUNDS = 20, 300, 3


def steps_a_second(name: str, count: int, **settings: object) -> float:
    envs, rng = gymnasium.make_vec(name, count, **settings), np.random.default_rng(1)
    best = 0.0
    for _ in range(ROUNDS):
        seconds, infos = 0.0, envs.reset(seed=1)[1]
        for _ in range(STEPS):
            actions = [rng.choice(mask.nonzero()[0]) for mask in infos["action_mask"]]
            began = time.process_time()
            observations, *_, infos = envs.step(np.array(actions))
            seconds += time.process_time() - began
        best = max(best, count * STEPS / seconds)
    assert observations.dtype == np.float32
    return best


def main() -> None:
    job = {"side": SIDE, "steps": STEPS}
    peer = max(ask_peer(PEER, "engine_peer.py", "gym", **job) for _ in range(ROUNDS))
    settings = {"opponent": "self", "width": SIDE, "height": SIDE}
    for planes in "basic", "full":
        ours = steps_a_second("sparring/Generals-v0", 64, planes=planes, **settings) / 2
        print(
            f"generals, {planes} planes: {ours:,.0f} steps/s, peer {peer:,.0f}: {ours / peer:.0f}×"
        )
    print(f"snake: {steps_a_second('sparring/Snake-v0', 256):,.0f} steps/s")


if __name__ == "__main__":
    main()
