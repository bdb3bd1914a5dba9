"""A generals.io bot on the kit.

    sparring match generals examples/tactician.py rusher --games 400

Each half-turn it does the first of these that applies: kill, defend, open, gather, take land.
Every tile gains an army each 50 half-turns, so a cycle begins with a gather, and ends in captures.
"""

import numpy as np

from sparring import Overlay, Seat
from sparring.games.generals import Move, View
from sparring.games.generals.kit import Kit, MoveQueue

CYCLE = 50
CITY_WORTH = 25  # It makes as much army as 25 tiles.


class Tactician:
    def __init__(self, gather: int = 18, aggression: float = 3.0, chase: int = 3) -> None:
        """The moves of a gather; what an enemy's tile is worth; the moves spent on a raider."""
        self.gather, self.aggression, self.chase = gather, aggression, chase

    def start(self, seat: Seat) -> None:
        self.kit = Kit(seat.seed)
        self.queue = MoveQueue(self.kit)
        self.gathered_in = 0  # The cycle of the last gather.

    def act(self, view: View) -> Move | None:
        self.kit.update(view)
        if move := self.fight_for_generals() or self.meet_raider():
            return move
        if view.turn < CYCLE:
            return self.kit.opening()
        return self.queue.next() or self.begin_cycle() or self.take_land() or self.gather_up(8)

    def overlay(self) -> Overlay:
        return self.kit.overlay(plan=self.queue.plan)

    def fight_for_generals(self) -> Move | None:
        """Take theirs if we get there first. Defend ours at the last safe moment."""
        kill, threat = self.kit.kill(margin=0.5), self.kit.threat()
        if kill and (not threat or len(kill.moves) <= threat.moves):
            return kill.moves[0]
        if threat and threat.defence and len(threat.defence.moves) + 2 >= threat.moves:
            return threat.defence.moves[0]
        return None

    def meet_raider(self) -> Move | None:
        """Hit the largest stack near home, if a few moves destroy most of it."""
        kit = self.kit
        raiders = kit.view.army * (kit.enemy & (kit.distances(kit.home) <= 10))
        if raiders.max() < 8:
            return None
        plan = kit.gather(int(raiders.argmax()), self.chase, need=1, keep=kit.home)
        return plan.moves[0] if plan and plan.army > -raiders.max() / 4 else None

    def begin_cycle(self) -> Move | None:
        """One gather a cycle, which is longer the more land there is to gather from."""
        view = self.kit.view
        if self.gathered_in == view.turn // CYCLE:
            return None
        self.gathered_in = view.turn // CYCLE
        return self.gather_up(min(28, self.gather + view.total_land[view.player] // 8))

    def gather_up(self, moves: int) -> Move | None:
        """Bring army to the front: our tile that is near their general, and not too far out."""
        kit = self.kit
        steps = kit.distances(kit.likely_general) + kit.distances(kit.home) / 2
        front = int(np.where(kit.view.mine, steps, np.inf).argmin())
        return self.queue.start(kit.gather(front, moves))

    def take_land(self) -> Move | None:
        """Prefer their land, above all near our home, and the places where their general may be."""
        kit, chance = self.kit, self.kit.general_chance
        worth = 1 + (self.aggression - 1) * kit.land_chance + chance / max(chance.max(), 1e-9)
        worth += kit.enemy * (CITY_WORTH * kit.cities + 2 * (kit.distances(kit.home) < 5))
        plan = kit.expand(worth)
        return plan.moves[0] if plan else None
