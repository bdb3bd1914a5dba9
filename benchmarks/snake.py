"""Snake's players on seeds that no training has used, and evolution in the two frames.

python benchmarks/snake.py [--only PART]...
"""

import argparse
import tempfile
from pathlib import Path

import sparring
from sparring import neat
from sparring.games.snake.kit.features import MOVE_NAMES
from sparring.games.snake.learn.fitness import SETTINGS, Evaluation

BOTS = "random", "greedy", "safe", "hamiltonian", "zigzag", "shortcut", "celltree", "neat"
SEED = 2026
RUNS, GENERATIONS = 5, 30


def play(*bots: str, side: int, games: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        settings = {"options": {"width": side, "height": side}, "db": Path(folder, "runs.db")}
        print(sparring.match("snake", *bots, games=games, seed=SEED, **settings))


def table() -> None:
    play(*BOTS, side=10, games=2000)


def large() -> None:
    play("neat", side=20, games=100)
    play("celltree", side=30, games=50)


def frames() -> None:
    """The champions' validation scores, where 1 would be to win every game at once."""
    for frame in MOVE_NAMES:
        evaluation = Evaluation(frame=frame)
        settings = {"generations": GENERATIONS, "judge": evaluation.validation_score}
        runs = [
            neat.evolve(evaluation.fitness, *evaluation.shape, SETTINGS, seed=s, **settings)
            for s in range(RUNS)
        ]
        print(f"{frame} frame, {GENERATIONS} generations:", *(f"{run.score:.2f}" for run in runs))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (table, large, frames)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, action="append")
    for name in parser.parse_args().only or parts:
        parts[name]()
