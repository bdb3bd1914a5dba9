"""Runs every benchmark, which takes about two hours on two idle cores.

    python benchmarks/all.py [--replays FOLDER] [--positions FOLDER] [--replay FILE]

A benchmark that needs data which is not given is left out, and named at the end.
"""

import argparse
import os
import shlex
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).parents[1]

ALONE = """
benchmarks/first_run.py
benchmarks/startup.py
benchmarks/engine.py
benchmarks/replays.py {replays}
benchmarks/arena.py
benchmarks/kit.py
benchmarks/envs.py
benchmarks/evolution.py
benchmarks/duel.py --only ladder --only speed
benchmarks/server.py
benchmarks/server.py --flood
benchmarks/browser.py
benchmarks/browser.py --seconds 0 --replay {replay}
benchmarks/league.py --only sandbox
benchmarks/review.py --only generals
benchmarks/learn.py --only peer
benchmarks/snake.py --only table --only large
benchmarks/ratings.py
benchmarks/opponents.py
benchmarks/nets.py
benchmarks/planner.py
"""
"""These use every core, or need the others idle."""

SIDE_BY_SIDE = """
benchmarks/learn.py --cores 1 --only othello
benchmarks/connect4.py {positions}
benchmarks/learn.py --cores 1 --only duel
benchmarks/learn.py --cores 1 --only snake
benchmarks/learn.py --cores 1 --only alphazero
benchmarks/learn.py --cores 1 --only optimal_moves --positions {positions}
benchmarks/snake.py --only frames
examples/neat/double_pole.py --blind
examples/neat/double_pole.py
examples/neat/xor.py
benchmarks/duel.py --only barrages --only masters --only weapons
-m sparring generals train-planner {replays} --mark-only
benchmarks/planted.py
benchmarks/league.py --only ranking
benchmarks/tuning.py
-m pytest -q -s tests/arena/test_ratings.py tests/arena/test_repeats.py
"""
"""These use one core each. The longest come first."""


def run(words: list[str]) -> bool:
    """Print its output in one piece, and return whether it passed."""
    began = time.monotonic()
    done = subprocess.run(
        [sys.executable, *words], cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    title = f"{shlex.join(words)} ({(time.monotonic() - began) / 60:.1f} minutes)"
    print(f"\n== {title}\n{done.stdout.decode(errors='replace')}", end="", flush=True)
    return done.returncode == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replays", type=Path, help="unpacked JSON replays of generals.io")
    parser.add_argument("--positions", type=Path, help="Pascal Pons's Connect 4 test sets")
    parser.add_argument("--replay", type=Path, help="one long replay, to scrub in the browser")
    data = {name: path.resolve() for name, path in vars(parser.parse_args()).items() if path}
    failed, left_out = [], []
    for lines, jobs in (ALONE, 1), (SIDE_BY_SIDE, os.cpu_count()):
        commands = {}
        for line in lines.strip().splitlines():
            try:
                commands[line] = [word.format_map(data) for word in line.split()]
            except KeyError:
                left_out.append(line)
        with ThreadPoolExecutor(jobs) as pool:
            results = zip(commands, pool.map(run, commands.values()), strict=True)
            failed += [line for line, passed in results if not passed]
    if left_out:
        print("\nLeft out for want of data (see --help):", *left_out, sep="\n")
    if failed:
        sys.exit("\n".join(["Failed:", *failed]))


if __name__ == "__main__":
    main()
