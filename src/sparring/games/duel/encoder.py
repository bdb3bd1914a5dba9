"""The duel as a vector of what matters most, and a choice for the head and for each hand."""

import math
from collections.abc import Mapping
from typing import ClassVar, get_args, get_type_hints

import numpy as np
from gymnasium import spaces
from PIL import Image, ImageDraw

from sparring.core.options import Options
from sparring.core.outcome import Outcome
from sparring.envs.codec import Actions, Codec, Floats, Mask
from sparring.games.duel import body
from sparring.games.duel.game import DuelOptions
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
from sparring.games.duel.tracker import Tracker
from sparring.games.duel.units import SIDES, Vector
from sparring.games.duel.vectors import along, minus, scaled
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
_DEEDS = None, Trigger, Throw, Drop
_CHOICES = len(_ACROSS), len(_HEIGHTS), len(_ACROSS), *(len(_PLACES), len(_AIMS), len(_DEEDS)) * 2
_OFFSETS = {_READY: (0.0, 0.0, -0.42), _BACK: (0.0, -0.15, 0.25), _FORWARD: (0.0, 0.3, -0.45)}
_SWING = 2.7
"""Metres a second, which carries a throw to the other podium."""
_PIXELS = 64


class DuelCodec(Codec[View, Move]):
    defaults: ClassVar[Mapping[str, object]] = {"rounds": 1, "emotes": False}
    opponent = "novice"
    frames_a_second = body.STEPS_PER_SECOND // _STEPS

    def __init__(self, options: Options, seat: int = 0) -> None:
        super().__init__(options, seat)
        self._world, self._steps, self._lead = Tracker(), -1, 0

    def spaces(self, rules: DuelOptions) -> tuple[spaces.Box, Actions]:
        return spaces.Box(-_BOUND, _BOUND, (_SIZE,), np.float32), spaces.MultiDiscrete([*_CHOICES])

    def see(self, view: View) -> None:
        self.view, self._steps = view, self._steps + 1
        self._world.update(view)
        for hit in view.events:
            if isinstance(hit, Hit):
                self._lead += hit.damage if hit.who == "foe" else -hit.damage

    def routine(self) -> Move | None:
        return () if self._steps % _STEPS else None

    def observation(self) -> Floats:
        world, now = self._world, self.view.time
        me, foe, full = world.me, world.foe, world.began.health
        numbers = [*me.head, *me.left, *me.right, *foe.head, *foe.left, *foe.right]
        numbers += (health / full for health in world.health)
        for held in world.held:
            numbers += [
                *_kind(held.weapon if held else None),
                held.ammo / held.weapon.ammo if held else 0,
            ]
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

    def mask(self) -> Mask:
        return np.ones(sum(_CHOICES), np.bool_)

    def move(self, action: list[int]) -> Move:
        world, now = self._world, self.view.time
        head = _ACROSS[action[0]], _HEIGHTS[action[1]], _ACROSS[action[2]]
        commands: list[Command] = [Lean(now, head)]
        for hand, side in enumerate(SIDES):
            place, aim, deed = action[3 + 3 * hand : 6 + 3 * hand]
            shoulder = body.shoulder(world.me.head, hand)
            target = along(shoulder, _OFFSETS.get(place, _OFFSETS[_READY]), 1)
            if place == _FETCH and (nearest := self._nearest(shoulder)):
                target = nearest[0].position
                commands.append(Grab(now, side))
            at = along(world.foe.head, (_AIMS[aim][0], _AIMS[aim][1] - body.CHEST_DROP, 0.0), 1)
            speed = _SWING if place == _FORWARD else body.HAND_SPEED
            commands.append(Reach(now, side, target, at, speed))
            if kind := _DEEDS[deed]:
                commands.append(kind(now, side))
        return tuple(commands)

    def reward(self, outcome: Outcome | None) -> float:
        lead, self._lead = self._lead, 0
        return lead / self._world.began.health + super().reward(outcome)

    def picture(self) -> Image.Image:
        """From the side, and under that from above."""
        world, now = self._world, self.view.time
        length = world.began.distance + 2
        image = Image.new("RGB", (int(length * _PIXELS), 5 * _PIXELS), "#0b0d16")
        pen = ImageDraw.Draw(image)

        def ball(place: Vector, radius: float, colour: str) -> None:
            for down in (2.3 - place[1], 3.7 + place[0]):
                pen.circle(((1 - place[2]) * _PIXELS, down * _PIXELS), radius * _PIXELS, colour)

        for pose, colour in (world.me, "#1f6fd0"), (world.foe, "#d4500f"):
            for drop in np.linspace(body.CHEST_DROP, body.HIP_DROP, 5):
                ball(along(pose.head, (0, -drop, 0), 1), body.TORSO_RADIUS, colour)
            for place, radius in (
                (pose.head, body.HEAD_RADIUS),
                (pose.left, 0.05),
                (pose.right, 0.05),
            ):
                ball(place, radius, "#dfe3ee")
        for weapon in world.floating.values():
            ball(weapon.position, 0.06, world.weapons[weapon.weapon].colour)
        for shot in world.shots.values():
            ball(shot.at(now), shot.radius, world.weapons[shot.weapon].colour)
        return image

    def _nearest(self, place: Vector) -> list[Spawned]:
        return sorted(self._world.floating.values(), key=lambda it: math.dist(it.position, place))


def _kind(weapon: Weapon | None) -> list[float]:
    return [float(weapon is not None and weapon.kind == kind) for kind in _KINDS]
