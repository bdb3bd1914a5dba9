"""What a brain is thinking, for a debug view. All is in the bot's own frame."""

from msgspec import Struct

from sparring.games.duel.units import Vector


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
