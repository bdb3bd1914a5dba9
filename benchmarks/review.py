"""How long reviewing a run takes, beside playing it. Each is a whole command, on all cores.

python benchmarks/review.py [--games N] [--only GAME]...
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

SEED = 2026
MATCHES = {
    "generals": ("planner", "planner"),
    "connect4": ("minimax", "mcts"),
    "snake": ("greedy",),
    "duel": ("regular", "expert"),
}


def timed(db: Path, *words: object) -> tuple[float, str]:
    command, began = [sys.executable, "-m", "sparring", *map(str, words)], time.perf_counter()
    done = subprocess.run([*command, "--db", db], stdout=subprocess.PIPE, text=True, check=True)
    return time.perf_counter() - began, done.stdout


def compare(game: str, games: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        db = Path(folder, "runs.db")
        for run, count in enumerate((4, games), 1):  # The first compiles what either needs.
            playing, _ = timed(db, "match", game, *MATCHES[game], "--games", count, "--seed", SEED)
            reviewing, lines = timed(db, "review", run, "--json")
    causes = Counter(json.loads(line)["cause"] for line in lines.splitlines())
    print(
        f"{game}, {games} games of {' against '.join(MATCHES[game])}:", dict(causes.most_common())
    )
    print(
        f"  played in {playing:.1f} s; {causes.total()} losses reviewed in {reviewing:.1f} s, "
        f"{reviewing / playing:.2f} times as long"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--only", choices=MATCHES, action="append")
    given = parser.parse_args()
    for name in given.only or MATCHES:
        compare(name, given.games)
