"""The weakest opponent."""

from random import Random

from sparring.core.contract import Bot, Seat
from sparring.games.connect4.position import Position


class RandomBot(Bot[Position, int]):
    """Plays any column that has room."""

    def __init__(self) -> None:
        self._rng = Random(0)

    def start(self, seat: Seat) -> None:
        self._rng.seed(seat.seed)

    def act(self, view: Position) -> int:
        return self._rng.choice(view.legal_moves())
