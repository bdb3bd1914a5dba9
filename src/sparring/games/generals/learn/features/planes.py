"""The planes `basic` and `full` of a memory. Training and play both call `paint`.

No plane has a direction, so a symmetry only moves tiles. Zero is what lies off the board. Each
plane is written by a loop of its own with no branch in it, which the compiler turns into vectors.
"""

import math

import numpy as np

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.engine import layout
from sparring.games.generals.engine.layout import NEUTRAL, NOWHERE, Buffer, Ints, ViewPlanes
from sparring.games.generals.engine.turn import CYCLE
from sparring.games.generals.kit.memory import (
    EVER_SEEN,
    KNOWN_CITY,
    KNOWN_GENERAL,
    OPPONENT_SEEN,
    RECENT,
    Memory,
    in_sight,
    open_memory,
)
from sparring.games.generals.learn.features import distances, names
from sparring.games.generals.learn.features.distances import (
    AGAINST_HOME,
    ARMY,
    FAR,
    HOME,
    IS_ENEMY,
    IS_MINE,
    KINDS,
    SPARE,
    THREAT,
    TO_HOME,
    enemies_of,
    is_among,
)
from sparring.games.generals.learn.features.scales import lead, log_armies, log_army

_MEMORY, _MOVES, _NEARNESS, _HAULS, _SCALARS = (
    names.PLANE_SETS["full"].index(group[0])
    for group in (names.MEMORY, names.MOVES, names.NEARNESS, names.HAULS, names.SCALARS)
)
_FADE = 0.8


@kernel
def paint(buffer: Buffer, cache: Ints, scratch: Ints, out: Ints) -> None:
    """Fill `out`, shaped (planes, tiles). `cache` and `scratch` are those of `distances`."""
    memory = open_memory(buffer)
    view = layout.open_view(memory.latest)
    _paint_view(view, out)
    if len(out) == _MEMORY:
        return
    home, stack, threat = distances.survey(memory, view, cache, scratch)
    largest = 1 if stack == NOWHERE else scratch[ARMY, stack]
    garrison = 0 if home == NOWHERE else scratch[ARMY, home]
    deadline, spare = -1, 0
    if threat != NOWHERE:
        deadline = cache[HOME, threat]
        spare = scratch[AGAINST_HOME, threat] + 1 - deadline // 2
    _paint_memory(memory, view, cache, scratch, largest, out[_MEMORY:])
    _paint_moves(memory, view, out[_MOVES:_NEARNESS])
    for goal in range(distances.GOALS):
        _paint_nearness(cache[goal], out[_NEARNESS + goal])
    _paint_hauls(cache, scratch, deadline, max(1, spare) + garrison - 1, out[_HAULS:])
    _paint_scalars(memory, view, largest, garrison, spare, deadline, out[_SCALARS:])


@kernel
def _fill(plane: Ints, value: float) -> None:
    for tile in range(len(plane)):
        plane[tile] = value


@kernel
def _where_equal(values: Ints, wanted: int, plane: Ints) -> None:
    for tile in range(len(plane)):
        plane[tile] = values[tile] == np.int8(wanted)


@kernel
def _where_set(values: Ints, bit: int, plane: Ints) -> None:
    for tile in range(len(plane)):
        plane[tile] = np.uint8(values[tile] & bit) != 0


@kernel
def _times(plane: Ints, other: Ints) -> None:
    for tile in range(len(plane)):
        plane[tile] *= other[tile]


@kernel
def _paint_view(view: ViewPlanes, out: Ints) -> None:
    owner, labels, enemies = view.owner, view.labels, enemies_of(view.head)
    own_army, enemy_army, other_army, own, enemy = out[0], out[1], out[2], out[3], out[4]
    mountain, city = out[8], out[9]
    log_armies(view.army, other_army)
    _where_equal(owner, view.head.player, own)
    for tile in range(len(owner)):
        enemy[tile] = is_among(enemies, owner[tile])
    for tile in range(len(owner)):
        own_army[tile] = other_army[tile] * own[tile]
    for tile in range(len(owner)):
        enemy_army[tile] = other_army[tile] * enemy[tile]
    for tile in range(len(owner)):
        other_army[tile] *= np.float32(owner[tile] >= NEUTRAL) - own[tile] - enemy[tile]
    _where_equal(owner, NEUTRAL, out[5])
    _where_equal(owner, layout.FOG, out[6])
    _where_equal(owner, layout.FOG_OBSTACLE, out[7])
    for tile in range(len(owner)):
        mountain[tile] = (owner[tile] < NEUTRAL) & in_sight(owner[tile])
    for tile in range(len(owner)):
        city[tile] = (owner[tile] >= NEUTRAL) & (labels[tile] & layout.CITY != 0)
    for side in range(2):
        _where_set(labels, layout.GENERAL, out[10 + side])
        _times(out[10 + side], out[3 + side])


@kernel
def _paint_memory(
    memory: Memory, view: ViewPlanes, cache: Ints, scratch: Ints, largest: int, out: Ints
) -> None:
    owner, flags, seen_at, shown = memory.owner, memory.flags, memory.seen_at, view.owner
    kinds, suspect, army, spare = (
        cache[KINDS],
        cache[distances.SUSPECT],
        scratch[ARMY],
        scratch[SPARE],
    )
    allied, suspected, share, turn = out[0], out[9], out[10], view.head.turn
    for tile in range(len(owner)):
        allied[tile] = (owner[tile] >= 0) & (kinds[tile] & (IS_MINE | IS_ENEMY) == 0)
    _where_set(view.labels, layout.SWAMP, out[1])
    _where_set(flags, EVER_SEEN, out[2])
    for tile in range(len(owner)):
        is_stale = (flags[tile] & EVER_SEEN != 0) & ~in_sight(shown[tile])
        spare[tile] = (turn - seen_at[tile]) * is_stale
    log_armies(spare, out[3])
    _where_set(flags, KNOWN_CITY, out[4])
    _where_set(flags, KNOWN_GENERAL, out[5])
    _where_set(kinds, IS_ENEMY, out[6])
    _times(out[5], out[6])
    for tile in range(len(owner)):
        spare[tile] = army[tile] * (kinds[tile] & IS_MINE == 0)
    log_armies(spare, out[7])
    _where_set(flags, OPPONENT_SEEN, out[8])
    for tile in range(len(owner)):
        suspected[tile] = np.float32(suspect[tile]) * np.float32(1 / distances.SURE)
    for tile in range(len(owner)):
        movable = np.int32((army[tile] - 1) * (kinds[tile] & IS_MINE))
        share[tile] = np.float32(movable) / np.float32(largest)


@inlined
def _nearness(steps: int) -> float:
    return np.float32(6 * (steps < FAR)) / (np.float32(6) + np.float32(steps))  # type: ignore[return-value]


@kernel
def _paint_nearness(steps: Ints, plane: Ints) -> None:
    for tile in range(len(plane)):
        plane[tile] = _nearness(steps[tile])


@kernel
def _paint_hauls(cache: Ints, scratch: Ints, deadline: int, shortfall: int, out: Ints) -> None:
    steps, to_threat, kinds, spare = cache[HOME], cache[THREAT], cache[KINDS], scratch[SPARE]
    against, to_home, route, rescue = scratch[AGAINST_HOME], scratch[TO_HOME], out[4], out[5]
    for haul in range(3):
        log_armies(scratch[TO_HOME + haul], out[haul])
    for tile in range(len(route)):
        spare[tile] = (against[tile] + 1 - (steps[tile] >> 1)) * (kinds[tile] & IS_ENEMY != 0)
    log_armies(spare, out[3])
    if deadline < 0:
        _fill(route, 0)
        _fill(rescue, 0)
        return
    for tile in range(len(route)):
        detour = np.int32(steps[tile] + to_threat[tile] - deadline)
        route[tile] = np.float32(1 if detour == 0 else 0.4 if detour == 2 else 0)
    for tile in range(len(route)):
        share = min(1.5, max(0.0, to_home[tile] / max(1, shortfall)))
        rescue[tile] = share * ((steps[tile] > 0) & (steps[tile] <= deadline))


@kernel
def _paint_moves(memory: Memory, view: ViewPlanes, out: Ints) -> None:
    """The last move stays marked while the player waits, for as long as it is remembered."""
    head, turn, strength = memory.head, view.head.turn, 1.0
    for plane in range(len(out)):
        _fill(out[plane], 0)
    for ago in range(min(RECENT, turn + 1)):
        slot = (turn - ago) % RECENT
        if turn - ago == head.moved_at:
            _mark(out[0], head.target[slot], 1.0)
            _mark(out[1], head.source[slot], 1.0)
        _mark(out[2], head.source[slot], strength)
        _mark(out[3], head.arrival[slot], 1.0 * (ago == 0))
        _mark(out[4], head.arrival[slot], strength)
        strength *= _FADE


@inlined
def _mark(plane: Ints, tile: int, value: float) -> None:
    if tile != NOWHERE:
        plane[tile] = max(plane[tile], value)


@kernel
def _paint_scalars(
    memory: Memory,
    view: ViewPlanes,
    largest: int,
    garrison: int,
    spare: int,
    deadline: int,
    out: Ints,
) -> None:
    head, notes = view.head, memory.head
    turn, me, rival = head.turn, head.player, notes.rival
    hidden, producers, found = head.army[rival] - head.land[rival], 0, 0
    owners, flags, armies, shown = memory.owner, memory.flags, view.army, view.owner
    for tile in range(len(owners)):
        hidden -= (armies[tile] - 1) * (shown[tile] == rival)
        producers += (owners[tile] == me) & (flags[tile] & (KNOWN_CITY | KNOWN_GENERAL) != 0)
        found += (owners[tile] == rival) & (flags[tile] & KNOWN_GENERAL != 0)
    earlier_land = notes.rival_land[max(0, turn - RECENT // 2) % RECENT]
    _fill(out[0], turn % CYCLE / CYCLE)
    _fill(out[1], _nearness(CYCLE - 1 - turn % CYCLE))
    _fill(out[2], turn % 2)
    _fill(out[3], 1.0 * (turn < CYCLE))
    _fill(out[4], math.log1p(turn / CYCLE) / 2)
    _fill(out[5], lead(head.land[me], head.land[rival]))
    _fill(out[6], lead(head.army[me], head.army[rival]))
    _fill(out[7], lead(producers, notes.rival_growth) / 2)
    _fill(out[8], log_army(head.army[me]))
    _fill(out[9], log_army(max(0, hidden)))
    _fill(out[10], log_army(largest))
    _fill(out[11], log_army(garrison))
    _fill(out[12], log_army(spare))
    _fill(out[13], _nearness(deadline) if deadline >= 0 else 0.0)
    _fill(out[14], max(-1.0, min(1.0, (head.land[rival] - earlier_land) / (RECENT // 2))))
    _fill(out[15], min(found, 1))
    _fill(out[16], log_army(min(turn - notes.moved_at, CYCLE)))
    _fill(out[17], log_army(notes.run))
