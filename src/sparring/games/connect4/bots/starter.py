"""A Connect 4 bot to start from. It wins if it can, avoids losing at once, and likes the middle.

Columns count from 1. `help(Position)` lists all that a view holds.
"""

from sparring.games.connect4 import Position


class MyBot:
    def __init__(self, middle: float = 1.0) -> None:
        """Keyword arguments are options: try `mybot.py:middle=-1`."""
        self.middle = middle

    def act(self, view: Position) -> int:
        """Called for each move."""

        def worth(column: int) -> tuple[bool, bool, float]:
            after = view.play(column)
            wins, safe = after.winner is not None, not after.winning_moves()
            return wins, safe, -self.middle * abs(column - (view.width + 1) / 2)

        return max(view.legal_moves(), key=worth)
