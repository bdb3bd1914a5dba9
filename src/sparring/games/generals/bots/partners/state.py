"""All that a partner remembers, as one record, and the small questions that every skill asks."""

from typing import TypeAlias

import numpy as np

from sparring.core.kernels import inlined
from sparring.games.generals.engine.layout import CITY, NOWHERE, SWAMP, Ints, Record
from sparring.games.generals.engine.turn import CYCLE
from sparring.games.generals.scenario import MAX_PLAYERS, MAX_SIDE

Step: TypeAlias = int
"""A packed move. 0 means that a skill has nothing to offer, so skills chain with `or`."""

WALL, MINE, ALLY, ENEMY, FREE = range(5)
HUNT, RAID, HOLD = -2, -3, -4
"""Aims that are no fixed tile: their general, wherever it seems to be; their land; and none."""
FAR = 1 << 20
MAX_PLAN = 256
_TILES = MAX_SIDE * MAX_SIDE + 1  # The tile after the last is a wall, and lies beyond every edge.
_MODULUS = 2**31 - 1


def _fields(kind: str, names: str, *shape: int) -> list[tuple[str, str, tuple[int, ...]]]:
    return [(name, kind, shape) for name in names.split()]


STATE = np.dtype(
    [
        *_fields("f8", "guard opening_pull enemy_land curiosity"),  # Set by the style.
        *_fields("i8", "alarm chase"),
        *_fields("i8", "rng tiles width turn home"),
        *_fields("i8", "opened"),  # Whether `opening` has been worked out.
        *_fields("i8", "exposed"),  # Whether an enemy has had our general in sight.
        *_fields("i8", "reserve"),  # What must stay on our general.
        *_fields("i8", "land cities force"),  # Force is army that can move: all but one a tile.
        *_fields("i8", "rival rival_land rival_force"),  # The one enemy whom we hunt.
        *_fields("i8", "hidden"),  # The part of the rival's force that is in fog.
        *_fields("f8", "quiet"),  # The share of their recent moves that took no land.
        *_fields("i8", "clues"),  # How many of the rival's tiles we have discovered.
        *_fields("i8", "goal found"),  # The rival's general, and whether that is more than a guess.
        *_fields("i8", "threat threat_force"),  # The most pressing stack; what would reach home.
        *_fields("i8", "fog_stack fog_army fog_since"),  # A threat that we follow through fog.
        *_fields("i8", "aim launched"),  # Of the latest campaign: a tile or a constant; and when.
        *_fields("i8", "main_stack last"),  # The stack on campaign; where our last move went.
        *_fields("i8", "root"),  # Where the draft comes together.
        *_fields("i8", "reached drafted planned"),  # Lengths of `order`, `draft` and `plan`.
        *_fields("i4", "general", MAX_PLAYERS),  # Each player's general, once seen.
        *_fields("i4", "opening", CYCLE, 2),  # Source and target, by half-turn.
        *_fields("i4", "draft plan", MAX_PLAN, 2),  # Source and target; the last is played first.
        *_fields("i4", "near", _TILES, 4),
        *_fields("u1", "side labels visible", _TILES),  # In fog, `side` and `army` are beliefs.
        *_fields("i4", "army", _TILES),
        *_fields("i4", "seen moved_at", _TILES),  # When last in sight; when a stack last came.
        *_fields("i4", "gain", _TILES),  # What a stack of ours gains by passing through.
        *_fields("i4", "depth", _TILES),  # Steps from our general.
        *_fields("f4", "likelihood", _TILES),  # How likely the rival's general is here; 1 at best.
        *_fields("i4", "order steps parent carried mark", _TILES),  # Scratch space of searches.
        *_fields("f4", "prize worth", _TILES),
        *_fields("i4", "queue", 2 * MAX_SIDE * MAX_SIDE),
    ],
    align=True,
)


def new_state(seed: int) -> Ints:
    """An array of one state that has seen nothing yet."""
    states = np.zeros(1, STATE)
    state = states[0]
    state["rng"] = seed % (_MODULUS - 1) + 1
    for field in ("rival", "goal", "main_stack", "last", "threat", "fog_stack", "general"):
        state[field] = NOWHERE
    return states


@inlined
def uniform(state: Record) -> float:
    """Uniform between 0 and 1."""
    state.rng = state.rng * 48271 % _MODULUS
    return float(state.rng / _MODULUS)


@inlined
def garrisoned(state: Record, tile: int) -> bool:
    """Whether this is a neutral city that would cost something."""
    return bool(state.side[tile] == FREE and state.labels[tile] & CITY and state.army[tile] > 1)


@inlined
def spare(state: Record, tile: int) -> int:
    """How many may leave one of our tiles. The general sends all, half or none."""
    army: int = state.army[tile]
    if tile != state.home or state.reserve <= 1:
        return max(army - 1, 0)
    return army // 2 if army - army // 2 >= state.reserve else 0


@inlined
def price(state: Record, tile: int) -> int:
    """What a stack loses by taking a tile that is not ours and moving on."""
    return int(state.army[tile] + 1 + (state.labels[tile] & SWAMP != 0))


@inlined
def send(state: Record, source: int, target: int) -> Step:
    """The move, unless it is illegal, breaks into the reserve, or only dents a neutral city."""
    if state.side[source] != MINE or state.side[target] == WALL or source == target:
        return 0
    sent = spare(state, source)
    if sent == 0 or (garrisoned(state, target) and sent <= state.army[target]):
        return 0
    return source << 16 | target << 1 | int(sent < state.army[source] - 1)


@inlined
def unpack(step: Step) -> tuple[int, int, bool]:
    return step >> 16, step >> 1 & 0x7FFF, bool(step & 1)
