"""What a brain is thinking, for a debug view. All is in the bot's own frame."""

import math

import numpy as np
from msgspec import Struct

from sparring.games.duel.bots.brain.perception import Perception
from sparring.games.duel.bots.brain.torso import Torso
from sparring.games.duel.engine.units import Vector
from sparring.games.duel.engine.vectors import rounded
from sparring.games.duel.kit.dodge.planner import Planner
from sparring.games.duel.messages import Fired

_POINTS = 16


class GridPicture(Struct, frozen=True):
    cells: list[Vector]
    """Places where the head could be."""
    start: float
    step: float
    """Slice k is the time `start + k * step`."""
    damage: list[list[tuple[int, int]]]
    """For each slice, (cell, damage) wherever a body with its head in that cell would be hit."""


class Prediction(Struct, frozen=True):
    id: int
    damage: int
    radius: float
    blocked: bool
    """A barrier will stop it, where `points` end."""
    points: list[Vector]


class Cone(Struct, frozen=True):
    apex: Vector
    direction: Vector
    degrees: float
    """The full angle."""


class Debug(Struct, frozen=True):
    time: float
    states: dict[str, str]
    """Of `head`, `torso`, `left` and `right`."""
    cone: Cone
    grid: GridPicture
    predictions: list[Prediction]
    path: list[Vector]
    """Where the head means to be at each slice."""
    damage: float
    """What that path is expected to cost."""


def describe(now: float, states: dict[str, str], perception: Perception, torso: Torso) -> Debug:
    profile, plan, predictor = perception.profile, torso.plan, torso.predictor
    stops = dict(zip((shot.id for shot in predictor.shots), predictor.stops.tolist(), strict=True))
    predictions = [
        _prediction(shot, now, now + profile.horizon, stops.get(shot.id, math.inf))
        for shot in perception.shots.values()
    ]
    grid = _picture(torso.planner, torso.planned_at) if plan else GridPicture([], now, 0.0, [])
    cone = Cone(perception.me.head, perception.me.gaze, profile.field_of_view)
    path, damage = (plan.path, plan.damage) if plan else ([], 0.0)
    return Debug(now, states, cone, grid, predictions, path, damage)


def _prediction(shot: Fired, now: float, horizon: float, stop: float) -> Prediction:
    times = np.linspace(now, max(now, min(horizon, stop)), _POINTS).tolist()
    points = [rounded(shot.at(time), 100) for time in times]
    return Prediction(shot.id, shot.damage, shot.radius, stop < math.inf, points)


def _picture(planner: Planner, start: float) -> GridPicture:
    is_open = planner.grid.closed == 0
    marks = planner.grid.marks[:, is_open]
    damage = np.zeros(marks.shape, np.int64)
    for bit in range(int(marks.max()).bit_length()):
        damage += (marks >> bit & 1) * int(planner.damages[bit])
    cells = planner.grid.places.T[is_open].astype(float).round(2).tolist()
    slices = [[(cell, row.item(cell)) for cell in row.nonzero()[0].tolist()] for row in damage]
    return GridPicture(cells, start, planner.step, slices)
