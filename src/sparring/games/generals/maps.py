"""Random maps with the statistics of the game's own generator.

Sets of tiles are the bits of an integer here, which makes flood fills quick without Numba.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from random import Random

from sparring.core.errors import UsageError
from sparring.games.generals.scenario import MAX_PLAYERS, MAX_SIDE, Modifier, Scenario

MIN_SIDE = 5
MAX_WASTELAND = 0.4
"""The largest share of a map that swamps may cover, and likewise deserts."""

_SIZES, _ATTEMPTS = 100, 100
_LEAST_ROOM = 6  # Tiles for each player.
_ALLIES_APART, _ALLIES_WITHIN = 4, 11
_CITY_WITHIN, _CITY_PROMISED_UP_TO = 6, 8
_ELBOW_ROOM_STEPS, _FAIR_RATIO = 14, 0.6


def generate(
    seed: int,
    players: int = 2,
    *,
    teams: Sequence[int] | None = None,
    width: int | None = None,
    height: int | None = None,
    swamps: float = 0,
    deserts: float = 0,
    modifiers: Iterable[int] = (),
    city_rate: float = 1,
    mountain_rate: float = 1,
) -> Scenario:
    """Draw a map. `swamps` and `deserts` are shares of its tiles.

    A side that is not given is drawn as on the ladder. Given sides keep the usual density of
    cities, and small ones bring the generals closer together. The rates multiply the usual
    numbers of cities and mountains, by up to 2.
    """
    _check(players, teams, (width, height), (swamps, deserts))
    if not (0 <= city_rate <= 2 and 0 <= mountain_rate <= 2):
        raise UsageError("The rates of cities and mountains must be 0 to 2.")
    uniform, modifiers = Random(seed).random, sorted(map(int, set(modifiers)))
    base = 16 + min(8, players) + max(0, players - 6) / 2
    sides = range(players) if teams is None else teams
    for _ in range(_SIZES):  # A crowd seldom fits the smallest sizes.
        columns, rows = (round(base + uniform() ** 2 * (4 + players / 2)) for _ in range(2))
        grid = _Grid(width or columns, height or rows, Modifier.TORUS in modifiers, uniform)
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


def _check(
    players: int, teams: Sequence[int] | None, sides: Iterable[int | None], shares: Iterable[float]
) -> None:
    if not 2 <= players <= MAX_PLAYERS:
        raise UsageError(f"A game has 2 to {MAX_PLAYERS} players, not {players}.")
    if teams is not None and len(teams) != players:
        raise UsageError(f"There are {len(teams)} team numbers for {players} players.")
    for side in sides:
        if side is not None and not MIN_SIDE <= side <= MAX_SIDE:
            raise UsageError(f"A side must be {MIN_SIDE} to {MAX_SIDE} tiles, not {side}.")
    for share in shares:
        if not 0 <= share <= MAX_WASTELAND:
            raise UsageError(f"Swamps or deserts cover 0 to {MAX_WASTELAND} of a map, not {share}.")


@dataclass(slots=True)
class _Grid:
    width: int
    height: int
    torus: bool
    uniform: Callable[[], float]
    """The one method of `Random` whose sequence Python promises to keep."""

    @property
    def area(self) -> int:
        return self.width * self.height

    def draw(self) -> int:
        return int(self.uniform() * self.width * self.height)

    def scatter(self, draws: int, avoiding: set[int]) -> set[int]:
        """Drawn with repeats. Extra draws make up for those that hit a tile to avoid."""
        uniform, area = self.uniform, self.area
        draws += draws * len(avoiding) // area
        return {int(uniform() * area) for _ in range(draws)} - avoiding

    def distinct(self, count: int, avoiding: Iterable[int]) -> list[int]:
        """`count` different tiles, or as many as there is room for."""
        tiles = dict.fromkeys(avoiding)
        avoided = len(tiles)
        while len(tiles) < min(avoided + count, self.area):
            tiles[self.draw()] = None
        return list(islice(tiles, avoided, None))

    def distance(self, one: int, other: int) -> int:
        down = abs(one // self.width - other // self.width)
        across = abs(one % self.width - other % self.width)
        if self.torus:
            return min(down, self.height - down) + min(across, self.width - across)
        return down + across

    def bits(self, tiles: Iterable[int]) -> int:
        """A blank bit ends each row, so that a shift by one cannot cross the edge."""
        width = self.width
        return sum([1 << tile + tile // width for tile in tiles])

    def all_but(self, tiles: Iterable[int]) -> int:
        row, stride = (1 << self.width) - 1, self.width + 1
        return sum([row << stride * number for number in range(self.height)]) - self.bits(tiles)

    def spread(self, reached: int, ground: int, steps: int) -> int:
        """The bits of `ground` within a walk of `steps` from those of `reached`."""
        stride = self.width + 1
        for _ in range(steps):
            wider = reached | reached << 1 | reached >> 1 | reached << stride | reached >> stride
            if (wider := wider & ground) == reached:
                break
            reached = wider
        return reached


def _lay_out(
    grid: _Grid,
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


def _place_generals(grid: _Grid, sides: Sequence[int], scale: float) -> list[int] | None:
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


def _each_has_a_city(grid: _Grid, generals: list[int], cities: list[int]) -> bool:
    return all(
        any(grid.distance(general, city) <= _CITY_WITHIN for city in cities) for general in generals
    )


def _city_states(grid: _Grid, generals: list[int], cities: list[int]) -> list[int]:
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


def _playable(grid: _Grid, generals: list[int], blocked: list[int]) -> bool:
    """Whether the generals can walk to each other and, in a duel, have similar room to grow."""
    ground, homes = grid.all_but(blocked), grid.bits(generals)
    first = grid.spread(grid.bits(generals[:1]), ground, _ELBOW_ROOM_STEPS)
    if len(generals) == 2:
        second = grid.spread(grid.bits(generals[1:]), ground, _ELBOW_ROOM_STEPS)
        less, more = sorted((first.bit_count(), second.bit_count()))
        if less < _FAIR_RATIO * more:
            return False
    return grid.spread(first, ground, grid.area) & homes == homes
