"""How a game ended, and the last move at which the snake had a way out."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from sparring.core.kernels import kernel
from sparring.core.records import Record
from sparring.core.reviewer import Decision, Explanation, Reviewer
from sparring.core.text import counted
from sparring.games.snake import engine
from sparring.games.snake.engine import LENGTH, Board, Ints
from sparring.games.snake.kit.escapes import EscapeSearch
from sparring.games.snake.moves import LETTERS, MOVES, Move
from sparring.games.snake.state import KernelPlayer
from sparring.games.snake.view import View

_TRAPPED = "trapped, with no safe move left"
_NEEDLESS = {"wall": "hit the wall needlessly", "body": "hit its body needlessly"}
_WORK, _WORK_A_MOVE = 2_000_000, 100_000
"""For the searches of a game, which is a second or two, and for each of them."""
_ENDING = 1000
"""The most moves that it looks back."""
_NUMBERS = bytes.maketrans(LETTERS.encode(), bytes(range(4)))


class SnakeReviewer(Reviewer[View, Move]):
    causes: ClassVar = {
        _NEEDLESS["wall"]: "It left the board, though another move was safe.",
        _NEEDLESS["body"]: "It ran into itself, though another move was safe.",
        _TRAPPED: "It had shut itself in.",
        "stalled": "It lived, but did not fill the board in the moves allowed.",
    }

    def explain(self, record: Record, seat: int) -> Explanation | None:
        reason, length = record.outcome.reason, 1 + int(record.outcome.stats[0]["score"])
        if reason == "stalled":
            self.game.start(record.position).fast_forward(whole := _Recorded(record.steps))
            idle = f"{len(record.steps) - whole.fed:,}"
            detail = f"It stayed at length {length} from here on, for its last {idle} moves."
            return Explanation("stalled", min(whole.fed, len(record.steps) - 1), detail)
        if reason not in _NEEDLESS:
            return None

        ending = self._ending(record, min(2 * length + 2, _ENDING))
        end, last, _ = ending[-1]
        cause = _NEEDLESS[reason] if last.safe_moves() else _TRAPPED
        crash = f"hit {'the wall' if reason == 'wall' else 'its body'} at length {length}"
        search, is_sure = EscapeSearch(last.width, last.height), True
        for step, view, move in reversed(ending):
            made = view.heading if move == view.heading ^ 2 else move
            others = [other for other in view.safe_moves() if other != made]
            found = {other: search.escapes(view, other, _WORK_A_MOVE) for other in others}
            if ways := [way for way, escapes in found.items() if escapes]:
                later = f"{counted(end - step, 'move')} later " * (step < end)
                which = "its last way out" if is_sure else "the last way out that was found"
                detail = f"It went {_words([made])} and {later}{crash}; {_words(ways)} was {which}."
                return Explanation(cause, step, detail, ways)
            is_sure &= None not in found.values()
            if search.work > _WORK:
                break
        return Explanation(cause, end, f"It {crash}. No way out was found before that.")

    def _ending(self, record: Record, moves: int) -> list[Decision]:
        state, first = self.game.start(record.position), max(0, len(record.steps) - moves)
        state.fast_forward(_Recorded(record.steps[:first]))
        ending = []
        for step, [letter] in enumerate(record.steps[first:], first):
            ending.append(Decision(step, state.view(0), move := MOVES[LETTERS.index(letter)]))
            state.play([move])
        return ending


class _Recorded(KernelPlayer):
    """Plays all of these moves in one call, as a game on a large board has millions."""

    def __init__(self, steps: Sequence[Sequence[str]]) -> None:
        letters = steps if isinstance(steps, str) else "".join(letter for [letter] in steps)
        self._moves = np.frombuffer(bytearray(letters.encode().translate(_NUMBERS)), np.uint8)
        self.fed = 0
        """The step after its last meal."""

    def run(self, board: Board, fruit_seed: int, log: Ints) -> int:
        self.fed = _play(board, self._moves, fruit_seed)
        return 0


@kernel
def _play(board: Board, moves: Ints, fruit_seed: int) -> int:
    fed = 0
    for index in range(len(moves)):
        length = board[LENGTH]
        if engine.step(board, moves[index] & 3, fruit_seed) == engine.WON:
            break
        if board[LENGTH] > length:
            fed = index + 1
    return fed


def _words(moves: Sequence[Move]) -> str:
    return " or ".join(move.name.lower() for move in moves)
