"""How close the enemy army that we know of is to taking our general."""

import math

from sparring.core.kernels import inlined, kernel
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

REACH = 16
"""Attacks of more moves than this are left to the home reserve."""
_STEP_TOLLS = (4000, 20)


@kernel
def assess(mind: Mind, threat: Record) -> None:
    """Find the worst attack, given that our move of this half-turn has been made."""
    threat.tile, threat.peril, threat.excess, threat.moves, threat.reach = NOWHERE, 0, 0, 0, 0
    nearby = 0.0
    for tile in range(mind.tiles):
        if mind.side[tile] == FOE and mind.home_steps[tile] <= REACH and _known(mind, tile):
            nearby += max(0, mind.force[tile] - 1 - 0.5 * mind.home_steps[tile])
    threat.slack = mind.force[mind.home] * (not mind.rules & DEFENSELESS) - nearby
    if threat.slack > 0 or nearby == 0:
        threat.slack += 1e6 * (nearby == 0)
        return
    threat.slack, threat.reach = math.inf, 2
    for step_toll in _STEP_TOLLS:
        for index in range(_find_attacks(mind, threat, step_toll)):
            attack = mind.attack[index]
            attack.peril = _peril(mind, attack)
            threat.slack = min(threat.slack, attack.slack)
            threat.reach = max(threat.reach, attack.moves)
            if attack.peril > threat.peril:
                threat.tile, threat.moves, threat.length = attack.tile, attack.moves, attack.length
                threat.excess, threat.peril = attack.excess, attack.peril
                for step in range(attack.length):
                    threat.route[step] = attack.route[step]


@inlined
def _known(mind: Mind, tile: int) -> bool:
    owner = mind.owner[tile]
    if tile == mind.ghost.lurk:
        return True
    return bool(mind.visible[tile] and owner >= 0 and mind.account[owner].alive)


@kernel
def _find_attacks(mind: Mind, threat: Record, step_toll: int) -> int:
    """Their gathers onto our general: the first that kills, and a slower one with more to spare."""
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
    found, best = 0, -math.inf
    for budget in range(1, REACH + 1):
        growth = (mind.turn + budget - 1) // 2 - mind.turn // 2
        spare = tree.table[0, budget] - garrison - growth
        if budget == REACH and found == 0:
            threat.slack, threat.reach = min(threat.slack, -spare - growth), REACH
        if spare <= 0 or spare - 2 * budget <= best:
            continue
        found, best = min(found + 1, 2), spare - 2 * budget
        pick(mind, budget)
        stack = haul.tile[0]
        for tile in haul.tile[: haul.moves]:
            if merit[tile] > merit[stack]:
                stack = tile
        attack = mind.attack[found - 1]
        attack.tile, attack.moves, attack.excess, attack.length = stack, budget, spare, 0
        while stack != NOWHERE:
            attack.route[attack.length] = stack
            attack.length += 1
            stack = tree.parent[stack]
    return found


@kernel
def _peril(mind: Mind, attack: Record) -> float:
    """The chance that an attack kills. It goes on rising with the shortfall: they may yet err."""
    blur = 0.1 + 0.25 * (attack.moves - 1)
    blur += 0 if mind.visible[attack.tile] else 0.2 * attack.excess
    peril = 0.0
    for on_route in (False, True):
        muster_against(mind, attack, on_route, attack.moves - 1)
        short = attack.excess - 0.5 - mind.tree.table[0, attack.moves - 1]
        if not on_route:
            attack.slack = -short
        trust = mind.weights.optimism if on_route else 1 - mind.weights.optimism
        peril += trust * (
            0.7 * likely(short / blur) + 0.3 * max(0, short + 2) / (short + 22 if short > -2 else 1)
        )
        if short < -2 - 4 * blur:
            break
    return peril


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
