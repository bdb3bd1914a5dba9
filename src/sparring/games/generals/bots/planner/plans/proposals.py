"""How any plan is valued, in tiles of neutral land, and proposed."""

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.bots.planner.belief.prices import army_value
from sparring.games.generals.bots.planner.belief.reserve import risk
from sparring.games.generals.bots.planner.state import MAX_PLANS, NOT_SEARCHED, USUAL
from sparring.games.generals.engine.layout import NOWHERE, Record
from sparring.games.generals.engine.turn import CYCLE
from sparring.games.generals.kit.gather import order_gather, pick_gather
from sparring.games.generals.kit.state import NEVER, State

BUDGETS = (0, 1, 2, 3, 4, 5, 6, 8, 10, 12, 14, 17, 20, 23, 27, 32, 38, 47)
"""The lengths of gather that are tried where not every length is."""


@inlined
def undisturbed(state: State) -> bool:
    """Whether it is the opening, and we have met nobody. Until then there is nothing to choose."""
    return bool(state.turn < CYCLE and state.stats[state.rival].contact_turn == NEVER)


@inlined
def score(state: State, value: float, moves: int) -> float:
    """What a plan earns beyond what its moves could earn elsewhere, for each move that it takes."""
    length = moves + state.weights.plan_length_offset
    return float((value - state.opportunity_cost[moves]) / length)


@inlined
def end_value(state: State, tile: int, army: float, guard_used: float, moves: int) -> float:
    """The value of ending with `army` on `tile`, and of what that does to our general's safety."""
    defence = state.defence - guard_used + state.cover[tile] * max(0, army - 1)
    defence -= state.weights.hidden_stack_growth * min(moves, 25) * (0.3 + state.loose)
    return float(army_value(state, tile, army) + state.risk - risk(state, defence))


@inlined
def needed_at_home(state: State) -> bool:
    """Whether emptying our general would cost more than a tile."""
    return bool(end_value(state, state.home, 0, state.guard[state.home], 0) < -1)


@kernel
def price_gather(state: State, budget: int) -> None:
    """`pick_gather`, with the land that it takes on the way, and what it uses up."""
    pick_gather(state, budget)
    land = army_value = guard = 0.0
    for tile in state.gather.tile[: state.gather.moves]:
        land += state.worth[tile]
        army_value += state.army_value[tile]
        guard += state.guard[tile]
    state.gather_land, state.gather_army_value, state.gather_guard = land, army_value, guard


@kernel
def propose(state: State, kind: int, source: int, target: int, value: float, moves: int) -> int:
    """Add a plan that begins with a move from `source` to `target`. Returns its index."""
    index = min(state.plans, MAX_PLANS - 1)
    state.plans = index + 1
    plan = state.plan[index]
    plan.kind, plan.source, plan.target, plan.half, plan.goal = kind, source, target, False, target
    plan.moves, plan.value, plan.score, plan.odds = moves, value, score(state, value, moves), 0
    plan.base, plan.style = target, USUAL
    plan.searched_peril = plan.searched_odds = NOT_SEARCHED
    plan.army = plan.left = plan.land = plan.guard = plan.find = plan.rate = plan.gathering = 0
    if source != NOWHERE:
        plan.army, plan.left = state.army[source], state.army[source] + state.gain[target]
        plan.land, plan.guard = state.worth[target], state.guard[source]
    plan.route[0], plan.route[1], plan.length = source, target, 2 * (source != NOWHERE)
    return int(index)


@kernel
def propose_gather(state: State, kind: int, value: float, moves: int) -> int:
    """Add a plan that begins with `state.gather`, which must have a move in it."""
    order_gather(state)
    tree, gather = state.tree, state.gather
    index = propose(state, kind, gather.source, tree.parent[gather.source], value, moves)
    plan = state.plan[index]
    plan.army, plan.land, plan.guard = gather.army, state.gather_land, state.gather_guard
    plan.gathering, plan.length = gather.moves, 0
    plan.rate = (gather.army - state.gain[gather.heaviest]) / gather.moves
    tile = gather.heaviest
    while tile != NOWHERE:
        plan.route[plan.length] = plan.goal = tile
        plan.length += 1
        tile = tree.parent[tile]
    plan.base, plan.left = plan.goal, gather.army + state.gain[plan.goal] + 1
    return index


@kernel
def propose_variant(state: State, index: int) -> int:
    """Add a copy of a plan, to be changed. Returns its index."""
    added = min(state.plans, MAX_PLANS - 1)
    state.plans = added + 1
    state.plan[added] = state.plan[index]
    return int(added)


@inlined
def same_move(one: Record, other: Record) -> bool:
    return bool(
        one.source == other.source and one.target == other.target and one.half == other.half
    )
