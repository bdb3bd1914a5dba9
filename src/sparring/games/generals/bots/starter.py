"""A generals.io bot to start from. It takes what it can, and walks its biggest army outward.

`view.army` and `view.owner` are NumPy arrays shaped (height, width). Moves name tiles by their flat
index, row * width + column. `help(View)` lists all that a view holds.
"""

from random import Random

from sparring import Seat
from sparring.games.generals import Move, View


class MyBot:
    def __init__(self, aggression: float = 3.0) -> None:
        """Keyword arguments are options: try `mybot.py:aggression=1`."""
        self.aggression = aggression

    def start(self, seat: Seat) -> None:
        """Called before each game. With this seed, the same match plays the same games again."""
        self.random = Random(seat.seed)
        self.visits: dict[int, int] = {}

    def act(self, view: View) -> Move | None:
        """Called each half-turn. Answer None to wait."""
        army, owner = view.army.ravel().tolist(), view.owner.ravel().tolist()
        me, generals = view.player, view.generals.tolist()

        def worth(move: Move) -> tuple[float, float]:
            source, target, _ = move
            if owner[target] == me:
                return 0, army[source] - self.visits.get(target, 0) + self.random.random()
            if army[source] - 1 <= army[target]:
                return -1, 0
            if target in generals:
                return 1000, 0
            return 1 if owner[target] == View.NEUTRAL else self.aggression, army[source]

        best = max(view.legal_moves(), key=worth, default=None)
        if best:
            self.visits[best.source] = self.visits.get(best.source, 0) + 1
        return best
