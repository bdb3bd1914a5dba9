"""What `metrics` and `value` score moves by: the ways home, to the enemy, and to free land.

The value nets were trained on these, and `metrics` is a yardstick, so their meaning cannot change.
"""

import numpy as np

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.engine.layout import (
    FOG,
    FOG_OBSTACLE,
    NEUTRAL,
    NOWHERE,
    SWAMP,
    Buffer,
    Ints,
    Record,
    ViewPlanes,
    open_view,
)
from sparring.games.generals.engine.tiles import friendly
from sparring.games.generals.kit.distances import BLOCKED, breadth_first, list_neighbours, measure
from sparring.games.generals.kit.memory import (
    EVER_SEEN,
    LOST,
    MOST_BYTES,
    hostile,
    observe,
    open_memory,
    part_used,
)
from sparring.games.generals.scenario import MAX_PLAYERS, MAX_SIDE

FAR = 2**15 - 1
_TILES = MAX_SIDE**2
UNSEEN, OPEN, WALL, ENEMY = range(4)
_SPAWN_DISTANCE = 15  # The least between two generals in a duel.
_DEPTH = 3  # How far into the unknown a guess aims.
_RETHINK_EVERY = 4
_ALARM_STEPS = 12

MAP_FEATURES = np.dtype(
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
        ("seen", "u1", MOST_BYTES),  # A buffer of `kit.memory`.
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
def describe_map(buffer: Buffer, features: Record) -> None:
    """Take in the next view."""
    view = open_view(buffer)
    head = view.head
    if features.width != head.width or features.height != head.height or head.turn < features.turn:
        _forget(head, features)
    features.turn, features.opponents, features.hidden = head.turn, 0, 0
    for player in range(head.players):
        if head.general[player] != NOWHERE:
            features.generals[player] = head.general[player]
        if head.alive[player] and not friendly(head, head.player, player):
            features.opponents += 1
            features.hidden = max(features.hidden, head.army[player] - head.land[player])
    features.opponents = max(1, features.opponents)

    tiles, home = len(view.owner), max(0, head.general[head.player])
    redrawn = _update_ground(buffer, features) or home != features.home
    if redrawn:
        features.home = home
        _measure(features, features.to_home, home, tiles)
    _scan(view, features)
    goal = _pick_goal(view, features)
    if redrawn or goal != features.goal:
        features.goal = goal
        _measure(features, features.to_goal, goal, tiles)


@inlined
def _forget(head: Record, features: Record) -> None:
    features.width, features.height = head.width, head.height
    features.home = features.goal = NOWHERE
    for player in range(MAX_PLAYERS):
        features.generals[player] = NOWHERE
    for tile in range(head.width * head.height):
        features.ground[tile] = UNSEEN
    part_used(features.seen, head.width * head.height)[:] = 0
    list_neighbours(head, features.near, NOWHERE)


@inlined
def _update_ground(buffer: Buffer, features: Record) -> bool:
    """Returns whether the walls have changed. A neutral garrison counts as one."""
    view, changed = open_view(buffer), False
    observe(part_used(features.seen, len(view.owner)), buffer)
    seen = open_memory(part_used(features.seen, len(view.owner)))
    for tile in range(len(view.owner)):
        owner, flags = seen.owner[tile], seen.flags[tile]
        if not flags & EVER_SEEN:
            now = WALL if view.owner[tile] == FOG_OBSTACLE else UNSEEN
        elif owner >= 0 or flags & LOST:
            now = ENEMY if hostile(view.head, owner) and not flags & LOST else OPEN
        else:
            now = OPEN if owner == NEUTRAL and seen.army[tile] <= 0 else WALL
        changed |= (now == WALL) != (features.ground[tile] == WALL)
        features.ground[tile] = now
    return changed


@inlined
def _scan(view: ViewPlanes, features: Record) -> None:
    """List our stacks, find the worst threat, and measure the way to free land."""
    player, stacks, end = view.head.player, 0, 0
    features.threat_tile, features.threat, features.time_left, features.front = NOWHERE, 0, 0, FAR
    features.army = 0
    for tile in range(len(view.owner)):
        features.to_land[tile] = BLOCKED
        if view.owner[tile] == player:
            features.army += view.army[tile]
            features.stacks[stacks] = tile
            stacks += view.army[tile] > 1
            features.to_land[tile] = FAR
            for near in features.near[tile]:
                if _for_the_taking(view, features, near):
                    features.to_land[tile] = 1
            features.queue[end] = tile
            end += features.to_land[tile] == 1
        elif features.ground[tile] == ENEMY:
            steps = features.to_home[tile]
            features.front = min(features.front, steps)
            threat = view.army[tile] - 2 * steps  # It leaves one on each tile, and kills one.
            if steps <= _ALARM_STEPS and threat > features.threat:
                features.threat_tile, features.threat, features.time_left = tile, threat, steps
    features.stack_count = stacks
    breadth_first(features.near, features.to_land, features.queue, end, FAR, None)


@inlined
def _for_the_taking(view: ViewPlanes, features: Record, tile: int) -> bool:
    free = view.owner[tile] in (NEUTRAL, FOG) or features.ground[tile] == ENEMY
    return bool(free and view.army[tile] <= 1 and not view.labels[tile] & SWAMP)


@inlined
def _pick_goal(view: ViewPlanes, features: Record) -> int:
    """The nearest enemy general that we have seen, or else a guess."""
    head, goal = view.head, NOWHERE
    for player in range(head.players):
        tile = features.generals[player]
        hostile = head.alive[player] and not friendly(head, head.player, player)
        nearer = goal == NOWHERE or features.to_home[tile] < features.to_home[goal]
        if hostile and tile != NOWHERE and nearer:
            goal = tile
    if goal != NOWHERE:
        return goal
    unseen = features.goal != NOWHERE and features.ground[features.goal] == UNSEEN
    if unseen and head.turn % _RETHINK_EVERY:
        return int(features.goal)
    return _guess(features)


@inlined
def _guess(features: Record) -> int:
    """An unseen tile a little beyond where enemy land runs into the unknown, and far from home."""
    width, height = features.width, features.height
    rows, columns, weight = height / 20, width / 20, 0.1  # With no sighting, the map's middle.
    for row in range(height):
        for column in range(width):
            if features.ground[row * width + column] == ENEMY:
                for near in features.near[row * width + column]:
                    if features.ground[near] == UNSEEN:
                        rows, columns, weight = rows + row, columns + column, weight + 1
    home_row, home_column = divmod(features.home, width)
    down, across = rows / weight - home_row, columns / weight - home_column
    stretch = 1 + _DEPTH / (1 + abs(down) + abs(across))
    aim_row, aim_column = home_row + stretch * down, home_column + stretch * across

    best, least = features.home, np.inf
    for row in range(height):
        for column in range(width):
            tile = row * width + column
            if features.ground[tile] == UNSEEN and features.to_home[tile] != FAR:
                too_near = max(0, _SPAWN_DISTANCE - abs(row - home_row) - abs(column - home_column))
                cost = abs(row - aim_row) + abs(column - aim_column) + 2 * too_near
                if cost < least:
                    best, least = tile, cost
    return int(best)


@kernel
def _measure(features: Record, steps: Ints, origin: int, tiles: int) -> None:
    """Fill `steps` with the length of the walk from each tile to `origin`, or FAR."""
    for tile in range(tiles):
        steps[tile] = FAR
    steps[origin] = 0
    spread(features, steps, tiles)


@kernel
def spread(features: Record, steps: Ints, tiles: int) -> None:
    """Give each tile that is still FAR its walk to the nearest that is 0."""
    for tile in range(tiles):
        steps[tile] = BLOCKED if steps[tile] and features.ground[tile] == WALL else steps[tile]
    measure(features.near, steps, features.queue, tiles, FAR)
