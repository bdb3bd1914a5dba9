"""What the critic is told. It only grades moves during training, so it may see under the fog."""

import math

import numpy as np

from sparring.core.kernels import kernel
from sparring.games.generals.bots.planner.select.scales import put, ratio, size
from sparring.games.generals.engine.layout import (
    CITY,
    NEUTRAL,
    NOWHERE,
    Buffer,
    Ints,
    Record,
    open_board,
)
from sparring.games.generals.engine.tiles import friendly, team_sight
from sparring.games.generals.kit.distances import manhattan
from sparring.games.generals.kit.maths import clamp, sigmoid
from sparring.games.generals.kit.paths import measure
from sparring.games.generals.kit.state import ROOM

_SIDE_FEATURES, _TABLE_FEATURES, _RACE_FEATURES = 28, 8, 8
_RACES_FROM = 2 * _SIDE_FEATURES + _TABLE_FEATURES
TRUTH_FEATURES = _RACES_FROM + 2 * _RACE_FEATURES
ADDED_SINCE_VERSION_1 = {20: 8, 40: 32}
"""Before each place among the features that it had, how many there now are."""
_RINGS = 40

TRUTH = np.dtype(
    [
        ("players", "i4", 2),  # The actor, and its rival.
        ("found", "u1", 2),  # They have seen the other's general.
        ("steps", "i2", (2, ROOM)),  # From each general.
        ("within", "f4", (2, _RINGS)),  # The army that is at most so many steps from home.
        ("stacks", "f4", _RINGS),  # Scratch: the largest stack at most so many steps from home.
        ("largest", "i4", 2),  # Each side's stack.
        ("features", "f4", TRUTH_FEATURES),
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
    for side in range(2):
        _describe_growth(truth, state, buffer, side)
    _describe_table(truth, state, buffer)
    for side in range(2):
        _describe_race(truth, state, buffer, side)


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
    put(truth.features, side * _SIDE_FEATURES, features)
    truth.largest[side] = largest


@kernel
def _describe_growth(truth: Record, state: Record, buffer: Buffer, side: int) -> None:
    """What a side makes, how safe its cities are, and how much land lies open to it."""
    board, other = open_board(buffer), 1 - side
    player, enemy, raider = truth.players[side], truth.players[other], truth.largest[other]
    cities = their_cities = free = border = forward = 0
    weakest = -2.0
    for tile in range(state.tiles):
        city = board.labels[tile] & CITY != 0
        their_cities += city and board.owner[tile] == enemy
        if board.owner[tile] != player:
            continue
        cities += city
        forward += _ring(truth, state, other, tile) < _ring(truth, state, side, tile)
        if city:
            brought = board.army[raider] - 3 * manhattan(state.width, tile, raider)
            weakest = max(weakest, ratio(brought, board.army[tile] + 5))
        for near in state.near[tile]:
            if near < state.tiles:
                free += board.owner[near] == NEUTRAL and board.army[near] == 0
                border += board.owner[near] == enemy
    land, their_land = board.head.land[player], board.head.land[enemy]
    features = (
        5 * ratio(land + 25 * cities + 25, their_land + 25 * their_cities + 25),
        2 * size(cities),
        0.5 * (weakest + 2),
        size(free) - 1,
        size(border) - 1,
        size(forward),
        ratio(truth.within[side, 5], board.army[raider]),
        ratio(truth.within[side, 14], board.head.army[enemy] - their_land),
    )
    put(truth.features, (side + 1) * _SIDE_FEATURES - len(features), features)


@kernel
def _describe_table(truth: Record, state: Record, buffer: Buffer) -> None:
    """The two stacks against each other, and all the other players."""
    board, ours, theirs = open_board(buffer), truth.largest[0], truth.largest[1]
    head, team, enemies, strongest, land, alive = board.head, 0, 0, 0, 0, 0
    for player in range(head.players):
        friend, army = friendly(head, state.me, player), head.army[player] * head.alive[player]
        team, enemies = team + army * friend, enemies + army * (not friend)
        strongest = max(strongest, army * (not friend))
        land, alive = land + head.land[player], alive + head.alive[player]
    attack, crowd = -2.0, 0.0
    for tile in range(state.tiles if head.players > 2 else 0):
        if board.owner[tile] >= 0 and not friendly(head, state.me, board.owner[tile]):
            steps = _ring(truth, state, 0, tile)
            brought = board.army[tile] - 1.5 * steps
            attack = max(attack, ratio(brought, truth.within[0, steps] + 0.5 * steps))
            crowd += max(0.0, board.army[tile] - 1) * max(0.0, 1 - steps / 25)
    features = (
        min(manhattan(state.width, ours, theirs), 30) / 10 - 1,
        ratio(board.army[ours], board.army[theirs]),
        2 * ratio(team, enemies),
        3 * ratio(head.army[state.me], strongest),
        4 * head.land[state.me] / max(1, land) - 2,
        (alive - 2) / 3,
        0.5 * (attack + 2),
        (2 + ratio(crowd, truth.within[0, 12])) * 0.5 * (head.players > 2),
    )
    put(truth.features, 2 * _SIDE_FEATURES, features)


@kernel
def _describe_race(truth: Record, state: Record, buffer: Buffer, side: int) -> None:
    """Any enemy's worst attack on a side's general, against what it could gather in that time."""
    board, player, stacks = open_board(buffer), truth.players[side], truth.stacks
    head, home = board.head, board.head.general[player]
    stacks[:], loose, border = 0, 0.0, _RINGS - 1
    for tile in range(state.tiles):
        owner, army = board.owner[tile], board.army[tile]
        if owner == player and tile != home and army > 1:
            ring = _ring(truth, state, side, tile)
            stacks[ring], loose = max(stacks[ring], army - 1), loose + min(army - 1, 6)
        elif owner >= 0 and not friendly(head, player, owner):
            border = min(border, _ring(truth, state, side, tile))
    loose *= 1.3 / max(1, head.land[player])
    for ring in range(1, _RINGS):
        stacks[ring] = max(stacks[ring], stacks[ring - 1])
    surprise = seen = -4.0
    pressure = 0.0
    for tile in range(state.tiles):
        owner, army = board.owner[tile], board.army[tile]
        if army < 6 or owner < 0 or friendly(head, player, owner):
            continue
        steps = _ring(truth, state, side, tile)
        warning = min(steps, border + 2)
        arrives = army - 0.5 * steps - 1.5 * warning - board.army[home]
        error = 3 + 0.12 * army
        unwarned = (arrives - stacks[warning] - warning * (0.3 + loose)) / error
        surprise = max(surprise, unwarned)
        seen = max(seen, (arrives - stacks[steps] - steps * (0.3 + loose)) / error)
        pressure = max(pressure, sigmoid(unwarned) * math.exp(-steps / 14))
    warning, enemy = min(border + 2, _RINGS - 1), truth.players[1 - side]
    held = board.army[home] + stacks[warning] + warning * (1.8 + loose)
    features = (
        0.5 * min(4.0, surprise) + 1,
        0.5 * min(4.0, seen) + 1,
        2 * sigmoid(surprise),
        4 * pressure,
        4 * pressure * truth.found[1 - side],
        size(held) - 1.5,
        2 * ratio(head.army[enemy] - head.land[enemy], held),
        2 * ratio(truth.within[1 - side, 0] + board.army[truth.largest[1 - side]], held),
    )
    put(truth.features, _RACES_FROM + side * _RACE_FEATURES, features)
