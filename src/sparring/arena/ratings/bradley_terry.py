"""Ratings for many bots: a Bradley-Terry fit.

A game counts as a result between every two of its sides, by their placings. Those results are not
independent: they share a game, and the games of a round share a map. Nor does the model know of
draws. So the profile-likelihood intervals are scaled by how much whole rounds really varied (a
sandwich estimate), leaning on the model's own variance where few results have been close.

All the rounds of a group set its scores, but they weigh only as much as its distinct rounds.
"""

import functools
import itertools
from collections.abc import Collection, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from sparring.arena.ratings.estimates import ELO_PER_LOGIT, Estimate, Z

Floats: TypeAlias = NDArray[np.float64]

PRIOR_ELO = 1000
"""The standard deviation of the prior. It keeps the rating of an unbeaten bot finite."""
_MODEL_ROUNDS = 4
"""The model's variance weighs as much as this many even rounds."""


class _Rounds:
    """The moments of all the rounds that one group played with the same number of games."""

    def __init__(self, group: Sequence[int], games: int) -> None:
        self.group = list(group)
        self.pairs = pairs = list(itertools.combinations(group, 2))
        self.games, self.sides = games, len(group)
        self.count = self.distinct = 0
        self.design = _design(len(group))
        self.sums = np.zeros(len(pairs))
        self.products = np.zeros((len(pairs), len(pairs)))

    def variance(self, logits: Floats) -> Floats:
        """Of these rounds' share of the gradient, among the bots of the group."""
        p = _chances(self.design @ logits[self.group])
        scatter = self.products - np.outer(self.sums, self.sums) / self.count
        seen = scatter / self.count * self.distinct**2 / max(1, self.distinct - 1)
        # Among equals, ranks vary (sides + 1) / 3 times as much as independent results would.
        model = np.diag(self.distinct * self.games * p * (1 - p) * (self.sides + 1) / 3)
        evidence = max(0, self.distinct - 1) * float(np.mean(4 * p * (1 - p)))
        trust = evidence / (evidence + _MODEL_ROUNDS)
        return np.asarray(self.design.T @ (trust * seen + (1 - trust) * model) @ self.design)


class _Posterior:
    """The log-likelihood plus the prior, as a function of the ratings in logits."""

    def __init__(self, rounds: Collection[_Rounds], bots: int) -> None:
        self.prior = np.eye(bots) * (ELO_PER_LOGIT / PRIOR_ELO) ** 2
        pairs = np.array([pair for each in rounds for pair in each.pairs], int).reshape(-1, 2)
        self.bots, (self.first, self.second) = bots, pairs.T
        counts = [(each.distinct, each.count, each.games) for each in rounds for _ in each.pairs]
        distinct, count, games = np.array(counts).reshape(-1, 3).T
        self.points = np.concatenate([[], *(each.sums for each in rounds)]) * distinct / count
        self.games = distinct * games

    def leads(self, logits: Floats) -> Floats:
        return np.asarray(logits[self.first] - logits[self.second])

    def value(self, logits: Floats) -> float:
        leads = self.leads(logits)
        likelihood = self.points @ leads - self.games @ np.logaddexp(0, leads)
        return float(likelihood - logits @ self.prior @ logits / 2)

    def gradient(self, logits: Floats) -> Floats:
        residuals = self.points - self.games * _chances(self.leads(logits))
        won, lost = (np.bincount(side, residuals, self.bots) for side in (self.first, self.second))
        return np.asarray(won - lost - self.prior @ logits)

    def information(self, logits: Floats) -> Floats:
        p, size = _chances(self.leads(logits)), self.bots
        weights = np.bincount(self.first * size + self.second, self.games * p * (1 - p), size**2)
        both = weights.reshape(size, size) + weights.reshape(size, size).T
        return np.asarray(np.diag(both.sum(1)) - both + self.prior)

    def maximize(self, logits: Floats, fixed: Floats | None = None) -> Floats:
        """Climb from `logits` by damped Newton steps, leaving the contrast `fixed` as it is."""
        for _ in range(200):
            sides = [self.gradient(logits), *([] if fixed is None else [fixed])]
            step, *direction = np.linalg.solve(self.information(logits), np.transpose(sides)).T
            if fixed is not None:
                step -= direction[0] * (fixed @ step) / (fixed @ direction[0])
            logits = logits + step / max(1, np.abs(step).max())
            if np.abs(step).max() < 1e-6:
                break
        return logits

    def profile_bound(self, best: Floats, contrast: Floats, stride: Floats, drop: float) -> float:
        """The contrast at which its profile has fallen by `drop`, about `stride` from `best`."""
        floor, logits = self.value(best) - drop, best + stride
        for _ in range(50):
            logits = self.maximize(logits, contrast)
            shift = (floor - self.value(logits)) / (self.gradient(logits) @ stride)
            logits = logits + shift * stride
            if abs(shift) < 1e-4:
                break
        return float(contrast @ logits)


class BradleyTerry:
    """Takes rounds one at a time, in constant memory."""

    def __init__(self, bots: int) -> None:
        self._bots = bots
        self._rounds: dict[tuple[tuple[int, ...], int], _Rounds] = {}

    def add(
        self, group: tuple[int, ...], placings: Sequence[Sequence[int]], distinct: bool = True
    ) -> None:
        """One round: for each of its games, the place of each bot of `group`. 1 is best."""
        key = group, len(placings)
        if key not in self._rounds:
            self._rounds[key] = _Rounds(group, len(placings))
        points = np.array(
            [
                sum(points_by_place(places[a], places[b]) for places in placings)
                for a, b in itertools.combinations(range(len(group)), 2)
            ]
        )
        rounds = self._rounds[key]
        rounds.count += 1
        rounds.distinct += distinct
        rounds.sums += points
        rounds.products += points[:, None] * points

    def posterior(self) -> tuple[Floats, Floats]:
        """The likeliest ratings in logits, and their covariance if the model is right."""
        posterior = _Posterior(self._rounds.values(), self._bots)
        best = posterior.maximize(np.zeros(self._bots))
        return best, np.asarray(np.linalg.inv(posterior.information(best)), float)

    def ratings(
        self,
        anchor: int | Sequence[int] | None = None,
        among: Sequence[int] | None = None,
        *,
        quick: bool = False,
    ) -> list[Estimate]:
        """Of all bots or those `among`: Elo relative to the `anchor`, or else to their average.

        Several anchors stand for their average. `quick` intervals are Wald's, so symmetric.
        """
        rounds, identity = self._rounds.values(), np.eye(self._bots)
        rated = identity if among is None else identity[list(among)]
        if not rounds:
            return [Estimate.around(0, Z * PRIOR_ELO)] * len(rated)
        posterior = _Posterior(rounds, self._bots)
        best = posterior.maximize(np.zeros(self._bots))
        inverse = np.linalg.inv(posterior.information(best))
        variance = posterior.prior.copy()
        for each in rounds:
            variance[np.ix_(each.group, each.group)] += each.variance(best)

        def rate(contrast: Floats) -> Estimate:
            if not contrast.any():
                return Estimate(0.0, 0.0, 0.0)
            direction = inverse @ contrast
            modelled, seen = float(contrast @ direction), float(direction @ variance @ direction)
            if quick:
                return Estimate.around(float(contrast @ best), Z * seen**0.5).times(ELO_PER_LOGIT)
            stride, drop = direction / modelled * Z * np.sqrt(seen), Z**2 / 2 * seen / modelled
            ends = (posterior.profile_bound(best, contrast, way * stride, drop) for way in (-1, 1))
            return Estimate(*(ELO_PER_LOGIT * x for x in (float(contrast @ best), *ends)))

        zero = rated if anchor is None else identity[np.atleast_1d(anchor)]
        return list(map(rate, rated - zero.mean(0)))


@functools.cache
def _design(sides: int) -> Floats:
    """A row for each pair of sides: +1 for its first and -1 for its second."""
    first, second = np.triu_indices(sides, 1)
    return np.asarray(np.eye(sides)[first] - np.eye(sides)[second])


def _chances(leads: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(leads / 2))


def points_by_place(place: int, other: int) -> float:
    return 1.0 if place < other else 0.5 if place == other else 0.0
