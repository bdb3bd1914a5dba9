"""How well a large league ranks beside a round robin, and what the sandbox costs.

    python benchmarks/league.py [--only ranking|sandbox]

`ranking` gives the league's own pairing and ratings simulated results. `sandbox` times real
`sparring match` commands; its figures by the clock need two idle cores.
"""

import argparse
import contextlib
import ctypes
import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr

from sparring.arena.league.pairing import Group, Pairer
from sparring.arena.ratings.bradley_terry import BradleyTerry

ENTRANTS = 100
SET_CHILD_SUBREAPER = 36
THINKER = """
import random
from time import thread_time


def act(view, game):
    until = thread_time() + 0.001
    move = game.random_move(view, random)
    while thread_time() < until:
        pass
    return move
"""


class Field:
    """Entrants whose games go as their true Elo says."""

    def __init__(self, elos: np.ndarray, rng: np.random.Generator) -> None:
        self.elos, self.rng, self.fit, self.games = elos, rng, BradleyTerry(len(elos)), 0

    def play(self, group: Group) -> list[int]:
        first, second = group
        won = self.rng.random() < 1 / (1 + 10 ** ((self.elos[second] - self.elos[first]) / 400))
        places = [1, 2] if won else [2, 1]
        self.fit.add(tuple(sorted(group)), [places if first < second else places[::-1]])
        self.games += 1
        return places

    def after(self, groups: Iterable[Group]) -> "Field":
        for group in groups:
            self.play(group)
        return self

    def correlation(self) -> float:
        return float(spearmanr(self.elos, self.fit.posterior()[0]).statistic)


def one_field(spread: float, games: int, seed: int) -> tuple[float, ...]:
    """The correlations of a round robin, the league and as many random games; and its share."""
    rng, everybody = np.random.default_rng(seed), range(ENTRANTS)
    elos = rng.normal(0, spread, ENTRANTS)
    pairs = list(itertools.combinations(everybody, 2)) * games
    league, pairer = Field(elos, rng), Pairer(ENTRANTS, 2, games)
    while groups := pairer.choose(everybody, everybody):
        for group in groups:
            pairer.observe(group, league.play(group))
    drawn = (pairs[index] for index in rng.permutation(len(pairs))[: league.games])
    fields = Field(elos, rng).after(pairs), league, Field(elos, rng).after(drawn)
    return *(field.correlation() for field in fields), league.games / len(pairs)


def ranking(fields: int = 10) -> None:
    print(f"Spearman's correlation with the truth: the mean of {fields} fields of {ENTRANTS}.")
    print("games a pairing  spread of Elo  round robin  league  random pairs  share of games")
    for games, spread in itertools.product((2, 20), (200, 400, 800)):
        whole, ours, drawn, share = np.mean([one_field(spread, games, s) for s in range(fields)], 0)
        print(f"{games:15} {spread:14} {whole:12.4f} {ours:7.4f} {drawn:13.4f} {share:15.1%}")


def seconds(*words: object) -> np.ndarray:
    """Of CPU over all the processes of a match, and on the clock."""
    command = [sys.executable, "-m", "sparring", "match", *map(str, words), "--seed", "1", "--json"]
    cpu, wall = sum(os.times()[2:4]), time.perf_counter()
    summary = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    wall = time.perf_counter() - wall
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()
    assert not summary["faults"]
    return np.array([sum(os.times()[2:4]) - cpu, wall])


def sandbox(repeats: int = 3) -> None:
    ctypes.CDLL(None).prctl(SET_CHILD_SUBREAPER, 1)  # Or the time of orphans would go uncounted.
    Path("thinker.py").write_text(THINKER)
    print("What the sandbox adds to a match of two bots that think for 1 ms (target: under 20%):")
    for game, games, *options in (
        ("connect4", 100),
        ("connect4", 1000),
        ("generals", 30, "--set", "max_turns=200"),
    ):
        words = game, "thinker.py", "thinker.py", *options, "--workers", 2, "--games"
        seconds(*words, 2, "--sandbox")  # Compiles, if need be.
        pairs = [[seconds(*words, games, *f) for f in ((), ("--sandbox",))] for _ in range(repeats)]
        plain = np.median([free for free, _ in pairs], 0)
        cpu, wall = np.median([confined / free - 1 for free, confined in pairs], 0)
        print(
            f"{games:5} games of {game}: {cpu:+.0%} to {plain[0]:.1f} s of CPU, "
            f"and {wall:+.0%} to {plain[1]:.1f} s on the clock"
        )


def main() -> None:
    parts = {part.__name__: part for part in (ranking, sandbox)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, action="append")
    chosen = parser.parse_args().only or parts
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        os.environ["SPARRING_DB"] = "runs.db"
        for name in chosen:
            parts[name]()


if __name__ == "__main__":
    main()
