"""The BitBully side of `connect4.py`. It runs in that package's own environment."""

import json
import sys
import time

from bitbully import bitbully_core


def solve(positions):
    solver, scores, seconds = bitbully_core.BitBullyCore(), [], 0.0
    for moves in positions:
        board = bitbully_core.BoardCore()
        board.setBoard([int(move) - 1 for move in moves])
        solver.resetTranspositionTable()
        began = time.process_time()
        scores.append(solver.nullWindow(board))
        seconds += time.process_time() - began
    return {"scores": scores, "seconds": seconds}


if __name__ == "__main__":
    print(json.dumps(solve(**json.load(sys.stdin))))
