"""Noting down a planner's choices in one game, for the ranker and its critic to learn from."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparring.core.kernels import kernel
from sparring.games.generals.board import Board
from sparring.games.generals.bots.planner.bot import Planner
from sparring.games.generals.bots.planner.options import PlannerOptions
from sparring.games.generals.bots.planner.select.plan_features import KILL_ODDS, PLAN_FEATURES
from sparring.games.generals.bots.planner.select.ranker import SHORTLIST, new_ranker
from sparring.games.generals.bots.planner.select.situation import SITUATION_FEATURES
from sparring.games.generals.engine.layout import NOWHERE, Buffer, Ints
from sparring.games.generals.learn.planner.critic_features import TRUTH, TRUTH_FEATURES, observe
from sparring.games.generals.learn.planner.exploration import NOISE, explore
from sparring.games.generals.moves import Move
from sparring.games.generals.view import View

OPPONENTS = (
    *("self", "rusher", "expander", "citytaker", "turtle", "metrics", "crowd", "resnet"),
    *("neural", "past", "builder", "partners", "team", "other"),
)
"""The critic knows an opponent by its place here, so a new one goes at the end."""
_EXTRAS = 16
"""The critic's inputs for who the opponent is and, last, for the odds of a kill."""
CRITIC_FEATURES = SITUATION_FEATURES + TRUTH_FEATURES + _EXTRAS

_UNLIKELY = 1e-3
"""A plan with less chance than this is left out, and so is a choice that has only one other."""


class Episode(NamedTuple):
    """One side of one game."""

    result: float
    states: NDArray[np.float16]
    """(half-turns, CRITIC_FEATURES). Each begins with the situation as the ranker saw it."""
    times: NDArray[np.int64]
    """(choices,): the row of `states` at which each choice was made."""
    plans: NDArray[np.float16]
    """(listed plans, PLAN_FEATURES): those of each choice in turn."""
    priors: NDArray[np.float32]
    """(choices, SHORTLIST); minus infinity where no plan is listed."""
    choices: NDArray[np.int64]
    chances: NDArray[np.float32]
    """(choices,): how likely each choice was."""


class Learner(Planner):
    """A planner that samples its choices, and notes them down."""

    def __init__(self, models: Any, options: PlannerOptions, half_turns: int) -> None:
        super().__init__(options)
        self._rankers, self._truth = new_ranker(models), np.zeros(1, TRUTH)
        self._noises = np.zeros(1, NOISE)
        self._notes = np.empty(half_turns, _NOTE)
        self.rows = 0

    def act(self, view: View) -> Move | None:
        best = super().act(view)
        if not self._rankers["count"][0]:
            return best
        source, target, half = explore(self.kit.states, self._rankers, self._noises)
        return None if source == NOWHERE else Move(source, target, half)

    def note(self, board: Board) -> None:
        """After `act`."""
        states, notes = self.kit.states, self._notes
        self.rows += _note(self._rankers, self._truth, states, board._buffer, notes, self.rows)

    def episode(self, opponent: str, result: float) -> Episode:
        notes, rows = self._notes[: self.rows], np.arange(self.rows)
        odds = np.exp(notes["logits"] - notes["logits"].max(axis=1, keepdims=True))
        listed = odds > _UNLIKELY
        listed[rows, notes["choice"]] = True
        times = np.flatnonzero(listed.sum(axis=1) > 1)
        listed, choices = listed[times], notes["choice"][times]
        chances = odds[times, choices] / (odds[times] * listed).sum(axis=1)
        extra = np.zeros((self.rows, _EXTRAS), np.float32)
        extra[:, OPPONENTS.index(opponent if opponent in OPPONENTS else "other")] = 1
        extra[:, -1] = notes["plans"][:, 0, KILL_ODDS]
        choice, place = np.nonzero(listed)
        return Episode(
            result,
            np.hstack([notes["situation"], notes["truth"], extra]).astype(np.float16),
            times,
            notes["plans"][times[choice], place].astype(np.float16),
            np.where(listed, notes["priors"][times], -np.inf).astype(np.float32),
            choices,
            chances,
        )


_NOTE = np.dtype(
    [
        ("choice", "i8"),
        ("situation", "f4", SITUATION_FEATURES),
        ("truth", "f4", TRUTH_FEATURES),
        ("priors", "f4", SHORTLIST),
        ("logits", "f4", SHORTLIST),
        ("plans", "f4", (SHORTLIST, PLAN_FEATURES)),
    ]
)


@kernel
def _note(rankers: Ints, truths: Ints, states: Ints, board: Buffer, notes: Ints, row: int) -> bool:
    """Returns whether the ranker was asked."""
    ranker, note = rankers[0], notes[row]
    if not ranker.count:
        return False
    observe(truths, states, board)
    note.choice = ranker.choice
    _copy(ranker.situation, note.situation)
    _copy(truths[0].features, note.truth)
    _copy(ranker.priors, note.priors)
    for case in range(SHORTLIST):
        note.logits[case] = ranker.logits[case] if case < ranker.count else -np.inf
    for case in range(ranker.count):
        _copy(ranker.plans[case], note.plans[case])
    ranker.count = 0
    return True


@kernel
def _copy(source: Ints, target: Ints) -> None:
    for index in range(len(source)):
        target[index] = source[index]
