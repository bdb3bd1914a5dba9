"""A light memory of the map, with walking distances: to home, to the enemy, and to free land."""

import numpy as np

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.engine.layout import (
    FOG,
    FOG_OBSTACLE,
    NEUTRAL,
    NOWHERE,
    SWAMP,
    Ints,
    Record,
    ViewPlanes,
)
from sparring.games.generals.engine.tiles import friendly
from sparring.games.generals.kit.distances import BLOCKED, breadth_first, list_neighbours, measure
from sparring.games.generals.scenario import MAX_PLAYERS, MAX_SIDE

FAR = 2**15 - 1
_TILES = MAX_SIDE**2
UNSEEN, OPEN, WALL, ENEMY = range(4)
_SPAWN_DISTANCE = 15  # The least between two generals in a duel.
_DEPTH = 3  # How far into the unknown a guess aims.
_RETHINK_EVERY = 4
_ALARM_STEPS = 12

MAP_MEMORY = np.dtype(
    [
        ("width", "i4"),  # 0 before a game's first view.
        ("height", "i4"),
        ("turn", "i4"),
        ("home", "i4"),  # Our general.
        ("goal", "i4"),  # Where armies should head.
        ("threat_tile", "i4"),  # The enemy stack that would reach our general with the most.
        ("threat", "i4"),  # What it would reach it with.
        ("time_left", "i4"),  # The steps that it needs.
        ("front", "i4"),  # Steps from our general to the nearest enemy land that we know of.
        ("hidden", "i8"),  # The most army that any opponent could set moving.
        ("army", "i8"),  # Ours, counted here because Silent War hides it.
        ("opponents", "i4"),
        ("stack_count", "i4"),
        ("generals", "i2", MAX_PLAYERS),  # Where each was last seen.
        ("stacks", "i2", _TILES),  # Our tiles that can send something.
        ("near", "i2", (_TILES, 4)),  # Each tile's neighbours; itself, beyond an edge.
        ("ground", "u1", _TILES),  # As last seen: UNSEEN, OPEN, WALL or ENEMY.
        ("to_home", "i2", _TILES),
        ("to_goal", "i2", _TILES),
        ("to_land", "i2", _TILES),  # From our tiles, to the nearest that is there for the taking.
        ("queue", "i2", _TILES + 1),
    ],
    align=True,
)


@inlined
def remember(view: ViewPlanes, memory: Record) -> None:
    head = view.head
    if memory.width != head.width or memory.height != head.height or head.turn < memory.turn:
        _forget(head, memory)
    memory.turn, memory.opponents, memory.hidden = head.turn, 0, 0
    for player in range(head.players):
        if head.general[player] != NOWHERE:
            memory.generals[player] = head.general[player]
        if head.alive[player] and not friendly(head, head.player, player):
            memory.opponents += 1
            memory.hidden = max(memory.hidden, head.army[player] - head.land[player])
    memory.opponents = max(1, memory.opponents)

    tiles, home = len(view.owner), max(0, head.general[head.player])
    redrawn = _update_ground(view, memory) or home != memory.home
    if redrawn:
        memory.home = home
        _measure(memory, memory.to_home, home, tiles)
    _scan(view, memory)
    goal = _pick_goal(view, memory)
    if redrawn or goal != memory.goal:
        memory.goal = goal
        _measure(memory, memory.to_goal, goal, tiles)


@inlined
def _forget(head: Record, memory: Record) -> None:
    memory.width, memory.height = head.width, head.height
    memory.home = memory.goal = NOWHERE
    for player in range(MAX_PLAYERS):
        memory.generals[player] = NOWHERE
    for tile in range(head.width * head.height):
        memory.ground[tile] = UNSEEN
    list_neighbours(head, memory.near, NOWHERE)


@inlined
def _update_ground(view: ViewPlanes, memory: Record) -> bool:
    """Returns whether the walls have changed. A neutral garrison counts as one."""
    changed = False
    for tile in range(len(view.owner)):
        owner, before = view.owner[tile], memory.ground[tile]
        if owner == FOG or (owner == FOG_OBSTACLE and before != UNSEEN):
            continue
        if owner >= 0:
            now = OPEN if friendly(view.head, view.head.player, owner) else ENEMY
        else:
            now = OPEN if owner == NEUTRAL and view.army[tile] <= 0 else WALL
        changed |= (now == WALL) != (before == WALL)
        memory.ground[tile] = now
    return changed


@inlined
def _scan(view: ViewPlanes, memory: Record) -> None:
    """List our stacks, find the worst threat, and measure the way to free land."""
    player, stacks, end = view.head.player, 0, 0
    memory.threat_tile, memory.threat, memory.time_left, memory.front = NOWHERE, 0, 0, FAR
    memory.army = 0
    for tile in range(len(view.owner)):
        memory.to_land[tile] = BLOCKED
        if view.owner[tile] == player:
            memory.army += view.army[tile]
            memory.stacks[stacks] = tile
            stacks += view.army[tile] > 1
            memory.to_land[tile] = FAR
            for near in memory.near[tile]:
                if _for_the_taking(view, memory, near):
                    memory.to_land[tile] = 1
            memory.queue[end] = tile
            end += memory.to_land[tile] == 1
        elif memory.ground[tile] == ENEMY:
            steps = memory.to_home[tile]
            memory.front = min(memory.front, steps)
            threat = view.army[tile] - 2 * steps  # It leaves one on each tile, and kills one.
            if steps <= _ALARM_STEPS and threat > memory.threat:
                memory.threat_tile, memory.threat, memory.time_left = tile, threat, steps
    memory.stack_count = stacks
    breadth_first(memory.near, memory.to_land, memory.queue, end, FAR, None)


@inlined
def _for_the_taking(view: ViewPlanes, memory: Record, tile: int) -> bool:
    free = view.owner[tile] in (NEUTRAL, FOG) or memory.ground[tile] == ENEMY
    return bool(free and view.army[tile] <= 1 and not view.labels[tile] & SWAMP)


@inlined
def _pick_goal(view: ViewPlanes, memory: Record) -> int:
    """The nearest enemy general that we have seen, or else a guess."""
    head, goal = view.head, NOWHERE
    for player in range(head.players):
        tile = memory.generals[player]
        hostile = head.alive[player] and not friendly(head, head.player, player)
        nearer = goal == NOWHERE or memory.to_home[tile] < memory.to_home[goal]
        if hostile and tile != NOWHERE and nearer:
            goal = tile
    if goal != NOWHERE:
        return goal
    unseen = memory.goal != NOWHERE and memory.ground[memory.goal] == UNSEEN
    if unseen and head.turn % _RETHINK_EVERY:
        return int(memory.goal)
    return _guess(memory)


@inlined
def _guess(memory: Record) -> int:
    """An unseen tile a little beyond where enemy land runs into the unknown, and far from home."""
    width, height = memory.width, memory.height
    rows, columns, weight = height / 20, width / 20, 0.1  # With no sighting, the map's middle.
    for row in range(height):
        for column in range(width):
            if memory.ground[row * width + column] == ENEMY:
                for near in memory.near[row * width + column]:
                    if memory.ground[near] == UNSEEN:
                        rows, columns, weight = rows + row, columns + column, weight + 1
    home_row, home_column = divmod(memory.home, width)
    down, across = rows / weight - home_row, columns / weight - home_column
    stretch = 1 + _DEPTH / (1 + abs(down) + abs(across))
    aim_row, aim_column = home_row + stretch * down, home_column + stretch * across

    best, least = memory.home, np.inf
    for row in range(height):
        for column in range(width):
            tile = row * width + column
            if memory.ground[tile] == UNSEEN and memory.to_home[tile] != FAR:
                too_near = max(0, _SPAWN_DISTANCE - abs(row - home_row) - abs(column - home_column))
                cost = abs(row - aim_row) + abs(column - aim_column) + 2 * too_near
                if cost < least:
                    best, least = tile, cost
    return int(best)


@kernel
def _measure(memory: Record, steps: Ints, origin: int, tiles: int) -> None:
    """Fill `steps` with the length of the walk from each tile to `origin`, or FAR."""
    for tile in range(tiles):
        steps[tile] = FAR
    steps[origin] = 0
    spread(memory, steps, tiles)


@kernel
def spread(memory: Record, steps: Ints, tiles: int) -> None:
    """Give each tile that is still FAR its walk to the nearest that is 0."""
    for tile in range(tiles):
        steps[tile] = BLOCKED if steps[tile] and memory.ground[tile] == WALL else steps[tile]
    measure(memory.near, steps, memory.queue, tiles, FAR)
