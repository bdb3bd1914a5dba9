"""Games for the ranker to learn from: duels against the pool, and crowds, teams and castles."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, NamedTuple

import numpy as np

from sparring.core.contract import Seat
from sparring.core.registry import bot_class
from sparring.games.generals import maps
from sparring.games.generals.board import Board
from sparring.games.generals.bots.planner.bot import Planner
from sparring.games.generals.bots.planner.options import PlannerOptions
from sparring.games.generals.bots.planner.select.ranker import RANKER_NET, new_ranker
from sparring.games.generals.game import Generals
from sparring.games.generals.learn.planner.episodes import Episode, Learner

PARTNERS = ("rusher", "turtle", "expander", "citytaker", "builder")
FORMATS = {"duel": 48, "late": 2, "competition": 2, "crowd": 15, "partners": 30, "team": 3}
"""How often each is played.

A `late` duel is begun by two partners, who buy more cities than the ranker yet dares. The `crowd`
is a free-for-all among seven `metrics`, and `partners` one among some of those.
"""
POOLED = ("duel", "late", "competition")
"""The formats whose opponent comes from the pool."""

_CAP = 1600
_DRAW = -0.4
_HANDOVER = range(250, 500)
_NOISE, _VARIED = 0.05, 0.4
_BOUNDS = {"ge", "le"}
_FIXED = ("level", "instinct", "nodes")


class Rival(NamedTuple):
    """A built-in bot."""

    name: str
    options: Mapping[str, str]


class Job(NamedTuple):
    seed: int
    format: str
    rival: Rival | bytes | None
    """Or a past ranker. With None, the ranker plays itself."""


@dataclass(frozen=True)
class Rollout:
    """Called with a job, plays one game."""

    models: Any
    options: PlannerOptions

    def __call__(self, job: Job) -> list[Episode]:
        rng = Random(job.seed)
        bots, opponent = self._line_up(job, rng)
        learners = {seat: bot for seat, bot in enumerate(bots) if isinstance(bot, Learner)}
        teams = [1, 1, 2, 2] if job.format == "team" else None
        rules: Any = "competition" if job.format == "competition" else "classic"
        board = Board(maps.generate(job.seed, len(bots), teams=teams, rules=rules))
        _start(bots, rng)
        if job.format == "late":
            _hand_over(board, bots, rng)
        alive, watched = board.alive, next(iter(learners))
        while not board.over and board.turn < _CAP and (teams or alive[watched]):
            moves = [bot.act(board.view(i)) if alive[i] else None for i, bot in enumerate(bots)]
            for learner in learners.values():
                learner.note(board)
            board.step(moves)
        return [
            learner.episode(opponent, _result(board, seat))
            for seat, learner in learners.items()
            if learner.rows
        ]

    def _line_up(self, job: Job, rng: Random) -> tuple[list[Any], str]:
        """The bots by seat, and whom the critic is told that they play."""

        def learner() -> Learner:
            return Learner(self.models, _randomised(self.options, rng), _CAP)

        if job.format == "team":
            return [learner() for _ in range(4)], "team"
        if job.format == "crowd":
            rivals, name = [_varied(Rival("metrics", {}), rng) for _ in range(7)], "crowd"
        elif job.format == "partners":
            names = rng.sample(PARTNERS, rng.randint(2, len(PARTNERS)))
            rivals, name = [_varied(Rival(name, {}), rng) for name in names], "partners"
        elif isinstance(job.rival, Rival):
            rivals, name = [_varied(job.rival, rng)], job.rival.name
        elif job.rival is None:
            rivals, name = [learner()], "self"
        else:
            rivals, name = [Planner(self.options)], "past"
            rivals[0]._rankers = new_ranker(np.frombuffer(job.rival, RANKER_NET)[0])
        rivals.insert(rng.randint(0, len(rivals)), learner())
        return rivals, "past" if name == "planner" else name


def _start(bots: Sequence[Any], rng: Random) -> None:
    for seat, bot in enumerate(bots):
        bot.start(Seat(seat, len(bots), rng.getrandbits(63)))


def _hand_over(board: Board, bots: Sequence[Any], rng: Random) -> None:
    """Partners play the start, while the bots that take over only watch."""
    partners = [_varied(Rival(rng.choice(("builder", "citytaker")), {}), rng) for _ in bots]
    _start(partners, rng)
    for _ in range(rng.choice(_HANDOVER)):
        views = [board.view(seat) for seat in range(len(bots))]
        for bot, view in zip(bots, views, strict=True):
            (bot.kit.update if isinstance(bot, Planner) else bot.act)(view)
        if not board.step([each.act(view) for each, view in zip(partners, views, strict=True)]):
            return


def _result(board: Board, seat: int) -> float:
    if board.winners:
        return 1.0 if seat in board.winners else -1.0
    return _DRAW if board.over or board.alive[board.teams == board.teams[seat]].any() else -1.0


def _varied(rival: Rival, rng: Random) -> Any:
    kind: Any = bot_class(Generals(), rival.name)
    options = kind.Options.parse(rival.options, rival.name)
    return kind(_randomised(options, rng) if rng.random() < _VARIED else options)


def _randomised(options: Any, rng: Random) -> Any:
    """Move each number a little within its range, so that no two games have the same opponent.

    In the learner this also explores habits that last a whole game, such as buying cities.
    """
    changes = {}
    for name, field in type(options).model_fields.items():
        bounds = {
            key: getattr(rule, key) for rule in field.metadata for key in _BOUNDS & {*dir(rule)}
        }
        if len(bounds) == 2 and name not in _FIXED:
            low, high, value = bounds["ge"], bounds["le"], getattr(options, name)
            value += rng.gauss(0, _NOISE * (high - low))
            value = min(high, max(low, value))
            changes[name] = round(value) if field.annotation is int else value
    return options.model_copy(update=changes)
