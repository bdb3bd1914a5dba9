"""The torso: where the body goes, and how it gets out of the way."""

import math
from typing import Literal, TypeAlias

import numpy as np

from sparring.games.duel.bots.brain.perception import Perception
from sparring.games.duel.engine import body
from sparring.games.duel.engine.units import Vector
from sparring.games.duel.engine.vectors import along, minus, rounded
from sparring.games.duel.kit.dodge.planner import Dodge, Planner
from sparring.games.duel.kit.prediction import Predictor
from sparring.games.duel.messages import Command, Lean

Method: TypeAlias = Literal["none", "greedy", "search"]

FAST = 6.0
"""Metres a second. From the rear of the podium there is a little more time to see such a shot."""
_REPLAN = 0.4
_LEAD = 0.25
"""It sets off for a cell this share of a slice before the plan does, as it has to gather speed."""
_IDLE_SPEED = 0.5
"""The share of its speed at which it moves when nothing is coming."""
_SIDESTEP = 0.12
"""How far clear of a shot `greedy` wants to be."""


class Torso:
    """Resting, leaning toward a weapon, advancing to strike, retreating, or dodging."""

    def __init__(self, known: Perception, method: Method) -> None:
        self._known, self._method = known, method
        profile = known.profile
        self._speed = profile.speed * body.BODY_SPEED
        self.planner = Planner(self._speed, profile.horizon, known.began.podium)
        self.predictor = Predictor()
        self.state = "resting"
        self.plan: Dodge | None = None
        self.planned_at = -math.inf
        self._changes_seen, self._wish, self._goal = -1, known.me.head, (math.inf, 0.0, 0.0)

    def act(
        self, now: float, lean_to: Vector | None, striking: bool, commands: list[Command]
    ) -> None:
        """`lean_to` is where the hands would like the head to be."""
        known = self._known
        if striking:
            self.state, wish = "advancing", (0.0, body.STANDING, -0.95 * known.began.podium)
        elif any(weapon.kind == "gun" and weapon.speed >= FAST for weapon in known.foe_weapons):
            self.state, wish = "retreating", (0.0, body.STANDING, 0.75 * known.began.podium)
        elif lean_to:
            self.state, wish = "leaning", lean_to
        else:
            self.state, wish = "resting", body.AT_EASE[0]

        goal = None
        if not known.shots or self._method == "none":
            self.plan = None
        elif self._method == "search":
            goal = self._search(now, wish)
        else:
            goal = self._sidestep(now)
        if goal and math.dist(goal, wish) > 0.15:
            self.state = "dodging"
        speed = self._speed if goal else self._speed * _IDLE_SPEED
        if math.dist(goal or wish, self._goal) > 0.03:
            self._goal = goal or wish
            commands.append(Lean(now, rounded(self._goal, 1e3), speed))

    def _search(self, now: float, wish: Vector) -> Vector:
        """A plan stands until something changes, so the body does not dither between equal ones."""
        known = self._known
        changed = known.changes != self._changes_seen or wish != self._wish
        if self.plan is None or changed or now > self.planned_at + _REPLAN:
            shots, edges = list(known.shots.values()), now + self.planner.edges
            paths = self.predictor.paths(shots, known.barriers, edges)
            self.plan = self.planner.plan(paths, known.me.head, known.velocity, wish)
            self.planned_at, self._changes_seen, self._wish = now, known.changes, wish
        path, next_slice = self.plan.path, int((now - self.planned_at) / self.plan.step + 1 + _LEAD)
        return path[min(next_slice, len(path) - 1)]

    def _sidestep(self, now: float) -> Vector | None:
        """Away from the first shot that will pass through the body, with no thought of the next."""
        known, head = self._known, self._known.me.head
        shots, edges = list(known.shots.values()), now + self.planner.edges
        paths = self.predictor.paths(shots, known.barriers, edges)
        passing = (paths.radii >= 0) & (paths.fronts[:, 1:, 2] + paths.radii >= head[2] - 0.2)
        passing &= paths.backs[:, :-1, 2] - paths.radii <= head[2] + 0.2
        waiting = None
        for moment, index in np.argwhere(passing.T).tolist():
            a, b = paths.fronts[index, moment : moment + 2].tolist()
            share = min(max((head[2] - a[2]) / ((b[2] - a[2]) or 1), 0), 1)
            x, y, _ = along(a, minus(b, a), share)
            wide, tall, _ = (
                paths.radii.item(index, moment) + abs(each) for each in shots[index].span
            )
            room = wide + body.TORSO_RADIUS + _SIDESTEP
            over = y - tall - body.HEAD_RADIUS - _SIDESTEP
            under = y + tall + body.HIP_DROP + body.TORSO_RADIUS
            if abs(head[0] - x) < room - 0.02 and over + 0.02 < head[1] < under:
                ways = [(x - room, head[1], head[2]), (x + room, head[1], head[2])]
                ways.append((head[0], over, head[2]))
                return min(ways, key=lambda way: math.dist(way, head) + 10 * self._beyond(way))
            waiting = self._goal if self._goal[0] < math.inf else head
        return waiting

    def _beyond(self, place: Vector) -> float:
        outside = math.hypot(place[0], place[2]) - self._known.began.podium
        return max(outside, 0) + max(body.LOWEST - place[1], 0)
