"""The two hands together: which goes for which weapon."""

import math
from random import Random

from sparring.games.duel import body
from sparring.games.duel.brain.hand import Hand
from sparring.games.duel.brain.senses import Senses
from sparring.games.duel.messages import Command, Spawned
from sparring.games.duel.units import Vector
from sparring.games.duel.vectors import along, minus, unit

_GIVE_UP = 2.5
"""Seconds after which a weapon that it could not get is left alone."""


class Hands:
    def __init__(self, senses: Senses, dice: Random) -> None:
        self._senses = senses
        self.pair = Hand(0, senses, dice), Hand(1, senses, dice)
        self._claimed: dict[int, float] = {}
        """By weapon: when a hand first went for it."""
        self.errand: Vector | None = None
        """Where the head has to be for the older claim to be within reach."""
        self.lacking = False
        """Whether a hand is empty and has nothing to go for."""

    def act(self, now: float, commands: list[Command]) -> None:
        senses = self._senses
        for hand in self.pair:
            wanted = hand.wanted
            if wanted and (wanted.id not in senses.floating or self._is_stale(wanted, now)):
                hand.wanted = None
        free = [hand for hand in self.pair if not (senses.held[hand.index] or hand.wanted)]
        if free and senses.floating:
            self._claim(free, now)
        self.lacking, self.errand, oldest = bool(free), None, math.inf
        for hand in self.pair:
            hand.act(now, commands)
            if hand.wanted and self._claimed[hand.wanted.id] < oldest:
                oldest, self.errand = self._claimed[hand.wanted.id], self._stance(hand, hand.wanted)

    def _is_stale(self, weapon: Spawned, now: float) -> bool:
        return now > self._claimed.get(weapon.id, now) + _GIVE_UP

    def _claim(self, free: list[Hand], now: float) -> None:
        """The weapon that it likes best for the trouble goes to the nearest free hand."""
        senses = self._senses
        self._claimed = {id: time for id, time in self._claimed.items() if id in senses.floating}
        taken = [hand.wanted for hand in self.pair]
        best: tuple[float, Hand, Spawned] | None = None
        for weapon in senses.floating.values():
            if weapon not in taken and not self._is_stale(weapon, now):
                hand = min(free, key=lambda hand: math.dist(hand.shoulder, weapon.position))
                appeal = self._liking(weapon) / (0.3 + math.dist(hand.shoulder, weapon.position))
                if appeal > (best[0] if best else 0):
                    best = appeal, hand, weapon
        if best:
            _, hand, hand.wanted = best
            self._claimed.setdefault(best[2].id, now)
            free.remove(hand)

    def _liking(self, spawned: Spawned) -> float:
        senses, taste = self._senses, self._senses.profile.taste
        weapon = senses.weapons[spawned.weapon]
        kinds = [held.weapon.kind for held in senses.held if held]
        kinds += [senses.weapons[hand.wanted.weapon].kind for hand in self.pair if hand.wanted]
        if (weapon.kind == "shield" and "shield" in kinds) or (
            weapon.kind == "barrier" and not senses.began.slots
        ):
            return 0
        return taste.get(weapon.name, taste.get(weapon.kind, 1.0))

    def _stance(self, hand: Hand, weapon: Spawned) -> Vector:
        rest = body.AT_EASE[0]
        way = minus(weapon.position, body.shoulder(rest, hand.index))
        short = math.hypot(*way) - 0.85 * self._senses.profile.reach
        return along(rest, unit(way), max(short, 0))
