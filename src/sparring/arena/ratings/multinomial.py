"""Distributions over the results of a game, or of a pair of games.

Counts run from the worst result to the best: three of them for single games (loss, draw, win), or
five for pairs of games (0, ½, 1, 1½ and 2 points). The two games of a pair share a map, so only
pairs are independent of each other.
"""

from collections.abc import Sequence


def scores_of(counts: Sequence[float]) -> list[float]:
    return [index / (len(counts) - 1) for index in range(len(counts))]


def games_per_result(counts: Sequence[float]) -> int:
    return (len(counts) - 1) // 2


def moments(weights: Sequence[float]) -> tuple[float, float]:
    """The mean and variance of the score."""
    total, scored = sum(weights), list(zip(weights, scores_of(weights), strict=True))
    mean = sum(weight * score for weight, score in scored) / total
    return mean, sum(weight * (score - mean) ** 2 for weight, score in scored) / total


def with_mean(weights: Sequence[float], mean: float) -> list[float]:
    """The likeliest distribution that has this mean score."""
    return likeliest(weights, [score - mean for score in scores_of(weights)])


def likeliest(weights: Sequence[float], gaps: Sequence[float]) -> list[float]:
    """The likeliest distribution under which `gaps` has mean zero.

    It has the form w / (1 + x·gap). The multiplier x is the root of a falling function between two
    poles, found by Newton's method and kept in its bracket by bisection.
    """
    total = sum(weights)
    terms = [(weight / total, gap) for weight, gap in zip(weights, gaps, strict=True)]
    low, high, x = -1 / max(gaps), -1 / min(gaps), 0.0
    for _ in range(200):
        value = slope = 0.0
        for share, gap in terms:
            ratio = gap / (1 + x * gap)
            value += share * ratio
            slope += share * ratio * ratio
        if abs(value) < 1e-12 or high - low < 1e-14:
            break
        low, high = (x, high) if value > 0 else (low, x)
        step = x + value / slope
        if step == x:
            break
        x = step if low < step < high else (low + high) / 2
    return [share / (1 + x * gap) for share, gap in terms]
