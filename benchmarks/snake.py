"""Snake's players on seeds that no training has used, and evolution in the two frames.

python benchmarks/snake.py [table] [large] [frames]
"""

import sys
import tempfile
from pathlib import Path

import sparring
from sparring import neat
from sparring.games.snake.evolved.senses import MOVE_NAMES, input_names
from sparring.games.snake.evolved.trials import SETTINGS, Trials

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
    """The champions' held-out scores, where 1 would be to win every game at once."""
    for frame, moves in MOVE_NAMES.items():
        trials, shape = Trials(frame=frame), (len(input_names(frame)), len(moves))
        settings = {"generations": GENERATIONS, "judge": trials.judge}
        runs = [
            neat.evolve(trials.fitness, *shape, SETTINGS, seed=s, **settings) for s in range(RUNS)
        ]
        print(f"{frame} frame, {GENERATIONS} generations:", *(f"{run.score:.2f}" for run in runs))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (table, large, frames)}
    for name in sys.argv[1:] or parts:
        parts[name]()
