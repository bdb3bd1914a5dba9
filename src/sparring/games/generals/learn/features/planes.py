"""A memory as a net's input: one number a tile in each plane. Training and play both call `paint`.

No plane has a direction, so a symmetry only moves tiles. Zero is what lies off the board.
"""

import math

import numpy as np

from sparring.core.errors import unknown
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
    hostile,
    in_sight,
    open_memory,
)
from sparring.games.generals.learn.actions import place
from sparring.games.generals.learn.features import distances
from sparring.games.generals.learn.features.distances import ARMY, FAR, HOME, THREAT

PLANES_VERSION = 1
"""Goes up whenever the same views could give other planes. Models record it."""

_BASIC = (
    *("own_army", "enemy_army", "neutral_army", "own_land", "enemy_land", "neutral_land"),
    *("fog", "fog_obstacle", "mountain", "city", "own_general", "enemy_general"),
)
_MEMORY = (
    *("allied_land", "swamp", "ever_seen", "staleness", "known_city", "known_general"),
    *("known_enemy_land", "known_army", "opponent_seen", "suspected_general", "own_share"),
)
_MOVES = ("last_target", "last_source", "own_trail", "enemy_arrival", "enemy_trail")
_NEARNESS = tuple(
    f"near_{goal}" for goal in ("home", "aim", "threat", "stack", "enemy", "free", "unseen", "city")
)
_HAULS = ("haul_home", "haul_aim", "haul_threat", "danger", "threat_route", "rescue")
_SCALARS = (
    *("cycle", "bonus_near", "odd_turn", "opening", "age", "land_lead", "army_lead", "city_lead"),
    *("total_army", "hidden_army", "largest_stack", "garrison", "peril", "threat_near"),
    *("enemy_spread", "general_found", "waited", "run"),
)
PLANE_SETS = {"basic": _BASIC, "full": _BASIC + _MEMORY + _MOVES + _NEARNESS + _HAULS + _SCALARS}

_AT_MEMORY, _AT_MOVES, _AT_NEARNESS, _AT_HAULS, SCALARS = (
    PLANE_SETS["full"].index(group[0]) for group in (_MEMORY, _MOVES, _NEARNESS, _HAULS, _SCALARS)
)
_SCALAR_COUNT = len(_SCALARS)

ARMY_SCALE = 4.0
"""An army is shown as `log(1 + army) / ARMY_SCALE`."""
_TABLED = 1024
_LOGS = (np.log1p(np.arange(_TABLED)) / ARMY_SCALE).astype(np.float32)
_NEAR = np.where(np.arange(FAR + 2) < FAR, 6 / (6 + np.arange(FAR + 2)), 0).astype(np.float32)
_FADE = 0.8


def plane_names(planes: str) -> tuple[str, ...]:
    if planes not in PLANE_SETS:
        raise unknown("set of planes", planes, PLANE_SETS)
    return PLANE_SETS[planes]


@kernel
def paint(buffer: Buffer, symmetry: int, work: Ints, out: Ints) -> None:
    """Write to `out`, zeroed and shaped (rows, columns, planes). `work` is for `fields.survey`."""
    memory = open_memory(buffer)
    view = layout.open_view(memory.latest)
    height, width, full = view.head.height, view.head.width, out.shape[2] > _AT_MEMORY
    largest, deadline, shortfall = 1, -1, 1
    first_row, first_column = place(0, 0, height, width, symmetry)
    scalars = out[first_row, first_column, SCALARS:]
    if full:
        home, stack, threat = distances.survey(memory, view, work)
        largest = 1 if stack == NOWHERE else work[ARMY, stack]
        spare = 0
        if threat != NOWHERE:
            deadline = work[HOME, threat]
            spare = work[distances.AGAINST_HOME, threat] + 1 - deadline // 2
            shortfall = max(1, spare)
        garrison = 0 if home == NOWHERE else work[ARMY, home]
        _paint_scalars(memory, view, largest, garrison, spare, deadline, scalars)
        shortfall += garrison - 1
        _paint_moves(memory, view, symmetry, out)
    for row in range(height):
        for column in range(width):
            tile, cell = row * width + column, (row + 1) * (width + 1) + column + 1
            to_row, to_column = place(row, column, height, width, symmetry)
            pixel = out[to_row, to_column]
            _paint_view(view, tile, pixel)
            if full:
                _paint_memory(memory, view, work, tile, cell, largest, pixel)
                _paint_fields(work, cell, deadline, shortfall, pixel)
                for plane in range(_SCALAR_COUNT):
                    pixel[SCALARS + plane] = scalars[plane]


@inlined
def _log(army: int) -> float:
    """Signed."""
    size = abs(army)
    if size < _TABLED:
        return math.copysign(_LOGS[np.uint64(size)], np.float32(army))
    return np.float32(math.copysign(math.log1p(size) / ARMY_SCALE, army))  # type: ignore[return-value]


@inlined
def _paint_view(view: ViewPlanes, tile: int, pixel: Ints) -> None:
    owner, labels = view.owner[tile], view.labels[tile]
    if owner < NEUTRAL:
        pixel[6 if owner == layout.FOG else 7 if owner == layout.FOG_OBSTACLE else 8] = 1
        return
    side = 0 if owner == view.head.player else 1 if hostile(view.head, owner) else 2
    pixel[side] = _log(view.army[tile])
    pixel[3 + side] = side < 2 or owner == NEUTRAL
    pixel[9] = labels & layout.CITY != 0
    if labels & layout.GENERAL and side < 2:
        pixel[10 + side] = 1


@inlined
def _paint_memory(
    memory: Memory, view: ViewPlanes, work: Ints, tile: int, cell: int, largest: int, pixel: Ints
) -> None:
    head, flags, at = view.head, memory.flags[tile], _AT_MEMORY
    pixel[at + 1] = view.labels[tile] & layout.SWAMP != 0
    pixel[at + 8] = flags & OPPONENT_SEEN != 0
    pixel[at + 9] = work[distances.SUSPECT, cell] * np.float32(1 / distances.SURE)
    if not flags & EVER_SEEN:
        return
    owner = memory.owner[tile]
    mine, enemy = owner == head.player, hostile(head, owner)
    pixel[at], pixel[at + 2] = owner >= 0 and not (mine or enemy), 1
    if not in_sight(view.owner[tile]):
        pixel[at + 3] = _log(head.turn - memory.seen_at[tile])
    pixel[at + 4], pixel[at + 5] = flags & KNOWN_CITY != 0, enemy and flags & KNOWN_GENERAL != 0
    pixel[at + 6] = enemy
    if mine:
        pixel[at + 10] = (work[ARMY, cell] - 1) / largest
    else:
        pixel[at + 7] = _log(work[ARMY, cell])


@inlined
def _paint_fields(work: Ints, cell: int, deadline: int, shortfall: int, pixel: Ints) -> None:
    steps, at = work[HOME, cell], _AT_HAULS
    if steps > FAR:
        return
    for goal in range(distances.GOALS):
        pixel[_AT_NEARNESS + goal] = _NEAR[np.uint64(work[goal, cell])]
    for haul in range(3):
        pixel[at + haul] = _log(work[distances.TO_HOME + haul, cell])
    if work[distances.ENEMY, cell] == 0:
        pixel[at + 3] = _log(work[distances.AGAINST_HOME, cell] + 1 - steps // 2)
    if deadline >= 0:
        detour = steps + work[THREAT, cell] - deadline
        pixel[at + 4] = 1.0 if detour == 0 else 0.4 if detour == 2 else 0.0
        if 0 < steps <= deadline:
            pixel[at + 5] = min(1.5, max(0.0, work[distances.TO_HOME, cell] / max(1, shortfall)))


@kernel
def _paint_moves(memory: Memory, view: ViewPlanes, symmetry: int, out: Ints) -> None:
    """The last move stays marked while the player waits, for as long as it is remembered."""
    head, turn, strength = memory.head, view.head.turn, 1.0
    for ago in range(min(RECENT, turn + 1)):
        slot = (turn - ago) % RECENT
        if turn - ago == head.moved_at:
            _mark(view, head.target[slot], symmetry, out, _AT_MOVES, 1.0)
            _mark(view, head.source[slot], symmetry, out, _AT_MOVES + 1, 1.0)
        _mark(view, head.source[slot], symmetry, out, _AT_MOVES + 2, strength)
        _mark(view, head.arrival[slot], symmetry, out, _AT_MOVES + 3, 1.0 * (ago == 0))
        _mark(view, head.arrival[slot], symmetry, out, _AT_MOVES + 4, strength)
        strength *= _FADE


@kernel
def _mark(view: ViewPlanes, tile: int, symmetry: int, out: Ints, plane: int, value: float) -> None:
    if tile != NOWHERE:
        row, column = divmod(tile, view.head.width)
        row, column = place(row, column, view.head.height, view.head.width, symmetry)
        out[row, column, plane] = max(out[row, column, plane], value)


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
    hidden, producers, found = head.army[rival] - head.land[rival], 0, False
    for tile in range(len(view.owner)):
        owner, flags = memory.owner[tile], memory.flags[tile]
        hidden -= (view.army[tile] - 1) * (view.owner[tile] == rival)
        producers += (owner == me) & (flags & (KNOWN_CITY | KNOWN_GENERAL) != 0)
        found |= (owner == rival) & (flags & KNOWN_GENERAL != 0)
    earlier_land = notes.rival_land[max(0, turn - RECENT // 2) % RECENT]
    out[0] = turn % CYCLE / CYCLE
    out[1] = _NEAR[CYCLE - 1 - turn % CYCLE]
    out[2] = turn % 2
    out[3] = turn < CYCLE
    out[4] = math.log1p(turn / CYCLE) / 2
    out[5] = _lead(head.land[me], head.land[rival])
    out[6] = _lead(head.army[me], head.army[rival])
    out[7] = _lead(producers, notes.rival_growth) / 2
    out[8] = _log(head.army[me])
    out[9] = _log(max(0, hidden))
    out[10] = _log(largest)
    out[11] = _log(garrison)
    out[12] = _log(spare)
    out[13] = _NEAR[deadline] if deadline >= 0 else 0
    out[14] = max(-1.0, min(1.0, (head.land[rival] - earlier_land) / (RECENT // 2)))
    out[15] = found
    out[16] = _log(min(turn - notes.moved_at, CYCLE))
    out[17] = _log(notes.run)


@inlined
def _lead(ours: int, theirs: int) -> float:
    return max(-2.0, min(2.0, 2 * math.log((max(ours, 0) + 1) / (max(theirs, 0) + 1))))
