"""A bot alone in a world, and the things to throw at it."""

from msgspec.structs import replace

from sparring.games.duel.bots.brain.brain import Brain
from sparring.games.duel.bots.profile import load_profile
from sparring.games.duel.engine.world import SLOTS, World
from sparring.games.duel.messages import Began, Fired
from sparring.games.duel.weapons import load_weapons

WEAPONS = {weapon.name: weapon for weapon in load_weapons()}


class Rig:
    """Seat 0 has the brain, if there is one. `events` and `commands` are all of its so far."""

    def __init__(self, profile="master", dodge="search", **traits):
        self.world, self.events, self.commands = World(5.0), [], []
        self.me, self.foe = self.world.duellists
        self.me.health = self.foe.health = 1000
        self.me.events.insert(0, Began(0.0, slots=SLOTS))
        self.brain = profile and Brain(replace(load_profile(profile), **traits), dodge=dodge)

    def shoot(self, at, speed=3.0, radius=0.05, damage=10, toughness=0, seat=1, life=4.0):
        """Straight down the range, through (x, y) in the frame of seat 0."""
        x = -at[0] if seat else at[0]
        shot = Fired(
            self.world.time, 0, "me", "hail", damage, radius, (x, at[1], 0), (0, 0, -speed), life
        )
        self.world.launch(seat, shot, toughness)

    def run(self, seconds):
        for _ in range(round(90 * seconds)):
            commands = self.brain.think(self.world.time, self.me.events) if self.brain else ()
            self.events += self.me.events
            self.commands += commands
            self.me.events.clear()
            self.world.apply(0, commands)
            self.world.advance()
        return self

    def messages(self, kind):
        return [each for each in self.events + self.commands if type(each) is kind]

    @property
    def head(self):
        return self.world.pose(0, 0).head
