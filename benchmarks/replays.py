"""Reading and playing replays on one core, beside `json.loads` alone, and the memory it takes.

    python benchmarks/replays.py FOLDER

FOLDER holds unpacked JSON replays. The peer is timed on bytes that are already in memory; our time
includes finding, opening and reading the files.
"""

import argparse
import json
import time
from pathlib import Path

import psutil

from sparring.games.generals.replays import Playback, read

ROUNDS = 3


def parse_only(files: list[Path]) -> float:
    seconds = 0.0
    for file in files:
        data = file.read_bytes()
        start = time.process_time()
        json.loads(data)
        seconds += time.process_time() - start
    return seconds


def read_and_play(folder: Path, counts: set[int]) -> tuple[float, int, dict[int, float]]:
    """CPU seconds, half-turns, and the resident megabytes after each of `counts` games."""
    half_turns, memory, start = 0, {}, time.process_time()
    for games, replay in enumerate(read(folder), 1):
        half_turns += Playback(replay).run().board.turn
        if games in counts:
            memory[games] = psutil.Process().memory_info().rss / 1e6
    return time.process_time() - start, half_turns, memory


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    files = sorted(folder.rglob("*.json"))
    if not files:
        parser.error(f"There are no .json files in {folder}.")
    Playback(next(read(files[0]))).run()  # Loads the kernels.

    counts = {len(files) // 100, len(files) // 10, len(files)}
    rounds = [(read_and_play(folder, counts), parse_only(files)) for _ in range(ROUNDS)]
    _, half_turns, memory = rounds[0][0]
    ours, peer = min(run[0] for run, _ in rounds), min(seconds for _, seconds in rounds)
    print(f"{len(files):,} games, {half_turns:,} half-turns; CPU time, best of {ROUNDS}")
    print(f"json.loads alone: {peer:.2f} s")
    print(f"Reading and playing: {ours:.2f} s, {ours / peer:.2f}× as long")
    for games, megabytes in memory.items():
        print(f"Memory after {games:,} games: {megabytes:.1f} MB")


if __name__ == "__main__":
    main()
