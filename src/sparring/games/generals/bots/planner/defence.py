"""Plans that keep our general and our land: blocks, interceptions, and a reserve at home."""

import math

from sparring.core.kernels import kernel
from sparring.games.generals.bots.planner.gather import grow, harvest, pick, plant
from sparring.games.generals.bots.planner.memory import produces
from sparring.games.generals.bots.planner.mind import (
    DEFEND,
    FOE,
    GUARD,
    INTERCEPT,
    MINE,
    WALL,
    Mind,
)
from sparring.games.generals.bots.planner.plans import propose, propose_haul, score, standing
from sparring.games.generals.bots.planner.threats import assess, muster_against
from sparring.games.generals.engine.layout import NOWHERE

_LONGEST_CHASE = 12
_LONGEST_GUARD = 20
_INVADER = 6
_NEGLIGIBLE = 0.005


@kernel
def defend(mind: Mind) -> None:
    assess(mind, mind.threat)
    if mind.threat.peril > _NEGLIGIBLE:
        _block(mind)
    _intercept(mind)
    if mind.risk > 0.5:
        _guard(mind)


@kernel
def _block(mind: Mind) -> None:
    """These earn nothing of themselves. The chooser credits them with the peril that they end."""
    threat, tree = mind.threat, mind.tree
    for on_route in (False, True):
        muster_against(mind, threat, on_route, threat.moves)
        enough = 1
        while enough < threat.moves and tree.table[0, enough] < threat.excess:
            enough += 1
        for budget in (enough, max(enough, threat.moves)):
            pick(mind, budget)
            if mind.haul.moves:
                propose_haul(mind, DEFEND, 0.0, 1)
                _offer_far_stack(mind)
    for direction in range(4):
        for target in (threat.tile, mind.home):
            source = mind.near[target, direction]
            if mind.side[source] == MINE and mind.army[source] > 1:
                propose(mind, DEFEND, source, target, 0.0, 1)


@kernel
def _offer_far_stack(mind: Mind) -> None:
    stack = mind.haul.heaviest
    if stack != mind.haul.source and mind.side[stack] == MINE and mind.army[stack] > 1:
        propose(mind, DEFEND, stack, mind.tree.parent[stack], 0.0, 1)


@kernel
def _intercept(mind: Mind) -> None:
    """Meet the largest invader early, from the side of our general."""
    invader, alarm = NOWHERE, 0.0
    for tile in range(mind.tiles):
        if mind.side[tile] == FOE and mind.visible[tile] and mind.army[tile] >= _INVADER:
            depth = mind.aim_steps[tile] / (mind.aim_steps[tile] + mind.home_steps[tile] + 1)
            size = mind.army[tile] * (0.4 + depth)
            if size > alarm and not produces(mind, tile):
                invader, alarm = tile, size
    if invader == NOWHERE:
        return
    for tile in range(mind.tiles + 1):
        outer = mind.side[tile] != WALL and mind.home_steps[tile] > mind.home_steps[invader]
        mind.toll[tile] = mind.toil[tile] + 12 * outer
    plant(mind, invader)
    grow(mind, mind.toll, _LONGEST_CHASE)
    harvest(mind, mind.gain, _LONGEST_CHASE)
    haul, size = mind.haul, mind.force[invader]
    best, best_budget, best_value = -math.inf, 0, 0.0
    for budget in range(1, _LONGEST_CHASE + 1):
        if mind.tree.table[0, budget] <= mind.tree.table[0, budget - 1]:
            continue
        pick(mind, budget)
        killed = min(haul.army, size)
        value = mind.weights.interception * killed * alarm / size / (1 + 0.04 * budget)
        value *= mind.weights.crowd_muster if mind.bystanders else 1
        value += haul.land - haul.poise + mind.worth[invader] * (haul.army > size)
        value += standing(mind, invader, haul.army - killed, haul.guard, haul.moves)
        merit = score(mind, value, haul.moves)
        if merit > best:
            best, best_budget, best_value = merit, budget, value
    if best_budget:
        pick(mind, best_budget)
        propose_haul(mind, INTERCEPT, best_value, haul.moves)


@kernel
def _guard(mind: Mind) -> None:
    """Bring army home against a stack that we cannot see."""
    haul, home = mind.haul, mind.home
    plant(mind, home)
    grow(mind, mind.toil, _LONGEST_GUARD)
    harvest(mind, mind.merit, _LONGEST_GUARD)
    best, best_budget, best_value = -math.inf, 0, 0.0
    for budget in range(1, _LONGEST_GUARD + 1):
        pick(mind, budget)
        if haul.moves == budget:
            value = haul.land - haul.poise - mind.poise[home]
            value += standing(
                mind, home, mind.force[home] + haul.army, haul.guard + mind.guard[home], budget
            )
            merit = score(mind, value, budget)
            if merit > best:
                best, best_budget, best_value = merit, budget, value
    if best_budget:
        pick(mind, best_budget)
        propose_haul(mind, GUARD, best_value, haul.moves)
