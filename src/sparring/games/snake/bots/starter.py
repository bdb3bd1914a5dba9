"""A Snake bot to start from. It heads for the fruit, but not into a space too small for it.

A cell is row * width + column. `help(View)` lists all that a view holds.
"""

from sparring.games.snake import Move, View


class MyBot:
    def __init__(self, caution: float = 1.0) -> None:
        """Keyword arguments are options: try `mybot.py:caution=0`."""
        self.caution = caution

    def act(self, view: View) -> Move:
        """Called for each move."""
        blocked, wanted = set(view.body[:-1]), self.caution * view.length
        fruit_row, fruit_column = divmod(view.fruit or 0, view.width)

        def worth(move: Move) -> tuple[float, int]:
            start = view.neighbour(view.head, move)
            assert start is not None  # A safe move stays on the board.
            room, seen = [start], blocked | {start}
            for cell in room:
                if len(room) >= wanted:
                    break
                for side in Move:
                    other = view.neighbour(cell, side)
                    if other is not None and other not in seen:
                        seen.add(other)
                        room.append(other)
            row, column = divmod(start, view.width)
            return min(len(room), wanted), -abs(row - fruit_row) - abs(column - fruit_column)

        return max(view.safe_moves(), key=worth, default=view.heading)
