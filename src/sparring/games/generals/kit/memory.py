"""What a player remembers, worked out from their own views and nothing else.

Even their own last move is read from the change between two views, since a move that was chosen is
not always played. A memory is one flat buffer that holds the latest view too, so a copy of it is
all that a sample needs. Trained nets read it through their planes, so what it holds cannot change.
"""

from typing import NamedTuple

import numpy as np

from sparring.core.kernels import inlined, kernel, macro
from sparring.games.generals.engine import layout
from sparring.games.generals.engine.layout import (
    CITY,
    FOG,
    FOG_OBSTACLE,
    GENERAL,
    NEUTRAL,
    NOWHERE,
    VIEW_START,
    Buffer,
    Ints,
    Record,
    ViewPlanes,
    open_view,
)
from sparring.games.generals.engine.tiles import friendly, neighbour, tile_at
from sparring.games.generals.engine.turn import CYCLE
from sparring.games.generals.scenario import MAX_SIDE

RECENT = 16
"""How many half-turns of moves are kept. That of half-turn `t` is at `t % RECENT`."""
EVER_SEEN, KNOWN_CITY, KNOWN_GENERAL, OPPONENT_SEEN, LOST = (1 << bit for bit in range(5))
"""The bits of `flags`. A LOST tile was ours when last seen: its owner and army are a guess."""

_HEAD = np.dtype(
    [
        ("begun", "i4"),
        ("rival", "i4"),  # The enemy with the largest army.
        ("contact", "i4"),  # The first enemy tile that we saw.
        ("moved_at", "i4"),
        ("run", "i4"),  # Moves in a row with one stack.
        ("rival_growth", "i4"),  # Their general and cities, as the scoreboard shows them.
        ("reading", "i4"),  # The latest sign of that, believed once it comes twice.
        ("source", "i2", RECENT),
        ("target", "i2", RECENT),
        ("arrival", "i2", RECENT),  # Where an enemy stack was seen to arrive.
        ("rival_land", "i2", RECENT),
    ],
    align=True,
)
_HEAD_BYTES = _HEAD.itemsize
_FIXED_BYTES, _TILE_BYTES = _HEAD_BYTES + VIEW_START, 16


class Memory(NamedTuple):
    """A memory's buffer, opened. The planes say how each tile was when it was last in sight."""

    head: Record
    army: Ints
    seen_at: Ints
    """Only of tiles that are now in fog."""
    owner: Ints
    flags: Ints
    latest: Buffer


def memory_bytes(tiles: int) -> int:
    """The size of a memory's buffer. Zeroed, it has seen nothing."""
    return _FIXED_BYTES + _TILE_BYTES * tiles


MOST_BYTES = memory_bytes(MAX_SIDE**2)


@macro
def part_used(room: Buffer, tiles: int) -> Buffer:
    """The memory's buffer for a map, in `room` for the largest."""
    return room[: _FIXED_BYTES + _TILE_BYTES * tiles]


@macro
def open_memory(buffer: Buffer) -> Memory:
    parts = _parts(buffer)
    return Memory(parts[0][0], *parts[1:])


@inlined
def _parts(buffer: Buffer) -> tuple[Ints, ...]:
    tiles = (len(buffer) - _FIXED_BYTES) // _TILE_BYTES
    view = _HEAD_BYTES + 8 * tiles
    owner = view + VIEW_START + 6 * tiles
    return (
        buffer[:_HEAD_BYTES].view(_HEAD),
        buffer[_HEAD_BYTES : _HEAD_BYTES + 4 * tiles].view(np.int32),
        buffer[_HEAD_BYTES + 4 * tiles : view].view(np.int32),
        buffer[owner : owner + tiles].view(np.int8),
        buffer[owner + tiles :],
        buffer[view:owner],
    )


@inlined
def in_sight(owner: int) -> bool:
    return (owner != FOG) & (owner != FOG_OBSTACLE)


@inlined
def hostile(head: Record, owner: int) -> bool:
    return bool(owner >= 0 and head.team[owner] != head.team[head.player])


@inlined
def copy_bytes(source: Buffer, target: Buffer) -> None:
    for at in range(len(source)):
        target[at] = source[at]


@kernel
def is_latest(buffer: Buffer, view: Buffer) -> bool:
    """Whether `view` is the one that the memory took in last."""
    latest, same = open_memory(buffer).latest, True
    for at in range(len(view)):
        same &= latest[at] == view[at]
    return same


@kernel
def observe(buffer: Buffer, view: Buffer) -> None:
    """Take in the next view. Only the tiles that have changed cost any time."""
    memory = open_memory(buffer)
    head, new, old = memory.head, open_view(view), open_view(memory.latest)
    first = head.begun == 0
    if first:
        _begin(memory)
        copy_bytes(view, memory.latest)
    turn, gap = new.head.turn, new.head.turn - old.head.turn
    for past in range(max(old.head.turn + 1, turn - RECENT + 1), turn + 1):
        head.source[past % RECENT] = head.target[past % RECENT] = NOWHERE
        head.arrival[past % RECENT] = NOWHERE
    everything = first or turn % CYCLE == 0
    growing = (CITY | GENERAL) * (turn % 2 == 0)
    surest, largest, producers = 0, 0, 0
    for tile in range(len(new.owner)):
        same = (new.army[tile] == old.army[tile]) & (new.owner[tile] == old.owner[tile])
        if same & (new.labels[tile] & growing == 0) & (not everything):
            continue
        _note(memory, old, new, tile)
        if gap != 1:
            continue
        if old.owner[tile] == new.head.player:
            surest = _consider_source(head, old, new, tile, surest)
        if hostile(new.head, new.owner[tile]) and -_change(old, new, tile) > largest:
            largest, head.arrival[turn % RECENT] = -_change(old, new, tile), tile
        producers += new.owner[tile] == new.head.player and new.labels[tile] & growing != 0
    if surest:
        goes_on = head.source[turn % RECENT] == head.target[head.moved_at % RECENT]
        head.run, head.moved_at = 1 + head.run * goes_on, turn
    _read_scoreboard(head, old.head, new.head, producers)
    copy_bytes(view, memory.latest)


@kernel
def _begin(memory: Memory) -> None:
    head = memory.head
    head.begun, head.contact, head.rival_growth = 1, NOWHERE, 1
    for slot in range(RECENT):
        head.source[slot] = head.target[slot] = head.arrival[slot] = NOWHERE
    for tile in range(len(memory.owner)):
        memory.owner[tile] = NEUTRAL


@kernel
def _note(memory: Memory, old: ViewPlanes, new: ViewPlanes, tile: int) -> None:
    head, owner = new.head, new.owner[tile]
    was_hostile = hostile(head, memory.owner[tile])
    if in_sight(owner):
        memory.owner[tile], memory.army[tile] = owner, new.army[tile]
        flags = memory.flags[tile] & OPPONENT_SEEN | EVER_SEEN
        flags |= KNOWN_CITY * (new.labels[tile] & CITY != 0)
        memory.flags[tile] = flags | KNOWN_GENERAL * (new.labels[tile] & GENERAL != 0)
    elif in_sight(old.owner[tile]):
        memory.seen_at[tile] = old.head.turn
        if old.owner[tile] == head.player:
            _lose(memory, old, tile)
    if hostile(head, memory.owner[tile]) and not was_hostile:
        if memory.head.contact == NOWHERE:
            memory.head.contact = tile
        row, column = divmod(tile, head.width)
        reach = 0 if head.rules & layout.MISTY_VEIL else 1
        for down in range(-reach, reach + 1):
            for right in range(-reach, reach + 1):
                near = tile_at(head, row + down, column + right)
                if near != NOWHERE:
                    memory.flags[near] |= OPPONENT_SEEN


@kernel
def _lose(memory: Memory, old: ViewPlanes, tile: int) -> None:
    """A tile of ours has vanished into the fog: the largest stack beside it has taken it."""
    owner, army = NEUTRAL, 0
    for direction in range(4):
        near = neighbour(old.head, tile, direction)
        if near != NOWHERE and hostile(old.head, old.owner[near]) and old.army[near] > army:
            owner, army = old.owner[near], old.army[near]
    memory.owner[tile], memory.army[tile] = owner, max(0, army - 1 - old.army[tile])
    memory.flags[tile] |= LOST


@kernel
def _change(old: ViewPlanes, new: ViewPlanes, tile: int) -> int:
    """What moves did to a tile in one half-turn: positive in our favour, and 0 in fog."""
    head, owner = new.head, new.owner[tile]
    if not (in_sight(owner) and in_sight(old.owner[tile])):
        return 0
    before, after = int(old.army[tile]), int(new.army[tile])
    if owner >= 0 and head.turn % 2 == 0:
        after -= int(new.labels[tile] & (CITY | GENERAL) != 0) + int(head.turn % CYCLE == 0)
    before = before if friendly(head, head.player, old.owner[tile]) else -before
    return (after if friendly(head, head.player, owner) else -after) - before


@kernel
def _consider_source(head: Record, old: ViewPlanes, new: ViewPlanes, tile: int, surest: int) -> int:
    """Note a move from `tile` if it explains the view better than `surest`. Returns how well."""
    army, left, turn = old.army[tile], -_change(old, new, tile), new.head.turn
    if army < 2 or left <= 0:
        return surest
    for direction in range(4):
        near = neighbour(new.head, tile, direction)
        arrived = 0 if near == NOWHERE else _change(old, new, near)
        fits = int(left in (army - 1, army // 2)) + int(arrived in (army - 1, army // 2))
        if arrived != 0 and fits:
            sureness = 8 * fits + 4 * (arrived > 0) + 2 * (left == army - 1)
            sureness += tile == head.target[(turn - 1) % RECENT]
            if sureness > surest:
                surest, head.source[turn % RECENT], head.target[turn % RECENT] = (
                    sureness,
                    tile,
                    near,
                )
    return surest


@kernel
def _read_scoreboard(head: Record, old: Record, new: Record, producers: int) -> None:
    """Fights cost both sides the same, so the change in the lead tells their growth from ours."""
    me, strongest = new.player, -2
    for player in range(new.players):
        if hostile(new, player) and new.army[player] * new.alive[player] > strongest:
            strongest, head.rival = new.army[player] * new.alive[player], player
    rival = head.rival
    head.rival_land[new.turn % RECENT] = new.land[rival]
    if producers and new.turn % CYCLE:
        reading = producers + (new.army[rival] - old.army[rival]) - (new.army[me] - old.army[me])
        if reading == head.reading and reading > 0:
            head.rival_growth = reading
        head.reading = reading
