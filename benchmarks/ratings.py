"""A round robin of every shipped bot, a game at a time. Snake's table is in `snake.py`.

python benchmarks/ratings.py [--only GAME]...
"""

import argparse
import tempfile
from pathlib import Path

import sparring
from sparring.core.registry import built_in_bots, game_class

GAMES_A_PAIR = {"generals": 12, "connect4": 30, "duel": 16}
TAKE_A_FILE = "net", "profile"
VARIANTS = {"connect4": [f"perfect:level={level}" for level in range(1, 6)]}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=GAMES_A_PAIR, action="append")
    for game in parser.parse_args().only or GAMES_A_PAIR:
        bots = [name for name in built_in_bots(game_class(game)) if name not in TAKE_A_FILE]
        with tempfile.TemporaryDirectory() as folder:
            settings = {"games": GAMES_A_PAIR[game], "seed": 2026, "db": Path(folder, "runs.db")}
            print(sparring.tournament(game, *bots, *VARIANTS.get(game, ()), **settings))
