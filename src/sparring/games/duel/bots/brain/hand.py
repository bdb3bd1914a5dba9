"""One hand: a state machine from an empty hand, through using a weapon, to an empty hand again."""

import math
from random import Random

from sparring.games.duel.bots.brain.opening import STRIKE_SPEED, gets_through, is_poised
from sparring.games.duel.bots.brain.perception import Perception
from sparring.games.duel.bots.brain.throws import WOUND_UP, Swing, in_range, plan_swing
from sparring.games.duel.engine import ballistics, body
from sparring.games.duel.engine.units import SIDES, Vector
from sparring.games.duel.engine.vectors import along, dot, limited, minus, rounded, unit
from sparring.games.duel.kit.tracker import Held
from sparring.games.duel.messages import Command, Drop, Grab, Reach, Spawned, Throw, Trigger

_FIRST_STATE = {"gun": "aiming", "grenade": "winding", "shield": "guarding", "barrier": "placing"}
_ON_TARGET = math.cos(math.radians(1.5))
_SETTLED = 0.2
"""The share of the aim's error that never goes."""
_BELLY_DROP = 0.57
"""It aims this far below the head: there a body moves least, and ducking is no help."""
_WIND_UP = 0.25
"""The least seconds for which a throw can be seen coming."""
_COMMITTED = 0.04
"""Seconds before letting go from which a swing is no longer corrected."""
_RETRY_SECONDS = 0.3
"""Seconds that it waits for a world to answer a command, before it gives it again."""
_HOLD_SECONDS = 6.0
"""Seconds after which it drops a shield, or a barrier that it cannot place."""


class Hand:
    """Each state has a method of its name, which acts in it."""

    def __init__(self, index: int, known: Perception, rng: Random) -> None:
        self.index, self._side, self._known, self._rng = index, SIDES[index], known, rng
        self._outward = 2 * index - 1
        self.state, self._since = "idle", -math.inf
        self.wanted: Spawned | None = None
        self._held: Held | None = None
        self._sent: tuple[Vector, Vector] | None = None
        self._next_try, self._error = -math.inf, (0.0, 0.0)
        self._release_at = math.inf
        self._commands: list[Command] = []

    @property
    def place(self) -> Vector:
        return self._known.me.right if self.index else self._known.me.left

    @property
    def shoulder(self) -> Vector:
        return body.shoulder(self._known.me.head, self.index)

    @property
    def striking(self) -> bool:
        """Whether it holds something that is best used from the front of the podium."""
        if self._held and self.state == "aiming":
            return self._held.weapon.speed >= STRIKE_SPEED
        return self.state in ("winding", "throwing")

    def act(self, now: float, commands: list[Command]) -> None:
        self._commands, held = commands, self._known.held[self.index]
        if held is not self._held:
            self._held, self.wanted = held, None
            self._enter(_FIRST_STATE[held.weapon.kind] if held else "idle", now)
        if held is None:
            self.state = "fetching" if self.wanted else "idle"
        elif not held.ammo and self.state not in ("winding", "throwing", "dropping"):
            profile = self._known.profile
            angry = self._rng.random() < profile.temper and in_range(profile, self._known.began)
            self._enter("winding" if angry else "dropping", now)
        getattr(self, f"_{self.state}")(now)

    def _enter(self, state: str, now: float) -> None:
        self.state, self._since, self._next_try = state, now, -math.inf
        self._draw_aim_error()

    def _idle(self, now: float) -> None:
        rest = along(self.shoulder, (0.06 * self._outward, -0.26, -0.25), 1)
        self._reach(now, rest, (rest[0], 1.2, -self._known.began.distance), slack=0.1)

    def _fetching(self, now: float) -> None:
        assert self.wanted
        target = self.wanted.position
        self._reach(now, target, self._chest())
        if math.dist(self.place, target) < 0.9 * body.GRAB_RADIUS:
            self._try(now, Grab(now, self._side, self.wanted.id), _RETRY_SECONDS / 3)

    def _aiming(self, now: float) -> None:
        assert self._held
        profile, target, weapon = self._known.profile, self._aim_point(now), self._held.weapon
        arm = 0.6 if self.striking else 0.42
        self._reach(now, along(self.shoulder, (0.03 * self._outward, 0.0, -arm), 1), target)
        ready_at = max(self._since + profile.aim_time, self._next_try)
        if now < ready_at or not self._points_at(target):
            return
        if self.striking and now < ready_at + profile.horizon:
            aim, distance = unit(minus(target, self.place)), self._known.began.distance
            shots = ballistics.volley(weapon, now, self.place, aim, self.index, distance)
            if not (is_poised(self._known) and gets_through(self._known, next(shots))):
                return
        self._try(now, Trigger(now, self._side), weapon.reload + 0.01)
        self._draw_aim_error()

    def _winding(self, now: float) -> None:
        assert self._held
        known, (x, y, z) = self._known, WOUND_UP
        back = along(self.shoulder, (x * self._outward, y, z), 1)
        self._reach(now, back, self._chest())
        drawn_back = now > self._since + _WIND_UP and math.dist(self.place, back) < 0.1
        impatient = now > self._since + _WIND_UP + known.profile.horizon
        if impatient or (drawn_back and is_poised(known)):
            swing = self._plan_swing(now)
            release_at = now + swing.seconds
            shot = ballistics.thrown(self._held.weapon, release_at, swing.release, swing.velocity)
            if impatient or gets_through(known, shot):
                self.state, self._release_at = "throwing", release_at
                self._swing(now, swing)

    def _throwing(self, now: float) -> None:
        if now >= self._release_at:
            self._try(now, Throw(now, self._side), _RETRY_SECONDS)
        elif now < self._release_at - _COMMITTED:
            self._swing(now, self._plan_swing(now))

    def _guarding(self, now: float) -> None:
        """Meet the next shot that would hit, square on."""
        head, front = self._known.me.head, self._known.me.head[2] - 0.4
        place, at = (head[0], head[1] - body.CHEST_DROP, front), self._chest()
        soonest = self._known.profile.horizon
        for shot in self._known.shots.values():
            here, onward = shot.at(now), shot.at(now + 0.05)
            if here[2] < front and onward[2] > here[2]:
                seconds = 0.05 * (front - here[2]) / (onward[2] - here[2])
                there = shot.at(now + seconds)
                in_line = abs(there[0] - head[0]) < 0.35 + shot.radius
                if in_line and 0.3 > there[1] - head[1] > -1 and seconds < soonest:
                    coming = unit(minus(there, shot.at(now + seconds - 0.05)))
                    soonest, place, at = seconds, there, along(there, coming, -4)
        self._reach(now, place, at)
        if now > self._since + _HOLD_SECONDS and soonest > 0.5:
            self._enter("dropping", now)

    def _placing(self, now: float) -> None:
        taken = [each.position for each in self._known.barriers if each.until > now]
        slots = self._known.began.slots
        empty = [at for at in slots if all(math.dist(at, b) > 0.05 for b in taken)]
        if not empty or now > self._since + _HOLD_SECONDS:
            self._enter("dropping", now)
            return
        self._reach(now, along(self.shoulder, (0.0, -0.1, -0.2), 1), empty[0])
        if now >= self._since + self._known.profile.aim_time and self._points_at(empty[0]):
            self._try(now, Trigger(now, self._side), _RETRY_SECONDS)

    def _dropping(self, now: float) -> None:
        self._try(now, Drop(now, self._side), _RETRY_SECONDS)

    def _try(self, now: float, command: Command, again_after: float) -> None:
        if now >= self._next_try:
            self._commands.append(command)
            self._next_try = now + again_after

    def _reach(self, now: float, place: Vector, at: Vector, slack: float = 0.05) -> None:
        """Only what is new is said: a hand goes on doing what it was last told."""
        profile, sent = self._known.profile, self._sent
        if sent and math.dist(place, sent[0]) < slack and math.dist(at, sent[1]) < slack:
            return
        shoulder = self.shoulder
        place = along(shoulder, limited(minus(place, shoulder), profile.reach), 1)
        self._sent, speed = (place, at), profile.speed * body.HAND_SPEED
        self._commands.append(Reach(now, self._side, rounded(place, 1e3), rounded(at, 100), speed))

    def _points_at(self, target: Vector) -> bool:
        aim = self._known.me.right_aim if self.index else self._known.me.left_aim
        return dot(unit(aim), unit(minus(target, self.place))) >= _ON_TARGET

    def _chest(self) -> Vector:
        x, y, z = self._known.foe.head
        return x, y - body.CHEST_DROP, z

    def _draw_aim_error(self) -> None:
        self._error = self._rng.gauss(0, 0.7), self._rng.gauss(0, 0.7)

    def _aim_point(self, now: float) -> Vector:
        profile, (x, y, z) = self._known.profile, self._known.foe.head
        unsettled = _SETTLED + (1 - _SETTLED) * 0.5 ** ((now - self._since) / profile.aim_time)
        miss = math.radians(profile.aim_error * unsettled) * self._known.began.distance
        return x + miss * self._error[0], y - _BELLY_DROP + miss * self._error[1], z

    def _plan_swing(self, now: float) -> Swing:
        assert self._held
        x, y, z = self._aim_point(now)
        target = x, ballistics.BURST_HEIGHT if self._held.weapon.blast else y, z
        return plan_swing(self._known.profile, self.shoulder, self.place, target)

    def _swing(self, now: float, swing: Swing) -> None:
        end, self._sent = rounded(swing.end, 1e3), None
        self._commands.append(Reach(now, self._side, end, self._chest(), swing.speed))
