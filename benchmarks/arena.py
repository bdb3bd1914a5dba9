"""What the arena itself costs: how it scales, its share of a match, and its memory.

    python benchmarks/arena.py [--only scaling|overhead|round_trip|memory]

Each figure comes from a real `sparring match` command and all its processes. `scaling` needs two
idle cores.
"""

import argparse
import contextlib
import functools
import json
import os
import runpy
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import Any

import psutil

import sparring
from sparring.arena.bots.process import BotProcess
from sparring.arena.bots.specs import parse_bot
from sparring.arena.runs.store import Store

THINK_SECONDS = 0.0002
THINKER = f"""
from time import perf_counter, thread_time

from sparring.games.generals.bots.metrics import Metrics


class Thinker:
    def __init__(self):
        self.bot, self.seconds = Metrics(Metrics.Options()), 0.0

    def start(self, seat):
        self.bot.start(seat)

    def act(self, view):
        began, until = thread_time(), perf_counter() + {THINK_SECONDS}
        move = self.bot.act(view)
        while perf_counter() < until:
            pass
        self.seconds += min(thread_time() - began, 0.01)  # Loading kernels is not thinking.
        return move

    def finish(self, outcome):
        with open("thought.txt", "a") as log:
            print(self.seconds, file=log)
        self.seconds = 0.0
"""


def command(*words: object) -> list[str]:
    fixed = "-m", "sparring", "match", "generals", "--seed", "1", "--json"
    return [sys.executable, *fixed, *map(str, words)]


def match(*words: object) -> tuple[dict[str, Any], float, float]:
    """The summary, the seconds on the clock, and the CPU seconds of all its processes."""
    wall, cpu = time.perf_counter(), sum(os.times()[2:4])
    output = subprocess.run(command(*words), check=True, stdout=subprocess.PIPE).stdout
    return json.loads(output), time.perf_counter() - wall, sum(os.times()[2:4]) - cpu


def scaling(games: int = 16_000) -> None:
    bots = "metrics", "random", "--games", games
    (summary, one, one_cpu), (_, two, two_cpu) = (match(*bots, "--workers", w) for w in (1, 2))
    step = 1e6 * one_cpu / (games * summary["mean_length"])
    print(f"1 worker:  {games / one:,.0f} games a second, {step:.1f} µs of CPU a half-turn")
    print(f"2 workers: {games / two:,.0f} games a second, with {two_cpu / one_cpu:.2f}× the CPU")
    print(f"Two workers play {one / two:.2f}× the games of one (target: 1.8× or more).")


def thought() -> float:
    """The seconds that the thinkers have logged since the last call."""
    seconds = sum(map(float, Path("thought.txt").read_text().split()))
    Path("thought.txt").unlink()
    return seconds


def bare_loop(games: int) -> float:
    """The CPU seconds of such games with no arena: only maps, rules, views and bots."""
    game, thinker = sparring.load_game("generals"), runpy.run_path("thinker.py")["Thinker"]
    bots, began = [thinker(), thinker()], time.process_time()
    for seed in range(games):
        state = game.start(game.setup(seed, 2))
        for seat, bot in enumerate(bots):
            bot.start(sparring.Seat(seat, 2, seed))
        while seats := state.to_move:
            state.play([bots[seat].act(state.view(seat)) for seat in seats])
        for bot in bots:
            bot.finish(state.outcome)
    return time.process_time() - began


def overhead(games: int = 200) -> None:
    Path("thinker.py").write_text(THINKER)
    thinkers = "thinker.py", "thinker.py", "--workers", 1, "--games"
    startup = match(*thinkers, 2)[2] - thought()
    summary, _, cpu = match(*thinkers, games)
    seconds = thought()
    whole = 1 - seconds / (cpu - startup)
    bare_loop(2)  # Loads the kernels.
    thought()
    bare = bare_loop(games // 2)
    games_own = (bare / thought() - 1) * (1 - whole)
    ms = 1000 * seconds / (2 * games * summary["mean_length"])
    print(f"Python bots thought {ms:.3f} ms a move, after {startup:.1f} s of start-up.")
    print(f"All else took {whole:.1%} of the CPU: {games_own:.1%} for maps, rules and views,")
    print(f"and {whole - games_own:.1%} for refereeing and storing (target: under 10%).")


def round_trip(moves: int = 20_000) -> None:
    """A move of a bot that does not think, beside a bare echo of a line through pipes."""
    echo = "import os\nwhile line := os.read(0, 64): os.write(1, line)"
    pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen([sys.executable, "-c", echo], **pipes) as peer:
        bare = median_microseconds(lambda: peer.stdin.write(b"go") and peer.stdout.read(64), moves)
    print(f"A bare echo takes {bare:.0f} µs. The target for a move is under 100 µs.")
    for name, move in {"generals": None, "connect4": 4, "snake": "up", "duel": []}.items():
        game = sparring.load_game(name)
        state = game.start(game.setup(0, min(game.players)))
        for _ in range(3):  # The first view may hold more than the others.
            state.play([game.random_move(state.view(seat), Random(0)) for seat in state.to_move])
        Path("idle.py").write_text(f"def act(view): return {move!r}")
        with contextlib.closing(BotProcess(game, parse_bot(game, "idle.py"), forked=True)) as bot:
            bot.launch()
            bot.load()
            spent = median_microseconds(functools.partial(bot.act, state.view(0), 0, 30), moves)
        print(f"{name:9} {spent:4.0f} µs, {spent / bare:.1f}× the echo")


def median_microseconds(call: Callable[[], object], times: int) -> float:
    return 1e6 * statistics.median(timeit.repeat(call, number=1, repeat=times))


def memory(marks: tuple[int, ...] = (10_000, 100_000)) -> None:
    options = "--set", "max_turns=2", "--set", "width=10", "--set", "height=10", "--db", "long.db"
    words = command("random", "random", "--games", 2 * marks[-1], "--workers", 2, *options)
    megabytes = []
    with subprocess.Popen(words, stdout=subprocess.DEVNULL) as process, Store("long.db") as store:
        parent = psutil.Process(process.pid)
        try:
            for mark in marks:
                while sum(run.games for run in store.runs()) < mark:
                    assert process.poll() is None, "the match ended early"
                    time.sleep(0.1)
                sizes = [each.memory_info().rss / 1e6 for each in (parent, *parent.children())]
                megabytes.append(sum(sizes))
                print(f"After {mark:,} games: {sum(sizes):.1f} MB, {sizes[0]:.1f} in the parent")
        finally:
            process.kill()
    print(f"Memory grew {megabytes[-1] / megabytes[0]:.3f}× (target: flat).")


def main() -> None:
    parts = {part.__name__: part for part in (scaling, overhead, round_trip, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, action="append")
    chosen = parser.parse_args().only or parts
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        os.environ["SPARRING_DB"] = "runs.db"
        match("metrics", "random", "--games", 2)  # Compiles, if need be.
        for name in chosen:
            parts[name]()


if __name__ == "__main__":
    main()
