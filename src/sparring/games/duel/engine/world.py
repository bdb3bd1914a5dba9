"""Bodies, weapons, shots and barriers: commands go in, and events come out for each seat."""

import copy
import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from msgspec.structs import replace

from sparring.games.duel.engine import ballistics, body, step
from sparring.games.duel.engine.flight import BARRIER, SHOT, barrier_row, shot_row
from sparring.games.duel.engine.motion import PART, PARTS, report
from sparring.games.duel.engine.units import SIDES, Vector
from sparring.games.duel.engine.vectors import AHEAD, across, dot, minus, rounded, scaled, unit
from sparring.games.duel.messages import (
    Command,
    Drop,
    Emote,
    Emoted,
    Event,
    Fired,
    Gone,
    Grab,
    Grabbed,
    Hit,
    Lean,
    Look,
    Moved,
    Placed,
    Reach,
    Spawned,
    Throw,
    Trigger,
    Used,
)
from sparring.games.duel.weapons import Weapon

SLOTS: tuple[Vector, ...] = tuple((x, y, -1.0) for y in (1.5, 1.0) for x in (0.0, -0.5, 0.5))
WEAPON_SECONDS = 8.0
"""How long a weapon floats before it is gone."""
MAX_SHOTS = 512
"""While this many are in flight, nothing more leaves a hand."""
_SLOT_COSINE = 0.94
"""A hand points at a slot within 20 degrees."""
_POSE_STEPS = 3
_TRIPLE = np.dtype([("x", "f8"), ("y", "f8"), ("z", "f8")])
_CAUSES: dict[int, Any] = {
    step.EXPIRED: "expired",
    step.DESTROYED: "destroyed",
    step.BLOCKED: "blocked",
}


@dataclass(slots=True)
class Pickup:
    """One weapon in the world."""

    id: int
    weapon: Weapon
    position: Vector
    expires: float
    ammo: int
    loaded: float = 0.0
    """When it can next fire."""


class Duellist:
    def __init__(self, seat: int) -> None:
        self.seat = seat
        self.health = self.damage_taken = self.shots_fired = 0
        self.emote = ""
        self.events: list[Event] = []
        self.floating: list[Pickup] = []
        self.held: list[Pickup | None] = [None, None]
        self.barriers: dict[int, Placed] = {}
        """By slot."""

    def copy(self) -> Self:
        other = copy.copy(self)
        other.events, other.barriers = self.events.copy(), self.barriers.copy()
        other.floating, other.held = [*map(copy.copy, self.floating)], [*map(copy.copy, self.held)]
        return other


class World:
    def __init__(self, distance: float) -> None:
        self.distance, self.steps, self.time = distance, 0, 0.0
        self.duellists = Duellist(0), Duellist(1)
        self.shots: dict[int, tuple[int, Fired, Fired]] = {}
        """By id: the seat that fired it, and the shot as that seat and as the other sees it."""
        self.parts = np.zeros(2 * PARTS, PART)
        self._shots, self._endings = np.zeros(MAX_SHOTS, SHOT), np.zeros(MAX_SHOTS, step.ENDING)
        self._barriers = np.zeros((2, len(SLOTS)), BARRIER)
        self._poses = np.full((2, 2, 2 * PARTS, 3), np.inf)
        self._make_views()
        self._last_id = 0
        self._next_expiry = math.inf
        self._ordered = [0.0] * (2 * PARTS + 2)
        """The time of the last command for each part, and for each gaze."""
        for index, place in enumerate(body.AT_EASE * 2):
            part, hand = self.parts[index], index % PARTS - 1
            part["target"] = part["place"] = part["offset"] = place
            part["at"], part["aim"] = (place[0], place[1], -distance), AHEAD
            part["turn"] = body.HEAD_TURN if hand < 0 else body.HAND_TURN
            if hand >= 0:
                part["offset"] -= body.shoulder(body.AT_EASE[0], hand)
        self._emit_poses()

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A copy needs views of its own arrays."""
        vars(self).update(state)
        self._make_views()

    def copy(self) -> Self:
        """Events and shots never change, so they are shared."""
        other, flying = copy.copy(self), len(self.shots)
        other.duellists = self.duellists[0].copy(), self.duellists[1].copy()
        other.shots, other._ordered = self.shots.copy(), self._ordered.copy()
        other.parts, other._poses = self.parts.copy(), self._poses.copy()
        other._shots, other._endings = np.empty_like(self._shots), np.empty_like(self._endings)
        other._shots[:flying], other._barriers = self._shots[:flying], self._barriers.copy()
        other._make_views()
        return other

    def _make_views(self) -> None:
        self._field = {name: self.parts[name] for name in PART.names or ()}
        self._triples = self._poses.view(_TRIPLE)[..., 0]

    def _new_id(self) -> int:
        self._last_id += 1
        return self._last_id

    def apply(self, seat: int, commands: Iterable[Command]) -> None:
        me, field = self.duellists[seat], self._field
        for command in commands:
            if type(command) is Reach:
                index = PARTS * seat + 1 + (command.hand == "right")
                if self._is_latest(index, command):
                    field["target"][index], field["at"][index] = command.position, command.at
                    field["speed"][index] = command.speed
            elif type(command) is Lean:
                if self._is_latest(PARTS * seat, command):
                    field["target"][PARTS * seat] = command.position
                    field["speed"][PARTS * seat] = command.speed
            elif type(command) is Look:
                if self._is_latest(2 * PARTS + seat, command):
                    field["at"][PARTS * seat] = command.at
                    field["turn"][PARTS * seat] = min(command.speed, body.HEAD_TURN)
            elif type(command) is Emote:
                me.emote = command.name
                self._emit(me, Emoted(self.time, "me", command.name))
            elif type(command) is Grab:
                self._grab(me, SIDES.index(command.hand), command.id)
            elif isinstance(command, Trigger | Throw | Drop):
                self._use(me, SIDES.index(command.hand), command)

    def advance(self) -> None:
        self.steps += 1
        before, now = self.time, self.steps * 10_000 // body.STEPS_PER_SECOND / 10_000
        self.time = now
        arrays = self.parts, self._shots, self._barriers, self._endings
        if ended := step.advance(*arrays, len(self.shots), before, now, self.distance):
            self._end_shots(ended)
        if now >= self._next_expiry:
            self._expire()
        if self.steps % _POSE_STEPS == 0:
            self._emit_poses()

    def spawn(self, seat: int, weapon: Weapon, position: Vector) -> None:
        me = self.duellists[seat]
        pickup = Pickup(self._new_id(), weapon, position, self.time + WEAPON_SECONDS, weapon.ammo)
        me.floating.append(pickup)
        self._next_expiry = min(self._next_expiry, pickup.expires)
        spawned = Spawned(self.time, pickup.id, "me", weapon.name, position)
        self._emit(me, spawned, position=self.across(position))

    def launch(self, seat: int, shot: Fired, toughness: int) -> None:
        """Set flying a shot that is given in the frame of `seat`."""
        if len(self.shots) == MAX_SHOTS:
            return
        shot = replace(shot, id=self._new_id())
        incoming = ballistics.as_incoming(shot, self.distance)
        self._shots[len(self.shots)] = shot_row(shot, seat, toughness)
        self.shots[shot.id] = seat, shot, incoming
        self.duellists[seat].shots_fired += 1
        self.duellists[seat].events.append(shot)
        self.duellists[1 - seat].events.append(incoming)

    def place(self, seat: int, weapon: Weapon, slot: int) -> None:
        me, until = self.duellists[seat], round(self.time + weapon.lasts, 4)
        disc = SLOTS[slot], AHEAD, weapon.radius
        placed = me.barriers[slot] = Placed(
            self.time, self._new_id(), "me", weapon.name, *disc, until
        )
        self._barriers[seat, slot] = barrier_row(placed)
        self._next_expiry = min(self._next_expiry, until)
        self._emit(me, placed, position=self.across(SLOTS[slot]), normal=across(AHEAD, 0))

    def clear(self) -> None:
        """Take away all but the bodies, as a bell does."""
        self.shots.clear()
        self._barriers["until"] = self._field["shield"][:] = 0
        for me in self.duellists:
            me.floating, me.held, me.barriers, me.emote = [], [None, None], {}, ""

    def across(self, point: Vector) -> Vector:
        return rounded(across(point, self.distance), 1e4)

    def pose(self, seat: int, viewer: int) -> Moved:
        """As it is now, which may be newer than the last `Moved` that was sent."""
        poses = np.full_like(self._poses, np.inf)
        report(self.parts, poses, self.distance)
        vectors = poses.view(_TRIPLE)[seat, int(seat != viewer), :, 0].tolist()
        return Moved(self.time, "me" if seat == viewer else "foe", *vectors)

    def _emit(self, me: Duellist, event: Any, **for_the_foe: Any) -> None:
        me.events.append(event)
        if hasattr(event, "who"):
            event = replace(event, who="foe", **for_the_foe)
        self.duellists[1 - me.seat].events.append(event)

    def _emit_poses(self) -> None:
        changed = report(self.parts, self._poses, self.distance)
        for seat in (0, 1):
            if changed >> seat & 1:
                own, seen = self._triples[seat].tolist()
                self.duellists[seat].events.append(Moved(self.time, "me", *own))
                self.duellists[1 - seat].events.append(Moved(self.time, "foe", *seen))

    def _is_latest(self, channel: int, command: Command) -> bool:
        """A command that was overtaken by a later one for the same part is ignored."""
        if command.time < self._ordered[channel]:
            return False
        self._ordered[channel] = min(command.time, self.time)
        return True

    def _hand(self, me: Duellist, hand: int, name: str) -> Vector:
        x, y, z = self._field[name][PARTS * me.seat + 1 + hand].tolist()
        return x, y, z

    def _hold(self, me: Duellist, hand: int, pickup: Pickup | None) -> None:
        me.held[hand] = pickup
        guards = pickup and pickup.ammo and pickup.weapon.kind == "shield"
        radius = pickup.weapon.radius if pickup and guards else 0.0
        self._field["shield"][PARTS * me.seat + 1 + hand] = radius

    def _grab(self, me: Duellist, hand: int, wanted: int | None) -> None:
        place = self._hand(me, hand, "place")
        pickups = (pickup for pickup in me.floating if wanted in (None, pickup.id))
        pickup = min(pickups, key=lambda pickup: math.dist(pickup.position, place), default=None)
        if pickup and not me.held[hand] and math.dist(pickup.position, place) <= body.GRAB_RADIUS:
            me.floating.remove(pickup)
            self._hold(me, hand, pickup)
            self._emit(me, Grabbed(self.time, pickup.id, "me", SIDES[hand], pickup.weapon.name))

    def _use(self, me: Duellist, hand: int, command: Trigger | Throw | Drop) -> None:
        if not (pickup := me.held[hand]):
            return
        place, weapon = self._hand(me, hand, "place"), pickup.weapon
        if isinstance(command, Trigger):
            loaded = pickup.ammo and self.time >= pickup.loaded
            if loaded and self._trigger(me, hand, weapon, place):
                pickup.loaded = self.time + weapon.reload - 1e-3  # The clock is rounded.
                self._spend(me, hand, pickup)
            return
        self._hold(me, hand, None)
        flies = isinstance(command, Throw) and (weapon.kind == "grenade" or not pickup.ammo)
        self._emit(me, Gone(self.time, pickup.id, "thrown" if flies else "dropped"))
        if flies:
            swing = minus(place, self._hand(me, hand, "last_place"))
            velocity = scaled(swing, body.STEPS_PER_SECOND)
            toughness = weapon.toughness if pickup.ammo else 1
            self.launch(me.seat, ballistics.thrown(weapon, self.time, place, velocity), toughness)

    def _trigger(self, me: Duellist, hand: int, weapon: Weapon, place: Vector) -> bool:
        aim = self._hand(me, hand, "aim")
        if weapon.kind == "gun":
            for shot in ballistics.volley(weapon, self.time, place, aim, hand, self.distance):
                self.launch(me.seat, shot, weapon.toughness)
            return True
        if weapon.kind == "barrier":
            cosine, slot = max((dot(aim, unit(minus(at, place))), i) for i, at in enumerate(SLOTS))
            if cosine >= _SLOT_COSINE and slot not in me.barriers:
                self.place(me.seat, weapon, slot)
                return True
        return False

    def _spend(self, me: Duellist, hand: int, pickup: Pickup) -> None:
        pickup.ammo = max(pickup.ammo - 1, 0)
        self._hold(me, hand, pickup)
        self._emit(me, Used(self.time, pickup.id, pickup.ammo))

    def _end_shots(self, count: int) -> None:
        endings = self._endings[:count]
        fates, points = endings["fate"].tolist(), endings["point"].tolist()
        # All leave before any is reflected, so that `shots` keeps in step with the array.
        ended = [self.shots.pop(id) for id in endings["id"].tolist()]
        for (seat, _, shot), fate, point in zip(ended, fates, points, strict=True):
            target = self.duellists[1 - seat]
            if fate == step.HIT:
                target.damage_taken += min(shot.damage, target.health)
                target.health = max(target.health - shot.damage, 0)
                hit = Hit(self.time, shot.id, "me", shot.damage, target.health, rounded(point, 1e3))
                self._emit(target, hit, position=self.across(hit.position))
            elif fate >= step.SHIELDED:
                self._block(target, fate - step.SHIELDED, shot)
            else:
                self._emit(target, Gone(self.time, shot.id, _CAUSES[fate]))

    def _block(self, me: Duellist, hand: int, shot: Fired) -> None:
        pickup = me.held[hand]
        assert pickup, "only a hand that holds a shield stops a shot"
        reflects = pickup.weapon.reflects
        self._emit(me, Gone(self.time, shot.id, "reflected" if reflects else "shielded"))
        self._spend(me, hand, pickup)
        if reflects:
            disc = self._hand(me, hand, "place"), self._hand(me, hand, "aim")
            returned = ballistics.reflected(shot, self.time, *disc, self.distance)
            self.launch(me.seat, returned, pickup.weapon.toughness)

    def _expire(self) -> None:
        now, waiting = self.time, [math.inf]
        for me in self.duellists:
            gone = [pickup.id for pickup in me.floating if pickup.expires <= now]
            gone += [barrier.id for barrier in me.barriers.values() if barrier.until <= now]
            me.floating = [pickup for pickup in me.floating if pickup.id not in gone]
            me.barriers = {slot: it for slot, it in me.barriers.items() if it.id not in gone}
            for id in gone:
                self._emit(me, Gone(now, id))
            waiting += [pickup.expires for pickup in me.floating]
            waiting += [barrier.until for barrier in me.barriers.values()]
        self._next_expiry = min(waiting)
