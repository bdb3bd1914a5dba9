"""Random maps with the statistics of the game's own generator."""

import math
from collections.abc import Iterable, Sequence
from random import Random

from sparring.core.errors import UsageError
from sparring.games.generals.maps.grid import Grid
from sparring.games.generals.scenario import Modifier, Scenario

_SIZES, _ATTEMPTS = 100, 100
_LEAST_ROOM = 6  # Tiles for each player.
_ALLIES_APART, _ALLIES_WITHIN = 4, 11
_CITY_WITHIN, _CITY_PROMISED_UP_TO = 6, 8
_ELBOW_ROOM_STEPS, _FAIR_RATIO = 14, 0.6


def draw(
    seed: int,
    players: int,
    *,
    teams: Sequence[int] | None,
    width: int | None,
    height: int | None,
    swamps: float,
    deserts: float,
    modifiers: Iterable[int],
    city_rate: float,
    mountain_rate: float,
) -> Scenario:
    uniform, modifiers = Random(seed).random, sorted(map(int, set(modifiers)))
    base = 16 + min(8, players) + max(0, players - 6) / 2
    sides = range(players) if teams is None else teams
    for _ in range(_SIZES):  # A crowd seldom fits the smallest sizes.
        columns, rows = (round(base + uniform() ** 2 * (4 + players / 2)) for _ in range(2))
        grid = Grid(width or columns, height or rows, Modifier.TORUS in modifiers, uniform)
        scale = min(1, (grid.width + grid.height) / (2 * base))
        usual = (5 + players * (2 + uniform())) * grid.area / (columns * rows)
        city_states = Modifier.CITY_STATE in modifiers
        if drawn := _lay_out(grid, sides, scale, usual, (city_rate, mountain_rate), city_states):
            break
    else:
        raise UsageError(
            f"A {grid.width}×{grid.height} map has no room for {players} players. Make it larger."
        )
    generals, cities, gifts, mountains = drawn
    taken = [*generals, *cities, *gifts, *mountains]
    swamp_tiles = grid.distinct(round(swamps * grid.area), avoiding=taken)
    desert_tiles = grid.distinct(round(deserts * grid.area), avoiding=taken + swamp_tiles)
    return Scenario(
        width=grid.width,
        height=grid.height,
        generals=generals,
        mountains=mountains,
        cities=cities + gifts,
        city_armies=[round(40 + 10 * uniform()) for _ in cities] + [-1] * len(gifts),
        teams=None if teams is None else list(teams),
        swamps=swamp_tiles or (),
        deserts=desert_tiles or (),
        modifiers=modifiers or (),
    )


def _lay_out(
    grid: Grid,
    sides: Sequence[int],
    scale: float,
    usual_cities: float,
    rates: tuple[float, float],
    city_states: bool,
) -> tuple[list[int], list[int], list[int], list[int]] | None:
    """Generals, cities, the cities that City-State gives them, and mountains."""
    if grid.area < _LEAST_ROOM * len(sides):
        return None
    city_rate, mountain_rate = rates
    city_count = math.ceil(usual_cities * city_rate)
    mountain_draws = round(grid.area * (0.2 + 0.08 * grid.uniform()) * mountain_rate)
    promised = len(sides) <= _CITY_PROMISED_UP_TO and city_rate >= 1
    for _ in range(_ATTEMPTS):
        if not (generals := _place_generals(grid, sides, scale)):
            continue
        cities = grid.distinct(city_count, avoiding=generals)
        if promised and not _each_has_a_city(grid, generals, cities):
            continue
        gifts = _city_states(grid, generals, cities) if city_states else []
        mountains = sorted(grid.scatter(mountain_draws, avoiding={*generals, *cities, *gifts}))
        if _playable(grid, generals, mountains + cities):
            return generals, cities, gifts, mountains
    return None


def _place_generals(grid: Grid, sides: Sequence[int], scale: float) -> list[int] | None:
    enemies_beyond = scale * max(9, 9 * (1.8 - 0.1 * len(set(sides))))
    if grid.torus:  # Its farthest tiles are only half as far apart.
        enemies_beyond = min(enemies_beyond, 0.8 * (grid.width // 2 + grid.height // 2))
    # Two generals are drawn together, so that all pairs are equally likely. A crowd would never fit
    # that way, and is placed one by one.
    tries = 1 if len(sides) == 2 else 100
    generals: list[int] = []

    def fits(tile: int, side: int) -> bool:
        allies = []
        for general, theirs in zip(generals, sides, strict=False):
            if theirs == side:
                allies.append(grid.distance(tile, general))
            elif grid.distance(tile, general) <= enemies_beyond:
                return False
        return not allies or scale * _ALLIES_APART <= min(allies) <= _ALLIES_WITHIN

    for side in sides:
        for _ in range(tries):
            if fits(tile := grid.draw(), side):
                generals.append(tile)
                break
        else:
            return None
    return generals


def _each_has_a_city(grid: Grid, generals: list[int], cities: list[int]) -> bool:
    return all(
        any(grid.distance(general, city) <= _CITY_WITHIN for city in cities) for general in generals
    )


def _city_states(grid: Grid, generals: list[int], cities: list[int]) -> list[int]:
    """A free tile next to each general."""
    gifts: list[int] = []
    for general in generals:
        around = (general + step for step in (-grid.width, grid.width, -1, 1))
        free = [
            tile
            for tile in around
            if 0 <= tile < grid.area
            and grid.distance(general, tile) == 1
            and tile not in (*generals, *cities, *gifts)
        ]
        if free:
            gifts.append(free[int(grid.uniform() * len(free))])
    return gifts


def _playable(grid: Grid, generals: list[int], blocked: list[int]) -> bool:
    """Whether the generals can walk to each other and, in a duel, have similar room to grow."""
    ground, homes = grid.all_but(blocked), grid.bits(generals)
    first = grid.spread(grid.bits(generals[:1]), ground, _ELBOW_ROOM_STEPS)
    if len(generals) == 2:
        second = grid.spread(grid.bits(generals[1:]), ground, _ELBOW_ROOM_STEPS)
        less, more = sorted((first.bit_count(), second.bit_count()))
        if less < _FAIR_RATIO * more:
            return False
    return grid.spread(first, ground, grid.area) & homes == homes
