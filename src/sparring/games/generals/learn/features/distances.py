"""Walking distances, and what a stack gains or loses on its way: all from a player's memory.

A small net cannot find these for itself, as they reach across the whole board. Walks do not wrap
round a torus. A `cache` keeps each search with what it was made from, and only those that a new
memory changes are made again. So any cache gives the same results, and a player's own is quickest.
"""

import numpy as np

from sparring.core.kernels import inlined, kernel, macro
from sparring.games.generals.engine.layout import (
    FOG_OBSTACLE,
    NEUTRAL,
    NOWHERE,
    Ints,
    Record,
    ViewPlanes,
)
from sparring.games.generals.engine.turn import CYCLE
from sparring.games.generals.kit.distances import breadth_first
from sparring.games.generals.kit.memory import (
    EVER_SEEN,
    KNOWN_CITY,
    KNOWN_GENERAL,
    Memory,
    hostile,
    in_sight,
)

# The rows of a cache. First the distances to each kind of goal,
HOME, AIM, THREAT, STACK, ENEMY, FREE, UNSEEN, CITIES = range(8)
GOALS = 8
# then each tile's bits, and how likely it is to be the enemy general, in 1/SURE.
KINDS, SUSPECT, _CLOSED, _QUEUE, _NOTES = range(8, 13)
_NEIGHBOURS = 13  # Four rows, read as one table shaped (tiles, 4).
_ROUTES, _ROUTE_ROWS = 17, 5  # For each of the first three goals: see `_list_routes`.
_CACHE_ROWS = _ROUTES + 3 * _ROUTE_ROWS
# In `_NOTES`, after the tile of each of the first four goals, and the count of tiles that reach it.
_REACHED, _WIDTH, _HEIGHT, _CONTACT = 4, 8, 9, 10

# The rows of the scratch array: what arrives at the first three goals if a tile's army walks there,
# the enemy's at our general, and each tile's likely army.
TO_HOME, TO_AIM, TO_THREAT, AGAINST_HOME, ARMY, _GAIN, SPARE = range(7)
_SCRATCH_ROWS = 7

IS_MINE, IS_GROUND, _IS_CLOSED, _IS_GENERAL = 1, 2, 4, 8
IS_ENEMY, _IS_FREE, _IS_UNSEEN, _IS_CITY = (1 << goal for goal in range(ENEMY, GOALS))
_TERRAIN = IS_GROUND | _IS_CLOSED

FAR, SURE = 1023, 1024
_WALL = FAR + 1
_SPAWN_GAP = 15
"""Generals start at least this many steps apart."""
_FRESH = 6
"""A stack that went into the fog is a threat for this many half-turns more."""
_TOKEN_GARRISON = 5
_NOTHING = -(2**30)


def new_caches(count: int, tiles: int) -> Ints:
    """For maps of up to so many tiles."""
    return np.zeros((count, _CACHE_ROWS, tiles + 16), np.int16)


def new_scratch(tiles: int) -> Ints:
    return np.empty((_SCRATCH_ROWS, tiles), np.int32)


@inlined
def enemies_of(head: Record) -> int:
    """A bit for each player."""
    bits = 0
    for player in range(head.players):
        bits |= hostile(head, player) << player
    return bits


@inlined
def is_among(players: int, owner: int) -> bool:
    return bool((owner >= 0) & (np.int32(players) >> (np.int32(owner) & 31) & 1 != 0))


@kernel
def survey(memory: Memory, view: ViewPlanes, cache: Ints, scratch: Ints) -> tuple[int, int, int]:
    """Returns the tiles of our general, our largest stack and the worst threat."""
    head, tiles, notes = view.head, len(view.owner), cache[_NOTES]
    kinds, army, gain = cache[KINDS, :tiles], scratch[ARMY, :tiles], scratch[_GAIN, :tiles]
    changed, present = _classify(memory, view, kinds)
    if notes[_WIDTH] != head.width or notes[_HEIGHT] != head.height:
        changed, notes[_WIDTH], notes[_HEIGHT] = -1, head.width, head.height
        _list_neighbours(head.width, tiles, _table(cache, _NEIGHBOURS))
    if changed & _TERRAIN:
        changed, closed = -1, cache[_CLOSED]
        for tile in range(tiles):
            closed[tile] = kinds[tile] & _IS_CLOSED != 0
    stack = _count_armies(memory, view, kinds, present & IS_ENEMY != 0, army)
    for goal in range(ENEMY, GOALS):
        if changed & 1 << goal:
            _spread(cache, goal, tiles)
    home = head.general[head.player]
    has_moved = _spread_from(cache, HOME, home, tiles, changed)
    _spread_from(cache, STACK, stack, tiles, changed)

    aim, clues = notes[AIM], IS_ENEMY | _IS_UNSEEN | _IS_GENERAL
    if (
        present & _IS_GENERAL
        or changed & clues
        or has_moved
        or notes[_CONTACT] != memory.head.contact
    ):
        aim, notes[_CONTACT] = _take_aim(memory, view, cache), memory.head.contact
    _spread_from(cache, AIM, aim, tiles, changed)
    threat = NOWHERE
    if present & IS_ENEMY:
        for tile in range(tiles):
            gain[tile] = (army[tile] if kinds[tile] & IS_ENEMY else -army[tile]) - 1
        _carry(cache, HOME, gain, scratch[AGAINST_HOME])
        threat = _worst_threat(memory, view, cache, scratch)
    _spread_from(cache, THREAT, threat, tiles, changed)
    owner = memory.owner
    for tile in range(tiles):
        is_ours = (owner[tile] >= 0) & (kinds[tile] & IS_ENEMY == 0)
        gain[tile] = (army[tile] if is_ours else -army[tile]) - 1
    for goal in range(3):
        _carry(cache, goal, gain, scratch[TO_HOME + goal])
    return home, stack, threat


@macro
def _table(cache: Ints, row: int) -> Ints:
    return cache[row : row + 4].reshape(-1, 4)


@kernel
def _list_neighbours(width: int, tiles: int, near: Ints) -> None:
    """Beyond an edge lies the index `tiles`, which is a wall."""
    for tile in range(tiles):
        near[tile, 0] = tile - width if tile >= width else tiles
        near[tile, 1] = tile + width if tile + width < tiles else tiles
        near[tile, 2] = tile - 1 if tile % width else tiles
        near[tile, 3] = tile + 1 if (tile + 1) % width else tiles


@kernel
def _classify(memory: Memory, view: ViewPlanes, kinds: Ints) -> tuple[int, int]:
    """Returns the bits that have changed on any tile, and those that any has. It has no branch."""
    me, enemies, changed, present = (
        view.head.player,
        enemies_of(view.head),
        np.int16(0),
        np.int16(0),
    )
    owners, all_flags, armies, shown = memory.owner, memory.flags, memory.army, view.owner
    for tile in range(len(kinds)):
        owner, flags = owners[tile], all_flags[tile]
        unseen, mine, enemy = flags & EVER_SEEN == 0, owner == me, is_among(enemies, owner)
        ground = (owner >= NEUTRAL) & ~((shown[tile] == FOG_OBSTACLE) & unseen)
        closed = (owner == NEUTRAL) & (armies[tile] > _TOKEN_GARRISON)
        bits = IS_GROUND | IS_MINE * mine | IS_ENEMY * enemy | _IS_UNSEEN * unseen
        bits |= _IS_CLOSED * closed | _IS_FREE * ((owner == NEUTRAL) & ~closed)
        bits |= _IS_CITY * ((flags & KNOWN_CITY != 0) & ~mine)
        bits |= _IS_GENERAL * ((flags & KNOWN_GENERAL != 0) & enemy)
        kind = np.int16(bits * ground)
        changed, present = np.int16(changed | kind ^ kinds[tile]), np.int16(present | kind)
        kinds[tile] = kind
    return int(changed), int(present)


@kernel
def _count_armies(memory: Memory, view: ViewPlanes, kinds: Ints, met: bool, army: Ints) -> int:
    """An enemy's in the fog have grown. Returns the tile of our largest stack."""
    turn, seen, largest = view.head.turn, memory.army, np.int32(1)
    for tile in range(len(kinds)):
        army[tile] = seen[tile] * (kinds[tile] & IS_GROUND != 0)
    for tile in range(len(kinds)):
        largest = max(largest, np.int32(army[tile] * (kinds[tile] & IS_MINE)))
    for tile in range(len(kinds) * met):
        if kinds[tile] & IS_ENEMY and not in_sight(view.owner[tile]):
            then, produces = memory.seen_at[tile], memory.flags[tile] & (KNOWN_CITY | KNOWN_GENERAL)
            army[tile] += turn // CYCLE - then // CYCLE + (turn // 2 - then // 2) * (produces != 0)
    first = np.int32(len(kinds))
    for tile in range(len(kinds)):
        is_largest = (army[tile] == largest) & (kinds[tile] & IS_MINE != 0)
        first = min(first, np.int32(tile if is_largest else len(kinds)))
    return int(first) if largest > 1 else NOWHERE


@kernel
def _clear(cache: Ints, goal: int, tiles: int, sources: int) -> None:
    steps, kinds = cache[goal], cache[KINDS]
    for tile in range(tiles):
        steps[tile] = 0 if kinds[tile] & sources else FAR if kinds[tile] & IS_GROUND else _WALL
    steps[tiles] = _WALL


@kernel
def _spread_from(cache: Ints, goal: int, tile: int, tiles: int, changed: int) -> bool:
    """Returns whether it had to be done again."""
    notes = cache[_NOTES]
    if notes[goal] == tile and not changed & _TERRAIN:
        return False
    _clear(cache, goal, tiles, 0)
    notes[goal], notes[_REACHED + goal] = tile, 0
    if tile != NOWHERE:
        cache[goal, tile], cache[_QUEUE, 0] = 0, tile
        notes[_REACHED + goal] = _walk(cache, goal, 1)
    if goal != STACK:
        _list_routes(cache, goal)
    return True


@kernel
def _spread(cache: Ints, goal: int, tiles: int) -> None:
    """From every tile of the goal's kind. Free or unseen ones are many: it starts beside them."""
    _clear(cache, goal, tiles, 1 << goal)
    steps, queue, near, end = cache[goal], cache[_QUEUE], _table(cache, _NEIGHBOURS), np.uint64(0)
    first = FAR if goal in (FREE, UNSEEN) else 0
    for tile in range(tiles):
        queue[end] = tile
        end += np.uint64(steps[tile] == first)
    count = int(end)
    if first:
        count = 0
        for tile in queue[:end]:
            nearest = FAR
            for direction in range(4):
                nearest = min(nearest, steps[np.uint64(near[np.uint64(tile), direction])])
            steps[np.uint64(tile)], queue[count] = FAR if nearest else 1, tile
            count += nearest == 0
    _walk(cache, goal, count)


@inlined
def _walk(cache: Ints, goal: int, sources: int) -> int:
    """A garrison is reached but not walked through."""
    near = _table(cache, _NEIGHBOURS)
    return breadth_first(near, cache[goal], cache[_QUEUE], sources, FAR, cache[_CLOSED])


@kernel
def _list_routes(cache: Ints, goal: int) -> None:
    """The tiles, nearest first, and for each its neighbours that are nearer, with repeats."""
    row, steps, near = _ROUTES + _ROUTE_ROWS * goal, cache[goal], _table(cache, _NEIGHBOURS)
    order, onward, queue = cache[row], _table(cache, row + 1), cache[_QUEUE]
    for place in range(cache[_NOTES, _REACHED + goal]):
        order[place], tile = queue[place], np.uint64(queue[place])
        nearer, any_one = steps[tile] - 1, near[tile, 0]
        for direction in range(1, 4):
            other = near[tile, direction]
            any_one = other if steps[np.uint64(other)] == nearer else any_one
        for direction in range(4):
            other = near[tile, direction]
            onward[place, direction] = other if steps[np.uint64(other)] == nearer else any_one


@kernel
def _carry(cache: Ints, goal: int, gain: Ints, carried: Ints) -> None:
    """The most that is gained along a shortest walk to the goal, both of its ends included."""
    row, reached = _ROUTES + _ROUTE_ROWS * goal, cache[_NOTES, _REACHED + goal]
    order, onward = cache[row].view(np.uint16), _table(cache, row + 1).view(np.uint16)
    for tile in range(len(gain)):
        carried[tile] = 0
    if reached:
        carried[order[0]] = gain[order[0]]
    for place in range(np.uint64(1), np.uint64(reached)):
        upright = max(carried[onward[place, 0]], carried[onward[place, 1]])
        across = max(carried[onward[place, 2]], carried[onward[place, 3]])
        carried[order[place]] = max(upright, across) + gain[order[place]]


@kernel
def _take_aim(memory: Memory, view: ViewPlanes, cache: Ints) -> int:
    kinds, suspect, aim = cache[KINDS], cache[SUSPECT], NOWHERE
    for tile in range(len(view.owner)):
        suspect[tile] = 0
    for tile in range(len(view.owner)):
        if kinds[tile] & _IS_GENERAL and view.head.alive[memory.owner[tile]]:
            aim, suspect[tile] = tile, SURE
    return _guess_general(view.head, memory.head.contact, cache) if aim == NOWHERE else aim


@kernel
def _guess_general(head: Record, contact: int, cache: Ints) -> int:
    """Suspect unseen ground far from home and near enemy land, and aim at the middle of it."""
    width, suspect = head.width, cache[SUSPECT]
    contact_row, contact_column = divmod(contact, width)
    total, rows, columns, most = 0, 0, 0, 0
    for row in range(head.height):
        for column in range(width):
            tile = np.uint64(row * width + column)
            if cache[UNSEEN, tile] != 0 or cache[HOME, tile] >= FAR:
                continue
            odds = 1.0 if cache[HOME, tile] >= _SPAWN_GAP else 0.02
            if contact != NOWHERE:
                away = min(cache[ENEMY, tile], 40) / 6
                apart = (abs(row - contact_row) + abs(column - contact_column)) / 14
                odds /= (1 + away * away * away) * (1 + apart * apart * apart)
            weight = suspect[tile] = 1 + int(odds * (SURE - 1))
            total, most = total + weight, max(most, weight)
            rows, columns = rows + weight * row, columns + weight * column
    aim, best = NOWHERE, 0.0
    for row in range(head.height if total else 0):
        for column in range(width):
            tile = np.uint64(row * width + column)
            score = suspect[tile] / (3 + (abs(row - rows / total) + abs(column - columns / total)))
            if score > best:
                aim, best = row * width + column, score
            suspect[tile] = suspect[tile] * (SURE / 2 / most)
    return aim


@kernel
def _worst_threat(memory: Memory, view: ViewPlanes, cache: Ints, scratch: Ints) -> int:
    """The nearest enemy stack that would take our general, or else the one closest to that."""
    threat, worst = NOWHERE, _NOTHING
    for tile in range(len(view.owner)):
        if cache[ENEMY, tile] != 0 or scratch[ARMY, tile] < 3 or cache[HOME, tile] >= FAR:
            continue
        if in_sight(view.owner[tile]) or view.head.turn - memory.seen_at[tile] <= _FRESH:
            steps = cache[HOME, tile]
            spare = scratch[AGAINST_HOME, tile] + 1 - steps // 2
            danger = min(spare, 1) * 4 + min(scratch[ARMY, tile], 200) - 4 * steps
            danger += 1000 * (spare > 0)
            if danger > worst:
                threat, worst = tile, danger
    return threat
