"""Proving that a fixed line of moves takes the enemy general, whatever the enemy does.

The proof is a sum. Between two players a fight is an addition, with our armies positive and
theirs negative. A line is a tree of tiles that drains into the enemy general, so the army that
leaves one of its tiles is the sum over the part of the tree behind it, less one for each tile left,
less whatever the enemy brought into that part in time. `_enemy_bound` is a bound on that.
"""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from sparring.core.kernels import allocating
from sparring.games.generals.engine.layout import (
    CITY,
    FOG,
    FOG_OBSTACLE,
    GENERAL,
    NEUTRAL,
    Ints,
)
from sparring.games.generals.moves import Move
from sparring.games.generals.puzzles.marches import Ground, growth, spread
from sparring.games.generals.view import Mask, View

LONGEST = 8
_STACKS = 3


@dataclass(frozen=True)
class Knowledge:
    """What a player knows, with the fog filled in as badly for them as it can be."""

    ground: Ground
    """Each tile in fog is the enemy's and holds 1."""
    hidden: int
    """The rest of the enemy's unseen army, which may be anywhere in the fog."""
    fog: Mask
    walkable: Mask
    """Where we can surely go. An obstacle in fog may be a city, which only the enemy can use."""
    player: int
    home: int
    goal: int

    @classmethod
    def of(cls, view: View, goal: int, mountains: Mask) -> Self:
        """`goal` is the enemy general, and `mountains` are those seen so far."""
        army, owner, labels = (plane.copy() for plane in Ground.of(view)[:3])
        enemy = 1 - view.player
        hidden = view.total_army[enemy] - view.total_land[enemy] - (army[owner == enemy] - 1).sum()
        fog = (owner == FOG) | ((owner == FOG_OBSTACLE) & ~mountains)
        walkable = (owner >= NEUTRAL) | (owner == FOG)
        labels[owner == FOG_OBSTACLE] |= CITY
        labels[goal] |= GENERAL
        army[fog], owner[fog] = 1, enemy
        ground = Ground(army, owner, labels, view.width, view.turn)
        home = int(view.generals[view.player])
        return cls(ground, max(0, int(hidden)), fog, walkable, view.player, home, goal)


def forced_kill(known: Knowledge) -> list[Move] | None:
    """The shortest line that `proves` accepts, of the best marches and merges of the top stacks."""
    army, owner = known.ground[:2]
    spare = (np.where(owner == known.player, army, -army) - 1).tolist()
    promising = (
        line
        for line in _lines(known)
        if sum(spare[move.source] for move in line) > army[known.goal]
    )
    return next((line for line in sorted(promising, key=len) if proves(known, line)), None)


def proves(known: Knowledge, line: Sequence[Move]) -> bool:
    """`line` must end at the goal, and leave each tile once, after all moves into it."""
    army, owner, labels, _, turn = known.ground
    near = known.ground.near
    worth = np.where(owner == 1 - known.player, army, -army)  # To the enemy, who must cross it.
    used = [move.source for move in line]
    worth[used] = worth[used].clip(0)
    passable = owner >= NEUTRAL

    def enemy_bound(deadlines: dict[int, int]) -> int:
        when = np.array(list(deadlines.items()))
        return _enemy_bound(worth, passable, known.fog, known.hidden, labels, near, turn, when)

    deadline = {move.source: number for number, move in enumerate(line, 1)}
    deadline[known.goal] = len(line)
    for tile, moves in reversed(deadline.items()):
        part = [tile]
        for move in reversed(line):
            if move.target in part:
                part.append(move.source)
        balance = sum(
            (army[at] if owner[at] == known.player else -army[at])
            - growth(labels[at], turn, moves - 1)
            for at in part
        )
        balance -= len(part) - 1 + enemy_bound({at: deadline[at] for at in part})
        if balance < (1 if tile == known.goal else 2):
            return False
    garrison = min(army[known.home], 1) if known.home in used else army[known.home]
    return bool(enemy_bound({known.home: len(line)}) <= garrison)


def _lines(known: Knowledge) -> Iterator[list[Move]]:
    ground, goal = known.ground, known.goal
    stacks = ground.stacks(known.player, goal, LONGEST)[:_STACKS]
    for stack in stacks:
        limit = LONGEST
        while path := ground.march(known.walkable, stack, goal, limit).path:
            yield _moves(path)
            spare, limit = LONGEST - len(path) + 1, len(path) - 2
            aside = known.walkable.copy()
            aside[path] = False
            for other, junction in itertools.product(stacks, range(len(path))):
                if aside[other] and (
                    branch := ground.march(aside, other, path[junction], spare).path
                ):
                    yield _moves(path[: junction + 1]) + _moves(branch) + _moves(path[junction:])
                    yield _moves(branch) + _moves(path)


def _moves(path: Sequence[int]) -> list[Move]:
    return list(itertools.starmap(Move, itertools.pairwise(path)))


@allocating
def _enemy_bound(
    worth: Ints,
    passable: Mask,
    fog: Mask,
    hidden: int,
    labels: Ints,
    near: Ints,
    turn: int,
    deadlines: Ints,
) -> int:
    """No less than the enemy can bring onto some tiles, each row (tile, moves they have for it).

    Each move empties one tile, and army from afar must cross every nearer ring around the tiles.
    So for each depth, take the best tile of each ring up to it, and then the best of the rest.
    """
    moves = deadlines[:, 1].max()
    ring, in_time = np.full(len(worth), moves + 1), np.zeros(len(worth), np.bool_)
    for row in range(len(deadlines)):
        steps = spread(passable, near, deadlines[row, 0], moves)[1]
        ring = np.minimum(ring, steps)
        in_time |= steps <= deadlines[row, 1]
    tiles = np.flatnonzero(in_time)
    gains = np.array([worth[at] + growth(labels[at], turn, moves - 1) - 1 for at in tiles])

    hidden_ring = moves + 1  # The nearest ring that the hidden army could start from.
    for tile in tiles:
        hidden_ring = min(hidden_ring, ring[tile]) if fog[tile] else hidden_ring

    order, most = np.argsort(-gains), hidden * (hidden_ring == 0)
    for depth in range(1, moves + 1):
        crossed, spare, total = np.zeros(depth + 1, np.bool_), moves - depth, 0
        for index in order:
            at = ring[tiles[index]]
            if 0 < at <= depth and not crossed[at]:
                crossed[at] = True
                total += gains[index]
            elif 0 < at <= depth and spare and gains[index] > 0:
                spare -= 1
                total += gains[index]
        most = max(most, total + hidden * (hidden_ring <= depth) if crossed[depth] else 0)
    return int(most)
