"""How a board and a view lie in memory.

Each is one flat buffer of bytes: a header, then one plane for each property of a tile. So a copy
is one `memcpy`, a batch is a 2-D array, and a call from Python passes a single argument.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sparring.core.kernels import inlined, macro
from sparring.games.generals.scenario import MAX_PLAYERS, Modifier

Buffer: TypeAlias = NDArray[np.uint8]
Ints: TypeAlias = NDArray[Any]
Record: TypeAlias = Any
"""One element of a structured array. Kernels read its fields as attributes."""

NOWHERE = -1

# Owners that are not players, numbered as on the wire. Only a view holds the two kinds of fog.
NEUTRAL, MOUNTAIN, FOG, FOG_OBSTACLE, LOOKOUT, OBSERVATORY = -1, -2, -3, -4, -5, -6

# The bits of a tile's `labels`. A landmark was a city or a general at the start.
CITY, GENERAL, SWAMP, DESERT, LIGHT, TUNNEL, OBSTACLE, LANDMARK = (1 << bit for bit in range(8))

# The bits of a header's `rules`: the modifiers and the rule set, which a view has too, then hints
# that let plain games skip work.
LEAPFROG = 1 << Modifier.LEAPFROG
MISTY_VEIL = 1 << Modifier.MISTY_VEIL
CRYSTAL_CLEAR = 1 << Modifier.CRYSTAL_CLEAR
SILENT_WAR = 1 << Modifier.SILENT_WAR
DEFENSELESS = 1 << Modifier.DEFENSELESS
WATCHTOWER = 1 << Modifier.WATCHTOWER
TORUS = 1 << Modifier.TORUS
FADING_SMOG = 1 << Modifier.FADING_SMOG
DEFECTION = 1 << Modifier.DEFECTION
SLIPPERY = 1 << Modifier.SLIPPERY
COMPETITION = 1 << 15
HAS_SWAMPS, HAS_DESERTS, HAS_TUNNELS, HAS_BEACONS = (1 << bit for bit in range(16, 20))
PUBLIC_RULES = (1 << 16) - 1

_PUBLIC = [
    ("width", "i4"),
    ("height", "i4"),
    ("players", "i4"),
    ("version", "i4"),
    ("rules", "i4"),
    ("turn", "i4"),  # In half-turns.
    ("land", "i4", MAX_PLAYERS),
    ("army", "i4", MAX_PLAYERS),
    ("general", "i2", MAX_PLAYERS),
    ("team", "i1", MAX_PLAYERS),  # Counted from 0, with no gaps.
    ("alive", "u1", MAX_PLAYERS),
]

VIEW_HEAD = np.dtype([*_PUBLIC, ("player", "i4")], align=True)

ORDER = np.dtype(
    [
        ("source", "i4"),  # NOWHERE if the player makes no move.
        ("target", "i4"),
        ("half", "?"),
        ("traded", "?"),  # Used up by a trade that an earlier move began.
        ("rank", "i8"),  # Lower goes first.
        ("sent", "i4"),  # What arrived, once the move has run.
        ("credit", "i4"),  # Owed to the player's general under Defection.
    ],
    align=True,
)

BOARD_HEAD = np.dtype(
    [
        *_PUBLIC,
        ("teams", "i4"),
        ("cities", "i4"),  # How many of `Planes.cities` are in use.
        ("city_room", "i4"),
        ("over", "?"),
        ("stalled", "?"),
        ("deathtouch", "?"),  # Whether the last kill was one that did not take the tile.
        ("idle", "i4"),  # Half-turns since anybody moved.
        ("moves", "i4"),  # Carried out so far.
        ("trades", "i4"),
        ("builds", "i2", 2),  # By player, under the competition's rules.
        ("deaths", "i4"),
        ("captures", "i4"),
        ("leavers", "i4"),  # Players whose land is waiting for `leaves_at`.
        ("sequence", "i1", MAX_PLAYERS),  # This half-turn's movers, in order.
        ("dead", "i1", MAX_PLAYERS),  # In order of death.
        ("start", "i2", MAX_PLAYERS),  # Each general's first tile.
        ("disguised", "u2", MAX_PLAYERS),  # By player: a bit for each team yet to see the fall.
        ("leaves_at", "i4", MAX_PLAYERS),
        ("strength", "i8", MAX_PLAYERS),  # Kept only when the stall check is about to fire.
        ("capture", "i4", (MAX_PLAYERS, 3)),  # Half-turn, captor, victim.
    ],
    align=True,
)

_LINE = 64
_VIEW_HEAD_BYTES, _BOARD_HEAD_BYTES, _ORDER_BYTES = (
    record.itemsize for record in (VIEW_HEAD, BOARD_HEAD, ORDER)
)
VIEW_START = -(-_VIEW_HEAD_BYTES // _LINE) * _LINE
_BOARD_START = -(-_BOARD_HEAD_BYTES // _LINE) * _LINE


class Planes(NamedTuple):
    """A board's buffer, opened. Each plane has one entry a tile."""

    head: Record
    orders: Ints
    """One `ORDER` a player."""
    army: Ints
    owner: Ints
    labels: Ints
    sight: Ints
    """One plane a team, then a spare one: how many of the team's tiles each tile is next to.

    Under Fading Smog, `smog_parts` follow.
    """
    cities: Ints
    """In the server's order: the map's, then castles and fallen generals."""
    limit: Ints
    """Of tunnels. Empty on a map with none."""


class ViewPlanes(NamedTuple):
    """A view's buffer, opened."""

    head: Record
    army: Ints
    owner: Ints
    labels: Ints


def board_bytes(tiles: int, players: int, teams: int, city_room: int, rules: int) -> int:
    """The size of the buffer that `open_board` expects."""
    tunnels = 4 if rules & HAS_TUNNELS else 0
    smog = teams + 1 + 2 if rules & FADING_SMOG else 0
    planes = (4 + tunnels + 1 + 1 + teams + 1 + smog) * tiles
    return _BOARD_START + _ORDER_BYTES * players + 4 * city_room + planes


def view_bytes(tiles: int) -> int:
    """The size of the buffer that `open_view` expects."""
    return VIEW_START + 6 * tiles


@macro
def open_board(buffer: Buffer) -> Planes:
    parts = _board_parts(buffer)
    return Planes(parts[0][0], *parts[1:])


@macro
def open_view(buffer: Buffer) -> ViewPlanes:
    parts = _view_parts(buffer)
    return ViewPlanes(parts[0][0], *parts[1:])


@macro
def smog_parts(board: Planes, team: int) -> tuple[Ints, Ints, Ints]:
    """The plane of tiles that the team has cleared; a scratch plane, and a queue of tiles."""
    tiles, teams = len(board.owner), board.head.teams
    cleared, scratch = (teams + 1 + team) * tiles, (2 * teams + 1) * tiles
    return (
        board.sight[cleared : cleared + tiles],
        board.sight[scratch : scratch + tiles],
        board.sight[scratch + tiles : scratch + 3 * tiles].view(np.int16),
    )


def board_planes(buffer: Buffer) -> Planes:
    """`open_board` for Python callers, who index the header by name: `head["turn"]`."""
    heads, *planes = getattr(_board_parts, "py_func", _board_parts)(buffer)
    return Planes(heads[0], *planes)


def view_planes(buffer: Buffer) -> ViewPlanes:
    """`open_view` for Python callers."""
    heads, *planes = getattr(_view_parts, "py_func", _view_parts)(buffer)
    return ViewPlanes(heads[0], *planes)


@inlined
def _board_parts(buffer: Buffer) -> tuple[Ints, ...]:
    heads = buffer[:_BOARD_HEAD_BYTES].view(BOARD_HEAD)
    head: Record = heads[0]
    tiles = head["width"] * head["height"]
    army = _BOARD_START + _ORDER_BYTES * head["players"]
    cities = army + 4 * tiles
    limit = cities + 4 * head["city_room"]
    owner = limit + (4 * tiles if head["rules"] & HAS_TUNNELS else 0)
    return (
        heads,
        buffer[_BOARD_START:army].view(ORDER),
        buffer[army:cities].view(np.int32),
        buffer[owner : owner + tiles].view(np.int8),
        buffer[owner + tiles : owner + 2 * tiles],
        buffer[owner + 2 * tiles :],
        buffer[cities:limit].view(np.int32),
        buffer[limit:owner].view(np.int32),
    )


@inlined
def _view_parts(buffer: Buffer) -> tuple[Ints, ...]:
    tiles = (len(buffer) - VIEW_START) // 6
    owner = VIEW_START + 4 * tiles
    return (
        buffer[:_VIEW_HEAD_BYTES].view(VIEW_HEAD),
        buffer[VIEW_START:owner].view(np.int32),
        buffer[owner : owner + tiles].view(np.int8),
        buffer[owner + tiles :],
    )
