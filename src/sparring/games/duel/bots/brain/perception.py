"""What the bot knows. Messages tell it everything, and this lets through what a person would get.

It feels its own body, weapons and barriers at once, and hears the bell. Anything else it learns
only by having it in its view cone, and then only after its reaction time. That holds for a thing's
going as for its coming. The other parts of the brain read nothing but this.
"""

import math
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from sparring.games.duel.bots.profile import Profile
from sparring.games.duel.engine import body
from sparring.games.duel.engine.units import ZERO, Vector
from sparring.games.duel.engine.vectors import minus, scaled
from sparring.games.duel.kit.tracker import Held, Tracker
from sparring.games.duel.messages import Began, Event, Fired, Gone, Hit, Moved, Placed, Spawned
from sparring.games.duel.weapons import Weapon

_Thing: TypeAlias = Fired | Spawned
_FELT = ("shielded", "reflected")
_FORGOTTEN = 30.0
"""Seconds after which it no longer counts on a weapon that it has not seen go."""
_AT_REST = 0.1
"""A body that stands still is not reported. After so many seconds without news, it does."""


class _Sighting(NamedTuple):
    time: float
    due: float
    foe: Moved
    weapons: tuple[Weapon, ...]
    cover: tuple[Placed, ...]


class Perception:
    def __init__(self, profile: Profile, began: Began | None = None) -> None:
        self.profile = profile
        self._world = world = Tracker(began)
        self.began, self.weapons, self.bell = world.began, world.weapons, world.bell
        self.me, self.velocity = world.me, ZERO
        self.foe: Moved = world.foe
        self.foe_velocity = ZERO
        self.foe_weapons: tuple[Weapon, ...] = ()
        """Those in the opponent's hands that are not spent."""
        self.foe_cover: tuple[Placed, ...] = ()
        """The opponent's barriers, and its shields as if they were barriers."""
        self.shots: dict[int, Fired] = {}
        self.floating: dict[int, Spawned] = {}
        self.newest: tuple[float, Vector] = (-math.inf, ZERO)
        """When it last learned of a weapon, and where that is."""
        self.changes = 0
        """Goes up whenever the shots that it knows, or its barriers, change."""
        self._seen: dict[int, _Thing] = {}
        self._pending: deque[tuple[float, int, _Thing | None]] = deque()
        self._sightings: deque[_Sighting] = deque()

    @property
    def held(self) -> list[Held | None]:
        return self._world.held

    @property
    def barriers(self) -> list[Placed]:
        return [barrier for barrier in self._world.barriers.values() if barrier.who == "me"]

    def receive(self, event: Event) -> None:
        world = self._world
        world.apply(event)
        if type(event) is Moved:
            if world.me is not self.me:
                if world.me.time > self.me.time:
                    self.velocity = _velocity(self.me, world.me)
                self.me = world.me
        elif world.bell is not self.bell:
            self.bell, self.foe_weapons, self.foe_cover = world.bell, (), ()
            for memory in (self.shots, self.floating, self._seen, self._pending, self._sightings):
                memory.clear()
            self.changes += 1
        elif type(event) is Placed:
            self.changes += event.who == "me"
        elif type(event) is Hit or (type(event) is Gone and event.cause in _FELT):
            self._forget(event.id)

    def look(self, now: float) -> None:
        """Take in what is in view now, and come to know what was in view a reaction time ago."""
        world, seen, due = self._world, self._seen, now + self.profile.reaction
        cosine = math.cos(math.radians(self.profile.field_of_view / 2))
        if now > self.me.time + _AT_REST:
            self.velocity = ZERO
        for held in world.held:
            if held and held.id in seen:
                self._forget(held.id)
        for id, thing in list(seen.items()):
            if now > thing.time + (_end(thing) if type(thing) is Fired else _FORGOTTEN):
                self._forget(id)
                world.remove(id)
            elif not (
                id in world.shots or id in world.floating or self._hidden(thing, now, cosine)
            ):
                del seen[id]
                self._pending.append((due, id, None))
        for id, shot in world.shots.items():
            if id not in seen and shot.who == "foe" and self._sees(shot.at(now), cosine):
                seen[id] = shot
                self._pending.append((due, id, shot))
        for id, weapon in world.floating.items():
            if id not in seen and self._sees(weapon.position, cosine):
                seen[id] = weapon
                self._pending.append((due, id, weapon))
        if self._sees(world.foe.head, cosine):
            armed = tuple([held.weapon for held in world.foe_held if held and held.ammo])
            self._sightings.append(_Sighting(now, due, world.foe, armed, tuple(self._cover())))
        self._deliver_due(now)

    def next_due(self) -> float:
        """When the reaction time of something that it has seen is next over."""
        return self._pending[0][0] if self._pending else math.inf

    def _cover(self) -> Iterator[Placed]:
        world, foe = self._world, self._world.foe
        yield from (barrier for barrier in world.barriers.values() if barrier.who == "foe")
        hands = (foe.left, foe.left_aim), (foe.right, foe.right_aim)
        for held, disc in zip(world.foe_held, hands, strict=True):
            if held and held.ammo and (shield := held.weapon).kind == "shield":
                yield Placed(foe.time, held.id, "foe", shield.name, *disc, shield.radius, math.inf)

    def _deliver_due(self, now: float) -> None:
        while self._sightings and self._sightings[0].due <= now:
            time, _, foe, self.foe_weapons, self.foe_cover = self._sightings.popleft()
            if foe.time > self.foe.time:
                self.foe_velocity = _velocity(self.foe, foe)
            elif time > foe.time + _AT_REST:
                self.foe_velocity = ZERO
            self.foe = foe
        while self._pending and self._pending[0][0] <= now:
            _, id, thing = self._pending.popleft()
            if thing is None:
                self._forget(id)
            elif isinstance(thing, Fired):
                self.shots[id] = thing
                self.changes += 1
            else:
                self.floating[id], self.newest = thing, (now, thing.position)

    def _forget(self, id: int) -> None:
        if self._seen.pop(id, None) and id not in self.shots and id not in self.floating:
            self._pending = deque(each for each in self._pending if each[1] != id)
        self.floating.pop(id, None)
        self.changes += self.shots.pop(id, None) is not None

    def _hidden(self, thing: _Thing, now: float, cosine: float) -> bool:
        return not self._sees(thing.at(now) if isinstance(thing, Fired) else thing.position, cosine)

    def _sees(self, point: Vector, cosine: float) -> bool:
        head, gaze = self.me.head, self.me.gaze
        x, y, z = point[0] - head[0], point[1] - head[1], point[2] - head[2]
        ahead = x * gaze[0] + y * gaze[1] + z * gaze[2]
        return ahead >= cosine * math.hypot(x, y, z) * math.hypot(*gaze)


def _velocity(before: Moved, after: Moved) -> Vector:
    return scaled(minus(after.head, before.head), 1 / (after.time - before.time))


def _end(shot: Fired) -> float:
    return shot.life + (body.BLAST_SECONDS if shot.blast else 0)
