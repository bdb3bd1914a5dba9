"""Walking distances, and what a stack gains or loses on its way: all from a player's memory.

A small net cannot find these for itself, as they reach across the whole board. They are worked out
on a grid with a wall around it, so that a tile's neighbours are at fixed offsets; walks therefore
do not wrap round a torus.
"""

import numpy as np

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.engine.layout import (
    FOG_OBSTACLE,
    NEUTRAL,
    NOWHERE,
    Ints,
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

# The rows of the work array. First the distances to each kind of goal,
HOME, AIM, THREAT, STACK, ENEMY, FREE, UNSEEN, CITIES = range(8)
GOALS = 8
# then what arrives at the first three if a tile's army walks there, and the enemy's at our general,
TO_HOME, TO_AIM, TO_THREAT, AGAINST_HOME = range(8, 12)
# then each tile's likely army, and how likely it is to be the enemy general, in 1/SURE.
ARMY, SUSPECT, _GAIN, _ENEMY_GAIN, _GROUND, _CLOSED, _QUEUE = range(12, 19)
_NEIGHBOURS, ROWS = 19, 23  # The last four rows are read as one table, shaped (cells, 4).

FAR, SURE = 1023, 1024
_WALL = FAR + 1
_SPAWN_GAP = 15
"""Generals start at least this many steps apart."""
_FRESH = 6
"""A stack that went into the fog is a threat for this many half-turns more."""
_TOKEN_GARRISON = 5
_NOTHING = -(2**30)


def cells(height: int, width: int) -> int:
    """The least length of a row of the work array."""
    return (height + 2) * (width + 1) + 1


@inlined
def cell_of(tile: int, width: int) -> int:
    return tile + tile // width + width + 2


@kernel
def survey(memory: Memory, view: ViewPlanes, work: Ints) -> tuple[int, int, int]:
    """Fill `work`. Returns the cells of our general, our largest stack and the worst threat."""
    head, stride = view.head, view.head.width + 1
    general = head.general[head.player]
    home = NOWHERE if general == NOWHERE else cell_of(general, head.width)
    stack, aim = _lay_out(memory, view, work)
    for goal in range(ENEMY, GOALS):
        _spread(work, goal)
    reached = _spread_from(work, HOME, home)
    _carry(work, HOME, reached, stride, _GAIN, TO_HOME)
    _carry(work, HOME, reached, stride, _ENEMY_GAIN, AGAINST_HOME)
    _spread_from(work, STACK, stack)
    if aim == NOWHERE:
        aim = _guess_general(memory, view, work)
    _carry(work, AIM, _spread_from(work, AIM, aim), stride, _GAIN, TO_AIM)
    threat = _worst_threat(memory, view, work)
    _carry(work, THREAT, _spread_from(work, THREAT, threat), stride, _GAIN, TO_THREAT)
    return home, stack, threat


@kernel
def _lay_out(memory: Memory, view: ViewPlanes, work: Ints) -> tuple[int, int]:
    """Mark walls, gains and goals. Returns the cells of our largest stack and their general."""
    head = view.head
    near, stride = work[_NEIGHBOURS:].reshape(-1, 4), head.width + 1
    for cell in range(len(near)):
        near[cell, 0], near[cell, 1] = cell - stride, cell + stride
        near[cell, 2], near[cell, 3] = cell - 1, cell + 1
    for row in (ENEMY, FREE, UNSEEN, CITIES, _GROUND):
        _fill(work[row], _WALL)
    for row in (ARMY, SUSPECT, _CLOSED):
        _fill(work[row], 0)
    stack, largest, aim = NOWHERE, 1, NOWHERE
    for row in range(head.height):
        for column in range(head.width):
            tile, cell = row * head.width + column, (row + 1) * stride + column + 1
            owner, army, flags = memory.owner[tile], int(memory.army[tile]), memory.flags[tile]
            if owner < NEUTRAL or (view.owner[tile] == FOG_OBSTACLE and not flags & EVER_SEEN):
                continue
            mine, enemy = owner == head.player, hostile(head, owner)
            if enemy and not in_sight(view.owner[tile]):
                then = memory.seen_at[tile]
                army += head.turn // CYCLE - then // CYCLE
                army += (head.turn // 2 - then // 2) * (flags & (KNOWN_CITY | KNOWN_GENERAL) != 0)
            closed = owner == NEUTRAL and army > _TOKEN_GARRISON
            work[ARMY, cell], work[_GROUND, cell], work[_CLOSED, cell] = army, FAR, closed
            work[_GAIN, cell] = army - 1 if owner >= 0 and not enemy else -army - 1
            work[_ENEMY_GAIN, cell] = army - 1 if enemy else -army - 1
            work[ENEMY, cell] = 0 if enemy else FAR
            work[FREE, cell] = 0 if owner == NEUTRAL and not closed else FAR
            work[UNSEEN, cell] = FAR if flags & EVER_SEEN else 0
            work[CITIES, cell] = 0 if flags & KNOWN_CITY and not mine else FAR
            if mine and army > largest:
                stack, largest = cell, army
            if enemy and flags & KNOWN_GENERAL and head.alive[owner]:
                aim, work[SUSPECT, cell] = cell, SURE
    return stack, aim


@inlined
def _fill(row: Ints, value: int) -> None:
    for cell in range(len(row)):
        row[cell] = value


@kernel
def _spread_from(work: Ints, goal: int, cell: int) -> int:
    steps, ground = work[goal], work[_GROUND]
    for each in range(len(steps)):
        steps[each] = ground[each]
    if cell == NOWHERE:
        return 0
    steps[cell], work[_QUEUE, 0] = 0, cell
    return _walk(work, goal, 1)


@kernel
def _spread(work: Ints, goal: int) -> None:
    """From every cell that is 0 in the goal's row."""
    steps, queue, end = work[goal], work[_QUEUE], np.uint64(0)
    for cell in range(len(steps)):
        queue[end] = cell
        end += np.uint64(steps[cell] == 0)
    _walk(work, goal, int(end))


@inlined
def _walk(work: Ints, goal: int, sources: int) -> int:
    """A garrison is reached but not walked through."""
    near = work[_NEIGHBOURS:].reshape(-1, 4)
    return breadth_first(near, work[goal], work[_QUEUE], sources, FAR, work[_CLOSED])


@kernel
def _carry(work: Ints, goal: int, reached: int, stride: int, gains: int, into: int) -> None:
    """The most that is gained along a shortest walk to the goal, both of its ends included."""
    steps, gain, carried, queue = work[goal], work[gains], work[into], work[_QUEUE]
    _fill(carried, 0)
    if reached:
        carried[queue[0]] = gain[queue[0]]
    for place in range(1, reached):
        cell, best = queue[place], _NOTHING
        nearer = steps[np.uint64(cell)] - 1
        for offset in (-stride, stride, -1, 1):
            near = np.uint64(cell + offset)
            best = max(best, carried[near] + _NOTHING * (steps[near] != nearer))
        carried[np.uint64(cell)] = best + gain[np.uint64(cell)]


@kernel
def _guess_general(memory: Memory, view: ViewPlanes, work: Ints) -> int:
    """Suspect unseen ground far from home and near enemy land, and aim at the middle of it."""
    width, stride, contact = view.head.width, view.head.width + 1, memory.head.contact
    contact_row, contact_column = divmod(contact, width)
    total, rows, columns, most = 0, 0, 0, 0
    for row in range(view.head.height):
        for column in range(width):
            cell = (row + 1) * stride + column + 1
            if work[UNSEEN, cell] != 0 or work[HOME, cell] >= FAR:
                continue
            odds = 1.0 if work[HOME, cell] >= _SPAWN_GAP else 0.02
            if contact != NOWHERE:
                away = min(work[ENEMY, cell], 40) / 6
                apart = (abs(row - contact_row) + abs(column - contact_column)) / 14
                odds /= (1 + away * away * away) * (1 + apart * apart * apart)
            weight = work[SUSPECT, cell] = 1 + int(odds * (SURE - 1))
            total, most = total + weight, max(most, weight)
            rows, columns = rows + weight * row, columns + weight * column
    aim, best = NOWHERE, 0.0
    for row in range(view.head.height if total else 0):
        for column in range(width):
            cell = (row + 1) * stride + column + 1
            if work[SUSPECT, cell]:
                off = abs(row - rows / total) + abs(column - columns / total)
                score = work[SUSPECT, cell] / (3 + off)
                if score > best:
                    aim, best = cell, score
                work[SUSPECT, cell] = work[SUSPECT, cell] * (SURE / 2 / most)
    return aim


@kernel
def _worst_threat(memory: Memory, view: ViewPlanes, work: Ints) -> int:
    """The nearest enemy stack that would take our general, or else the one closest to that."""
    head, threat, worst = view.head, NOWHERE, _NOTHING
    for row in range(head.height):
        for column in range(head.width):
            tile, cell = row * head.width + column, (row + 1) * (head.width + 1) + column + 1
            if work[ENEMY, cell] != 0 or work[ARMY, cell] < 3 or work[HOME, cell] >= FAR:
                continue
            if in_sight(view.owner[tile]) or head.turn - memory.seen_at[tile] <= _FRESH:
                steps = work[HOME, cell]
                spare = work[AGAINST_HOME, cell] + 1 - steps // 2
                danger = min(spare, 1) * 4 + min(work[ARMY, cell], 200) - 4 * steps
                danger += 1000 * (spare > 0)
                if danger > worst:
                    threat, worst = cell, danger
    return threat
