"""Distances, probabilities and random numbers."""

import math

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.bots.planner.state import CITY, FAR, FREE, WALL, State
from sparring.games.generals.engine.layout import Ints
from sparring.games.generals.kit import distances

_TOKEN_GARRISON = 5


@inlined
def passable(state: State, tile: int) -> bool:
    """Nobody walks through a neutral city on the way to somewhere else."""
    side = state.side[tile]
    if side == FREE and state.ground[tile] == CITY:
        return bool(state.army[tile] <= _TOKEN_GARRISON)
    return bool(side != WALL)


@kernel
def spread(state: State, steps: Ints, fog_only: bool) -> None:
    """Fill in walking distances. On entry `steps` is 0 at the sources and FAR elsewhere."""
    steps[state.tiles] = FAR
    for tile in range(state.tiles + 1):
        closed = not passable(state, tile) or (fog_only and state.visible[tile] != 0)
        steps[tile] = distances.BLOCKED if closed and steps[tile] else steps[tile]
    distances.measure(state.near, steps, state.queue, state.tiles + 1, FAR)


@kernel
def measure(state: State, steps: Ints, source: int, fog_only: bool) -> None:
    """Fill `steps` with each tile's walking distance from `source`."""
    for tile in range(state.tiles):
        steps[tile] = FAR
    steps[source] = 0
    spread(state, steps, fog_only)


@inlined
def sigmoid(edge: float) -> float:
    """Close to the logistic function, and cheaper."""
    edge += 0.08 * edge * abs(edge) * abs(edge)
    return 0.5 + 0.5 * edge / math.sqrt(4.0 + edge * edge)


@inlined
def clamp(value: float, low: float, high: float) -> float:
    return min(high, max(low, value))


@inlined
def uniform(state: State) -> float:
    """Uniform in [0, 1), from the bot's own seed."""
    state.rng = state.rng * 6364136223846793005 + 1442695040888963407
    return float(state.rng >> 33 & 0x3FFFFFFF) / 0x40000000
