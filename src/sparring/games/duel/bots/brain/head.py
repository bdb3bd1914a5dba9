"""The head: what the bot looks at, which is all that it can learn of."""

import math
from itertools import islice
from random import Random

from sparring.games.duel.bots.brain.perception import Perception
from sparring.games.duel.engine import body
from sparring.games.duel.engine.units import Vector
from sparring.games.duel.engine.vectors import along, rounded
from sparring.games.duel.messages import Command, Look

_GLANCE = 0.25
"""Seconds that a new weapon holds its eye."""
_PATIENCE = 0.5
"""Seconds with an idle hand before it looks round for a weapon."""
_FURTHEST = 135.0
"""Degrees to either side that a look round takes in."""
_KEEP = 0.38
"""A glance turns at most this share of the field of view from the opponent, who so stays in it."""


class Head:
    """Watching the opponent, tracking a shot, glancing at a new weapon, or searching for one."""

    def __init__(self, known: Perception, rng: Random) -> None:
        self._known, self._side = known, rng.choice((-1, 1))
        self.state = "watching"
        self._at: Vector = (math.inf, 0.0, 0.0)
        self._search_ends = self._supplied_at = known.bell.time

    def act(self, now: float, wants_a_weapon: bool, commands: list[Command]) -> None:
        known, profile = self._known, self._known.profile
        if not wants_a_weapon:
            self._supplied_at = now
        yaw = _FURTHEST - profile.field_of_view / 2
        if now > max(self._supplied_at, self._search_ends + profile.reaction) + _PATIENCE:
            self._side = -self._side
            self._search_ends = now + yaw / (profile.speed * body.HEAD_TURN) + 0.1

        if now < self._search_ends:
            self.state, at = "searching", self._toward(self._side * yaw)
        elif now < known.newest[0] + _GLANCE:
            self.state, at = "glancing", self._glance(known.newest[1])
        elif shot := self._closest_shot(now):
            self.state, at = "tracking", self._glance(shot)
        else:
            self.state, at = "watching", known.foe.head
        if math.dist(at, self._at) > 0.4:
            self._at = at
            commands.append(Look(now, rounded(at, 100), profile.speed * body.HEAD_TURN))

    def _closest_shot(self, now: float) -> Vector | None:
        """Of the oldest few that are still in front."""
        front = self._known.me.head[2] - 1
        places = (shot.at(now) for shot in islice(self._known.shots.values(), 4))
        return next((place for place in places if place[2] < front), None)

    def _glance(self, point: Vector) -> Vector:
        head, most = self._known.me.head, _KEEP * self._known.profile.field_of_view
        yaw = math.degrees(math.atan2(point[0] - head[0], head[2] - point[2]))
        return self._toward(min(max(yaw, -most), most))

    def _toward(self, yaw: float) -> Vector:
        angle = math.radians(yaw)
        return along(self._known.me.head, (math.sin(angle), -0.12, -math.cos(angle)), 4)
