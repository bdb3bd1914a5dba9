"""Ratings for many bots: a Bradley-Terry fit.

A game counts as a result between every two of its sides, by their placings. Those results are not
independent: they share a game, and the games of a round share a map. Nor does the model know of
draws. So the profile-likelihood intervals are scaled by how much whole rounds really varied (a
sandwich estimate), leaning on the model's own variance where few results have been close.

All the rounds of a group set its scores, but they weigh only as much as its distinct rounds.
"""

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

    def __init__(self, group: Sequence[int], games: int, bots: int) -> None:
        pairs = list(itertools.combinations(group, 2))
        self.games, self.sides = games, len(group)
        self.count = self.distinct = 0
        self.design = np.zeros((len(pairs), bots))
        """A row a pair: +1 for its first bot and -1 for its second."""
        for row, (first, second) in enumerate(pairs):
            self.design[row, first], self.design[row, second] = 1, -1
        self.sums = np.zeros(len(pairs))
        self.products = np.zeros((len(pairs), len(pairs)))

    def variance(self, logits: Floats) -> Floats:
        """Of these rounds' share of the gradient."""
        p = _chances(self.design @ logits)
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
        self.design = np.concatenate([each.design for each in rounds])
        self.points = np.concatenate([each.sums * each.distinct / each.count for each in rounds])
        self.games = np.array([each.distinct * each.games for each in rounds for _ in each.sums])

    def value(self, logits: Floats) -> float:
        leads = self.design @ logits
        likelihood = self.points @ leads - self.games @ np.logaddexp(0, leads)
        return float(likelihood - logits @ self.prior @ logits / 2)

    def gradient(self, logits: Floats) -> Floats:
        surprise = self.points - self.games * _chances(self.design @ logits)
        return np.asarray(self.design.T @ surprise - self.prior @ logits)

    def curvature(self, logits: Floats) -> Floats:
        p = _chances(self.design @ logits)
        return np.asarray((self.design.T * (self.games * p * (1 - p))) @ self.design + self.prior)

    def peak(self, logits: Floats, fixed: Floats | None = None) -> Floats:
        """Climb from `logits` by damped Newton steps, leaving the contrast `fixed` as it is."""
        for _ in range(200):
            inverse = np.linalg.inv(self.curvature(logits))
            step = inverse @ self.gradient(logits)
            if fixed is not None:
                step -= inverse @ fixed * (fixed @ step) / (fixed @ inverse @ fixed)
            logits = logits + step / max(1, np.abs(step).max())
            if np.abs(step).max() < 1e-6:
                break
        return logits

    def edge(self, best: Floats, contrast: Floats, stride: Floats, drop: float) -> float:
        """The contrast at which its profile has fallen by `drop`, about `stride` from `best`."""
        floor, logits = self.value(best) - drop, best + stride
        for _ in range(50):
            logits = self.peak(logits, contrast)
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
            self._rounds[key] = _Rounds(group, len(placings), self._bots)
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

    def ratings(
        self, anchor: int | None = None, among: Sequence[int] | None = None
    ) -> list[Estimate]:
        """Of all bots or those `among`: Elo relative to the `anchor`, or else to their average."""
        rounds, identity = self._rounds.values(), np.eye(self._bots)
        rated = identity if among is None else identity[list(among)]
        if not rounds:
            return [Estimate.around(0, Z * PRIOR_ELO)] * len(rated)
        posterior = _Posterior(rounds, self._bots)
        best = posterior.peak(np.zeros(self._bots))
        inverse = np.linalg.inv(posterior.curvature(best))
        variance = sum((each.variance(best) for each in rounds), posterior.prior)

        def rate(contrast: Floats) -> Estimate:
            if not contrast.any():
                return Estimate(0.0, 0.0, 0.0)
            lever = inverse @ contrast
            modelled, seen = float(contrast @ lever), float(lever @ variance @ lever)
            stride, drop = lever / modelled * Z * np.sqrt(seen), Z**2 / 2 * seen / modelled
            ends = (posterior.edge(best, contrast, way * stride, drop) for way in (-1, 1))
            return Estimate(*(ELO_PER_LOGIT * x for x in (float(contrast @ best), *ends)))

        return list(map(rate, rated - (rated.mean(0) if anchor is None else identity[anchor])))


def _chances(leads: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(leads / 2))


def points_by_place(place: int, other: int) -> float:
    return 1.0 if place < other else 0.5 if place == other else 0.0
