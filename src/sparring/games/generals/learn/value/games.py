"""The games that the value net learns from. Workers need no PyTorch."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparring.core.contract import Seat
from sparring.games.generals import maps
from sparring.games.generals.board import Board
from sparring.games.generals.bots.metrics import Metrics, Weights
from sparring.games.generals.learn.value.changes import HALF
from sparring.games.generals.learn.value.lookahead import Floats, Lookahead
from sparring.games.generals.view import View

SIBLINGS = 8
"""How many next boards of a view are kept: those that the net values most."""
_WHOLE_EVERY = 23  # Half-turns between boards that are kept as planes; prime to the cycle.
_LONGEST_GAME = 1000


@dataclass(frozen=True)
class Game:
    """Arrays are shaped (half-turns, 2 sides, ...). Sibling 0 is the next board that was chosen."""

    standing: Floats
    boards: Floats
    changes: Floats
    logits: Floats
    """-inf where a view has too few next boards."""
    scores: Floats
    """By `metrics`, if it played: each sibling's gain, and last the standing that they add to."""
    whole: NDArray[np.intp]
    """The half-turns whose chosen boards are in `planes`."""
    planes: Floats
    result: float | None
    """For side 0. None if the game was cut short."""


def self_play(weights: Floats, seed: int, temperature: float | None) -> Game:
    """The net against itself, exploring by `temperature`. With None, `metrics` plays both sides."""
    rng = np.random.default_rng(seed)
    board, lookaheads = Board(maps.generate(seed)), [Lookahead(weights), Lookahead(weights)]
    teachers = [_metrics(side, rng) for side in range(2) if temperature is None]
    noise = rng.gumbel(0, temperature or 0, (_LONGEST_GAME, 2, SIBLINGS))
    first = int(rng.integers(_WHOLE_EVERY))
    whole = range(first, _LONGEST_GAME, _WHOLE_EVERY)
    rows: list[tuple[Floats, ...]] = []
    planes: list[Floats] = []
    no_scores = np.zeros(0, np.float32)
    while not board.over and (turn := board.turn) < _LONGEST_GAME:
        moves = []
        for side, lookahead in enumerate(lookaheads):
            view = board.view(side)
            logits = lookahead.look(view)
            best, scores = np.argsort(-logits)[:SIBLINGS], no_scores
            if teachers:
                best, scores = _ask(teachers[side], view, lookahead, best, len(logits))
            else:
                drawn = (logits[best] + noise[turn, side, : len(best)]).argmax()
                best[0], best[drawn] = best[drawn], best[0]
            real = len(best)
            best = best if real == SIBLINGS else np.resize(best, SIBLINGS)
            kept = logits[best]
            kept[real:] = -np.inf
            siblings = lookahead.boards[best], lookahead.changes[best], kept, scores
            rows.append((lookahead.standing.copy(), *siblings))
            if turn in whole:
                planes.append(lookahead.planes(best[0]))
            moves.append(lookahead.play(best[0]))
        board.step(moves)

    def by_side(arrays: Any) -> Floats:
        return np.stack([np.array(arrays[0::2]), np.array(arrays[1::2])], 1)

    standing, boards, changes, logits, scores = map(by_side, zip(*rows, strict=True))
    return Game(
        standing,
        boards,
        changes,
        logits,
        scores,
        whole=np.array(whole[: len(planes) // 2]),
        planes=by_side(planes),
        result=float(0 in board.winners) if board.winners else None,
    )


def _metrics(side: int, rng: np.random.Generator) -> Metrics:
    bot = Metrics()
    bot.start(Seat(side, 2, int(rng.integers(2**32))))
    return bot


def _ask(
    teacher: Metrics, view: View, lookahead: Lookahead, best: NDArray[np.intp], count: int
) -> tuple[NDArray[np.intp], Floats]:
    """Put the move of `metrics` first among the net's best, and score them all."""
    move, moves = teacher.act(view), lookahead.moves[:count, : HALF + 1]
    chosen = 0
    if move is not None:  # Half of 2 is listed as the full move that it equals.
        same = np.flatnonzero((moves[:, 0] == move.source) & (moves[:, 1] == move.target))
        chosen = same[-1 if move.half else 0]
    best = np.array([chosen, *best[best != chosen]][:SIBLINGS])
    gains = np.concatenate([[0], teacher.scores(view, moves[1:])])[np.resize(best, SIBLINGS)]
    me, land, army = view.player, view.total_land, view.total_army
    standing = _WEIGHTS.land * (land[me] - land[1 - me]) + _WEIGHTS.army * (army[me] - army[1 - me])
    return best, np.array([*gains, standing], np.float32)


_WEIGHTS = Weights()
