"""A drill for dodging alone: an unarmed bot under a seeded barrage."""

from random import Random

from sparring.games.duel.bots.brain.brain import Brain
from sparring.games.duel.engine import ballistics, body
from sparring.games.duel.engine.units import Vector
from sparring.games.duel.engine.vectors import along, minus, scaled, unit
from sparring.games.duel.engine.world import World
from sparring.games.duel.messages import Began, Fired
from sparring.games.duel.weapons import Weapon, load_weapons

DISTANCE = 5.0
VOLLEYS, SECONDS = 8, 4.0
_SCATTER = 0.15
"""Metres, at the target."""


def damage_under_barrage(brain: Brain, seed: int) -> int:
    """Random guns and grenades, fired at random times at where its chest is just then."""
    rng, world = Random(seed), World(DISTANCE)
    weapons = [weapon for weapon in load_weapons() if weapon.damage]
    times = sorted((rng.uniform(0, SECONDS) for _ in range(VOLLEYS)), reverse=True)
    target, gunner = world.duellists
    target.health = 10_000
    target.events.insert(0, Began(0.0, distance=DISTANCE))
    while times or world.shots:
        while times and times[-1] <= world.time:
            times.pop()
            for shot in volley_at(world, rng.choice(weapons), rng):
                world.launch(gunner.seat, shot, toughness=0)
        commands = brain.think(world.time, target.events)
        target.events.clear()
        gunner.events.clear()
        world.apply(target.seat, commands)
        world.advance()
    return target.damage_taken


def volley_at(world: World, weapon: Weapon, rng: Random) -> list[Fired]:
    """From anywhere over the podium of seat 1, at seat 0."""
    muzzle = rng.uniform(-0.6, 0.6), rng.uniform(1.0, 1.7), rng.uniform(-0.6, 0.0)
    scatter: Vector = rng.gauss(0, _SCATTER), rng.gauss(0, _SCATTER) - body.CHEST_DROP, 0.0
    way = minus(along(world.pose(0, 1).head, scatter, 1), muzzle)
    hand = rng.randrange(2)
    if weapon.kind == "gun":
        return list(ballistics.volley(weapon, world.time, muzzle, unit(way), hand, DISTANCE))
    seconds = 1.1
    velocity = along(scaled(way, 1 / seconds), (0.0, body.GRAVITY, 0.0), seconds / 2)
    return [ballistics.thrown(weapon, world.time, muzzle, scaled(velocity, 1 / body.THROW_BOOST))]
