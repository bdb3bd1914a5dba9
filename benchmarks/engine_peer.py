"""The generals-bots side of `engine.py` and `envs.py`. It runs in that package's own environment.

Each task reads a job as JSON and prints half-turns a second.
"""

import argparse
import json
import os
import sys
import time

import numpy as np

os.environ["PYGAME_HIDE_SUPPORT_PROMPT"] = "1"
from generals.agents import ExpanderAgent, RandomAgent
from generals.core.action import Action
from generals.core.game import Game
from generals.core.grid import Grid, GridFactory
from generals.envs import GymnasiumGenerals

SEATS = ["first", "second"]


def start(scenario):
    cells = np.full(scenario["width"] * scenario["height"], ".")
    cells[scenario["mountains"]] = "#"
    cells[scenario["cities"]] = ["0123456789x"[army - 40] for army in scenario["city_armies"]]
    cells[scenario["generals"]] = ["A", "B"]
    return Game(Grid(cells.reshape(scenario["height"], scenario["width"])), SEATS)


def step(job):
    """Recorded moves, timed from half-turn `untimed`. Each step makes both observations."""
    seconds = half_turns = 0
    for scenario, script in zip(job["maps"], job["scripts"], strict=True):
        game, width = start(scenario), scenario["width"]
        for turn, codes in enumerate(script):
            actions = {}
            for seat, code in zip(SEATS, codes, strict=True):
                half, slot = divmod(max(code, 0), 4 * width * scenario["height"])
                actions[seat] = Action(code < 0, *divmod(slot // 4, width), slot % 4, half)
            began = time.process_time()
            game.step(actions)
            if turn >= job["untimed"]:
                seconds += time.process_time() - began
                half_turns += 1
    return half_turns / seconds


def loop(job):
    """Its two stock agents, straight on its `Game`, with no environment wrapper to slow it."""
    agents = dict(zip(SEATS, (ExpanderAgent(), RandomAgent()), strict=True))
    seconds = half_turns = 0
    for scenario in job["maps"]:
        game = start(scenario)
        views = {seat: game.agent_observation(seat) for seat in SEATS}
        began = time.process_time()
        while not game.is_done() and game.time < job["max_turns"]:
            views, _ = game.step({seat: agents[seat].act(views[seat]) for seat in SEATS})
        seconds += time.process_time() - began
        half_turns += game.time
    return half_turns / seconds


def gym(job):
    """Its Gymnasium environment, with random legal moves."""
    shape, rng, seconds = (job["side"],) * 2, np.random.default_rng(1), 0
    maps = GridFactory(min_grid_dims=shape, max_grid_dims=shape)
    env = GymnasiumGenerals(agents=SEATS, grid_factory=maps, pad_observations_to=job["side"])
    infos = env.reset(seed=1)[1]
    for _ in range(job["steps"]):
        legal = [np.argwhere(infos[seat]["masks"]) for seat in SEATS]
        actions = [[0, *rng.choice(each), 0] if len(each) else [1, 0, 0, 0, 0] for each in legal]
        began = time.process_time()
        observations, *_, infos = env.step(np.array(actions))
        observations.astype(np.float32, copy=False)
        seconds += time.process_time() - began
    return job["steps"] / seconds


if __name__ == "__main__":
    parts, parser = {"step": step, "loop": loop, "gym": gym}, argparse.ArgumentParser()
    parser.add_argument("part", choices=parts)
    print(parts[parser.parse_args().part](json.load(sys.stdin)))
