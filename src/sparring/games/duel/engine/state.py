"""A match in progress: rounds and bells around a world."""

import copy
import math
from collections.abc import Sequence
from typing import Any, Self

from msgspec.structs import replace

from sparring.core.contract import State
from sparring.core.outcome import Outcome
from sparring.games.duel.engine import body
from sparring.games.duel.engine.position import Position
from sparring.games.duel.engine.scene import Item, Scene
from sparring.games.duel.engine.units import SIDES, Who
from sparring.games.duel.engine.vectors import across
from sparring.games.duel.engine.world import SLOTS, World
from sparring.games.duel.messages import Began, Bell, Drop, Grab, Move, Throw, Trigger, View

PAUSE_SECONDS = 2.0
_BOTH = (0, 1)


class DuelState(State[View, Move]):
    def __init__(self, position: Position) -> None:
        self.began = Began(
            0.0, position.weapons, position.distance, slots=SLOTS, health=position.health
        )
        self._position, self._world = position, World(position.distance)
        self._spawned = 0
        self._round, self._wins, self._quit = 0, [0, 0], frozenset[int]()
        self._outcome: Outcome | None = None
        self._result: tuple[str, int | None] = ("", None)
        self._fighting, self._next_spawn = False, 0
        for me in self._world.duellists:
            me.health = position.health
            me.events.insert(0, self.began)
        if position.emotes:
            self._ring("intro", body.EMOTE_SECONDS)
        else:
            self._begin_round()

    @property
    def to_move(self) -> Sequence[int]:
        return () if self._outcome else _BOTH

    @property
    def outcome(self) -> Outcome | None:
        return self._outcome

    def view(self, seat: int) -> View:
        return View(self._world.time, tuple(self._world.duellists[seat].events))

    def play(self, moves: Sequence[Move]) -> None:
        world = self._world
        first, second = world.duellists
        first.events.clear()
        second.events.clear()
        if moves[0]:
            world.apply(0, moves[0])
        if moves[1]:
            world.apply(1, moves[1])
        world.advance()
        if not self._fighting:
            if world.steps >= self._phase_ends:
                self._end_break()
        elif not (first.health and second.health) or world.steps >= self._phase_ends:
            self._end_round()
        elif world.steps >= self._next_spawn:
            self._spawn()

    def copy(self) -> Self:
        other = copy.copy(self)
        other._world, other._wins = self._world.copy(), self._wins.copy()
        return other

    def why_discarded(self, seat: int, move: Move) -> str:
        """Bots grab and fire by trying at every step, so one that has been armed misses freely."""
        me, reason = self._world.duellists[seat], ""
        if me.shots_fired or any(me.held):
            return ""
        pose = self._world.pose(seat, seat)
        for command in move:
            if isinstance(command, Trigger | Throw | Drop):
                reason = reason or f"the {command.hand} hand holds nothing"
            elif isinstance(command, Grab) and not any(
                math.dist(pickup.position, getattr(pose, command.hand)) <= body.GRAB_RADIUS
                for pickup in me.floating
                if command.id in (None, pickup.id)
            ):
                reason = reason or f"the {command.hand} hand is not at a weapon that it may grab"
            else:
                return ""
        return reason

    def forfeit(self, seat: int) -> None:
        self._quit |= {seat}
        self._result = "forfeit", None if len(self._quit) == 2 else 1 - seat
        self._finish()

    def scene(self, seat: int = 0) -> Scene:
        """All that there is to draw, in the frame of `seat`."""
        world = self._world
        me, foe = world.duellists[seat], world.duellists[1 - seat]
        bodies = world.pose(seat, seat), world.pose(1 - seat, seat)
        items = []
        for owner, pose in zip((me, foe), bodies, strict=True):
            for pickup in owner.floating:
                place = pickup.position if owner is me else world.across(pickup.position)
                items.append(
                    Item(pickup.id, pose.who, pickup.weapon.name, place, None, pickup.ammo)
                )
            for side, place, held in zip(SIDES, (pose.left, pose.right), owner.held, strict=True):
                if held:
                    items.append(Item(held.id, pose.who, held.weapon.name, place, side, held.ammo))
        opposite = [
            replace(it, who="foe", position=world.across(it.position), normal=across(it.normal, 0))
            for it in foe.barriers.values()
        ]
        return Scene(
            world.time,
            self._bells[seat],
            (me.health, foe.health),
            bodies,
            (me.emote, foe.emote),
            tuple(items),
            tuple(own if by == seat else seen for by, own, seen in world.shots.values()),
            (*me.barriers.values(), *opposite),
        )

    def _ring(self, phase: Any, seconds: float, winner: int | None = None) -> None:
        world, wins = self._world, self._wins
        world.clear()
        self._fighting = phase == "fight"
        self._phase_ends = world.steps + round(seconds * body.STEPS_PER_SECOND)
        self._bells = []
        for seat, me in enumerate(world.duellists):
            who: Who | None = None if winner is None else "me" if winner == seat else "foe"
            until, score = round(world.time + seconds, 4), (wins[seat], wins[1 - seat])
            self._bells.append(Bell(world.time, phase, max(self._round, 1), until, score, who))
            me.events.append(self._bells[-1])

    def _begin_round(self) -> None:
        self._round += 1
        self._ring("fight", self._position.round_seconds)
        for me in self._world.duellists:
            me.health = self._position.health
        for _ in SIDES:
            self._spawn()

    def _spawn(self) -> None:
        index, place = self._position.spawns[self._spawned % len(self._position.spawns)]
        self._spawned += 1
        for seat in _BOTH:
            self._world.spawn(seat, self._position.weapons[index], place)
        interval = round(self._position.spawn_seconds * body.STEPS_PER_SECOND)
        self._next_spawn = self._world.steps + interval

    def _end_round(self) -> None:
        healths, rounds = [me.health for me in self._world.duellists], self._position.rounds
        winner = _leader(healths)
        if winner is not None:
            self._wins[winner] += 1
        if abs(self._wins[0] - self._wins[1]) <= rounds - self._round and self._round < rounds:
            self._ring("pause", PAUSE_SECONDS, winner)
            return
        self._result = "time" if all(healths) else "knockout", _leader(self._wins)
        self._ring("over", body.EMOTE_SECONDS * self._position.emotes, self._result[1])
        if not self._position.emotes:
            self._finish()

    def _end_break(self) -> None:
        if self._result[0]:
            self._finish()
        else:
            self._begin_round()

    def _finish(self) -> None:
        reason, winner = self._result
        duellists = self._world.duellists
        stats = tuple(
            {
                "damage_taken": me.damage_taken,
                "damage_dealt": duellists[1 - seat].damage_taken,
                "rounds_won": self._wins[seat],
                "shots": me.shots_fired,
            }
            for seat, me in enumerate(duellists)
        )
        if winner is None:
            scores = (0.0, 0.0) if self._quit else (0.5, 0.5)
        else:
            scores = (float(winner == 0), float(winner == 1))
        places = tuple(1 if winner in (None, seat) else 2 for seat in _BOTH)
        self._outcome = Outcome(reason, scores, places, stats)


def _leader(counts: Sequence[int]) -> int | None:
    return None if counts[0] == counts[1] else int(counts[1] > counts[0])
