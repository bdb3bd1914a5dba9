"""What one stack can deliver to a tile while everybody else waits.

A march is the walk of one stack: it moves every half-turn, takes along what lies on its way, and
enters no tile twice. Puzzles are plain 1v1 games, so only cities, generals and the cycle add army.
"""

import functools
from typing import NamedTuple, Self

import numpy as np

from sparring.core.kernels import allocating, inlined
from sparring.games.generals.board import Board
from sparring.games.generals.engine.layout import CITY, GENERAL, NEUTRAL, NOWHERE, VIEW_HEAD, Ints
from sparring.games.generals.engine.turn import CYCLE
from sparring.games.generals.kit.distances import breadth_first, list_neighbours, manhattan
from sparring.games.generals.view import Mask, View

HOPELESS = -(1 << 30)


class March(NamedTuple):
    margin: int
    """What the marcher holds on the goal afterwards; 0 or less if it is not taken."""
    path: list[int]
    """From the stack to the goal. Empty if it cannot get there."""


class Ground(NamedTuple):
    """A position as flat planes."""

    army: Ints
    owner: Ints
    labels: Ints
    width: int
    turn: int

    @classmethod
    def of(cls, position: Board | View) -> Self:
        planes = position._planes
        return cls(planes.army, planes.owner, planes.labels, position.width, position.turn)

    @property
    def near(self) -> Ints:
        """Each tile's four neighbours; itself, beyond an edge."""
        return _neighbours(self.width, len(self.army) // self.width)

    def stacks(self, player: int, goal: int, limit: int) -> list[int]:
        """The player's tiles that can move and lie within `limit` of `goal`, best placed first."""
        return [tile for _, tile in sorted(_stacks(*self[:2], self.width, player, goal, limit))]

    def march(self, free: Mask, source: int, goal: int, limit: int) -> March:
        """The march of at most `limit` moves over `free` tiles that leaves most on `goal`."""
        margin, path = best_march(*self[:3], self.near, self.turn, free, source, goal, limit)
        return March(margin, path.tolist())


@functools.cache
def _neighbours(width: int, height: int) -> Ints:
    head, near = np.zeros(1, VIEW_HEAD), np.empty((width * height, 4), np.int64)
    head["width"], head["height"] = width, height
    list_neighbours(head[0], near, NOWHERE)
    return near


@inlined
def growth(labels: int, turn: int, elapsed: int) -> int:
    """What an owned tile gains in `elapsed` half-turns from `turn`."""
    gained = (turn + elapsed) // CYCLE - turn // CYCLE
    return gained + (turn + elapsed) // 2 - turn // 2 if labels & (CITY | GENERAL) else gained


@allocating
def spread(free: Mask, near: Ints, origin: int, limit: int) -> tuple[Ints, Ints]:
    """The tiles within `limit` steps over `free` tiles, nearest first, and each tile's steps."""
    far = max(limit, 0) + 1
    steps, order = np.empty(len(free), np.int64), np.empty(len(free) + 1, np.int64)
    for tile in range(len(free)):
        steps[tile] = far + (not free[tile])
    steps[origin], order[0] = 0, origin
    return order[: breadth_first(near, steps, order, 1, far, None)], steps


@allocating
def _stacks(
    army: Ints, owner: Ints, width: int, player: int, goal: int, limit: int
) -> list[tuple[int, int]]:
    found = []
    for tile in range(len(army)):
        if owner[tile] == player and army[tile] > 1:
            steps = manhattan(width, tile, goal)
            if steps <= limit:
                found.append((steps - army[tile], tile))
    return found


@allocating
def best_march(
    army: Ints,
    owner: Ints,
    labels: Ints,
    near: Ints,
    turn: int,
    free: Mask,
    source: int,
    goal: int,
    limit: int,
) -> tuple[int, Ints]:
    """Branch and bound over every march. Of equally good ones, the shortest wins."""
    player, tiles = owner[source], len(army)
    free = free & (owner >= NEUTRAL)
    free[source] = False

    # `bound[moves, tile]` is the most that entering the tile, with that many moves left for the
    # rest of the way, can add. It lets a walk enter a tile twice, so no march does better.
    within, _ = spread(free, near, goal, limit - 1)
    bound = np.full((max(limit, 1), tiles), HOPELESS)
    for moves in range(limit):
        for tile in within:
            onward = 0 if tile == goal else HOPELESS
            for direction in range(4 if moves and tile != goal else 0):
                other = near[tile, direction]
                if other != tile:
                    onward = max(onward, bound[moves - 1, other])
            if onward > HOPELESS:
                mine = owner[tile] == player
                grown = growth(labels[tile], turn, limit) if mine or labels[tile] & CITY else 0
                bound[moves, tile] = onward + (army[tile] if mine else -army[tile]) + grown - 1
    bonus = growth(0, turn, limit)  # The cycle also adds to the stack itself.

    best, best_path = HOPELESS, np.empty(0, np.int64)
    path, held = np.full(limit + 1, source), np.full(limit + 1, np.int64(army[source]))
    tried = np.zeros(limit + 1, np.int64)
    depth = 0 if limit > 0 and source != goal else -1
    while depth >= 0:
        if tried[depth] == 4 or held[depth] < 2:
            free[path[depth]] = depth > 0
            depth -= 1
            continue
        tile = near[path[depth], tried[depth]]
        tried[depth] += 1
        if not (free[tile] or tile == goal):
            continue
        promise = bound[limit - depth - 1, tile]
        if promise == HOPELESS or held[depth] + promise + bonus < best:
            continue
        found = army[tile] + (growth(labels[tile], turn, depth) if owner[tile] >= 0 else 0)
        left = held[depth] - 1 + (found if owner[tile] == player else -found)
        path[depth + 1] = tile
        if tile == goal:
            if left > best or (left == best and depth + 2 < len(best_path)):
                best, best_path = left, path[: depth + 2].copy()
        elif left > 0:
            held[depth + 1] = left + growth(labels[tile], turn + depth, 1)
            depth += 1
            tried[depth], free[tile] = 0, False
    return best, best_path
