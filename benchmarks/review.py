"""How long reviewing a run takes, beside playing it. Each is a whole command, on all cores.

python benchmarks/review.py [--games N] [--only GAME]...
python benchmarks/review.py --strong REPLAYS

The second measures the figures of strong players that a review of generals.io shows.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import fmean

SEED = 2026
STARS, FEWEST_GAMES = 75, 100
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


def strong_players(replays: Path) -> None:
    """Both players of each duel in which both have `STARS`, for as long as many games last."""
    from sparring.games.generals.recording import record_of
    from sparring.games.generals.replays import read
    from sparring.games.generals.review.growth import TITLES, measure

    strong = (
        replay
        for replay in read(replays)
        if len(replay.names) == 2 and min(star or 0 for star in replay.stars or [0]) >= STARS
    )
    found = [own for replay in strong for own in measure(record_of(replay), [0, 1])]
    counts = Counter(step for own in found for step in own[TITLES[0]])
    steps = [step for step in sorted(counts) if counts[step] >= 2 * FEWEST_GAMES]
    print(f"{len(found) // 2:,} games; half-turns {steps[0]} to {steps[-1]}")
    for title in TITLES:
        means = (fmean(own[title][at] for own in found if at in own[title]) for at in steps)
        print(f'"{title}": {tuple(round(mean, 2 if mean < 10 else 1) for mean in means)},')


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--only", choices=MATCHES, action="append")
    parser.add_argument("--strong", type=Path, metavar="REPLAYS", help="a folder or an archive")
    given = parser.parse_args()
    if given.strong:
        strong_players(given.strong)
    for name in () if given.strong else given.only or MATCHES:
        compare(name, given.games)
