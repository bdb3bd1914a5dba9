"""The plan ranker: a network that corrects each plan's score."""

import functools
import math
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sparring.core.kernels import kernel
from sparring.games.generals.bots.planner.select.features import (
    PLAN_FEATURES,
    SITUATION_FEATURES,
    describe_plan,
    describe_situation,
)
from sparring.games.generals.kit.belief.network import evaluate, network
from sparring.games.generals.kit.belief.weights import read_weights
from sparring.games.generals.kit.maths import uniform
from sparring.games.generals.kit.state import State

Ranker: TypeAlias = Any

VERSION = 1
"""Of the weights file. Raise it whenever a feature changes its meaning, and train again."""
SHIPPED = Path(__file__).parents[1] / "ranker.npz"

SHORTLIST = 12
FEATURES = SITUATION_FEATURES + PLAN_FEATURES
_LANES = 16  # The shortlist, padded to whole vectors.
_SHARPNESS = 9.0

RANKER_NET = np.dtype([("plans", network(FEATURES, 64, 32, 1))], align=True)

RANKER = np.dtype(
    [
        ("models", RANKER_NET),
        ("temperature", "f4"),  # 0 in play. Training has to try other plans than the best.
        ("count", "i4"),
        ("choice", "i4"),
        ("listed", "i4", SHORTLIST),  # Indexes of `state.plan`.
        ("situation", "f4", SITUATION_FEATURES),
        ("plans", "f4", (SHORTLIST, PLAN_FEATURES)),
        ("priors", "f4", SHORTLIST),
        ("logits", "f4", SHORTLIST),
        ("values", "f4", (FEATURES, _LANES)),
        ("spare", "f4", (FEATURES, _LANES)),
    ],
    align=True,
)


def new_ranker(models: Any = None, temperature: float = 0) -> NDArray[np.void]:
    """An array of one, with the shipped network unless another is given."""
    rankers = np.zeros(1, RANKER)
    rankers["models"] = _shipped() if models is None else models
    rankers["temperature"] = temperature
    return rankers


@functools.cache
def _shipped() -> Any:
    return load(SHIPPED)


def load(path: Path) -> Any:
    return read_weights(path, RANKER_NET, VERSION)


@kernel
def rerank(state: State, ranker: Ranker, trust: float) -> int:
    """The index of the plan to follow, from the shortlist."""
    describe_situation(state, ranker.situation)
    for case in range(ranker.count):
        plan = state.plan[ranker.listed[case]]
        describe_plan(state, plan, ranker.plans[case])
        ranker.priors[case] = _SHARPNESS * math.asinh(2 * (plan.score - plan.danger))
        for row in range(SITUATION_FEATURES):
            ranker.values[row, case] = ranker.situation[row]
        for row in range(PLAN_FEATURES):
            ranker.values[SITUATION_FEATURES + row, case] = ranker.plans[case, row]
    evaluate(ranker.models.plans, ranker.values, ranker.spare, _LANES)
    best = -math.inf
    for case in range(ranker.count):
        logit = ranker.logits[case] = ranker.priors[case] + trust * ranker.spare[0, case]
        if ranker.temperature > 0:  # The largest after Gumbel noise is a draw from the softmax.
            logit -= ranker.temperature * math.log(-math.log(uniform(state) + 1e-12) + 1e-12)
        if logit > best:
            best, ranker.choice = logit, case
    return int(ranker.listed[ranker.choice])
