"""The first `match generals planner rusher`, with no kernel compiled, beside another checkout's.

    python benchmarks/first_run.py [--against REVISION] [--rounds N]

It needs an idle machine: the measure is the time on the clock.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import release
from startup import run

SOURCE = Path(__file__).parents[1] / "src"
MATCH = "-m", "sparring", "match", "generals", "planner", "rusher", "--seed", "1", "--db", "runs.db"


def cold_and_warm(source: Path) -> list[float]:
    """Seconds on the clock and of CPU, for the first match and then for the second."""
    subprocess.run([sys.executable, "-m", "compileall", "-q", source], check=True)
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"PYTHONPATH": str(source), "NUMBA_CACHE_DIR": folder}
        return [*run(MATCH, folder), *run(MATCH, folder)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", default=release.REVISION, help="a revision of this repository")
    parser.add_argument("--rounds", type=int, default=2)
    given = parser.parse_args()
    sources = {given.against: release.source(given.against), "this": SOURCE}
    # They take turns, so that a busy spell hits both.
    rounds = [list(map(cold_and_warm, sources.values())) for _ in range(given.rounds)]
    medians = [
        [statistics.median(times) for times in zip(*source, strict=True)]
        for source in zip(*rounds, strict=True)
    ]
    print(f"100 games; medians of {given.rounds} runs. The target for the first is at most 0.5×.")
    for name, (cold, cold_cpu, warm, warm_cpu) in zip(sources, medians, strict=True):
        first = f"first {cold:5.1f} s {cold / medians[0][0]:.2f}×, CPU {cold_cpu:5.1f} s"
        print(f"{name:10} {first}   second {warm:4.1f} s, CPU {warm_cpu:4.1f} s")


if __name__ == "__main__":
    main()
