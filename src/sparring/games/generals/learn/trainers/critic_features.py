"""The input of PPO's critic, which sees through the fog and takes no part in play."""

import math

import numpy as np

from sparring.core.kernels import kernel
from sparring.games.generals.board import Board
from sparring.games.generals.engine.layout import CITY, NOWHERE, Buffer, Ints, open_board
from sparring.games.generals.engine.turn import CYCLE
from sparring.games.generals.learn.features.memory import EVER_SEEN, KNOWN_GENERAL, open_memory
from sparring.games.generals.learn.observer import Floats

_LAND, _ARMY, _PRODUCERS = range(3)
_A_SIDE = 12
SIZE = 2 * _A_SIDE + 4
_WEIGHTS = np.array([0.9, 0.9, 0.25], np.float32)
"""Of the logarithms of the ratios of land, army and producers."""


def of(board: Board, player: int, memories: Ints, row: int) -> Floats:
    """The two players' memories are rows `2n` and `2n + 1`, of which `row` is this player's."""
    out = np.zeros(SIZE, np.float32)
    _measure(board._buffer, player, memories[row], memories[row ^ 1], out)
    return out


def potential(features: Floats) -> Floats:
    """From -1 to 1: a rough guess at the result, for potential-based shaping."""
    lead = features[..., : len(_WEIGHTS)] - features[..., _A_SIDE : _A_SIDE + len(_WEIGHTS)]
    guess: Floats = np.tanh(lead @ _WEIGHTS)
    return guess


@kernel
def _measure(buffer: Buffer, player: int, ours: Buffer, theirs: Buffer, out: Ints) -> None:
    _measure_side(buffer, player, ours, out)
    _measure_side(buffer, 1 - player, theirs, out[_A_SIDE:])
    turn = open_board(buffer).head.turn
    phase, clock = turn % CYCLE / CYCLE, out[2 * _A_SIDE :]
    clock[0], clock[1] = 2 * phase - 1, math.cos(2 * math.pi * phase)
    clock[2], clock[3] = turn < CYCLE, math.log1p(turn / CYCLE) - 1.5


@kernel
def _measure_side(buffer: Buffer, player: int, remembered: Buffer, out: Ints) -> None:
    board, memory = open_board(buffer), open_memory(remembered)
    head = board.head
    home, goal = head.general[player], head.general[1 - player]
    if home == NOWHERE or goal == NOWHERE:
        return
    goal_row, goal_column = divmod(goal, head.width)
    cities, seen, nearest, largest, squares, pressure, reach = 0, 0, 99, 1, 1.0, 1.0, 0.0
    for tile in range(len(board.owner)):
        seen += memory.flags[tile] & EVER_SEEN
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
    out[10] = memory.flags[goal] & KNOWN_GENERAL != 0
    out[11] = out[10] * out[7]
