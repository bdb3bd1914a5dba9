"""A generals.io bot on the kit.

    sparring match generals examples/tactician.py rusher --games 400

It kills if it can. Otherwise it opens, gathers or takes land, unless that would cost its general.
Every tile gains an army each 50 half-turns, so a cycle begins with a gather, and ends in captures.
"""

import numpy as np

from sparring import Overlay, Seat
from sparring.games.generals import Move, View
from sparring.games.generals.kit import Kit, MoveQueue, Threat

CYCLE = 50
CITY_WORTH = 25  # It makes as much army as 25 tiles.
SAFE = 0.03  # The most peril that a move may leave our general in.


class Tactician:
    def __init__(self, gather: int = 18, aggression: float = 3.0, chase: int = 3) -> None:
        """The moves of a gather; what an enemy's tile is worth; the moves spent on a raider."""
        self.gather, self.aggression, self.chase = gather, aggression, chase

    def start(self, seat: Seat) -> None:
        self.kit = Kit(seat.seed)
        self.queue = MoveQueue(self.kit)
        self.gathered_in = 0  # The cycle of the last gather.

    def act(self, view: View) -> Move | None:
        kit = self.kit
        kit.update(view)
        kill, threat = kit.kill(margin=0.5), kit.threat()
        if kill and (not threat or len(kill.moves) <= threat.moves):  # We get there first.
            return kill.moves[0]
        move = self.meet_raider() or (kit.opening() if view.turn < CYCLE else self.grow())
        return self.defend(move, threat)

    def overlay(self) -> Overlay:
        return self.kit.overlay(plan=self.queue.plan)

    def grow(self) -> Move | None:
        return self.queue.next() or self.begin_cycle() or self.take_land() or self.gather_up(8)

    def defend(self, move: Move | None, threat: Threat | None) -> Move | None:
        """The move that we wanted if it is safe, or else the safest of a few."""
        kit = self.kit
        if kit.peril(move) < SAFE:
            return move
        defence = threat.defence.moves[:1] if threat and threat.defence else ()
        return min([*defence, move, *kit.captures()[:3], None], key=kit.peril)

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
        """Bring army to the front, or with a lead in land, home: then they have to come to us."""
        kit, land = self.kit, self.kit.view.total_land
        if land[kit.view.player] > 1.1 * land[kit.rival]:
            return self.queue.start(kit.gather(kit.home, moves))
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
