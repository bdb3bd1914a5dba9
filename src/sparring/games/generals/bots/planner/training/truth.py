"""What the critic is told. It only grades moves during training, so it may see under the fog."""

import numpy as np

from sparring.core.kernels import kernel
from sparring.games.generals.bots.planner.basics import clamp, measure
from sparring.games.generals.bots.planner.mind import ROOM
from sparring.games.generals.bots.planner.plan_features import put, ratio, size
from sparring.games.generals.engine.layout import CITY, NEUTRAL, Buffer, Ints, Record, open_board
from sparring.games.generals.engine.tiles import team_sight

_SIDE_FEATURES = 20
TRUTH_FEATURES = 2 * _SIDE_FEATURES
_RINGS = 40

TRUTH = np.dtype(
    [
        ("measured", "i4"),
        ("found", "u1", 2),  # By player: they have seen the other's general.
        ("steps", "i2", (2, ROOM)),  # From each general.
        ("within", "f4", (2, _RINGS)),  # The army that is at most so many steps from home.
        ("features", "f4", (2, _SIDE_FEATURES)),
    ],
    align=True,
)


@kernel
def observe(truths: Ints, minds: Ints, buffer: Buffer) -> None:
    """Describe both sides of a duel. `minds` lends its map."""
    truth, mind, board = truths[0], minds[0], open_board(buffer)
    for player in range(2):
        general = board.head.general[player]
        if not truth.measured:
            measure(mind, truth.steps[player], general, False)
        truth.found[1 - player] |= team_sight(board, 1 - player)[general] > 0
        truth.within[player] = 0
    truth.measured = True
    for tile in range(mind.tiles):
        owner = board.owner[tile]
        if owner >= 0:
            truth.within[owner, _ring(truth, mind, owner, tile)] += board.army[tile] - 1
    for player in range(2):
        for ring in range(1, _RINGS):
            truth.within[player, ring] += truth.within[player, ring - 1]
    for player in range(2):
        _describe(truth, mind, buffer, player)


@kernel
def _ring(truth: Record, mind: Record, player: int, tile: int) -> int:
    """Cities were walls when the steps were measured, so go by a tile's neighbours."""
    steps = min(truth.steps[player, tile], _RINGS - 1)
    for direction in range(4 * (steps == _RINGS - 1)):
        steps = min(steps, truth.steps[player, mind.near[tile, direction]] + 1)
    return int(steps)


@kernel
def _describe(truth: Record, mind: Record, buffer: Buffer, player: int) -> None:
    board, other = open_board(buffer), 1 - player
    head, home = board.head, board.head.general[player]
    largest, second, cities, captures, nearest, menace, gathered = home, 0, 0, 0, _RINGS, -2.0, 0.0
    for tile in range(mind.tiles):
        if board.owner[tile] != player:
            continue
        army, steps = board.army[tile], _ring(truth, mind, other, tile)
        cities += board.labels[tile] & CITY
        nearest = min(nearest, steps)
        if army < 2:
            continue
        gathered += (army - 1) ** 2 / (army + 3)
        if tile != home:
            second = max(second, min(army, board.army[largest]) if largest != home else 0)
            largest = tile if largest == home or army > board.army[largest] else largest
        menace = max(menace, ratio(army - 1.5 * steps, truth.within[other, steps] + 0.5 * steps))
        easy = False
        for direction in range(4):
            near = mind.near[tile, direction]
            if near < mind.tiles and board.owner[near] in (NEUTRAL, other):
                easy |= board.army[near] < army - 1
        captures += easy
    stack = board.army[largest] * (largest != home)
    steps = _ring(truth, mind, other, largest)
    features = (
        5 * ratio(head.land[player], head.land[other]),
        5 * ratio(head.army[player], head.army[other]),
        size(head.army[player] - head.land[player]) - 1.5,
        size(gathered) - 1,
        min(cities, 6) / 1.5,
        size(board.army[home]) - 1,
        size(stack) - 1,
        size(second) - 0.5,
        steps / 10 - 1.5,
        _ring(truth, mind, player, largest) / 10 - 1,
        ratio(stack - 2 * steps, board.army[head.general[other]]),
        ratio(stack - 2 * steps, truth.within[other, min(steps, 6)]) * max(0.0, 1.5 - steps / 8),
        size(truth.within[player, 3]) - 1,
        size(truth.within[player, 8]) - 1.2,
        menace + 1,
        2 * max(0.0, menace),
        2.0 * truth.found[player] - 1,
        clamp(nearest / 6, 0, 3) - 1,
        size(captures) - 0.7,
        size(head.land[player]) * 2 - 3,
    )
    put(truth.features[player], 0, features)
