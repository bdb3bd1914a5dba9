"""Folding a duellist's events into how things stand."""

from dataclasses import dataclass
from typing import Any, TypeVar

from sparring.games.duel.engine import body
from sparring.games.duel.engine.units import SIDES
from sparring.games.duel.engine.vectors import AHEAD, across
from sparring.games.duel.messages import (
    Began,
    Bell,
    Event,
    Fired,
    Gone,
    Grabbed,
    Hit,
    Moved,
    Placed,
    Spawned,
    Used,
    View,
)
from sparring.games.duel.weapons import Weapon, load_weapons

_Thing = TypeVar("_Thing", Spawned, Fired, Placed)
MEMORY = 1024
"""The most things of one kind that are remembered. Beyond that, the oldest is forgotten."""


@dataclass(slots=True, eq=False)
class Held:
    id: int
    weapon: Weapon
    ammo: int
    since: float


class Tracker:
    """The state that the events so far imply. They may come late, twice or out of order.

    Pairs of hands are (left, right). `floating` has one's own weapons only, while `shots` and
    `barriers` have both duellists'.
    """

    def __init__(self, began: Began | None = None) -> None:
        self._begin(began or Began(0.0))

    def _begin(self, began: Began) -> None:
        self.began, self.time = began, began.time
        self.weapons = {weapon.name: weapon for weapon in began.weapons or load_weapons()}
        self.bell = Bell(began.time, "fight")
        self.health = [began.health, began.health]
        """One's own, and the opponent's."""
        head, left, right = body.AT_EASE
        self.me = Moved(0.0, "me", head, AHEAD, left, AHEAD, right, AHEAD)
        head, left, right = (across(place, began.distance) for place in body.AT_EASE)
        back = across(AHEAD, 0)
        self.foe = Moved(0.0, "foe", head, back, left, back, right, back)
        self.floating: dict[int, Spawned] = {}
        self.held: list[Held | None] = [None, None]
        self.foe_held: list[Held | None] = [None, None]
        self.shots: dict[int, Fired] = {}
        self.barriers: dict[int, Placed] = {}
        self._ammo: dict[int, int] = {}
        """Of whatever has been grabbed or used; -1 once it is gone."""

    def update(self, view: View) -> None:
        for event in view.events:
            self.apply(event)
        self.time = view.time

    def apply(self, event: Event) -> None:
        if type(event) is Moved:
            if event.who == "me":
                self.me = event if event.time >= self.me.time else self.me
            elif event.time >= self.foe.time:
                self.foe = event
        elif type(event) is Began:
            self._begin(event)
        elif event.time < self.bell.time:
            return
        elif type(event) is Fired:
            self._add(self.shots, event)
        elif type(event) is Gone:
            self.remove(event.id)
        elif type(event) is Used:
            self._use(event.id, event.ammo)
        elif type(event) is Hit:
            self.remove(event.id)
            whose = event.who == "foe"
            self.health[whose] = min(self.health[whose], event.health)
        elif type(event) is Spawned and event.who == "me" and event.weapon in self.weapons:
            self._add(self.floating, event)
        elif type(event) is Grabbed:
            self._grab(event)
        elif type(event) is Placed:
            self._add(self.barriers, event)
        elif type(event) is Bell and event != self.bell:
            self._ring(event)

    def remove(self, id: int) -> None:
        if not (self.shots.pop(id, 0) or self.floating.pop(id, 0) or self.barriers.pop(id, 0)):
            for hands in (self.held, self.foe_held):
                hands[:] = [None if held and held.id == id else held for held in hands]
        self._use(id, -1)

    def _add(self, things: dict[int, _Thing], thing: _Thing) -> None:
        if thing.id not in self._ammo:
            things.setdefault(thing.id, thing)
            _forget_oldest(things)

    def _use(self, id: int, ammo: int) -> None:
        self._ammo[id] = ammo = min(ammo, self._ammo.get(id, ammo))
        _forget_oldest(self._ammo)
        for held in self.held + self.foe_held:
            if held and held.id == id:
                held.ammo = ammo

    def _grab(self, grabbed: Grabbed) -> None:
        self.floating.pop(grabbed.id, None)
        if weapon := self.weapons.get(grabbed.weapon):
            self._use(grabbed.id, weapon.ammo)
            hands = self.held if grabbed.who == "me" else self.foe_held
            hand, ammo = SIDES.index(grabbed.hand), self._ammo[grabbed.id]
            if ammo >= 0 and not ((held := hands[hand]) and held.since >= grabbed.time):
                hands[hand] = Held(grabbed.id, weapon, ammo, grabbed.time)

    def _ring(self, bell: Bell) -> None:
        self.bell, time = bell, bell.time
        self.floating = {id: it for id, it in self.floating.items() if it.time >= time}
        self.shots = {id: it for id, it in self.shots.items() if it.time > time}
        self.barriers = {id: it for id, it in self.barriers.items() if it.time > time}
        for hands in (self.held, self.foe_held):
            hands[:] = [held if held and held.since > time else None for held in hands]
        if bell.phase == "fight":
            self.health = [self.began.health, self.began.health]


def _forget_oldest(things: dict[Any, Any]) -> None:
    if len(things) > MEMORY:
        del things[next(iter(things))]
