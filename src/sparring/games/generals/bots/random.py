"""The floor of every rating list."""

import random

import numpy as np

from sparring.core.contract import Bot, Seat
from sparring.core.kernels import array, called_with, kernel
from sparring.games.generals.engine.castles import can_build
from sparring.games.generals.engine.layout import COMPETITION, NOWHERE, Buffer, open_view
from sparring.games.generals.engine.order import acceptable
from sparring.games.generals.engine.tiles import neighbour
from sparring.games.generals.moves import Move
from sparring.games.generals.view import View


class Random(Bot[View, Move | None]):
    """Makes a random legal move."""

    def __init__(self) -> None:
        self._uniform = random.Random(0).random

    def start(self, seat: Seat) -> None:
        self._uniform = random.Random(seat.seed).random

    def act(self, view: View) -> Move | None:
        source, target, half = _pick(view._buffer, self._uniform())
        return None if source == NOWHERE else Move(source, target, half)


@called_with(array(np.uint8), float)
@kernel
def _pick(buffer: Buffer, share: float) -> tuple[int, int, bool]:
    """The move that lies `share` of the way through the legal ones, half moves and builds too."""
    view = open_view(buffer)
    player, wanted = view.head.player, -1
    least = 1 if view.head.players > 2 else 2  # One army can only move to a teammate's tile.
    for _ in range(2):  # Once to count them, and once to stop at the right one.
        count = 0
        for tile in range(len(view.owner)):
            if view.owner[tile] == player and view.army[tile] >= least:
                for direction in range(4):
                    target = neighbour(view.head, tile, direction)
                    if acceptable(view, player, tile, target):
                        if count <= wanted < count + 2:
                            return tile, target, wanted > count
                        count += 2
                if view.head.rules & COMPETITION and can_build(view, player, tile):
                    if count == wanted:
                        return tile, tile, False
                    count += 1
        wanted = int(share * count)
    return NOWHERE, NOWHERE, False
