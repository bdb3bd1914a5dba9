"""The last defence, and kills that were missed.

The kit proposes lines, and each is played on the stored game, with the others moving as they did.
So what is reported works there, though a warned enemy might have found another way.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

from sparring.games.generals.board import Board
from sparring.games.generals.kit import Kit
from sparring.games.generals.moves import Move
from sparring.games.generals.review.causes import killing_stack
from sparring.games.generals.review.history import History, turns

Line: TypeAlias = Sequence[Move | None]

_LIKELY_KILL, _CERTAIN_KILL = 6, 10
"""The most moves of each."""
_SAME_CHANCE = 10
"""In half-turns. Closer kills are one chance, and one that is taken so soon is not missed."""


class Defence(NamedTuple):
    step: int
    line: Line
    """The shortest. Empty if waiting was enough."""
    first_moves: list[Move | None]
    """Of all that were found."""
    stack_in_sight: bool


class Kill(NamedTuple):
    step: int
    line: Sequence[Move]
    is_certain: bool


def last_defence(history: History) -> Defence | None:
    assert history.captor is not None
    seat, kit, backwards = history.seat, Kit(), list(reversed(history.ending))
    stack = killing_stack(history.ending, seat, history.captor)
    for ago, (board, _) in enumerate(backwards):
        kit.update(board.view(seat))
        lines = dict.fromkeys(_defences(kit, stack[: ago + 1], ago + 1))
        if held := [line for line in lines if _holds(history, board, line)]:
            break
    else:
        return None
    # While the bot's own moves keep to a line, that defence still exists.
    while ago and (kept := [it[1:] for it in held if _first(it) == backwards[ago].moves[seat]]):
        ago, held = ago - 1, kept
    view = (board := backwards[ago].board).view(seat)
    held += [(move,) for move in view.legal_moves() if _holds(history, board, (move,))]
    held.sort(key=len)
    first_moves = list(dict.fromkeys(map(_first, held)))
    return Defence(board.turn, held[0], first_moves, bool(view.visible.flat[stack[ago]]))


def _first(line: Line) -> Move | None:
    return line[0] if line else None


def _defences(kit: Kit, route: list[int], moves: int) -> Iterator[Line]:
    """`route` has the stack's tiles from now on, the last first. It arrives in so many `moves`."""
    yield ()
    deadlines = {tile: moves - later for later, tile in reversed(list(enumerate(route)))}
    deadlines[kit.home] = moves
    soon = [kit.home, *route][-3:]  # A single move onto any later tile could wait.
    yield from ((move,) for move in kit.view.legal_moves(halves=True) if move.target in soon)
    plans = [kit.kill(moves, margin=0), threat.defence if (threat := kit.threat()) else None]
    for tile, time in deadlines.items():  # A gather may arrive before the stack, or chase it.
        plans += [kit.gather(tile, each) for each in (time - 1, time) if each > 1]
        if tile != kit.home and time > 1:
            plans.append(kit.gather(tile, time, keep=kit.home))
    yield from (plan.moves for plan in plans if plan)


def _holds(history: History, start: Board, line: Line) -> bool:
    """The general outlives the half-turn in which it fell, and any attack in the next."""
    seat = history.seat
    board = history.play_instead(start, line, history.last + 1)
    if not board.alive[seat] or board.over:
        return bool(board.alive[seat])
    home, allies = int(board.generals[seat]), history.side_of(seat)
    for player in (each for each in range(board.players) if each not in allies):
        for move in (it for it in board.view(player).legal_moves() if it.target == home):
            (then := board.copy()).offer(player, move)
            then.step()
            if not then.alive[seat]:
                return False
    return True


def missed_kills(history: History) -> list[Kill]:
    """For each chance, its surest and shortest kill. Only the player's own views find them."""
    seat, kit = history.seat, Kit()
    chances: list[list[Kill]] = []
    for step, (state, _) in enumerate(turns(history.record)):
        board = state.board
        if step <= history.last:
            kit.update(board.view(seat))
            if kill := _kill(history, kit, board):
                if not chances or step > chances[-1][-1].step + _SAME_CHANCE:
                    chances.append([])
                chances[-1].append(kill)
    taken = [turn for turn, captor, _ in board.captures if captor in history.side_of(seat)]
    return [
        min(reversed(kills), key=lambda kill: (not kill.is_certain, len(kill.line)))
        for kills in chances
        if not any(kills[0].step <= turn <= kills[-1].step + _SAME_CHANCE for turn in taken)
    ]


def _kill(history: History, kit: Kit, board: Board) -> Kill | None:
    if not (likely := kit.kill(_CERTAIN_KILL, margin=0)):
        return None
    certain = kit.kill(_CERTAIN_KILL, margin=0, certain=True)
    for plan in (certain, likely if len(likely.moves) <= _LIKELY_KILL else None):
        if plan:
            after = history.play_instead(board, plan.moves, board.turn + len(plan.moves))
            captors = [captor for _, captor, _ in after.captures[len(board.captures) :]]
            if history.seat in captors and after.alive[history.seat]:
                return Kill(board.turn, plan.moves, plan is certain)
    return None
