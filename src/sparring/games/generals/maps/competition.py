"""Random maps with the distribution of the generals.bot competition's. They hold only mountains.

A distance here is a walk around the mountains.
"""

import functools
import math
from collections.abc import Callable
from random import Random
from typing import NamedTuple

from sparring.games.generals.maps.grid import Grid
from sparring.games.generals.scenario import Scenario

SIDES = range(18, 22)
_HOLES = range(9, 12)
"""How many mountains are cleared again. The first general lies near one of those holes."""
_NEAR_A_HOLE, _CANDIDATES = 6, 8
_FAR, _ROOM_STEPS, _FAIR_GAP = 17, 7, 5


class _Candidate(NamedTuple):
    score: int
    tile: int
    partners: list[int]
    """Where the other general may be."""


def draw(seed: int, width: int | None, height: int | None) -> Scenario:
    uniform = Random(seed).random

    def choice(among: range | list[int]) -> int:
        return among[int(uniform() * len(among))]

    rows, columns = choice(SIDES), choice(SIDES)
    grid = Grid(width or columns, height or rows, False, uniform)
    while True:  # Only if every candidate is walled in does it go round again.
        count = choice(range(math.floor(0.24 * grid.area), math.floor(0.26 * grid.area) + 1))
        drawn, cleared = grid.distinct(min(count, grid.area // 4), avoiding=()), choice(_HOLES)
        holes, mountains = drawn[:cleared], drawn[cleared:]
        ground = grid.all_but(mountains)
        near = set(grid.tiles(grid.spread(grid.bits(holes), ground, _NEAR_A_HOLE)))
        tiles = grid.distinct(_CANDIDATES, avoiding=set(range(grid.area)) - near)
        tiles += grid.distinct(_CANDIDATES - len(tiles), avoiding=mountains + tiles)
        room = functools.cache(functools.partial(_room, grid, ground))
        candidates = [_weigh(grid, ground, room, tile, at) for at, tile in enumerate(tiles)]
        best = max(candidates, key=lambda candidate: candidate.score)
        if best.partners != [best.tile]:
            break
    generals = [best.tile, choice(best.partners)]
    return Scenario(
        width=grid.width,
        height=grid.height,
        generals=generals if uniform() < 0.5 else generals[::-1],
        mountains=sorted(mountains),
        rules="competition",
    )


def _room(grid: Grid, ground: int, tile: int) -> int:
    """How many other tiles are within `_ROOM_STEPS`. Only the rows in reach are looked at."""
    top, stride = max(0, tile // grid.width - _ROOM_STEPS), grid.width + 1
    rows = ground >> top * stride & (1 << (2 * _ROOM_STEPS + 1) * stride) - 1
    return grid.spread(grid.bits([tile - top * grid.width]), rows, _ROOM_STEPS).bit_count() - 1


def _weigh(grid: Grid, ground: int, room: Callable[[int], int], tile: int, at: int) -> _Candidate:
    """Best is a tile with a far partner of the same room, and then one with the longest walk."""
    within = [grid.bits([tile])]  # By distance.
    while (wider := grid.spread(within[-1], ground, 1)) != within[-1]:
        within.append(wider)
    span, own = len(within) - 1, room(tile)
    far = grid.tiles(within[-1] ^ within[_FAR - 1]) if span >= _FAR else []
    gaps = {other: abs(room(other) - own) for other in far}
    least = min(gaps.values(), default=grid.area)
    rank = 0 if not far else 3 if least <= _FAIR_GAP else 1
    partners = [other for other in far if gaps[other] <= max(least, _FAIR_GAP)]
    farthest = within[-1] ^ within[-2] if span else within[0]
    return _Candidate(
        100_000 * rank - 100 * least + span - at, tile, partners or grid.tiles(farthest)
    )
