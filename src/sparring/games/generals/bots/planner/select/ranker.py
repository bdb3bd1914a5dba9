"""The plan ranker: a network that corrects each plan's score."""

import functools
import math
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.bots.planner.select.plan_features import PLAN_FEATURES, describe_plan
from sparring.games.generals.bots.planner.select.situation import (
    SITUATION_FEATURES,
    describe_situation,
)
from sparring.games.generals.engine.layout import Ints
from sparring.games.generals.kit.belief.network import network
from sparring.games.generals.kit.belief.weights import Arrays, add_inputs, add_units, read_weights
from sparring.games.generals.kit.state import State, record, scalars

Ranker: TypeAlias = Any

VERSION = 2
"""Of the weights file."""
SHIPPED = Path(__file__).parents[1] / "ranker.npz"

SHORTLIST = 24
FEATURES = SITUATION_FEATURES + PLAN_FEATURES
LIMIT = 4
"""Every feature is held to within this of 0."""
_FIRST, _SECOND = 128, 64
_SHARPNESS = 9.0

RANKER_NET = record(("plans", network(FEATURES, _FIRST, _SECOND, 1)))

RANKER = record(
    ("weights1", "f4", (FEATURES, _FIRST)),  # A row for each input, so that zeros can be skipped.
    ("weights2", "f4", (_FIRST, _SECOND)),
    ("weights3", "f4", _SECOND),
    *[(name, "f4", _FIRST) for name in ("biases1", "shared", "first")],
    *[(name, "f4", _SECOND) for name in ("biases2", "second")],
    *scalars("i4", "count", "choice"),
    ("listed", "i4", SHORTLIST),  # Indexes of `state.plan`.
    ("situation", "f4", SITUATION_FEATURES),
    ("plans", "f4", (SHORTLIST, PLAN_FEATURES)),
    ("priors", "f4", SHORTLIST),
    ("logits", "f4", SHORTLIST),
)


def new_ranker(models: Any = None) -> NDArray[np.void]:
    """An array of one, with the shipped network unless another is given."""
    rankers, net = np.zeros(1, RANKER), (_shipped() if models is None else models)["plans"]
    for part in ("weights1", "weights2", "biases1", "biases2"):
        rankers[part] = net[part].T
    rankers["weights3"] = net["weights3"][0]
    return rankers


@functools.cache
def _shipped() -> Any:
    return load(SHIPPED)


def load(path: Path) -> Any:
    return read_weights(path, RANKER_NET, VERSION, from_version_1)


def from_version_1(arrays: Arrays) -> None:
    """It had 40 features of the position and 56 of a plan, and layers half as wide."""
    add_inputs(arrays, "plans", {40: SITUATION_FEATURES - 40, 96: PLAN_FEATURES - 56}, LIMIT)
    add_units(arrays, "plans", _FIRST, _SECOND)


@kernel
def rerank(state: State, ranker: Ranker, trust: float) -> int:
    """The index of the plan to follow, from the shortlist."""
    describe_situation(state, ranker.situation)
    _layer(ranker.weights1, ranker.biases1, ranker.situation, ranker.shared, -LIMIT, LIMIT)
    best, unavoidable = -math.inf, math.inf
    for index in ranker.listed[: ranker.count]:
        unavoidable = min(unavoidable, state.plan[index].danger)
    for case in range(ranker.count):
        plan = state.plan[ranker.listed[case]]
        ranker.priors[case] = _SHARPNESS * math.asinh(2 * (plan.score - plan.danger + unavoidable))
        describe_plan(state, plan, ranker.priors[0] - ranker.priors[case], ranker.plans[case])
        logit = ranker.logits[case] = ranker.priors[case] + trust * _correction(ranker, case)
        if logit > best:
            best, ranker.choice = logit, case
    return int(ranker.listed[ranker.choice])


@inlined
def _correction(ranker: Ranker, case: int) -> float:
    """The last bias is left out, as it is the same for every plan."""
    own = ranker.weights1[SITUATION_FEATURES:]
    _layer(own, ranker.shared, ranker.plans[case], ranker.first, -LIMIT, LIMIT)
    _layer(ranker.weights2, ranker.biases2, ranker.first, ranker.second, 0, math.inf)
    total = 0.0
    for unit in range(_SECOND):
        total += max(0.0, ranker.second[unit]) * ranker.weights3[unit]
    return total


@kernel
def _layer(weights: Ints, biases: Ints, x: Ints, y: Ints, low: float, high: float) -> None:
    """Each input is first held between `low` and `high`."""
    for unit in range(len(y)):
        y[unit] = biases[unit]
    for index in range(len(x)):
        value, row = np.float32(min(high, max(low, x[index]))), weights[index]
        if value != 0:
            for unit in range(len(y)):
                y[unit] += value * row[unit]
