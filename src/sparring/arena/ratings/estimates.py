"""A number with its 95% interval, and the plainest such number: a mean."""

import math
from dataclasses import dataclass
from statistics import NormalDist

Z = NormalDist().inv_cdf(0.975)
ELO_PER_LOGIT = 400 / math.log(10)


@dataclass(frozen=True, slots=True)
class Estimate:
    value: float
    low: float
    high: float

    @staticmethod
    def around(value: float, margin: float) -> "Estimate":
        return Estimate(value, value - margin, value + margin)

    def times(self, factor: float) -> "Estimate":
        return Estimate(factor * self.value, *sorted((factor * self.low, factor * self.high)))


@dataclass(slots=True)
class Mean:
    """The running figures of a series, by Welford's method."""

    count: int = 0
    total: float = 0.0
    least: float = math.inf
    most: float = -math.inf
    _mean: float = 0.0
    _squares: float = 0.0

    def add(self, value: float) -> None:
        self.count += 1
        self.total += value
        if value < self.least:
            self.least = value
        if value > self.most:
            self.most = value
        change = value - self._mean
        self._mean += change / self.count
        self._squares += change * (value - self._mean)

    @property
    def variance(self) -> float:
        return self._squares / self.count


class Sample:
    """Values of which some may come from repeats of earlier games."""

    def __init__(self) -> None:
        self._all, self._distinct = Mean(), Mean()

    def add(self, value: float, distinct: bool = True) -> None:
        self._all.add(value)
        if distinct:
            self._distinct.add(value)

    def point(self) -> Estimate:
        """The mean of all, with no interval."""
        return Estimate.around(self._all.total / self._all.count, 0)

    def estimate(self) -> Estimate | None:
        """The mean of all, with Student's interval for the distinct ones. None until two are."""
        if (freedom := self._distinct.count - 1) < 1:
            return None
        error = math.sqrt(max(self._all.variance, self._distinct.variance) / freedom)
        return Estimate.around(self._all.total / self._all.count, student(freedom) * error)


def student(freedom: int) -> float:
    """The 97.5% point of Student's t, within 1%. SciPy takes longer to import than a match."""
    if freedom == 1:
        return math.tan(0.475 * math.pi)
    terms = (  # Abramowitz and Stegun, 26.7.5.
        Z,
        (Z**3 + Z) / 4,
        (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96,
        (3 * Z**7 + 19 * Z**5 + 17 * Z**3 - 15 * Z) / 384,
        (79 * Z**9 + 776 * Z**7 + 1482 * Z**5 - 1920 * Z**3 - 945 * Z) / 92160,
    )
    return float(sum(term / freedom**power for power, term in enumerate(terms)))
