"""The learned half of the chooser: a network that corrects each plan's score."""

import functools
import math
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sparring.core.kernels import kernel
from sparring.games.generals.bots.planner.basics import roll
from sparring.games.generals.bots.planner.mind import Mind
from sparring.games.generals.bots.planner.network import evaluate, network
from sparring.games.generals.bots.planner.plan_features import (
    PLAN_FEATURES,
    SITUATION_FEATURES,
    describe_plan,
    describe_situation,
)
from sparring.games.generals.bots.planner.weights import read_weights

Judge: TypeAlias = Any

VERSION = 1
"""Of the weights file. Raise it whenever a feature changes its meaning, and train again."""
SHIPPED = Path(__file__).with_name("judge.npz")

SHORTLIST = 12
FEATURES = SITUATION_FEATURES + PLAN_FEATURES
_LANES = 16  # The shortlist, padded to whole vectors.
_SHARPNESS = 9.0

CHOOSER = np.dtype([("plans", network(FEATURES, 64, 32, 1))], align=True)

JUDGE = np.dtype(
    [
        ("models", CHOOSER),
        ("temperature", "f4"),  # 0 in play. Training has to try other plans than the best.
        ("count", "i4"),
        ("verdict", "i4"),
        ("listed", "i4", SHORTLIST),  # Indexes of `mind.plan`.
        ("situation", "f4", SITUATION_FEATURES),
        ("plans", "f4", (SHORTLIST, PLAN_FEATURES)),
        ("priors", "f4", SHORTLIST),
        ("logits", "f4", SHORTLIST),
        ("values", "f4", (FEATURES, _LANES)),
        ("spare", "f4", (FEATURES, _LANES)),
    ],
    align=True,
)


def new_judge(models: Any = None, temperature: float = 0) -> NDArray[np.void]:
    """An array of one, with the shipped network unless another is given."""
    judges = np.zeros(1, JUDGE)
    judges["models"] = _shipped() if models is None else models
    judges["temperature"] = temperature
    return judges


@functools.cache
def _shipped() -> Any:
    return load(SHIPPED)


def load(path: Path) -> Any:
    return read_weights(path, CHOOSER, VERSION)


@kernel
def deliberate(mind: Mind, judge: Judge, trust: float) -> int:
    """The index of the plan to follow, from the shortlist."""
    describe_situation(mind, judge.situation)
    for case in range(judge.count):
        plan = mind.plan[judge.listed[case]]
        describe_plan(mind, plan, judge.plans[case])
        judge.priors[case] = _SHARPNESS * math.asinh(2 * (plan.score - plan.danger))
        for row in range(SITUATION_FEATURES):
            judge.values[row, case] = judge.situation[row]
        for row in range(PLAN_FEATURES):
            judge.values[SITUATION_FEATURES + row, case] = judge.plans[case, row]
    evaluate(judge.models.plans, judge.values, judge.spare, _LANES)
    best = -math.inf
    for case in range(judge.count):
        logit = judge.logits[case] = judge.priors[case] + trust * judge.spare[0, case]
        if judge.temperature > 0:  # The largest after Gumbel noise is a draw from the softmax.
            logit -= judge.temperature * math.log(-math.log(roll(mind) + 1e-12) + 1e-12)
        if logit > best:
            best, judge.verdict = logit, case
    return int(judge.listed[judge.verdict])
