"""The learned bots of generals.io: how fast they train, how well they play, and what a plane adds.

    python benchmarks/nets.py [PART...] [--data DATASET]

With no part it runs all that it has the inputs for. `opponent_seen` needs `--data`, a dataset of
ladder games.
"""

import subprocess
import sys
import tempfile
from argparse import ArgumentParser, Namespace
from pathlib import Path

import numpy as np
import release
from scipy import stats

import sparring
import sparring.learn
from sparring.arena.pool import open_pool
from sparring.games.generals.puzzles import suite
from sparring.games.generals.puzzles.runner import run_puzzles
from sparring.learn.harness import checkpoint

SEED = 20_270_102


def play(given: Namespace, bot: str, opponent: str) -> None:
    name = bot.partition(":")[0]
    if file := vars(given).get(name):
        bot, opponent = (
            f"{each}{',' if ':' in each else ':'}file={file}" if each.startswith(name) else each
            for each in (bot, opponent)
        )
    db = given.scratch / "runs.db"
    summary = sparring.match(
        "generals", bot, opponent, games=given.games, seed=SEED, db=db, progress=False
    )
    ours, duel = summary.bots[0], summary.head_to_head
    print(
        f"{ours.name} v {summary.bots[1].name}: {ours.score:.1%}, "
        f"+{ours.wins} ={ours.draws} -{ours.losses}, "
        f"{ours.faults} faults, {ours.ms_per_move:.2f} ms a move, Elo {duel and duel.elo}",
        flush=True,
    )


def neural(given: Namespace) -> None:
    for opponent in "expander", "rusher":
        play(given, "neural", opponent)


def released(given: Namespace) -> None:
    play(given, "neural", release.bot("planner"))


def resnet(given: Namespace) -> None:
    play(given, "resnet", "metrics")


def transformer(given: Namespace) -> None:
    play(given, "transformer", "transformer:target_return=-1")


def value(given: Namespace) -> None:
    play(given, "value", "metrics")


def speed(given: Namespace) -> None:
    """Each is run once beforehand, so that its kernels are compiled. The run's own tests count."""
    rates = {}
    for name, python in {"released": release.python(), "ours": [sys.executable]}.items():
        start = given.neural if name == "ours" and given.neural else "neural"
        words = [*python, "-m", "sparring", "generals", "train", "ppo", "--self-play", "1"]
        words += "--start", start
        for folder, budget in (
            (given.scratch / f"{name}-first", "--steps 1 --games 2"),
            (given.scratch / name, f"--minutes {given.minutes}"),
        ):
            subprocess.run([*words, folder, *budget.split()], check=True, capture_output=True)
        header = checkpoint.read_weights(folder)[1]
        rates[name] = header.notes["moves"] / np.array([header.curves.seconds, header.cpu_seconds])
        print(f"{name}: {rates[name][0]:,.0f} moves a second, {rates[name][1]:,.0f} a CPU second")
    by_clock, by_cpu = rates["ours"] / rates["released"]
    print(f"{by_clock:.1f}× by the clock, and {by_cpu:.1f}× by CPU time", flush=True)


def opponent_seen(given: Namespace) -> None:
    """Each seed clones with the plane and without, on the same batches. Both solve all checks."""
    checks = [each for each in suite.load() if (each.kind, each.half) == ("defence", "held-out")]
    solved = np.zeros((given.seeds, 2, len(checks)))
    for seed, hidden in np.ndindex(given.seeds, 2):
        how = {"without": ("opponent_seen",) * hidden, "wait": True, "checks": 1, "test_games": 0}
        folder = (given.keep or given.scratch) / f"clone-{seed}-{hidden}"
        run = sparring.learn.train(
            "generals", "clone", folder, data=given.data, steps=given.steps, seed=seed, **how
        )
        with open_pool() as pool:
            attempts = run_puzzles(f"{run.model}:temperature=0", checks, pool, 0)
            solved[seed, hidden] = [each.solved for each in attempts]
    gains = solved[:, 0] - solved[:, 1]
    # Both the seeds and the puzzles are a sample. Adding their errors counts their noise twice.
    error = np.hypot(stats.sem(gains.mean(1)), stats.sem(gains.mean(0)))
    margin, (shown, hidden) = stats.t.ppf(0.975, given.seeds - 1) * error, solved.mean((0, 2))
    print(
        f"{given.seeds} seeds, {len(checks)} checks: {shown:.1%} with opponent_seen and "
        f"{hidden:.1%} without, a gain of {100 * gains.mean():+.1f} ± {100 * margin:.1f} points"
    )


def main() -> None:
    every = neural, released, resnet, transformer, value, speed, opponent_seen
    parts = {part.__name__: part for part in every}
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--data")
    for name in "neural", "resnet", "transformer":
        parser.add_argument(f"--{name}", metavar="FILE", help="in place of the shipped net")
    parser.add_argument("--games", type=int, default=400)
    parser.add_argument("--minutes", type=float, default=2, help="of speed, for each side")
    parser.add_argument("--seeds", type=int, default=8, help="of opponent_seen")
    parser.add_argument("--steps", type=int, default=1200, help="of each of its clones")
    parser.add_argument("--keep", type=Path, help="a folder for them, so that it can be resumed")
    given = parser.parse_args()
    possible = [name for name, part in parts.items() if part is not opponent_seen or given.data]
    if lacking := set(given.parts) - set(possible):
        parser.error(f"there is no such part, or its input is not given: {', '.join(lacking)}")
    with tempfile.TemporaryDirectory() as scratch:
        given.scratch = Path(scratch)
        for name in given.parts or possible:
            parts[name](given)


if __name__ == "__main__":
    main()
