"""Ratings for many bots: a Bradley-Terry fit.

A game counts as a result between every two of its sides, by their placings. Those results are not
independent: they share a game, and the games of a round share a map. Nor does the model know of
draws. So the intervals come from how much whole rounds varied (a sandwich estimate), leaning on
the model's own variance where few results have been close.
"""

import itertools
from collections.abc import Sequence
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
        self.games, self.sides, self.count = games, len(group), 0
        self.design = np.zeros((len(pairs), bots))
        """A row a pair: +1 for its first bot and -1 for its second."""
        for row, (first, second) in enumerate(pairs):
            self.design[row, first], self.design[row, second] = 1, -1
        self.sums = np.zeros(len(pairs))
        self.products = np.zeros((len(pairs), len(pairs)))

    def chances(self, logits: Floats) -> Floats:
        return np.asarray(1 / (1 + np.exp(-self.design @ logits)))

    def gradient(self, logits: Floats) -> Floats:
        return self.design.T @ (self.sums - self.count * self.games * self.chances(logits))

    def information(self, logits: Floats) -> Floats:
        p = self.chances(logits)
        return np.asarray((self.design.T * (self.count * self.games * p * (1 - p))) @ self.design)

    def variance(self, logits: Floats) -> Floats:
        """Of the gradient."""
        p = self.chances(logits)
        scatter = self.products - np.outer(self.sums, self.sums) / self.count
        seen = self.design.T @ scatter @ self.design * (self.count / max(1, self.count - 1))
        # Among equals, ranks vary (sides + 1) / 3 times as much as independent results would.
        model = self.information(logits) * (self.sides + 1) / 3
        evidence = (self.count - 1) * float(np.mean(4 * p * (1 - p)))
        trust = evidence / (evidence + _MODEL_ROUNDS)
        return np.asarray(trust * seen + (1 - trust) * model)


class BradleyTerry:
    """Takes rounds one at a time, in constant memory."""

    def __init__(self, bots: int) -> None:
        self._bots = bots
        self._rounds: dict[tuple[tuple[int, ...], int], _Rounds] = {}

    def add(self, group: tuple[int, ...], placings: Sequence[Sequence[int]]) -> None:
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
        rounds.sums += points
        rounds.products += points[:, None] * points

    def ratings(self, anchor: int | None = None) -> list[Estimate]:
        """Elo relative to the `anchor` bot, or else to the average bot."""
        rounds, identity = self._rounds.values(), np.eye(self._bots)
        prior = identity * (ELO_PER_LOGIT / PRIOR_ELO) ** 2
        logits = np.zeros(self._bots)
        for _ in range(200):
            curvature = sum((each.information(logits) for each in rounds), prior)
            gradient = sum((each.gradient(logits) for each in rounds), -prior @ logits)
            step = np.linalg.solve(curvature, gradient)
            logits += step / max(1, np.abs(step).max())
            if np.abs(step).max() < 1e-9:
                break
        contrasts = identity - (1 / self._bots if anchor is None else identity[anchor])
        levers = contrasts @ np.linalg.inv(curvature)
        variance = sum((each.variance(logits) for each in rounds), prior)
        errors = np.sqrt(np.maximum(0, np.diag(levers @ variance @ levers.T)))
        return [
            Estimate.around(float(value) * ELO_PER_LOGIT, Z * float(error) * ELO_PER_LOGIT)
            for value, error in zip(contrasts @ logits, errors, strict=True)
        ]


def points_by_place(place: int, other: int) -> float:
    return 1.0 if place < other else 0.5 if place == other else 0.0
