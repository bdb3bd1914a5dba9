"""Playing an emote: each keyframe becomes commands that arrive on time."""

import math

from sparring.games.duel.bots.clips import Clip, Keyframe
from sparring.games.duel.engine import body
from sparring.games.duel.engine.units import Vector
from sparring.games.duel.engine.vectors import along, unit
from sparring.games.duel.messages import Command, Emote, Lean, Look, Moved, Reach

_HEAD, _LEFT, _RIGHT = body.AT_EASE
AT_EASE = Clip("", "introduction", (Keyframe(time=0.8, head=_HEAD, left=_LEFT, right=_RIGHT),))


class Playback:
    def __init__(self, clip: Clip, now: float) -> None:
        self.clip, self._began, self._next = clip, now, 0

    def act(self, now: float, me: Moved, commands: list[Command]) -> None:
        frames, elapsed = self.clip.keyframes, now - self._began
        if self._next == 0 and self.clip.name:
            commands.append(Emote(now, self.clip.name))
        if self._next == len(frames) or (self._next and elapsed < frames[self._next - 1].time):
            return
        while self._next < len(frames) - 1 and frames[self._next].time <= elapsed:
            self._next += 1
        frame, self._next = frames[self._next], self._next + 1

        def pace(start: Vector, end: Vector) -> float:
            return max(math.dist(start, end) / max(frame.time - elapsed, 0.03), 0.05)

        def toward(place: Vector, direction: Vector) -> Vector:
            return along(place, unit(direction), 5)

        left, right = toward(frame.left, frame.left_aim), toward(frame.right, frame.right_aim)
        commands += (
            Lean(now, frame.head, pace(me.head, frame.head)),
            Look(now, toward(frame.head, frame.gaze), body.HEAD_TURN / 2),
            Reach(now, "left", frame.left, left, pace(me.left, frame.left)),
            Reach(now, "right", frame.right, right, pace(me.right, frame.right)),
        )
