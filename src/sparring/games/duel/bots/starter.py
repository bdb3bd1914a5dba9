"""A bot for the duel. It fetches guns with its right hand and shoots, but it never dodges."""

import math

from sparring.games.duel import Tracker
from sparring.games.duel.messages import Command, Drop, Grab, Lean, Reach, Trigger, View


class MyBot:
    def __init__(self) -> None:
        self.world = Tracker()

    def act(self, view: View) -> list[Command]:
        world, now = self.world, view.time
        world.update(view)
        if not view.events:  # A body goes on doing what it was last told.
            return []

        # To dodge, look at `world.shots`: `shot.at(time)` is where each will be.
        x, y, z = world.foe.head
        chest = (x, y - 0.35, z)
        if gun := world.held[1]:
            if not gun.ammo:
                return [Drop(now, "right")]
            return [Reach(now, "right", (0.2, 1.4, -0.4), at=chest), Trigger(now, "right")]

        guns = [it for it in world.floating.values() if world.weapons[it.weapon].kind == "gun"]
        if not guns:
            return []
        place = min((it.position for it in guns), key=lambda at: math.dist(at, world.me.right))
        return [
            Lean(now, (place[0] / 2, 1.7, place[2] / 2)),
            Reach(now, "right", place, at=chest),
            Grab(now, "right"),
        ]
