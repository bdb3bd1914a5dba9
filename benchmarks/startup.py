"""What a two-game match costs from start to exit, beside `python -c "import numba"`.

python benchmarks/startup.py
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROUNDS = 7
SPARRING = "-m", "sparring"
MATCH = *SPARRING, "match", "generals", "--games", "2", "--seed", "1", "--db", "runs.db"
COMMANDS = {
    "import numba": ("-c", "import numba"),
    "--help": (*SPARRING, "--help"),
    "metrics against random": (*MATCH, "metrics", "random"),
    "metrics against a Python file": (*MATCH, "metrics", "idle.py"),
}


def cpu_seconds_of_children() -> float:
    times = os.times()
    return times.children_user + times.children_system


def run(arguments: tuple[str, ...], folder: str) -> tuple[float, float]:
    """Seconds on the clock, and of CPU in all its processes."""
    wall, cpu = time.perf_counter(), cpu_seconds_of_children()
    subprocess.run([sys.executable, *arguments], cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - wall, cpu_seconds_of_children() - cpu


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "idle.py").write_text("def act(view):\n    return None\n")
        # The commands take turns, so that a busy spell hits them all. The first round compiles.
        rounds = [[run(words, folder) for words in COMMANDS.values()] for _ in range(ROUNDS + 1)]
    medians = [
        [statistics.median(times) for times in zip(*command, strict=True)]
        for command in zip(*rounds[1:], strict=True)
    ]
    base_wall, base_cpu = medians[0]
    print(f"Medians of {ROUNDS} runs. The target for a match is at most 5×.")
    for name, (wall, cpu) in zip(COMMANDS, medians, strict=True):
        on_the_clock = f"{wall:.2f} s {wall / base_wall:4.1f}×"
        print(f"{name:30} {on_the_clock}   CPU {cpu:.2f} s {cpu / base_cpu:4.1f}×")


if __name__ == "__main__":
    main()
