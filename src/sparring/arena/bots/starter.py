"""The source of a first bot."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

from sparring.core.contract import Game

_RANDOM_MOVER = '''\
"""A bot that moves at random: make `act` do better."""

from random import Random


class MyBot:
    def __init__(self, game):
        self.game = game

    def start(self, seat):
        self.random = Random(seat.seed)

    def act(self, view):
        return self.game.random_move(view, self.random)
'''


def starter_source(game: type[Game[Any, Any]]) -> str:
    if game.starter is None:
        return _RANDOM_MOVER
    module = find_spec(game.starter)
    assert module is not None
    return Path(str(module.origin)).read_text(encoding="utf-8")
