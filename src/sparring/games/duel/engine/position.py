"""A match's starting position: its settings, its weapons, and where each will appear."""

from random import Random

from msgspec import Struct

from sparring.games.duel.engine.units import Vector
from sparring.games.duel.engine.vectors import cos_sin, rounded
from sparring.games.duel.weapons import Weapon

_SPAWN_ANGLES = (-120, -90, -60, -30, 30, 60, 90, 120)
"""Degrees from straight ahead."""
_RING, _SPAWNS = 0.72, 64


class Position(Struct, frozen=True):
    rounds: int
    round_seconds: float
    health: int
    distance: float
    spawn_seconds: float
    emotes: bool
    weapons: tuple[Weapon, ...]
    spawns: tuple[tuple[int, Vector], ...]
    """A weapon's index and its place. Both duellists get these in turn, over and over."""


def draw_spawns(weapons: tuple[Weapon, ...], seed: int) -> tuple[tuple[int, Vector], ...]:
    """No angle is drawn again while its last weapon may still float there."""
    rng, spawns, recent = Random(seed), [], list[int]()
    odds = [weapon.frequency for weapon in weapons]
    for index in rng.choices(range(len(weapons)), odds, k=_SPAWNS):
        taken = recent[-5:] + recent[: max(len(recent) + 6 - _SPAWNS, 0)]
        recent.append(rng.choice([at for at in _SPAWN_ANGLES if at not in taken] or _SPAWN_ANGLES))
        cos, sin = cos_sin((recent[-1] + rng.uniform(-6, 6)) / 360)
        spawns.append((index, rounded((_RING * sin, rng.uniform(1.2, 1.55), -_RING * cos), 100)))
    return tuple(spawns)
