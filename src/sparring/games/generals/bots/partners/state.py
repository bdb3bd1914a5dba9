"""What a partner adds to the kit's record, and the small questions that every skill asks."""

from typing import TypeAlias

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.engine.layout import NOWHERE
from sparring.games.generals.kit import paths
from sparring.games.generals.kit.state import (
    CITY,
    FREE,
    MINE,
    WALL,
    State,
    extended,
    planes,
    scalars,
)

Step: TypeAlias = int
"""A packed move. 0 means that a skill has nothing to offer, so skills chain with `or`."""

HUNT, RAID, HOLD = -2, -3, -4
"""Objectives that are no fixed tile: their general, wherever it seems; their land; and none."""
UNLIMITED = 1 << 20
MAX_PLAN = 256
_STEP_COST = 50  # A route goes one step out of its way to save 5 army.

STATE = extended(
    *scalars("f8", "guard", "opening_spread", "enemy_land", "scouting"),  # Set by the style.
    *scalars("i8", "alarm", "chase"),
    ("reserve", "i8"),  # What must stay on our general.
    *scalars("i8", "movable", "rival_movable"),  # Army: all but one a tile.
    ("quiet", "f8"),  # The share of their recent moves that took no land.
    *scalars("i8", "rival_land", "found"),  # `found`: whether `aim` is more than a guess.
    *scalars("i8", "objective", "launched"),  # Of the latest campaign: a tile or a constant; when.
    ("main_stack", "i8"),  # The stack on campaign.
    ("root", "i8"),  # Where the draft comes together.
    *scalars("i8", "drafted", "planned"),  # The lengths of `draft` and `plan`.
    *[(name, "i4", (MAX_PLAN, 2)) for name in ("draft", "plan")],  # The last is played first.
    *planes("f4", "prize"),  # What each tile is worth to take.
)
INITIAL_VALUES = {"main_stack": NOWHERE}


@inlined
def garrisoned(state: State, tile: int) -> bool:
    """Whether this is a neutral city that would cost something."""
    return bool(state.side[tile] == FREE and state.ground[tile] == CITY and state.army[tile] > 1)


@inlined
def spare(state: State, tile: int) -> int:
    """How many may leave one of our tiles. The general sends all, half or none."""
    army: int = state.army[tile]
    if tile != state.home or state.reserve <= 1:
        return max(army - 1, 0)
    return army // 2 if army - army // 2 >= state.reserve else 0


@inlined
def keep_home(state: State, reserve: int) -> None:
    state.reserve = reserve
    state.gain[state.home] = spare(state, state.home)


@kernel
def route(state: State, root: int, reach: int) -> None:
    """A short, rich way to `root` from each of our stacks: see `paths.find_paths`."""
    paths.price_steps(state, state.gain, _STEP_COST)
    paths.find_paths(state, root, state.tile_cost, reach)


@inlined
def send(state: State, source: int, target: int) -> Step:
    """The move, unless it is illegal, breaks into the reserve, or only dents a neutral city."""
    if source == NOWHERE or state.side[source] != MINE or state.side[target] == WALL:
        return 0
    sent = spare(state, source)
    if sent == 0 or (garrisoned(state, target) and sent <= state.army[target]):
        return 0
    return source << 16 | target << 1 | int(sent < state.army[source] - 1)


@inlined
def unpack(step: Step) -> tuple[int, int, bool]:
    return step >> 16, step >> 1 & 0x7FFF, bool(step & 1)
