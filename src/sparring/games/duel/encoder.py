"""The duel as a vector of what matters most, and a choice for the head and for each hand."""

import math
from collections.abc import Mapping, Sequence
from typing import ClassVar, get_args, get_type_hints

import numpy as np
from PIL import Image, ImageDraw

from sparring.core.contract import Game
from sparring.core.encoder import Encoder, Floats, Mask
from sparring.core.outcome import Outcome
from sparring.games.duel.engine import body
from sparring.games.duel.engine.units import SIDES, Vector
from sparring.games.duel.engine.vectors import along, limited, minus, scaled
from sparring.games.duel.kit.tracker import Tracker
from sparring.games.duel.messages import (
    Command,
    Drop,
    Grab,
    Hit,
    Lean,
    Move,
    Reach,
    Spawned,
    Throw,
    Trigger,
    View,
)
from sparring.games.duel.weapons import Weapon

_STEPS = 6
"""It decides once in so many steps: 15 times a second."""
_SHOTS, _WEAPONS = 12, 4
_KINDS = get_args(get_type_hints(Weapon)["kind"])
_SIZE = 20 + 2 * (len(_KINDS) + 1) + _WEAPONS * (len(_KINDS) + 3) + _SHOTS * 8
_BOUND = 20.0

_ACROSS, _HEIGHTS = (-0.6, -0.3, 0.0, 0.3, 0.6), (1.0, 1.35, body.STANDING)
_AIMS = [(x, y) for y in (0.0, 0.35, -0.35) for x in (0.0, -0.4, 0.4)]
_READY, _FETCH, _BACK, _FORWARD = _PLACES = range(4)
_USES = None, Trigger, Throw, Drop
_CHOICES = len(_ACROSS), len(_HEIGHTS), len(_ACROSS), *(len(_PLACES), len(_AIMS), len(_USES)) * 2
_OFFSETS = {_READY: (0.0, 0.0, -0.42), _BACK: (0.0, -0.15, 0.25), _FORWARD: (0.0, 0.3, -0.45)}
_SWING = 2.7
"""Metres a second, which carries a throw to the other podium."""
_PIXELS = 64


class DuelEncoder(Encoder[View, Move]):
    """An action is three choices for the head, and for each hand a place, an aim and a use."""

    shape = (_SIZE,)
    action_parts = _CHOICES
    actions = sum(_CHOICES)
    bounds = -_BOUND, _BOUND
    game_defaults: ClassVar[Mapping[str, object]] = {"rounds": 1, "emotes": False}
    opponent = "novice"
    render_fps = body.STEPS_PER_SECOND // _STEPS

    def __init__(self, game: Game[View, Move], seat: int) -> None:
        super().__init__(game, seat)
        self._world, self._views, self._lead = Tracker(), 0, 0
        self._orders: dict[tuple[type | None, str | None], Command] = {}

    def decides(self, view: View) -> bool:
        return self._views % _STEPS == 0

    def skip(self, view: View) -> Move:
        self._track(view)
        return ()

    def observe(self, view: View) -> Floats:
        self._track(view)
        world, now = self._world, view.time
        me, foe, full = world.me, world.foe, world.began.health
        numbers = [*me.head, *me.left, *me.right, *foe.head, *foe.left, *foe.right]
        numbers += (health / full for health in world.health)
        for held in world.held:
            numbers += _kind(held.weapon if held else None)
            numbers.append(held.ammo / held.weapon.ammo if held else 0)
        out = np.zeros(_SIZE, np.float32)
        weapons, shots = np.split(out[len(numbers) :], [_WEAPONS * (len(_KINDS) + 3)])
        out[: len(numbers)] = numbers
        for row, each in zip(weapons.reshape(_WEAPONS, -1), self._nearest(me.head), strict=False):
            row[:] = *_kind(world.weapons[each.weapon]), *minus(each.position, me.head)
        incoming = [
            (minus(it.at(now), me.head), it) for it in world.shots.values() if it.who == "foe"
        ]
        incoming.sort(key=lambda pair: math.hypot(*pair[0]))
        for row, (place, shot) in zip(shots.reshape(_SHOTS, -1), incoming, strict=False):
            velocity = scaled(minus(shot.at(now + 0.02), shot.at(now)), 50)
            row[:] = *place, *velocity, max(shot.radius, shot.blast), shot.damage / full
        return out.clip(-_BOUND, _BOUND)

    def mask(self, view: View) -> Mask:
        return np.ones(sum(_CHOICES), np.bool_)

    def follow(self, view: View, move: Move) -> None:
        self._orders |= {(type(it), getattr(it, "hand", None)): it for it in move}

    def action(self, view: View, move: Move) -> list[int]:
        """The nearest one, as moves are continuous, with all that was `follow`ed since the last.

        The head and the hands go on doing what they were last told.
        """
        self.follow(view, move)
        orders, me = self._orders, self._world.me
        self._orders = {key: it for key, it in orders.items() if isinstance(it, Lean | Reach)}
        head = lean.position if isinstance(lean := orders.get((Lean, None)), Lean) else me.head
        action = [
            int(np.abs(np.subtract(choices, wanted)).argmin())
            for choices, wanted in zip((_ACROSS, _HEIGHTS, _ACROSS), head, strict=True)
        ]
        for hand, side in enumerate(SIDES):
            position, at = (me.left, me.right)[hand], self._aim(0)
            if isinstance(reach := orders.get((Reach, side)), Reach):
                position, at = reach.position, reach.at
            action += (
                _FETCH if (Grab, side) in orders else self._nearest_place(hand, position),
                _closest([self._aim(aim) for aim in range(len(_AIMS))], at),
                next((use for use, kind in enumerate(_USES) if (kind, side) in orders), 0),
            )
        return action

    def move(self, view: View, action: Sequence[int]) -> Move:
        now, head = view.time, (_ACROSS[action[0]], _HEIGHTS[action[1]], _ACROSS[action[2]])
        commands: list[Command] = [Lean(now, head)]
        for hand, side in enumerate(SIDES):
            place, aim, use = action[3 + 3 * hand : 6 + 3 * hand]
            target, shoulder = self._place(hand, place), body.shoulder(self._world.me.head, hand)
            if place == _FETCH and (nearest := self._nearest(shoulder)):
                target = nearest[0].position
                commands.append(Grab(now, side))
            speed = _SWING if place == _FORWARD else body.HAND_SPEED
            commands.append(Reach(now, side, target, self._aim(aim), speed))
            if kind := _USES[use]:
                commands.append(kind(now, side))
        return tuple(commands)

    def reward(self, view: View, outcome: Outcome | None) -> float:
        lead, self._lead = self._lead, 0
        return lead / self._world.began.health + super().reward(view, outcome)

    def render(self, view: View) -> Image.Image:
        """From the side, and under that from above."""
        world, now = self._world, view.time
        length = world.began.distance + 2
        image = Image.new("RGB", (int(length * _PIXELS), 5 * _PIXELS), "#0b0d16")
        pen = ImageDraw.Draw(image)

        def ball(place: Vector, radius: float, colour: str) -> None:
            for down in (2.3 - place[1], 3.7 + place[0]):
                pen.circle(((1 - place[2]) * _PIXELS, down * _PIXELS), radius * _PIXELS, colour)

        for pose, colour in (world.me, "#1f6fd0"), (world.foe, "#d4500f"):
            for drop in np.linspace(body.CHEST_DROP, body.HIP_DROP, 5):
                ball(along(pose.head, (0, -drop, 0), 1), body.TORSO_RADIUS, colour)
            ball(pose.head, body.HEAD_RADIUS, "#dfe3ee")
            for hand in pose.left, pose.right:
                ball(hand, 0.05, "#dfe3ee")
        for weapon in world.floating.values():
            ball(weapon.position, 0.06, world.weapons[weapon.weapon].colour)
        for shot in world.shots.values():
            ball(shot.at(now), shot.radius, world.weapons[shot.weapon].colour)
        return image

    def _track(self, view: View) -> None:
        self._views += 1
        self._world.update(view)
        for hit in view.events:
            if isinstance(hit, Hit):
                self._lead += hit.damage if hit.who == "foe" else -hit.damage

    def _place(self, hand: int, place: int) -> Vector:
        shoulder = body.shoulder(self._world.me.head, hand)
        return along(shoulder, _OFFSETS.get(place, _OFFSETS[_READY]), 1)

    def _nearest_place(self, hand: int, position: Vector) -> int:
        """An empty hand is fetching if it is sent as far toward a weapon as it reaches."""
        places = [(place, self._place(hand, place)) for place in _OFFSETS]
        shoulder = body.shoulder(self._world.me.head, hand)
        for weapon in () if self._world.held[hand] else self._world.floating.values():
            way = limited(minus(weapon.position, shoulder), body.REACH)
            places.append((_FETCH, along(shoulder, way, 1)))
        return min(places, key=lambda each: math.dist(each[1], position))[0]

    def _aim(self, aim: int) -> Vector:
        across, up = _AIMS[aim]
        return along(self._world.foe.head, (across, up - body.CHEST_DROP, 0.0), 1)

    def _nearest(self, place: Vector) -> list[Spawned]:
        return sorted(self._world.floating.values(), key=lambda it: math.dist(it.position, place))


def _closest(points: Sequence[Vector], wanted: Vector) -> int:
    return min(range(len(points)), key=lambda index: math.dist(points[index], wanted))


def _kind(weapon: Weapon | None) -> list[float]:
    return [float(weapon is not None and weapon.kind == kind) for kind in _KINDS]
