"""The dodge planner, for any game's shots."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from sparring.core.errors import UsageError
from sparring.core.kernels import kernel
from sparring.games.duel.engine import body
from sparring.games.duel.engine.units import ZERO, Vector
from sparring.games.duel.kit.dodge.grid import (
    MOST_SHOTS,
    SPACING,
    Array,
    Grid,
    Paths,
    lay,
    mark,
    new_grid,
    new_paths,
)
from sparring.games.duel.kit.dodge.search import Workspace, new_workspace, search

_PACE = 0.5
"""A step along one axis is planned at this share of the top speed, which leaves room for steps
along all three, and for gathering speed."""
_EARLY = 0.4
"""A slice begins this share of its length before the head is to be in its cell."""
_MOMENTUM_SECONDS = 0.05
"""A moving head is as good as this many seconds further on."""
_DISTANCE_COST = 1.5
"""What a slice costs for each metre from where the head would like to be."""


@dataclass(frozen=True)
class Threat:
    """A predicted path: `points` at `times`, in seconds from now, joined by straight lines."""

    times: ArrayLike
    points: ArrayLike
    radius: float
    damage: float
    span: Vector = ZERO
    """Makes it a bar, which reaches this far to both sides of the path."""


@dataclass(frozen=True)
class Dodge:
    """The plan that `plan_dodge` found: a path for the head, and the `damage` taken on it."""

    step: float
    path: list[Vector]
    """Where the head is to be now, after `step` seconds, after twice that, and so on."""
    damage: float
    hits: list[int]
    """The threats that it takes, by their places in the list."""


def plan_dodge(
    threats: Sequence[Threat],
    head: Vector,
    *,
    velocity: Vector = ZERO,
    wish: Vector | None = None,
    speed: float = body.BODY_SPEED,
    horizon: float = 2.0,
    podium: float = body.PODIUM_RADIUS,
) -> Dodge:
    """Return the reachable path of least damage for a head, and the body under it.

    Ties go to a path with few steps and near misses that stays near `wish`, by default `head`.
    Units are metres and seconds. y is up, and the origin is on the floor in the middle of a podium
    whose radius is `podium`.
    """
    if not (0.1 <= speed <= 20 and 0 < horizon <= 10 and 0.1 <= podium <= 3):
        raise UsageError("speed must be 0.1 to 20, horizon up to 10, and podium 0.1 to 3.")
    head, velocity = _vector(head, "head"), _vector(velocity, "velocity")
    planner = Planner(speed, horizon, podium)
    paths = new_paths(len(threats), planner.slices)
    for index, threat in enumerate(threats):
        _sample(threat, index, paths, planner.edges)
    return planner.plan(paths, head, velocity, head if wish is None else _vector(wish, "wish"))


class Planner:
    """Keeps its arrays from one plan to the next."""

    def __init__(self, speed: float, horizon: float, podium: float) -> None:
        self.step, self.podium = SPACING / (_PACE * speed), podium
        self.slices = 1 + math.ceil(horizon / self.step)
        self.edges = np.maximum(np.arange(self.slices + 1) - _EARLY, 0) * self.step
        """The seconds from now at which the slices begin and end."""
        self.grid = new_grid(podium, self.slices)
        self._work, self._route = new_workspace(self.grid), np.empty((self.slices, 3))
        self._shots, self.damages = np.zeros(MOST_SHOTS, np.int64), np.zeros(MOST_SHOTS)
        """Both by the bit of the grid's marks."""

    def plan(self, paths: Paths, head: Vector, velocity: Vector, wish: Vector) -> Dodge:
        x, y, z = (at + _MOMENTUM_SECONDS * speed for at, speed in zip(head, velocity, strict=True))
        work = self._work, self._shots, self.damages, self._route
        hits = _plan(self.grid, paths, (x, y, z), wish, self.podium, *work)
        shots = sorted(int(self._shots[bit]) for bit in range(hits.bit_length()) if hits >> bit & 1)
        damage = sum(map(paths.damages.item, shots))
        return Dodge(self.step, [(x, y, z) for x, y, z in self._route.tolist()], damage, shots)


@kernel
def _plan(
    grid: Grid,
    paths: Paths,
    head: Vector,
    wish: Vector,
    podium: float,
    work: Workspace,
    shots: Array,
    damages: Array,
    route: Array,
) -> int:
    start, places = lay(grid, head, podium), grid.places
    count = mark(grid, paths, podium, shots)
    for bit in range(count):
        damages[bit] = paths.damages[shots[bit]]
    for cell in range(len(work.distance_cost)):
        x, y, z = places[0, cell] - wish[0], places[1, cell] - wish[1], places[2, cell] - wish[2]
        work.distance_cost[cell] = _DISTANCE_COST * math.sqrt(x * x + y * y + z * z)
    hits = search(grid, work, start, damages[:count])
    for moment in range(len(route)):
        for axis in range(3):
            route[moment, axis] = math.floor(1e3 * places[axis, work.path[moment]] + 0.5) / 1e3
    return hits


def _vector(value: ArrayLike, name: str) -> Vector:
    try:
        x, y, z = np.asarray(value, float).tolist()
        if all(abs(part) <= 1e6 for part in (x, y, z)):
            return x, y, z
    except (TypeError, ValueError):
        pass
    raise UsageError(f"{name} must be three finite numbers, not {value!r:.60}.")


def _sample(threat: Threat, index: int, paths: Paths, edges: Array) -> None:
    try:
        times, points = np.asarray(threat.times, float), np.asarray(threat.points, float)
        valid: object = times.ndim == 1 and len(times) and points.shape == (len(times), 3)
        valid = valid and (np.diff(times) > 0).all() and abs(np.append(points, times)).max() <= 1e6
    except (TypeError, ValueError):
        valid = False
    if not (valid and 0 <= threat.radius <= 100 and 0 <= threat.damage <= 1e6):
        raise UsageError(
            f"Threat {index} needs rising times, a finite point (x, y, z) for each, "
            "and a radius and a damage of 0 or more."
        )
    for axis in range(3):
        paths.fronts[index, :, axis] = np.interp(edges, times, points[:, axis])
    flying = (edges[1:] >= times[0]) & (edges[:-1] <= times[-1])
    paths.backs[index] = paths.fronts[index]
    paths.radii[index] = np.where(flying, threat.radius, -1)
    paths.spans[index], paths.damages[index] = _vector(threat.span, "span"), threat.damage
