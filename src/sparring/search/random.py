"""The opponent that every game has."""

from random import Random
from typing import Any

from sparring.core.contract import Bot, Game, Seat


class RandomBot(Bot[Any, Any]):
    """Makes a random legal move."""

    def __init__(self, game: Game[Any, Any]) -> None:
        self._game = game

    def start(self, seat: Seat) -> None:
        self._random = Random(seat.seed)

    def act(self, view: Any) -> Any:
        return self._game.random_move(view, self._random)
