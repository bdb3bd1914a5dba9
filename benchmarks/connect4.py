"""Connect 4: the solver's answers, its speed beside BitBully 0.0.79, and the bots.

    python benchmarks/connect4.py FOLDER [--only PART]...

FOLDER holds Pascal Pons's test sets, `Test_L1_R1` and so on. Both solvers run on one thread with no
book, take turns set by set, and begin each position with an empty table. Only solving is timed.
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from random import Random

import numpy as np
from peers import ask_peer

import sparring
from sparring.arena.pool import open_pool
from sparring.games.connect4 import Position, Solver
from sparring.games.connect4.bots.minimax import Minimax
from sparring.games.connect4.bots.perfect import Perfect
from sparring.games.connect4.bots.self_play import fill
from sparring.games.connect4.game import random_opening

PEER = "bitbully==0.0.79"
SETS = "Test_L3_R1", "Test_L2_R1", "Test_L2_R2", "Test_L1_R1", "Test_L1_R2", "Test_L1_R3"
SMALL_BOARDS = (4, 4), (5, 4), (5, 5), (6, 4), (6, 6)
GAME = sparring.load_game("connect4")


def read(path: Path) -> dict[str, int]:
    return {moves: int(score) for moves, score in map(str.split, path.read_text().splitlines())}


def solve_afresh(solver: Solver, positions: list[str]) -> tuple[list[int], float]:
    scores, seconds = [], 0.0
    for position in map(Position, positions):
        solver.reset()
        began = time.process_time()
        scores.append(solver.score(position))
        seconds += time.process_time() - began
    return scores, seconds


def race(name: str, positions: list[str]) -> None:
    solver = Solver(book=False)
    solver.prepare()
    scores, ours = solve_afresh(solver, positions)
    peer = ask_peer(PEER, "connect4_peer.py", "solve", positions=positions)
    assert scores == peer["scores"], name
    each = [f"{1000 * seconds / len(positions):,.3f} ms" for seconds in (ours, peer["seconds"])]
    print(f"{name}, {len(positions)}: {each[0]}, peer {each[1]}: {peer['seconds'] / ours:.1f}×")


def speed(given: argparse.Namespace) -> None:
    for name in SETS:
        most = given.hardest if name == SETS[-1] else given.positions
        race(name, list(read(given.folder / name))[:most])


def empty(_: argparse.Namespace) -> None:
    race("the empty board", [""])


def answers(given: argparse.Namespace) -> None:
    for book in True, False:
        solver = Solver(book=book, table=512)
        for name in SETS:
            known = read(given.folder / name)
            right = sum(solver.score(moves) == score for moves, score in known.items())
            print(f"{name} {'with' if book else 'without'} the book: {right} of {len(known)} right")


def facts(_: argparse.Namespace) -> None:
    level, counts = {Position()}, [1]
    for _ in range(10):
        level = {each.play(column) for each in level for column in each.legal_moves()}
        counts.append(len(level))
    print("positions by ply:", *counts)
    solver = Solver()
    print("first moves:", *solver.column_scores("").values())
    for width, height in SMALL_BOARDS:
        print(f"{width}×{height} scores {solver.score(Position('', width, height), weak=True)}")
    sample = [random_opening(Position(), 8, Random(seed)).notation for seed in range(100)]
    theirs = ask_peer(PEER, "connect4_peer.py", "solve", positions=sample)["scores"]
    same = sum(solver.score(moves) == score for moves, score in zip(sample, theirs, strict=True))
    print(f"book entries that the peer agrees with: {same} of {len(sample)}")


def moves_of(bot: sparring.Bot, rival: sparring.Bot, games: int) -> Iterator[tuple]:
    """Each position in which `bot` moved, its move and its seconds. Openings have 0 to 7 moves."""
    for game in range(games):
        position = random_opening(Position(), game // 2 % 8, Random(f"opening {game // 2}"))
        bot.start(sparring.Seat(game % 2, 2, game))
        rival.start(sparring.Seat(1 - game % 2, 2, game))
        while not position.is_over:
            ours, began = position.to_move == game % 2, time.process_time()
            move = (bot if ours else rival).act(position)
            if ours:
                yield position, move, time.process_time() - began
            position = position.play(move)


def perfect(_: argparse.Namespace) -> None:
    judge, times, slips = Solver(), [], 0
    for position, move, seconds in moves_of(Perfect(), Perfect(Perfect.Options(level=3)), 1000):
        times.append(seconds)
        slips += judge.score(position, weak=True) != -judge.score(position.play(move), weak=True)
    quick, slowest = np.mean(np.array(times) < 1), max(times)
    print(f"perfect: {quick:.2%} of {len(times):,} moves under 1 s, the slowest {slowest:.2f} s")
    print(f"perfect gave away {slips} won or drawn positions")


def minimax(_: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as folder, open_pool(0, None) as pool:
        memo = Path(folder, "memo")
        for games in 0, 200:
            entries = len(fill(memo, GAME, games, 5, 1, pool, lambda *_: None))
            bot = Minimax(Minimax.Options(memo=memo, learn=False))
            each = statistics.mean(seconds for *_, seconds in moves_of(bot, Minimax(), 20))
            spec = f"minimax:memo={memo},learn=false"
            result = sparring.match(
                "connect4", spec, "minimax", games=200, seed=2, workers=0, db=memo.with_name("db")
            )
            size = f"{entries:,} positions in {memo.stat().st_size:,} bytes"
            print(f"minimax after {games} games: {size}, {1000 * each:.0f} ms a move\n{result}")


def main() -> None:
    parts = {part.__name__: part for part in (speed, empty, answers, facts, perfect, minimax)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=parts, action="append")
    parser.add_argument("--positions", type=int, default=400, help="raced, of each set")
    parser.add_argument("--hardest", type=int, default=50, help=f"raced, of {SETS[-1]}")
    given = parser.parse_args()
    for name in given.only or parts:
        parts[name](given)


if __name__ == "__main__":
    main()
