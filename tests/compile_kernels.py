"""Compiles the large kernels that many tests need, where each test process would do it for itself.

    python tests/compile_kernels.py

In one process, what they have in common, such as the engine, goes through Numba only once.
"""

import tempfile
from pathlib import Path

import gymnasium

import sparring
import sparring.envs
from sparring.games.generals import Board, generate
from sparring.games.generals.kit.practice import Practice
from sparring.games.generals.learn.datasets.building import build
from sparring.games.generals.puzzles import suite
from sparring.games.generals.puzzles.puzzle import solution_works

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        bots = "planner", "rusher", "metrics"
        sparring.match("generals", *bots, games=1, seed=1, workers=0, db=Path(folder, "runs.db"))
        practice = Practice()
        practice.start(sparring.Seat(0, 2, 0))
        practice.act(Board(generate(0)).view(0))
        puzzle = next(each for each in suite.load() if each.kind == "defence")
        solution_works(puzzle)
        build([puzzle.game], Path(folder, "games.data")).sample(0)
    environment = gymnasium.make_vec("sparring/Generals-v0", 2)
    environment.reset(seed=1)
    environment.step(environment.action_masks().argmax(1))
