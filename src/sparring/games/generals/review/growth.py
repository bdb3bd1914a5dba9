"""Land, army, cities and wasted moves through a game."""

from collections.abc import Sequence

from sparring.core.records import Record
from sparring.games.generals.engine.turn import CYCLE
from sparring.games.generals.moves import Move
from sparring.games.generals.review.history import cities, turns

TITLES = "Land", "Army", "Cities", "Wasted moves"


def measure(record: Record, players: Sequence[int]) -> list[dict[str, dict[int, int]]]:
    """For each of these players, by title: the figure after each bonus, while all of them live.

    A move is wasted if the rules discard it, if it undoes the last, or if it is a wait. The opening
    is left out, as waiting is right there.
    """
    found = [{title: dict[int, int]() for title in TITLES} for _ in players]
    wasted, last = [0] * len(players), list[Move | None]()
    in_opening: Sequence[int] = ()
    for turn, (state, moves) in enumerate(turns(record)):
        board, discarded = state.board, state._discarded
        if turn == CYCLE:
            in_opening = discarded.copy()
        if turn and turn % CYCLE == 0:
            if not board.alive[list(players)].all():
                break
            for index, player in enumerate(players):
                waste = wasted[index] + discarded[player] - in_opening[player]
                figures = board.total_land[player], board.total_army[player], cities(board)[player]
                for title, figure in zip(TITLES, (*figures, waste), strict=True):
                    found[index][title][turn] = int(figure)
        for index, player in enumerate(players if turn >= CYCLE else ()):
            move, before = moves[player], last[player]
            undoes = move and before and (move.target, move.source) == before[:2]
            wasted[index] += move is None or bool(undoes and board.copy().offer(player, move))
        last = moves
    return found
