"""How close the enemy army that we know of is to taking our general."""

import math

from sparring.core.kernels import kernel
from sparring.games.generals.bots.planner.basics import likely
from sparring.games.generals.bots.planner.gather import (
    IMPASSABLE,
    add_root,
    grow,
    harvest,
    pick,
    plant,
)
from sparring.games.generals.bots.planner.mind import ALLY, FOE, MINE, WALL, Mind
from sparring.games.generals.engine.layout import DEFENSELESS, NOWHERE, Record

REACH = 14
"""Attacks of more moves than this are left to the home reserve."""
_STEP_TOLLS = (4000, 20)


@kernel
def assess(mind: Mind, threat: Record, spent: int) -> None:
    """Find the worst attack, given that we have `spent` moves of our reply already."""
    threat.tile, threat.peril, threat.excess = NOWHERE, 0, 0
    nearby = 0.0
    for tile in range(mind.tiles):
        if mind.side[tile] == FOE and mind.home_steps[tile] <= REACH and _known(mind, tile):
            nearby += max(0, mind.force[tile] - 1 - 0.5 * mind.home_steps[tile])
    if nearby < mind.force[mind.home] and not mind.rules & DEFENSELESS:
        return
    for step_toll in _STEP_TOLLS:
        for earliest in (True, False):
            _try_attack(mind, threat, step_toll, earliest, spent)


@kernel
def _known(mind: Mind, tile: int) -> bool:
    owner = mind.owner[tile]
    if tile == mind.ghost.lurk:
        return True
    return bool(mind.visible[tile] and owner >= 0 and mind.account[owner].alive)


@kernel
def _try_attack(mind: Mind, threat: Record, step_toll: int, earliest: bool, spent: int) -> None:
    """Their gather onto our general: the first that kills, or the one with most to spare."""
    merit, tree, haul = mind.scratch, mind.tree, mind.haul
    for tile in range(mind.tiles + 1):
        side, force = mind.side[tile], mind.force[tile]
        merit[tile] = (force - 1) * _known(mind, tile) if side == FOE else -force - 1
        toll = max(step_toll // 2, step_toll - int(10 * max(merit[tile], -1e5)))
        mind.toll[tile] = IMPASSABLE if side == WALL else toll
    plant(mind, mind.home)
    grow(mind, mind.toll, REACH)
    harvest(mind, merit, REACH)
    garrison = 0.0 if mind.rules & DEFENSELESS else mind.force[mind.home]
    moves, excess, first, best = 0, 0.0, 0, -math.inf
    for budget in range(1, REACH + 1):
        growth = (mind.turn + budget - 1) // 2 - mind.turn // 2
        spare = tree.table[0, budget] - garrison - growth
        first = budget if first == 0 and spare > 0 else first
        if spare > 0 and spare - 2 * budget > best and (budget == first) == earliest:
            moves, excess, best = budget, spare, spare - 2 * budget
    if moves == 0:
        return
    pick(mind, moves)
    stack = haul.tile[0]
    for tile in haul.tile[: haul.moves]:
        if merit[tile] > merit[stack]:
            stack = tile
    attack = mind.attack
    attack.tile, attack.moves, attack.excess, attack.length = stack, moves, excess, 0
    while stack != NOWHERE:
        attack.route[attack.length] = stack
        attack.length += 1
        stack = tree.parent[stack]

    blur = 0.1 + 0.25 * (moves - 1) + (0 if mind.visible[attack.tile] else 0.2 * excess)
    peril = 0.0
    for on_route in (False, True):
        muster_against(mind, attack, on_route, moves - spent)
        short = excess - 0.5 - tree.table[0, moves - spent]
        trust = mind.weights.optimism if on_route else 1 - mind.weights.optimism
        peril += trust * (0.9 * likely(short / blur) + 0.1 * likely(short / (5 + 0.3 * excess)))
    if peril > threat.peril:
        threat.tile, threat.moves, threat.length = attack.tile, moves, attack.length
        threat.excess, threat.peril = excess, peril
        for index in range(attack.length):
            threat.route[index] = attack.route[index]


@kernel
def muster_against(mind: Mind, attack: Record, on_route: bool, moves: int) -> None:
    """Harvest the army that can reach our general in `moves`, or else get in the attack's way."""
    merit = mind.scratch
    for tile in range(mind.tiles + 1):
        side = mind.side[tile]
        merit[tile] = mind.force[tile] - 1 if side == MINE else -mind.force[tile] - 1
        merit[tile] *= side != ALLY
        toll = 1000 - int(10 * max(-1000.0, min(merit[tile], 50.0)))
        mind.toll[tile] = IMPASSABLE if side == WALL else toll
    plant(mind, mind.home)
    for index in range(attack.length - 1):
        tile = attack.route[index]
        merit[tile] = min(0, merit[tile])  # Its army is already in the attacker's way.
        if on_route:  # We can still hit a stack in the half-turn in which it leaves a tile.
            early = max(0, attack.length - 2 - index)
            add_root(mind, tile, early, 1000 * early)
    grow(mind, mind.toll, moves)
    harvest(mind, merit, moves)
