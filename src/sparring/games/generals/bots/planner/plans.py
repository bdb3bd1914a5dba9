"""The one currency: how any plan is valued and put before the chooser."""

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.bots.planner.gather import order
from sparring.games.generals.bots.planner.mind import MAX_PLANS, Mind
from sparring.games.generals.bots.planner.reserve import risk
from sparring.games.generals.bots.planner.survey import poise
from sparring.games.generals.engine.layout import NOWHERE

BUDGETS = (0, 1, 2, 3, 4, 5, 6, 8, 10, 12, 14, 17, 20, 23, 27, 32, 38, 47)
"""The lengths of gather that are tried where not every length is."""


@inlined
def score(mind: Mind, value: float, moves: int) -> float:
    """What a plan earns beyond what its moves could earn elsewhere, for each move that it takes."""
    return float((value - mind.forgone[moves]) / (moves + mind.weights.patience))


@inlined
def standing(mind: Mind, tile: int, army: float, guard_used: float, moves: int) -> float:
    """The value of ending with `army` on `tile`, and of what that does to our general's safety."""
    defence = mind.defence - guard_used + mind.cover[tile] * max(0, army - 1)
    defence -= mind.weights.foresight * min(moves, 25) * (0.3 + mind.loose)
    return float(poise(mind, tile, army) + mind.risk - risk(mind, defence))


@kernel
def propose(mind: Mind, kind: int, source: int, target: int, value: float, moves: int) -> int:
    """Add a plan that begins with a move from `source` to `target`. Returns its index."""
    index = min(mind.plans, MAX_PLANS - 1)
    mind.plans = index + 1
    plan = mind.plan[index]
    plan.kind, plan.source, plan.target, plan.half, plan.goal = kind, source, target, False, target
    plan.moves, plan.value, plan.score, plan.odds = moves, value, score(mind, value, moves), 0
    plan.base = target
    plan.army = plan.left = plan.land = plan.guard = plan.find = plan.rate = plan.gathering = 0
    if source != NOWHERE:
        plan.army, plan.left = mind.army[source], mind.army[source] + mind.gain[target]
        plan.land, plan.guard = mind.worth[target], mind.guard[source]
    plan.route[0], plan.route[1], plan.length = source, target, 2 * (source != NOWHERE)
    return int(index)


@kernel
def propose_haul(mind: Mind, kind: int, value: float, moves: int) -> int:
    """Add a plan that begins with `mind.haul`, which must have a move in it."""
    order(mind)
    tree, haul = mind.tree, mind.haul
    index = propose(mind, kind, haul.source, tree.parent[haul.source], value, moves)
    plan = mind.plan[index]
    plan.army, plan.land, plan.guard, plan.length = haul.army, haul.land, haul.guard, 0
    plan.gathering, plan.rate = haul.moves, (haul.army - mind.gain[haul.heaviest]) / haul.moves
    tile = haul.heaviest
    while tile != NOWHERE:
        plan.route[plan.length] = plan.goal = tile
        plan.length += 1
        tile = tree.parent[tile]
    plan.base, plan.left = plan.goal, haul.army + mind.gain[plan.goal] + 1
    return index
