"""What `metrics` remembers of the map, and the walking distances that it scores moves by."""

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
from sparring.games.generals.engine.tiles import friendly, neighbour
from sparring.games.generals.scenario import MAX_PLAYERS, MAX_SIDE

FAR = 2**15 - 1
_TILES = MAX_SIDE**2
UNSEEN, OPEN, WALL, ENEMY = range(4)
_SPAWN_DISTANCE = 15  # The least between two generals in a duel.
_DEPTH = 3  # How far into the unknown a guess aims.
_RETHINK_EVERY = 4
_ALARM_STEPS = 12

BEARINGS = np.dtype(
    [
        ("width", "i4"),  # 0 before a game's first view.
        ("height", "i4"),
        ("turn", "i4"),
        ("home", "i4"),  # Our general.
        ("goal", "i4"),  # Where armies should head.
        ("menace", "i4"),  # The enemy stack that would reach our general with the most.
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
        ("queue", "i2", _TILES),
    ],
    align=True,
)


@inlined
def take_bearings(view: ViewPlanes, known: Record) -> None:
    head = view.head
    if known.width != head.width or known.height != head.height or head.turn < known.turn:
        _forget(head, known)
    known.turn, known.opponents, known.hidden = head.turn, 0, 0
    for player in range(head.players):
        if head.general[player] != NOWHERE:
            known.generals[player] = head.general[player]
        if head.alive[player] and not friendly(head, head.player, player):
            known.opponents += 1
            known.hidden = max(known.hidden, head.army[player] - head.land[player])
    known.opponents = max(1, known.opponents)

    tiles, home = len(view.owner), max(0, head.general[head.player])
    redrawn = _remember(view, known) or home != known.home
    if redrawn:
        known.home = home
        _measure(known, known.to_home, home, tiles)
    _survey(view, known)
    goal = _pick_goal(view, known)
    if redrawn or goal != known.goal:
        known.goal = goal
        _measure(known, known.to_goal, goal, tiles)


@inlined
def _forget(head: Record, known: Record) -> None:
    known.width, known.height = head.width, head.height
    known.home = known.goal = NOWHERE
    for player in range(MAX_PLAYERS):
        known.generals[player] = NOWHERE
    for tile in range(head.width * head.height):
        known.ground[tile] = UNSEEN
        for direction in range(4):
            near = neighbour(head, tile, direction)
            known.near[tile, direction] = tile if near == NOWHERE else near


@inlined
def _remember(view: ViewPlanes, known: Record) -> bool:
    """Returns whether the walls have changed. A neutral garrison counts as one."""
    changed = False
    for tile in range(len(view.owner)):
        owner, before = view.owner[tile], known.ground[tile]
        if owner == FOG or (owner == FOG_OBSTACLE and before != UNSEEN):
            continue
        if owner >= 0:
            now = OPEN if friendly(view.head, view.head.player, owner) else ENEMY
        else:
            now = OPEN if owner == NEUTRAL and view.army[tile] <= 0 else WALL
        changed |= (now == WALL) != (before == WALL)
        known.ground[tile] = now
    return changed


@inlined
def _survey(view: ViewPlanes, known: Record) -> None:
    """List our stacks, find the worst threat, and measure the way to free land."""
    player, stacks, end = view.head.player, 0, 0
    known.menace, known.threat, known.time_left, known.front = NOWHERE, 0, 0, FAR
    known.army = 0
    for tile in range(len(view.owner)):
        if view.owner[tile] == player:
            known.army += view.army[tile]
            known.stacks[stacks] = tile
            stacks += view.army[tile] > 1
            known.to_land[tile] = FAR
            for near in known.near[tile]:
                if _for_the_taking(view, known, near):
                    known.to_land[tile] = 1
            known.queue[end] = tile
            end += known.to_land[tile] == 1
        elif known.ground[tile] == ENEMY:
            steps = known.to_home[tile]
            known.front = min(known.front, steps)
            threat = view.army[tile] - 2 * steps  # It leaves one on each tile, and kills one.
            if steps <= _ALARM_STEPS and threat > known.threat:
                known.menace, known.threat, known.time_left = tile, threat, steps
    known.stack_count = stacks
    done = 0
    while done < end:
        tile = known.queue[done]
        done += 1
        for near in known.near[tile]:
            if view.owner[near] == player and known.to_land[near] == FAR:
                known.to_land[near], known.queue[end] = known.to_land[tile] + 1, near
                end += 1


@inlined
def _for_the_taking(view: ViewPlanes, known: Record, tile: int) -> bool:
    free = view.owner[tile] in (NEUTRAL, FOG) or known.ground[tile] == ENEMY
    return bool(free and view.army[tile] <= 1 and not view.labels[tile] & SWAMP)


@inlined
def _pick_goal(view: ViewPlanes, known: Record) -> int:
    """The nearest enemy general that we have seen, or else a guess."""
    head, goal = view.head, NOWHERE
    for player in range(head.players):
        tile = known.generals[player]
        hostile = head.alive[player] and not friendly(head, head.player, player)
        nearer = goal == NOWHERE or known.to_home[tile] < known.to_home[goal]
        if hostile and tile != NOWHERE and nearer:
            goal = tile
    if goal != NOWHERE:
        return goal
    if known.goal != NOWHERE and known.ground[known.goal] == UNSEEN and head.turn % _RETHINK_EVERY:
        return int(known.goal)
    return _guess(known)


@inlined
def _guess(known: Record) -> int:
    """An unseen tile a little beyond where enemy land runs into the unknown, and far from home."""
    width, height = known.width, known.height
    rows, columns, weight = height / 20, width / 20, 0.1  # With no sighting, the map's middle.
    for row in range(height):
        for column in range(width):
            if known.ground[row * width + column] == ENEMY:
                for near in known.near[row * width + column]:
                    if known.ground[near] == UNSEEN:
                        rows, columns, weight = rows + row, columns + column, weight + 1
    home_row, home_column = divmod(known.home, width)
    down, across = rows / weight - home_row, columns / weight - home_column
    stretch = 1 + _DEPTH / (1 + abs(down) + abs(across))
    aim_row, aim_column = home_row + stretch * down, home_column + stretch * across

    best, least = known.home, np.inf
    for row in range(height):
        for column in range(width):
            tile = row * width + column
            if known.ground[tile] == UNSEEN and known.to_home[tile] != FAR:
                too_near = max(0, _SPAWN_DISTANCE - abs(row - home_row) - abs(column - home_column))
                cost = abs(row - aim_row) + abs(column - aim_column) + 2 * too_near
                if cost < least:
                    best, least = tile, cost
    return int(best)


@kernel
def _measure(known: Record, steps: Ints, origin: int, tiles: int) -> None:
    """Fill `steps` with the length of the walk from each tile to `origin`, or FAR."""
    for tile in range(tiles):
        steps[tile] = FAR
    steps[origin], known.queue[0] = 0, origin
    spread(known, steps, 1)


@kernel
def spread(known: Record, steps: Ints, end: int) -> None:
    """Walk outward from the first `end` tiles of the queue, to all that are still FAR."""
    done = 0
    while done < end:
        tile = known.queue[done]
        done += 1
        for near in known.near[tile]:
            if steps[near] == FAR and known.ground[near] != WALL:
                steps[near], known.queue[end] = steps[tile] + 1, near
                end += 1
