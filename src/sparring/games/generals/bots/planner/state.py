"""All that the planner knows and works with, as one record that its kernels share.

Planes have room for the largest board; only the pages that a game touches take up memory. The
index `state.tiles` stands for every place off the board, and is always a wall.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sparring.games.generals.bots.planner.options import PlannerOptions
from sparring.games.generals.scenario import MAX_PLAYERS, MAX_SIDE

State: TypeAlias = Any

ROOM = MAX_SIDE * MAX_SIDE + 80  # Not a power of two, so that planes do not fight over the cache.
HORIZON = 47
"""The most moves in a gather or a walk."""
BEAM = 6
MAX_PLANS = 48
FAR = 30_000
NEVER = -1

PLAIN, CITY, DESERT, SWAMP, MOUNTAIN, OBSTACLE = range(6)
"""`ground`: an obstacle, seen only in fog, is a mountain or a city."""
MINE, ALLY, FREE, ENEMY, WALL = range(5)
"""`side`."""
WAIT, OPEN, EXPAND, GATHER, RAID, STRIKE, BUY, SEIZE, INTERCEPT, GUARD, DEFEND = range(11)
"""A plan's `kind`."""


def _record(*fields: tuple[Any, ...]) -> np.dtype[np.void]:
    return np.dtype(list(fields), align=True)


def _planes(kind: str, *names: str) -> list[tuple[str, str, int]]:
    return [(name, kind, ROOM) for name in names]


def _scalars(kind: str, *names: str) -> list[tuple[str, str]]:
    return [(name, kind) for name in names]


PLAYER_STATS = _record(
    *_scalars("i4", "land", "army", "team", "alive"),
    ("general", "i4"),  # NOWHERE until it has been seen.
    *_scalars("i4", "contact_tile", "contact_turn", "contact_land"),  # Our first sight of them.
    ("producers", "i4"),  # Their general and cities, worked out from their growth.
    ("shortfalls", "i4"),  # Readings in a row that showed less growth than that.
    ("action", "i4"),  # What their last move seems to have been: a constant of `army_tracker`.
    *_scalars("i4", "outflow", "entry"),  # The army that it took out of the fog, and to where.
    ("bought_at", "i4"),  # When they last spent a city's worth of army on something neutral.
    *_scalars("i4", "hidden_land", "hidden_army"),  # The army is what could move.
    ("quiet", "i4"),  # Unexplained moves since a large stack of theirs last showed itself.
    ("gathered", "f4"),  # How much of the hidden army has been brought together.
)

FOG_STACK = _record(*_scalars("i4", "tile", "owner", "army", "turn", "closest"))
"""A stack last seen on `tile` at `turn`. By now it may have crept as near as `closest`."""

TREE = _record(
    *_planes("i4", "cost"),
    *_planes("i2", "parent", "depth", "child", "sibling", "node", "skip"),
    *_planes("u1", "queued"),
    *_scalars("i4", "nodes", "roots"),
    ("root", "i2", HORIZON + 1),
    ("table", "f4", (ROOM, HORIZON + 1)),
)

BEST_GATHER = _record(
    *_scalars("i4", "moves", "source", "heaviest"),
    *_scalars("f4", "army", "land", "army_value", "guard"),
    ("tile", "i2", HORIZON + 1),
)
"""What a gather brings to its root and takes on the way, and what it uses up."""

STEP = _record(
    *_scalars("i4", "tile", "before"), *_scalars("f4", "army", "value", "rank"), ("trail", "i8")
)

WALK = _record(
    ("length", "i4"),
    ("tile", "i2", HORIZON + 1),
    ("sight", "f4", HORIZON + 1),  # The value of what each step shows.
    ("find", "f4", HORIZON + 1),  # The chance that this step shows us the enemy general.
    ("beam", STEP, BEAM * (HORIZON + 1)),
)

PLAN = _record(
    *_scalars("i4", "kind", "source", "target", "half", "base", "goal", "moves", "length"),
    *_scalars("f4", "value", "score"),
    *_scalars("f4", "odds", "find"),  # That it takes their general; that it finds it.
    *_scalars("f4", "army", "left", "land", "guard"),  # Sent, left over, won, taken from home.
    ("gathering", "i4"),  # Of its moves,
    ("rate", "f4"),  # and what each adds to the largest stack.
    ("deadline", "i4"),  # After its first move: how soon our general could fall,
    *_scalars("f4", "peril", "danger"),  # the chance of that, and its cost.
    ("route", "i2", 2 * HORIZON + 2),
)

THREAT = _record(
    *_scalars("i4", "tile", "moves", "length"),
    *_scalars("f4", "excess", "peril"),  # What it has to spare, and the chance that it kills.
    ("route", "i2", HORIZON + 1),
    ("slack", "f4"),  # The army that we could lose, and still hold off every attack.
    ("reach", "i4"),  # The length of the longest attack: nothing farther out can help.
)

OPENING = _record(
    ("source", "i2", (3, 50)),  # By half-turn: the best line, a rival to it, and a trial.
    ("target", "i2", (3, 50)),
    ("taken", "i4", ROOM),
    *_scalars("i4", "trial", "land", "searches"),
)

_NUMBERS = [name for name in PlannerOptions.model_fields if name != "file"]
WEIGHTS = _record(*_scalars("f4", *_NUMBERS))

STATE = _record(
    ("weights", WEIGHTS),
    ("rng", "i8"),
    # Memory.
    *_scalars("i4", "tiles", "width", "height", "players", "me", "home", "rules"),
    *_scalars("i4", "turn", "ticks", "bonuses"),  # Growth since the view before.
    ("near", "u2", (ROOM, 4)),  # Up, down, left, right.
    *_planes("u1", "ground", "visible", "was_visible", "exposed"),
    *_planes("i1", "owner", "was_owner"),
    *_planes("i4", "army", "was_army", "seen_at", "claimed_at", "emerged"),
    ("stats", PLAYER_STATS, MAX_PLAYERS),
    ("casualties", "i4"),  # Ours, to other players, since the view before.
    ("fog_stack", FOG_STACK),
    # Beliefs, about the one enemy whom we are playing against for now.
    *_scalars("i4", "rival", "aim"),
    *_planes("f4", "chance", "enemy_chance"),  # That it holds their general; is theirs.
    *_scalars("f4", "hidden_stack", "garrison", "winning"),
    # This half-turn's prices.
    *_planes("u1", "side"),
    *_planes("i2", "home_steps", "aim_steps", "edge_steps"),
    *_planes("f4", "force", "gain", "worth", "army_value", "place_value"),
    *_planes("f4", "guard", "merit", "cover"),
    *_planes("i4", "walk_cost"),
    *_scalars("f4", "win", "loss", "stack_army", "move_price", "loose"),
    *_scalars("f4", "defence", "hidden_threat", "attack_size", "risk_weight", "risk"),
    *_scalars("i4", "warning", "bystanders", "largest", "enemy_stack", "captures"),
    ("opportunity_cost", "f4", 2 * HORIZON + 2),  # By a plan's length in moves.
    ("rescue", "f4", HORIZON + 1),  # By moves: what they could bring to their general,
    ("around", "f4", HORIZON + 1),  # and all that lies so near it.
    ("fog_gap", "i4"),  # From their general to the nearest fog.
    # Planning.
    ("opening", OPENING),
    ("tree", TREE),
    ("gather", BEST_GATHER),
    ("walk", WALK),
    *[(name, THREAT) for name in ("threat", "probe")],
    ("attack", THREAT, 2),
    ("plan", PLAN, MAX_PLANS),
    *_scalars("i4", "plans", "skipped"),
    ("chosen", PLAN),
    # Scratch.
    *_planes("i2", "queue", "steps"),
    *_planes("i4", "tile_cost"),
    *_planes("f4", "scratch"),
)


def new_state(options: PlannerOptions, seed: int) -> NDArray[np.void]:
    """An array of one state that has seen nothing yet."""
    states = np.zeros(1, STATE)
    states["weights"] = tuple(getattr(options, name) for name in _NUMBERS)
    states["rng"] = seed
    return states
