"""The Elo difference between two bots, by Rao's score test.

One statistic says how far the results lie from any supposed mean score. The interval holds the
scores that it does not reject, and the likelihood of superiority is its tail at a score of ½, so
the two always agree. With only wins and losses, this is Wilson's interval.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

from sparring.arena.ratings.estimates import ELO_PER_LOGIT, Estimate, Z
from sparring.arena.ratings.multinomial import games_per_result, moments, with_mean

_UNSEEN = 1e-6
"""The count of a result that has not happened, which must stay possible."""


@dataclass(frozen=True, slots=True)
class Difference:
    elo: Estimate
    """Logistic: a lead of 400 means ten points to one."""
    normalized_elo: Estimate
    """The lead measured in the spread of the results, so that draws do not dilute it."""
    superiority: float
    """The likelihood that the first bot is the stronger."""


def elo(score: float) -> float:
    return ELO_PER_LOGIT * math.log(score / (1 - score))


def expected_score(elo: float) -> float:
    return 1 / (1 + math.exp(-elo / ELO_PER_LOGIT))


def difference(counts: Sequence[int], distinct: int | None = None) -> Difference:
    """Finite for any counts, as in `ratings.multinomial`, that are not all zero.

    Where results repeat each other, all of them set the proportions, but they weigh only as much
    as the `distinct` ones. A clean sweep is rated as if a quarter of a point had been dropped.
    """
    results = distinct or sum(counts)
    weights = [count * results / sum(counts) for count in counts]
    rated = list(weights)
    for end, beside in (0, 1), (-1, -2):
        if counts[end] == sum(counts):
            rated[end], rated[beside] = results - 0.5, 0.5
    mean, variance = moments(rated)
    low = _bound(weights if counts[0] < sum(counts) else rated, 0)
    high = _bound(weights if counts[-1] < sum(counts) else rated, 1)
    if max(counts) == sum(counts):  # With no spread to go by, add half a result at each extreme.
        _, variance = moments([weights[0] + 0.5, *weights[1:-1], weights[-1] + 0.5])
    spread = math.sqrt(variance * games_per_result(counts))
    return Difference(
        Estimate(elo(mean), elo(low), elo(high)),
        Estimate(*(2 * ELO_PER_LOGIT * (score - 0.5) / spread for score in (mean, low, high))),
        NormalDist().cdf(_z(weights, 0.5)),
    )


def _z(weights: Sequence[float], score: float) -> float:
    """By how many standard errors the mean exceeds `score`, if that is the true mean."""
    _, variance = moments(with_mean([weight or _UNSEEN for weight in weights], score))
    return (moments(weights)[0] - score) / math.sqrt(variance / sum(weights))


def _bound(weights: Sequence[float], outside: float) -> float:
    """The end of the interval of the score that lies towards `outside`, by bisection."""
    inside, _ = moments(weights)
    for _ in range(40):
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if abs(_z(weights, middle)) < Z else (inside, middle)
    return inside
