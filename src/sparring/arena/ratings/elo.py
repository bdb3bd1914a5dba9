"""The Elo difference between two bots.

Counts run from the worst result to the best: three of them for single games (loss, draw, win), or
five for pairs of games (0, ½, 1, 1½ and 2 points). The two games of a pair share a map, so only
pairs are independent of each other.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

from sparring.arena.ratings.estimates import ELO_PER_LOGIT, Estimate, Z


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


def scores_of(counts: Sequence[float]) -> list[float]:
    return [index / (len(counts) - 1) for index in range(len(counts))]


def games_per_result(counts: Sequence[float]) -> int:
    return (len(counts) - 1) // 2


def moments(weights: Sequence[float]) -> tuple[float, float]:
    """The mean and variance of the score."""
    total, scored = sum(weights), list(zip(weights, scores_of(weights), strict=True))
    mean = sum(weight * score for weight, score in scored) / total
    return mean, sum(weight * (score - mean) ** 2 for weight, score in scored) / total


def difference(counts: Sequence[int]) -> Difference:
    """Finite for any counts that are not all zero.

    The interval is taken on the Elo scale after adding half a result at each extreme. That keeps
    its coverage in short and lopsided matches, and fades away in long ones. A clean sweep is rated
    as if a quarter of a point had been dropped.
    """
    results = sum(counts)
    games = results * games_per_result(counts)
    mean, variance = moments(counts)
    padded_mean, padded_variance = moments([counts[0] + 0.5, *counts[1:-1], counts[-1] + 0.5])
    error = math.sqrt(padded_variance / (results + 1))
    margin = Z * ELO_PER_LOGIT * error / (padded_mean * (1 - padded_mean))
    centre = elo(padded_mean)
    value = elo(min(max(mean, 0.25 / games), 1 - 0.25 / games))
    spread = math.sqrt((variance or padded_variance) * games_per_result(counts))
    return Difference(
        Estimate(value, min(value, centre - margin), max(value, centre + margin)),
        Estimate.around(
            2 * ELO_PER_LOGIT * (mean - 0.5) / spread, 2 * ELO_PER_LOGIT * Z / math.sqrt(games)
        ),
        NormalDist().cdf((padded_mean - 0.5) / error),
    )
