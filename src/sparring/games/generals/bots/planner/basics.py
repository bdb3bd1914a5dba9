"""Distances, chances and dice."""

import math

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.bots.planner.mind import FAR, FREE, TOWN, WALL, Mind
from sparring.games.generals.engine.layout import Ints

_TOKEN_GARRISON = 5


@inlined
def passable(mind: Mind, tile: int) -> bool:
    """Nobody walks through a neutral city on the way to somewhere else."""
    side = mind.side[tile]
    if side == FREE and mind.ground[tile] == TOWN:
        return bool(mind.army[tile] <= _TOKEN_GARRISON)
    return bool(side != WALL)


@kernel
def spread(mind: Mind, steps: Ints, fog_only: bool) -> None:
    """Breadth-first search. On entry `steps` is 0 at the sources and FAR elsewhere."""
    queue, end = mind.queue, 0
    for tile in range(mind.tiles):
        if steps[tile] == 0:
            queue[end] = tile
            end += 1
    steps[mind.tiles] = FAR
    front = 0
    while front < end:
        tile = queue[front]
        front += 1
        for direction in range(4):
            near = mind.near[tile, direction]
            if (
                steps[near] == FAR
                and passable(mind, near)
                and not (fog_only and mind.visible[near])
            ):
                steps[near] = steps[tile] + 1
                queue[end] = near
                end += 1


@kernel
def measure(mind: Mind, steps: Ints, source: int, fog_only: bool) -> None:
    """Fill `steps` with each tile's walking distance from `source`."""
    for tile in range(mind.tiles):
        steps[tile] = FAR
    steps[source] = 0
    spread(mind, steps, fog_only)


@inlined
def manhattan(mind: Mind, one: int, other: int) -> int:
    width: int = mind.width
    return abs(one // width - other // width) + abs(one % width - other % width)


@inlined
def likely(edge: float) -> float:
    """Close to the logistic function, and cheaper."""
    edge += 0.08 * edge * abs(edge) * abs(edge)
    return 0.5 + 0.5 * edge / math.sqrt(4.0 + edge * edge)


@inlined
def clamp(value: float, low: float, high: float) -> float:
    return min(high, max(low, value))


@inlined
def roll(mind: Mind) -> float:
    """Uniform in [0, 1), from the bot's own seed."""
    mind.luck = mind.luck * 6364136223846793005 + 1442695040888963407
    return float(mind.luck >> 33 & 0x3FFFFFFF) / 0x40000000
