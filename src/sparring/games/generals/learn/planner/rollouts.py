"""Games for the ranker to learn from: against itself, and against the other bots."""

from dataclasses import dataclass
from random import Random
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparring.core.contract import Seat
from sparring.core.registry import bot_class
from sparring.games.generals import maps
from sparring.games.generals.board import Board
from sparring.games.generals.bots.planner.bot import Planner
from sparring.games.generals.bots.planner.options import PlannerOptions
from sparring.games.generals.bots.planner.select.features import (
    KILL_ODDS,
    PLAN_FEATURES,
    SITUATION_FEATURES,
)
from sparring.games.generals.bots.planner.select.ranker import SHORTLIST, new_ranker
from sparring.games.generals.game import Generals
from sparring.games.generals.learn.planner.critic_features import TRUTH, TRUTH_FEATURES, observe

POOL = {
    "self": 25,
    "rusher": 18,
    "expander": 14,
    "citytaker": 8,
    "turtle": 5,
    "metrics": 5,
    "crowd": 13,
    "resnet": 4,
    "neural": 8,
}
"""Opponents, and how often each is met. The crowd is a free-for-all among `metrics` bots.

The critic knows an opponent by its place here, so a new one goes at the end.
"""
_EXTRAS = 16
"""The critic's inputs for who the opponent is and, last, for the odds of a kill."""
CRITIC_FEATURES = SITUATION_FEATURES + TRUTH_FEATURES + _EXTRAS

_CAP = 1400
_CROWD = 8
_DRAW = -0.3
_NOISE = 0.05
_BOUNDS = {"ge", "le"}
_SETTLED = 0.99
"""A choice that is made with more certainty than this teaches nothing."""


class Episode(NamedTuple):
    """One side of one game."""

    opponent: str
    options: PlannerOptions
    result: float
    states: NDArray[np.float16]
    """(half-turns, CRITIC_FEATURES). Each begins with the situation as the ranker saw it."""
    times: NDArray[np.int64]
    """(choices,): the row of `states` at which each choice was made."""
    plans: NDArray[np.float16]
    """(choices, SHORTLIST, PLAN_FEATURES)"""
    priors: NDArray[np.float32]
    """(choices, SHORTLIST); minus infinity beyond the end of the list."""
    choices: NDArray[np.int64]
    chances: NDArray[np.float32]
    """(choices,): how likely each choice was."""


class _Actor:
    """A planner that samples its choices, and notes them down."""

    def __init__(self, models: Any, options: PlannerOptions) -> None:
        self.bot, self.rows, self._truth = Planner(options), 0, np.zeros(1, TRUTH)
        self.bot._rankers = new_ranker(models, temperature=1)
        rankers = self.bot._rankers
        self._sources = [rankers[name][0] for name in ("situation", "plans", "priors", "logits")]
        self._count, self._choice = rankers["count"], rankers["choice"]
        self._notes = [np.empty((_CAP, *part.shape), np.float32) for part in self._sources]
        self._truths = np.empty((_CAP, 2, TRUTH_FEATURES // 2), np.float32)
        self._choices = np.empty((_CAP, 2), np.int64)

    def note(self, board: Board) -> None:
        if count := self._count[0]:
            observe(self._truth, self.bot.kit.states, board._buffer)
            truth = self._truth["features"][0]
            for notes, source in zip(self._notes, self._sources, strict=True):
                notes[self.rows] = source
            self._truths[self.rows], self._choices[self.rows] = truth, (count, self._choice[0])
            self.rows += 1

    def episode(self, opponent: str, result: float) -> Episode:
        rows = self.rows
        situations, plans, priors, logits = (notes[:rows] for notes in self._notes)
        counts, choices = self._choices[:rows].T
        unlisted = np.arange(SHORTLIST) >= counts[:, None]
        priors[unlisted] = logits[unlisted] = -np.inf
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        odds /= odds.sum(axis=1, keepdims=True)
        times = np.flatnonzero(odds.max(axis=1) < _SETTLED)
        truths = self._truths[:rows].reshape(rows, TRUTH_FEATURES)
        extra = np.zeros((rows, _EXTRAS), np.float32)
        extra[:, list(POOL).index(opponent)] = 1
        extra[:, -1] = plans[:, 0, KILL_ODDS]
        return Episode(
            opponent,
            self.bot.options,
            result,
            np.hstack([situations, truths, extra]).astype(np.float16),
            times,
            plans[times].astype(np.float16).reshape(-1, SHORTLIST, PLAN_FEATURES),
            priors[times],
            choices[times],
            odds[times, choices[times]],
        )


@dataclass(frozen=True)
class Rollout:
    """Called with a seed, plays one game."""

    models: Any
    options: PlannerOptions

    def __call__(self, seed: int) -> list[Episode]:
        rng = Random(seed)
        [opponent] = rng.choices(list(POOL), list(POOL.values()))
        players = _CROWD if opponent == "crowd" else 2
        seats = (0, 1) if opponent == "self" else (rng.randrange(players),)
        actors = {seat: _Actor(self.models, _randomised(self.options, rng)) for seat in seats}
        bots = [
            actors[seat].bot if seat in actors else _varied(opponent, rng)
            for seat in range(players)
        ]
        for seat, bot in enumerate(bots):
            bot.start(Seat(seat, players, rng.getrandbits(63)))
        board = Board(maps.generate(seed, players))
        alive = board.alive
        for _ in range(_CAP):
            moves = [bot.act(board.view(i)) if alive[i] else None for i, bot in enumerate(bots)]
            for actor in actors.values():
                actor.note(board)
            if not (board.step(moves) and alive[seats[0]]):
                break
        return [
            actor.episode(opponent, -1.0 if not alive[seat] else 1.0 if board.over else _DRAW)
            for seat, actor in actors.items()
            if actor.rows
        ]


def _varied(name: str, rng: Random) -> Any:
    kind: Any = bot_class(Generals(), "metrics" if name == "crowd" else name)
    return kind(_randomised(kind.Options(), rng) if rng.random() < 0.4 else kind.Options())


def _randomised(options: Any, rng: Random) -> Any:
    """Move each number a little within its range, so that no two games have the same opponent.

    In the actor this also explores habits that last a whole game, such as buying cities.
    """
    changes = {}
    for name, field in type(options).model_fields.items():
        bounds = {
            key: getattr(rule, key) for rule in field.metadata for key in _BOUNDS & {*dir(rule)}
        }
        if len(bounds) == 2 and name not in ("level", "instinct"):
            low, high, value = bounds["ge"], bounds["le"], getattr(options, name)
            value += rng.gauss(0, _NOISE * (high - low))
            value = min(high, max(low, value))
            changes[name] = round(value) if field.annotation is int else value
    return options.model_copy(update=changes)
