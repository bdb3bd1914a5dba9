"""Pricing the board for this half-turn: what each tile costs to cross, and is worth to take."""

import math

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.bots.planner.basics import clamp, measure, passable, spread
from sparring.games.generals.bots.planner.gather import IMPASSABLE
from sparring.games.generals.bots.planner.memory import hostile, produces
from sparring.games.generals.bots.planner.mind import (
    ALLY,
    BARREN,
    BOG,
    FAR,
    FOE,
    FREE,
    MINE,
    TOWN,
    WALL,
    Mind,
)
from sparring.games.generals.engine.layout import NOWHERE
from sparring.games.generals.engine.turn import CYCLE

_FRESH = 6
"""For this many half-turns, a stack that went into the fog is treated as if we saw it."""


@kernel
def survey(mind: Mind) -> None:
    weights = mind.weights
    odds = clamp(mind.winning, 0.15, 0.85)
    mind.win = weights.win * (0.5 / odds) ** weights.boldness
    mind.loss = weights.loss * (0.5 / (1 - odds)) ** weights.boldness
    mood = weights.muster_phase * (mind.turn % CYCLE / CYCLE - 0.5)
    mood += weights.muster_lead * (2 * odds - 1)
    mood += weights.muster_age * (min(mind.turn, 500) / 250 - 1)
    mind.muster = weights.muster * math.exp(mood)
    mind.bystanders = 0
    for player in range(mind.players):
        enemy = hostile(mind, player) and mind.account[player].alive
        mind.bystanders += enemy and player != mind.rival
    if mind.bystanders:
        mind.win *= weights.crowd_win
        mind.muster *= weights.crowd_muster
    ours = mind.account[mind.me]
    mind.move_price = weights.move_price + weights.inflation * min(4, ours.army / ours.land - 2)
    _take_aim(mind)
    _estimate_forces(mind)
    _place_ghost(mind)
    _price_tiles(mind)


@inlined
def poise(mind: Mind, tile: int, army: float) -> float:
    """The value of having `army` on `tile`. It is convex, which is what makes gathering pay."""
    movable = max(0.0, army - 1)
    return float(mind.post[tile] * movable * movable / (movable + mind.weights.critical_mass))


@kernel
def _take_aim(mind: Mind) -> None:
    """Aim at the thickest patch of belief, or, with none left, at the nearest enemy land."""
    chance, best, best_mass = mind.chance, mind.home, -math.inf
    for tile in range(mind.tiles):
        mass = -1e-5 * mind.home_steps[tile] - (mind.side[tile] != FOE)
        if chance[tile] > 0:
            mass = 1 + chance[tile]
            for direction in range(4):
                near = mind.near[tile, direction]
                mass += chance[near] + chance[mind.near[near, (2, 3, 1, 0)[direction]]]
            mass += 0.3 * (mass - 1) * (tile == mind.aim)
        if mass > best_mass and passable(mind, tile):
            best, best_mass = tile, mass
    mind.aim = best
    measure(mind, mind.aim_steps, best, False)
    for tile in range(mind.tiles):
        capturable = mind.side[tile] in (FREE, FOE) and passable(mind, tile)
        mind.edge_steps[tile] = 0 if capturable and mind.ground[tile] != BOG else FAR
    spread(mind, mind.edge_steps, False)


@kernel
def _estimate_forces(mind: Mind) -> None:
    theirs = mind.account[mind.rival]
    mind.loose = max(0, theirs.hidden_army - mind.hidden_stack) / max(1, theirs.hidden_land)
    typical = 1 + mind.loose
    for tile in range(mind.tiles):
        force = max(0.0, float(mind.army[tile]))  # A custom map may hold negative garrisons.
        if mind.visible[tile] or mind.side[tile] == WALL:
            pass
        elif mind.side[tile] == FREE:
            force += mind.foe_chance[tile] * typical
        elif produces(mind, tile):
            account = mind.account[mind.owner[tile]]
            usual = mind.garrison if tile == theirs.general else min(force, typical + 12)
            trust = math.exp((mind.seen_at[tile] - mind.turn) / 20)
            force = min(trust * force + (1 - trust) * usual, account.hidden_army + 1)
        else:
            force = min(force, 2 * typical)
        mind.force[tile] = force


@kernel
def _place_ghost(mind: Mind) -> None:
    """Suppose the worst of a stack in the fog: that it has been walking toward our general."""
    ghost = mind.ghost
    ghost.lurk = NOWHERE
    if ghost.tile == NOWHERE:
        return
    age = mind.turn - ghost.turn
    measure(mind, mind.steps, ghost.tile, True)
    for tile in range(mind.tiles):
        could = mind.steps[tile] <= age + mind.visible[ghost.tile] and not mind.visible[tile]
        if could and (ghost.lurk == NOWHERE or mind.home_steps[tile] < mind.home_steps[ghost.lurk]):
            ghost.lurk = tile
    if ghost.lurk != NOWHERE and age < _FRESH:
        mind.side[ghost.lurk] = FOE
        mind.force[ghost.lurk] = max(mind.force[ghost.lurk], ghost.army - age)


@kernel
def _price_tiles(mind: Mind) -> None:
    weights = mind.weights
    span = min(mind.home_steps[mind.aim], 60) + 10
    for tile in range(mind.tiles):
        side, force, ground = mind.side[tile], mind.force[tile], mind.ground[tile]
        mind.post[tile] = mind.muster * (
            1 - weights.forward * min(1.2, mind.aim_steps[tile] / span)
        )
        mind.poise[tile] = mind.worth[tile] = mind.guard[tile] = 0
        if side == MINE:
            gain = force - 1
            mind.poise[tile] = poise(mind, tile, force)
            toil = 30 if gain < 1 else 20 - int(min(gain, 8))
        elif side == ALLY:
            gain, toil = 0.0, 60
        else:
            gain = -force - 1
            toil = 35 + int(5 * min(force, 1000)) if side != WALL else IMPASSABLE
            mind.worth[tile] = _worth(mind, tile)
        if ground == BOG:
            gain, toil = min(gain, gain - (side != MINE)), toil + 30
        mind.gain[tile] = mind.merit[tile] = gain
        mind.toil[tile] = toil
    mind.toil[mind.tiles] = IMPASSABLE


@inlined
def _worth(mind: Mind, tile: int) -> float:
    weights, ground, theirs = mind.weights, mind.ground[tile], mind.foe_chance[tile]
    if ground in (BOG, BARREN):
        return 0.0
    worth = 1 + theirs * (weights.foe_land - 1)
    if mind.side[tile] == FOE:
        worth += weights.eviction * max(0, 1 - mind.home_steps[tile] / 7)
        worth += weights.foe_city * (ground == TOWN)
    return float(worth)
