"""Scores, as Pascal Pons defined them, and what they mean.

A score is for the player to move: 0 for a draw, above 0 for a win and below for a loss. A win
counts 1, and 1 more for every two cells that stay empty. On the usual board that is 22 less the
stones that the winner has played.
"""

from sparring.games.connect4.position import COLOURS, Position


def win_in(moves: int, empty: int) -> int:
    """The score of a player who, with so many cells empty, wins with that many more stones."""
    return (empty + 1) // 2 + 1 - moves


def final_score(position: Position) -> int:
    """Of a game that is over."""
    return 0 if position.winner is None else -win_in(1, position.empty + 1)


def verdict(position: Position, score: int, *, weak: bool = False) -> str:
    """The score in words, such as "Yellow wins in 7". A `weak` one does not say how soon."""
    if score == 0:
        return "Draw"
    winner = COLOURS[position.to_move ^ (score < 0)]
    if position.is_over:
        return f"{winner} has won"
    stones_to_win = win_in(abs(score), position.empty - (score < 0))
    return f"{winner} wins" if weak else f"{winner} wins in {stones_to_win}"
