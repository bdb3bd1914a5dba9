"""When to strike.

A good dodger evades whatever it has half a second to see coming. So a throw or a very fast shot
is made from the front of the podium, at an opponent who is standing still, along a clear line.
"""

import math

from sparring.games.duel.bots.brain.perception import Perception
from sparring.games.duel.engine.vectors import length
from sparring.games.duel.kit.line_of_fire import is_clear
from sparring.games.duel.messages import Fired

STRIKE_SPEED = 8.0
"""Metres a second. A gun this fast is worth waiting with."""
_FRONT = 0.75
"""The share of the podium's radius beyond which the head is near enough."""
_OWN_SPEED, _FOE_SPEED = 0.4, 0.2
"""Metres a second, below which a body counts as still."""


def is_poised(known: Perception) -> bool:
    return (
        known.me.head[2] < -_FRONT * known.began.podium
        and length(known.velocity) < _OWN_SPEED
        and length(known.foe_velocity) < _FOE_SPEED
    )


def gets_through(known: Perception, shot: Fired) -> bool:
    """As far as it knows: the opponent may yet fire, or move a shield."""
    seconds = math.dist(shot.position, known.foe.head) / length(shot.velocity)
    solid = [each for each in known.shots.values() if _is_solid(known, each)]
    return is_clear(shot, seconds, solid, known.foe_cover)


def _is_solid(known: Perception, shot: Fired) -> bool:
    weapon = known.weapons.get(shot.weapon)
    return shot.thrown or not weapon or weapon.toughness > 0
