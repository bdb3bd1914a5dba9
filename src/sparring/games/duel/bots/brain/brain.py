"""The whole bot: events go in, and commands come out."""

import math
from collections.abc import Iterable
from random import Random
from typing import get_args

from sparring.core.errors import unknown
from sparring.games.duel.bots.brain.debug import Debug, describe
from sparring.games.duel.bots.brain.hands import Hands
from sparring.games.duel.bots.brain.head import Head
from sparring.games.duel.bots.brain.perception import Perception
from sparring.games.duel.bots.brain.playback import AT_EASE, Playback
from sparring.games.duel.bots.brain.torso import Method, Torso
from sparring.games.duel.bots.profile import Profile, load_profile
from sparring.games.duel.engine.vectors import AHEAD
from sparring.games.duel.kit.line_of_fire import is_clear
from sparring.games.duel.messages import Began, Bell, Command, Event, Fired, Move, Placed

_THINK_SECONDS = 1 / 30 - 1e-3
"""It thinks about 30 times a second, and at once when it has reacted to a shot."""


class Brain:
    """Call `think` every frame. It knows no world but through messages, so any can host it."""

    def __init__(self, profile: Profile, *, seed: int = 0, dodge: Method = "search") -> None:
        if dodge not in get_args(Method):
            raise unknown("way to dodge", dodge, get_args(Method))
        self._rng, self._dodge, self._due = Random(seed), dodge, -math.inf
        self._begin(Perception(profile))

    @property
    def profile(self) -> Profile:
        """It may be changed at any time."""
        return self._perception.profile

    @profile.setter
    def profile(self, profile: Profile) -> None:
        self._perception.profile = profile
        self._torso = Torso(self._perception, self._dodge)

    def think(self, now: float, events: Iterable[Event]) -> Move:
        """`events` may be late, repeated or out of order. Only `Began` sets the clock back."""
        for event in events:
            if type(event) is Began:
                self._begin(Perception(self.profile, event))
            else:
                self._perception.receive(event)
        if now < self._due:
            return ()
        perception, commands = self._perception, list[Command]()
        if perception.bell is not self._bell:
            self._ring(perception.bell, now)
        perception.look(now)
        if self._playback:
            self._playback.act(now, perception.me, commands)
        else:
            self._hands.act(now, commands)
            self._torso.act(now, self._hands.lean_to, self._hands.striking, commands)
            self._head.act(now, self._hands.wants_weapon, commands)
        self._now, self._due = now, min(now + _THINK_SECONDS, perception.next_due())
        return tuple(commands)

    def debug(self) -> Debug:
        """What it last thought."""
        left, right = self._hands.pair
        states = {"head": self._head.state, "torso": self._torso.state}
        states |= {"left": left.state, "right": right.state}
        if self._playback:
            states = dict.fromkeys(states, self._playback.clip.name or "waiting")
        return describe(self._now, states, self._perception, self._torso)

    def _begin(self, perception: Perception) -> None:
        self._perception, self._due, self._now = perception, -math.inf, perception.began.time
        self._ring(perception.bell, self._now)

    def _ring(self, bell: Bell, now: float) -> None:
        perception, rng = self._perception, self._rng
        self._bell, self._playback = bell, None
        self._head, self._hands = Head(perception, rng), Hands(perception, rng)
        self._torso = Torso(perception, self._dodge)
        if bell.phase != "fight":
            result = {"me": "victory", "foe": "defeat", None: None}[bell.winner]
            occasion = {"intro": "introduction", "over": result}.get(bell.phase)
            clips = [clip for clip in self.profile.emotes if clip.occasion == occasion]
            self._playback = Playback(rng.choice(clips) if clips else AT_EASE, now)


def warm_up() -> None:
    """Load the kernels now, and not in the middle of a fight."""
    brain, far, near = Brain(load_profile("master")), (0.0, 1.5, -5.0), (0.0, 1.5, -1.0)
    shot = Fired(0.0, 1, "foe", "orb", 1, 0.1, far, (0.0, 0.0, 1.0))
    brain.think(0.0, [shot, Placed(0.0, 2, "me", "barrier", near, AHEAD, 0.1, 9.0)])
    brain.think(1.0, [])
    is_clear(shot, 1.0, [], [])
