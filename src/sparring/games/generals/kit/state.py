"""All that the kit knows and works with, as one record that its kernels share.

Planes have room for the largest board; only the pages that a game touches take up memory. The
index `state.tiles` stands for every place off the board, and is always a wall. A bot may add
fields of its own at the end, with `extended`, and the kit's kernels take that record too.
"""

from typing import Any, TypeAlias

import numpy as np

from sparring.core.kernels import share_record
from sparring.games.generals.kit.memory import MOST_BYTES
from sparring.games.generals.scenario import MAX_PLAYERS, MAX_SIDE

State: TypeAlias = Any

ROOM = MAX_SIDE * MAX_SIDE + 80  # Not a power of two, so that planes do not fight over the cache.
HORIZON = 47
"""The most moves in a gather."""
FAR = 30_000
"""The distance to a tile that no walk reaches."""
NEVER = -1

PLAIN, CITY, DESERT, SWAMP, MOUNTAIN, OBSTACLE = range(6)
"""`ground`: an obstacle, seen only in fog, is a mountain or a city."""
MINE, ALLY, FREE, ENEMY, WALL = range(5)
"""`side`."""


def record(*fields: tuple[Any, ...]) -> np.dtype[np.void]:
    return np.dtype(list(fields), align=True)


def planes(kind: str, *names: str, room: int = ROOM) -> list[tuple[str, str, int]]:
    return [(name, kind, room) for name in names]


def scalars(kind: str, *names: str) -> list[tuple[str, str]]:
    return [(name, kind) for name in names]


PLAYER_STATS = record(
    *scalars("i4", "land", "army", "team", "alive"),
    ("general", "i4"),  # NOWHERE until it has been seen.
    *scalars("i4", "contact_tile", "contact_turn", "contact_land"),  # Our first sight of them.
    ("producers", "i4"),  # Their general and cities, worked out from their growth.
    ("shortfalls", "i4"),  # Readings in a row that showed less growth than that.
    ("action", "i4"),  # What their last move seems to have been: a constant of `army_tracker`.
    *scalars("i4", "outflow", "entry"),  # The army that it took out of the fog, and to where.
    ("bought_at", "i4"),  # When they last spent a city's worth of army on something neutral.
    *scalars("i4", "hidden_land", "hidden_army"),  # The army is what could move.
    ("quiet", "i4"),  # Unexplained moves since a large stack of theirs last showed itself.
    ("gathered", "f4"),  # How much of the hidden army has been brought together.
)

PROFILE = record(
    ("launch", "i4"),  # The half-turn of their first capture.
    ("run", "i4"),  # Neutral tiles that they have taken in a row,
    ("pause", "i4"),  # after this many half-turns without one.
    ("expanded_at", "i4"),
    ("first_run", "i4"),
    ("longest_run", "i4"),  # In the first cycle.
    ("contact_run", "i4"),
    ("contact_pause", "i4"),
    ("entry", "i4"),  # Where the largest of their early stacks came out of the fog.
    ("entry_weight", "f8"),
    ("sent_share", "f8"),  # The share of their hidden army that the last stack took out of it,
    ("sent_at", "i4"),  # and when.
    ("mean_sent_share", "f8"),  # That share, averaged over their stacks.
    ("action_rates", "f8", (2, 4)),  # Of late, and over a longer time.
)
"""What we have noticed of one enemy's ways."""

FOG_STACK = record(*scalars("i4", "tile", "owner", "army", "turn", "closest"))
"""A stack last seen on `tile` at `turn`. By now it may have crept as near as `closest`."""


def tree(room: int) -> np.dtype[np.void]:
    """A forest of cheapest paths, and the knapsack's table over it."""
    return record(
        *planes("i4", "cost", room=room),
        *planes("i2", "root", "parent", "depth", "child", "sibling", "node", "skip", room=room),
        *planes("u1", "queued", room=room),
        *planes("f4", "carried", room=room),
        *scalars("i4", "nodes", "roots"),
        ("table", "f4", (room, HORIZON + 1)),
    )


GATHER = record(
    *scalars("i4", "moves", "source", "heaviest"), ("army", "f4"), ("tile", "i2", HORIZON + 1)
)
"""`army` is what it brings to its root. Played last first, each `tile` moves to its parent."""

THREAT = record(
    *scalars("i4", "tile", "moves", "length"),
    *scalars("f4", "excess", "peril"),  # What it has to spare, and the chance that it kills.
    ("route", "i2", HORIZON + 1),
    ("slack", "f4"),  # The army that we could lose, and still hold off every attack.
    ("reach", "i4"),  # The length of the longest attack: nothing farther out can help.
)

OPENING = record(
    ("source", "i2", (3, 50)),  # By half-turn: the best line, a rival to it, and a trial.
    ("target", "i2", (3, 50)),
    ("taken", "i4", ROOM),
    *scalars("i4", "trial", "land", "tried"),
    ("spread", "f4"),
)

_FIELDS = (
    ("rng", "i8"),
    ("memory", "u1", MOST_BYTES),  # What has been seen: a buffer of `kit.memory`.
    # The board as it probably is now, and as it would be had nobody moved.
    *scalars("i4", "tiles", "width", "height", "players", "me", "home", "rules"),
    *scalars("i4", "turn", "ticks", "bonuses"),  # Growth since the view before.
    ("last_target", "i4"),  # Where our last move went.
    ("near", "u2", (ROOM, 4)),  # Up, down, left, right.
    *planes("u1", "ground", "side", "visible", "was_visible", "exposed"),
    *planes("i1", "owner", "was_owner"),
    *planes("i4", "army", "was_army", "seen_at", "claimed_at", "emerged"),
    *planes("i4", "moved_at"),  # When an enemy's army last came onto the tile.
    ("stats", PLAYER_STATS, MAX_PLAYERS),
    ("profile", PROFILE, MAX_PLAYERS),
    ("casualties", "i4"),  # Ours, to other players, since the view before.
    ("fog_stack", FOG_STACK),
    # Beliefs, about the one enemy who matters most for now.
    *scalars("i4", "rival", "aim"),  # `aim` is their general, or the best guess at it.
    *planes("f4", "chance", "enemy_chance"),  # That it holds their general; is theirs.
    *scalars("f4", "hidden_stack", "garrison", "winning"),
    ("loose", "f4"),  # The movable army on an ordinary tile of theirs in fog.
    *planes("f4", "force"),  # The army to expect on each tile.
    *planes("f4", "gain"),  # What a stack of ours gains by passing through.
    *planes("i4", "walk_cost"),  # Low on our own land, and lowest where there is army to pick up.
    *planes("i2", "home_steps", "aim_steps"),
    # The results of searches.
    ("opening", OPENING),
    ("tree", tree(ROOM)),
    ("gather", GATHER),
    ("threat", THREAT),
    ("attack", THREAT, 2),
    ("rescue", "f4", HORIZON + 1),  # By moves: what they could bring to their general,
    ("around", "f4", HORIZON + 1),  # and all that lies so near it.
    ("fog_gap", "i4"),  # From their general to the nearest fog.
    # Scratch.
    *planes("i2", "queue", "steps"),
    *planes("i4", "tile_cost"),
    *planes("f4", "scratch"),
)


def extended(*fields: tuple[Any, ...]) -> np.dtype[np.void]:
    """The kit's record with more fields, each as NumPy takes it: a name, a type, maybe a shape."""
    return record(*_FIELDS, *fields)


STATE = extended()
share_record(STATE, __package__)
