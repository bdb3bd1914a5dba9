"""CMA-ES for scores that are mostly luck. A point holds an offset for each parameter, in spans."""

import functools
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from sparring.arena.tuning.parameters import Parameter
from sparring.core.errors import from_extra

Point: TypeAlias = list[float]

_RESTART = 10
"""Generations until the spread is reset. Left alone, luck shrinks it until no signal remains."""


class Search:
    """Its state follows from what it was told, so telling it again brings it back."""

    def __init__(self, dimensions: int, sigma: float, population: int) -> None:
        with from_extra("train", "Tuning"):
            from cmaes import CMA
        self._around = functools.partial(CMA, sigma=sigma, population_size=population)
        self._cma = self._around(np.zeros(dimensions))

    @property
    def mean(self) -> Point:
        return _point(self._cma.mean)

    def ask(self, seed: int) -> list[Point]:
        self._cma.reseed_rng(seed % 2**32)
        return [_point(self._cma.ask()) for _ in range(self._cma.population_size)]

    def tell(self, points: Sequence[Point], scores: Sequence[float]) -> None:
        """Higher is better."""
        self._cma.tell([(np.array(x), -score) for x, score in zip(points, scores, strict=True)])
        if self._cma.generation == _RESTART:
            self._cma = self._around(self._cma.mean)


def average(parameters: Sequence[Parameter], points: Sequence[Point]) -> dict[str, float]:
    """The mean value of each parameter over `points`."""
    return {
        parameter.name: parameter.rounded(sum(map(parameter.at, offsets)) / len(offsets))
        for parameter, offsets in zip(parameters, zip(*points, strict=True), strict=True)
    }


def answer(parameters: Sequence[Parameter], means: Sequence[Point]) -> dict[str, float]:
    """Luck keeps the mean wandering around the best values, so take its later half on average."""
    return average(parameters, means[len(means) // 2 :] or [[0.0] * len(parameters)])


def _point(vector: Sequence[float]) -> Point:
    return [round(float(offset), 4) for offset in vector]
