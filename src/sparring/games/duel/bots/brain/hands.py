"""The two hands together: which goes for which weapon."""

import math
from random import Random

from sparring.games.duel.bots.brain.hand import Hand
from sparring.games.duel.bots.brain.perception import Perception
from sparring.games.duel.bots.brain.throws import in_range
from sparring.games.duel.engine import body
from sparring.games.duel.engine.units import Vector
from sparring.games.duel.engine.vectors import along, minus, unit
from sparring.games.duel.messages import Command, Spawned

_GIVE_UP = 2.5
"""Seconds after which a weapon that it could not get is left alone."""


class Hands:
    def __init__(self, known: Perception, rng: Random) -> None:
        self._known = known
        self.pair = Hand(0, known, rng), Hand(1, known, rng)
        self._claimed: dict[int, float] = {}
        """By weapon: when a hand first went for it."""
        self.lean_to: Vector | None = None
        """Where the head has to be for the older claim to be within reach."""
        self.wants_weapon = False
        """Whether a hand is empty and has nothing to go for."""

    @property
    def striking(self) -> bool:
        return self.pair[0].striking or self.pair[1].striking

    def act(self, now: float, commands: list[Command]) -> None:
        known = self._known
        for hand in self.pair:
            wanted = hand.wanted
            if wanted and (wanted.id not in known.floating or self._is_stale(wanted, now)):
                hand.wanted = None
        free = [hand for hand in self.pair if not (known.held[hand.index] or hand.wanted)]
        if free and known.floating:
            self._claim(free, now)
        self.wants_weapon, self.lean_to, oldest = bool(free), None, math.inf
        for hand in self.pair:
            hand.act(now, commands)
            if hand.wanted and self._claimed[hand.wanted.id] < oldest:
                oldest = self._claimed[hand.wanted.id]
                self.lean_to = self._stance(hand, hand.wanted)

    def _is_stale(self, weapon: Spawned, now: float) -> bool:
        return now > self._claimed.get(weapon.id, now) + _GIVE_UP

    def _claim(self, free: list[Hand], now: float) -> None:
        """The weapon that it likes best for the trouble goes to the nearest free hand."""
        known = self._known
        self._claimed = {id: time for id, time in self._claimed.items() if id in known.floating}
        taken = [hand.wanted for hand in self.pair]
        best: tuple[float, Hand, Spawned] | None = None
        for weapon in known.floating.values():
            if weapon not in taken and not self._is_stale(weapon, now):
                hand = min(free, key=lambda hand: math.dist(hand.shoulder, weapon.position))
                away = math.dist(hand.shoulder, weapon.position)
                utility = self._preference(weapon) / (0.3 + away)
                if utility > (best[0] if best else 0):
                    best = utility, hand, weapon
        if best:
            _, hand, hand.wanted = best
            self._claimed.setdefault(best[2].id, now)
            free.remove(hand)

    def _preference(self, spawned: Spawned) -> float:
        known, taste = self._known, self._known.profile.taste
        weapon = known.weapons[spawned.weapon]
        kinds = [held.weapon.kind for held in known.held if held]
        kinds += [known.weapons[hand.wanted.weapon].kind for hand in self.pair if hand.wanted]
        if (
            (weapon.kind == "shield" and "shield" in kinds)
            or (weapon.kind == "barrier" and not known.began.slots)
            or (weapon.kind == "grenade" and not in_range(known.profile, known.began))
        ):
            return 0
        return taste.get(weapon.name, taste.get(weapon.kind, 1.0))

    def _stance(self, hand: Hand, weapon: Spawned) -> Vector:
        rest = body.AT_EASE[0]
        way = minus(weapon.position, body.shoulder(rest, hand.index))
        short = math.hypot(*way) - 0.85 * self._known.profile.reach
        return along(rest, unit(way), max(short, 0))
