"""What the critic is told. It only grades moves during training, so it may see under the fog."""

import numpy as np

from sparring.core.kernels import kernel
from sparring.games.generals.bots.planner.select.features import put, ratio, size
from sparring.games.generals.engine.layout import (
    CITY,
    NEUTRAL,
    NOWHERE,
    Buffer,
    Ints,
    Record,
    open_board,
)
from sparring.games.generals.engine.tiles import team_sight
from sparring.games.generals.kit.maths import clamp
from sparring.games.generals.kit.paths import measure
from sparring.games.generals.kit.state import ROOM

_SIDE_FEATURES = 20
TRUTH_FEATURES = 2 * _SIDE_FEATURES
_RINGS = 40

TRUTH = np.dtype(
    [
        ("players", "i4", 2),  # The actor, and its rival.
        ("found", "u1", 2),  # They have seen the other's general.
        ("steps", "i2", (2, ROOM)),  # From each general.
        ("within", "f4", (2, _RINGS)),  # The army that is at most so many steps from home.
        ("features", "f4", (2, _SIDE_FEATURES)),
    ],
    align=True,
)


@kernel
def observe(truths: Ints, states: Ints, buffer: Buffer) -> None:
    """Describe the player whose state it is, and then their rival."""
    truth, state, board = truths[0], states[0], open_board(buffer)
    if board.head.general[state.rival] == NOWHERE:
        return
    changed = truth.players[0] != state.me or truth.players[1] != state.rival
    truth.players[0], truth.players[1] = state.me, state.rival
    for side in range(2):
        general = board.head.general[truth.players[side]]
        if changed:
            measure(state, truth.steps[side], general, False)
            truth.found[1 - side] = False
        sight = team_sight(board, board.head.team[truth.players[1 - side]])
        truth.found[1 - side] |= sight[general] > 0
        truth.within[side] = 0
        for tile in range(state.tiles):
            if board.owner[tile] == truth.players[side]:
                truth.within[side, _ring(truth, state, side, tile)] += board.army[tile] - 1
    for side in range(2):
        for ring in range(1, _RINGS):
            truth.within[side, ring] += truth.within[side, ring - 1]
    for side in range(2):
        _describe(truth, state, buffer, side)


@kernel
def _ring(truth: Record, state: Record, side: int, tile: int) -> int:
    """Cities were walls when the steps were measured, so go by a tile's neighbours."""
    steps = min(truth.steps[side, tile], _RINGS - 1)
    for direction in range(4 * (steps == _RINGS - 1)):
        steps = min(steps, truth.steps[side, state.near[tile, direction]] + 1)
    return int(steps)


@kernel
def _describe(truth: Record, state: Record, buffer: Buffer, side: int) -> None:
    board, other = open_board(buffer), 1 - side
    player, enemy = truth.players[side], truth.players[other]
    head, home = board.head, board.head.general[player]
    largest, second, cities, captures, nearest, attack_size, gathered = (
        home,
        0,
        0,
        0,
        _RINGS,
        -2.0,
        0.0,
    )
    for tile in range(state.tiles):
        if board.owner[tile] != player:
            continue
        army, steps = board.army[tile], _ring(truth, state, other, tile)
        cities += board.labels[tile] & CITY
        nearest = min(nearest, steps)
        if army < 2:
            continue
        gathered += (army - 1) ** 2 / (army + 3)
        if tile != home:
            second = max(second, min(army, board.army[largest]) if largest != home else 0)
            largest = tile if largest == home or army > board.army[largest] else largest
        attack_size = max(
            attack_size, ratio(army - 1.5 * steps, truth.within[other, steps] + 0.5 * steps)
        )
        easy = False
        for direction in range(4):
            near = state.near[tile, direction]
            if near < state.tiles and NEUTRAL <= board.owner[near] != player:
                easy |= board.army[near] < army - 1
        captures += easy
    stack = board.army[largest] * (largest != home)
    steps = _ring(truth, state, other, largest)
    features = (
        5 * ratio(head.land[player], head.land[enemy]),
        5 * ratio(head.army[player], head.army[enemy]),
        size(head.army[player] - head.land[player]) - 1.5,
        size(gathered) - 1,
        min(cities, 6) / 1.5,
        size(board.army[home]) - 1,
        size(stack) - 1,
        size(second) - 0.5,
        steps / 10 - 1.5,
        _ring(truth, state, side, largest) / 10 - 1,
        ratio(stack - 2 * steps, board.army[head.general[enemy]]),
        ratio(stack - 2 * steps, truth.within[other, min(steps, 6)]) * max(0.0, 1.5 - steps / 8),
        size(truth.within[side, 3]) - 1,
        size(truth.within[side, 8]) - 1.2,
        attack_size + 1,
        2 * max(0.0, attack_size),
        2.0 * truth.found[side] - 1,
        clamp(nearest / 6, 0, 3) - 1,
        size(captures) - 0.7,
        size(head.land[player]) * 2 - 3,
    )
    put(truth.features[side], 0, features)
