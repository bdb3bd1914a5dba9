"""The sequential probability ratio test, with the exact generalised likelihood ratio.

Under each hypothesis we find the likeliest distribution of results that has the stated Elo, and
compare the two likelihoods. The usual shortcut through the mean and variance can end a test after
a single pair.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from sparring.arena.ratings.elo import expected_score
from sparring.arena.ratings.estimates import ELO_PER_LOGIT
from sparring.arena.ratings.multinomial import (
    games_per_result,
    likeliest,
    moments,
    scores_of,
    with_mean,
)
from sparring.core.errors import UsageError

Model: TypeAlias = Literal["logistic", "normalized"]
Verdict: TypeAlias = Literal["H0", "H1"]

_UNSEEN = 1e-3
"""The count of a result that has not happened yet, which must stay possible."""
_WIDEST = {"logistic": 1000, "normalized": 200}


@dataclass(frozen=True, slots=True)
class Sprt:
    """A sequential probability ratio test, to pass to `match` as `sprt`.

    It decides between H0, that the first bot leads by `elo0`, and H1, that it leads by `elo1`.
    `model` says whether those are `logistic` or `normalized` Elo.
    """

    elo0: float
    elo1: float
    model: Model = "logistic"
    alpha: float = 0.05
    """The chance of accepting H1 when H0 is true."""
    beta: float = 0.05
    """The chance of accepting H0 when H1 is true."""

    def __post_init__(self) -> None:
        if self.model not in _WIDEST:
            raise UsageError(f"The SPRT's model is logistic or normalized, not {self.model!r}.")
        if not -(widest := _WIDEST[self.model]) <= self.elo0 < self.elo1 <= widest:
            raise UsageError(
                f"The SPRT needs ELO0 below ELO1, both within ±{widest}; "
                f"not {self.elo0:g},{self.elo1:g}."
            )
        if not (0 < self.alpha < 0.5 and 0 < self.beta < 0.5):
            raise UsageError("The SPRT's error rates must lie between 0 and 0.5.")

    @property
    def bounds(self) -> tuple[float, float]:
        """The log-likelihood ratios at which the test accepts H0, and H1."""
        return math.log(self.beta / (1 - self.alpha)), math.log((1 - self.beta) / self.alpha)

    def llr(self, counts: Sequence[int], distinct: int | None = None) -> float:
        """The log of the likelihood ratio of H1 to H0, for arguments as in `elo.difference`.

        Repeats only shrink the ratio of all the results, so they never raise an error rate.
        """
        weights = [count or _UNSEEN for count in counts]
        fit = _with_logistic_elo if self.model == "logistic" else _with_normalized_elo
        both = zip(weights, fit(weights, self.elo0), fit(weights, self.elo1), strict=True)
        llr = sum(weight * math.log(under_h1 / under_h0) for weight, under_h0, under_h1 in both)
        return llr if distinct is None else llr * (distinct / sum(counts))

    def verdict(self, llr: float) -> Verdict | None:
        """Return "H0" or "H1" once the ratio `llr` has reached a bound, and None before."""
        lower, upper = self.bounds
        return "H1" if llr >= upper else "H0" if llr <= lower else None


def _with_logistic_elo(weights: Sequence[float], elo: float) -> list[float]:
    return with_mean(weights, expected_score(elo))


def _with_normalized_elo(weights: Sequence[float], elo: float) -> list[float]:
    """The constraint, mean - ½ = t·σ, is not linear: linearise it at the last fit, and repeat."""  # noqa: RUF002
    t = elo * math.sqrt(games_per_result(weights)) / (2 * ELO_PER_LOGIT)
    fit = [1 / len(weights)] * len(weights)
    for _ in range(20):
        mean, variance = moments(fit)
        gaps = [
            score - 0.5 - t * (variance + (score - mean) ** 2) / (2 * math.sqrt(variance))
            for score in scores_of(weights)
        ]
        if not min(gaps) < 0 < max(gaps):
            break
        last, fit = fit, likeliest(weights, gaps)
        if math.dist(last, fit) < 1e-9:
            break
    return fit
