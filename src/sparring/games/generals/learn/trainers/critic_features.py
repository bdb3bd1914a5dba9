"""The input of PPO's critic, which sees through the fog and takes no part in play."""

import math
from typing import Any, cast

import numpy as np

from sparring.core.contract import State
from sparring.core.encoder import Floats
from sparring.core.kernels import kernel
from sparring.games.generals.engine.layout import CITY, NOWHERE, Buffer, Ints, open_board
from sparring.games.generals.engine.turn import CYCLE
from sparring.games.generals.state import GeneralsState

_LAND, _ARMY, _PRODUCERS = range(3)
A_SIDE = 12
WEIGHTS = 0.9, 0.9, 0.25
"""Of the logarithms of the ratios of land, army and producers, in a rough guess at the result."""


class CriticFeatures:
    """For one player of one duel. Call it in every step: it notes what each side has seen."""

    def __init__(self, player: int) -> None:
        self._player, self._seen = player, np.zeros((2, 0), np.uint8)

    def __call__(self, state: State[Any, Any]) -> Floats:
        board, out = cast(GeneralsState, state).board, np.zeros(2 * A_SIDE + 4, np.float32)
        if not self._seen.size:
            self._seen = np.zeros((2, board.width * board.height), np.uint8)
        _measure(board._buffer, self._player, self._seen, out)
        return out


@kernel
def _measure(buffer: Buffer, player: int, seen: Ints, out: Ints) -> None:
    _measure_side(buffer, player, seen[player], out)
    _measure_side(buffer, 1 - player, seen[1 - player], out[A_SIDE:])
    turn = open_board(buffer).head.turn
    phase, clock = turn % CYCLE / CYCLE, out[2 * A_SIDE :]
    clock[0], clock[1] = 2 * phase - 1, math.cos(2 * math.pi * phase)
    clock[2], clock[3] = turn < CYCLE, math.log1p(turn / CYCLE) - 1.5


@kernel
def _measure_side(buffer: Buffer, player: int, ever_seen: Ints, out: Ints) -> None:
    board = open_board(buffer)
    head = board.head
    home, goal = head.general[player], head.general[1 - player]
    if home == NOWHERE or goal == NOWHERE:
        return
    goal_row, goal_column = divmod(goal, head.width)
    cities, seen, nearest, largest, squares, pressure, reach = 0, 0, 99, 1, 1.0, 1.0, 0.0
    for tile in range(len(board.owner)):
        ever_seen[tile] |= board.sight[player * len(board.owner) + tile] != 0
        seen += ever_seen[tile]
        if board.owner[tile] == player:
            row, column = divmod(tile, head.width)
            steps = abs(row - goal_row) + abs(column - goal_column)
            spare = max(0, board.army[tile] - 1)
            cities += board.labels[tile] & CITY != 0
            nearest, largest = min(nearest, steps), max(largest, spare)
            squares += float(spare) ** 2
            pressure += (spare * 6 / (6 + steps)) ** 2
            reach = max(reach, (spare - 2 * steps) / (board.army[goal] + 5) * 4 / (4 + steps))
    army = max(head.army[player], 0)
    out[_LAND] = math.log(head.land[player] + 10) - 4
    out[_ARMY] = math.log(army + 10) - 5
    out[_PRODUCERS] = math.log(cities + 1)
    out[3] = math.log(max(0, board.army[home]) + 5) - 3
    out[4] = math.log(largest + 5) - 3
    out[5] = 4 * math.sqrt(squares) / (army + 10) - 1
    out[6] = 8 * math.sqrt(pressure) / (army + 10) - 1
    out[7] = math.log1p(4 * reach)
    out[8] = 6 / (3 + nearest) - 0.5
    out[9] = 3 * seen / len(board.owner) - 1
    out[10] = ever_seen[goal]
    out[11] = out[10] * out[7]
