"""Runs every benchmark in turn, which takes about four hours on two idle cores.

    python benchmarks/all.py [--replays FOLDER] [--positions FOLDER]

A benchmark that needs data which is not given is left out, and named at the end.
"""

import argparse
import subprocess
import sys
from pathlib import Path

BENCHMARKS = Path(__file__).parent
EXAMPLES = BENCHMARKS.parent / "examples"
NAMES = (
    "first_run startup engine arena kit planner tuning server browser snake evolution duel envs "
    "ratings league review nets"
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replays", type=Path, help="unpacked JSON replays of generals.io")
    parser.add_argument("--positions", type=Path, help="Pascal Pons's Connect 4 test sets")
    given = parser.parse_args()
    commands = [[BENCHMARKS / f"{name}.py"] for name in NAMES.split()]
    commands += [[BENCHMARKS / "replays.py", given.replays]]
    commands += [[BENCHMARKS / "connect4.py", given.positions]]
    solved = ["--positions", given.positions] if given.positions else []
    commands += [[BENCHMARKS / "learn.py", *solved]]
    commands += [[EXAMPLES / "neat/xor.py"], [EXAMPLES / "neat/double_pole.py"]]
    commands += [[EXAMPLES / "neat/double_pole.py", "--blind"]]
    failed = []
    for command in commands:
        if None not in command:
            print(f"\n== {command[0].name}", *command[1:], flush=True)
            if subprocess.run([sys.executable, *command]).returncode:
                failed.append(command[0].name)
    if left_out := [command[0].name for command in commands if None in command]:
        print(f"\nLeft out for want of data: {', '.join(left_out)}. See --help.")
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
