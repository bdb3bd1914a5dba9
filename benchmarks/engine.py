"""The generals.io engine on one core, beside generals-bots 2.5.0 in the same run.

    python benchmarks/engine.py [--only batch|match|cold]

All times are CPU times, those of child processes included, and each is the best of a few rounds.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from peers import ask_peer

from sparring.games.generals import Batch, Board, Move, Scenario, generate
from sparring.games.generals.bots.metrics import Metrics

PEER = "generals-bots==2.5.0"
PEER_SCRIPT = "engine_peer.py"
SPARRING = Path(sys.executable).with_name("sparring")
ROUNDS = 3
SIDE, GAMES, PEER_GAMES = 20, 256, 16
UNTIMED, TIMED = 150, 100  # Half-turns: the clock starts in mid-game.
MATCH_GAMES = 3000


def cpu_seconds(*command: object, **environment: str) -> tuple[float, bytes]:
    before = os.times()
    done = subprocess.run(
        list(map(str, command)), capture_output=True, env=os.environ | environment
    )
    if done.returncode:
        sys.exit(done.stderr.decode())
    return sum(os.times()[2:4]) - sum(before[2:4]), done.stdout


def run_match(games: int, *more: str, **environment: str) -> tuple[float, dict]:
    with tempfile.TemporaryDirectory() as folder:
        match = SPARRING, "match", "generals", "metrics", "random", "--games", games, "--seed", 1
        flags = "--json", "--db", Path(folder, "runs.db"), *more
        seconds, output = cpu_seconds(*match, *flags, **environment)
    return seconds, json.loads(output)


def as_action(move: Move | None) -> int:
    if move is None:
        return Batch.WAIT
    direction = (-SIDE, SIDE, -1, 1).index(move.target - move.source)
    return 4 * (move.half * SIDE**2 + move.source) + direction


def record_games() -> tuple[list[Scenario], np.ndarray]:
    """Maps, and the actions of `metrics` against itself on each, for games that last."""
    maps, scripts, seed = [], [], 0
    while len(maps) < GAMES:
        scenario = generate(seed := seed + 1, width=SIDE, height=SIDE)
        board, bots, script = Board(scenario), (Metrics(), Metrics()), []
        while len(script) < UNTIMED + TIMED:
            moves = [bot.act(board.view(player)) for player, bot in enumerate(bots)]
            script.append(list(map(as_action, moves)))
            if not board.step(moves):
                break
        else:
            maps.append(scenario)
            scripts.append(script)
    return maps, np.array(scripts)


def step_batch(maps: list[Scenario], scripts: np.ndarray, masks: bool) -> float:
    batch = Batch(maps, GAMES, threads=1)
    actions = scripts[batch.map].swapaxes(0, 1).copy()
    for turn in actions[:UNTIMED]:
        batch.step(turn)
    batch.legal_masks()
    began = time.process_time()
    for turn in actions[UNTIMED:]:
        batch.step(turn)
        if masks:
            batch.legal_masks()
    seconds = time.process_time() - began
    assert (batch.turn == UNTIMED + TIMED).all()
    assert not batch.discarded.any()
    return GAMES * TIMED / seconds


def compare(what: str, ours: float, peer: float) -> None:
    print(f"{what:<42}{ours:>11,.0f} half-turns/s, peer {peer:>6,.0f}: {ours / peer:5.0f}×")


def batch() -> None:
    maps, scripts = record_games()
    job = {"maps": maps[:PEER_GAMES], "scripts": scripts[:PEER_GAMES].tolist(), "untimed": UNTIMED}
    peer = plain = masked = 0.0
    for _ in range(ROUNDS):
        peer = max(peer, ask_peer(PEER, PEER_SCRIPT, "step", **job))
        plain = max(plain, *(step_batch(maps, scripts, masks=False) for _ in range(ROUNDS)))
        masked = max(masked, *(step_batch(maps, scripts, masks=True) for _ in range(ROUNDS)))
    compare("batch, with both views", plain, peer)
    compare("batch, with both views and legal masks", masked, peer)


def match() -> None:
    """The whole command counts: its start, the maps, the referee and the store."""
    maps = [generate(seed, width=SIDE, height=SIDE) for seed in range(6)]
    flags = "--workers", "1", "--set", f"width={SIDE}", "--set", f"height={SIDE}"
    run_match(2)
    peer = ours = 0.0
    for _ in range(ROUNDS):
        peer = max(peer, ask_peer(PEER, PEER_SCRIPT, "loop", maps=maps, max_turns=500))
        seconds, result = run_match(MATCH_GAMES, *flags)
        ours = max(ours, result["games"] * result["mean_length"] / seconds)
    compare("sparring match generals metrics random", ours, peer)
    print(f"metrics scored {result['bots'][0]['score']:.1%} in {result['games']:,} games")


def cold() -> None:
    with tempfile.TemporaryDirectory() as empty:
        seconds = run_match(2, NUMBA_CACHE_DIR=empty)[0]
    print(f"a two-game match with nothing compiled yet: {seconds:.0f} s")


def main() -> None:
    parts = {part.__name__: part for part in (batch, match, cold)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, action="append")
    arguments = parser.parse_args()
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Or idle threads add to each process's CPU time.
    for name in arguments.only or parts:
        parts[name]()


if __name__ == "__main__":
    main()
