"""The scores of the simpler bots: the partners, the puzzles, and `mcts` in users' games.

python benchmarks/opponents.py [--only PART]...
"""

import argparse
import itertools
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import sparring

EXAMPLES = Path(__file__).parents[1] / "examples"
PARTNERS = "rusher", "expander", "citytaker", "builder", "turtle", "metrics"


def duel(game: str | Path, bot: str, opponent: str, games: int) -> None:
    summary = sparring.match(game, bot, opponent, games=games, seed=2027, progress=False)
    score, elo = summary.bots[0].score, summary.head_to_head and summary.head_to_head.elo
    print(f"{Path(game).stem}, {bot} v {opponent}: {score:.1%} of {games}, Elo {elo}", flush=True)


def partners() -> None:
    for pair in itertools.combinations(PARTNERS, 2):
        duel("generals", *pair, games=200)


def puzzles() -> None:
    for bot in "random", "metrics", "neural", "planner":
        words = "-m", "sparring", "generals", "puzzles", bot, "--half", "held-out"
        subprocess.run([sys.executable, *words], check=True)


def generic() -> None:
    duel(EXAMPLES / "othello.py", "mcts", "random", games=100)
    duel(EXAMPLES / "whist.py", "mcts", "random", games=200)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (partners, puzzles, generic)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, action="append")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["SPARRING_DB"] = str(Path(folder, "runs.db"))
        for name in parser.parse_args().only or parts:
            parts[name]()
