"""The rectangle that a map is drawn on.

Sets of tiles are the bits of an integer here, which makes flood fills quick without Numba.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice


@dataclass(slots=True)
class Grid:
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

    def tiles(self, bits: int) -> list[int]:
        """Undo `bits`."""
        digits, stride = reversed(f"{bits:b}"), self.width + 1
        return [place - place // stride for place, digit in enumerate(digits) if digit == "1"]
