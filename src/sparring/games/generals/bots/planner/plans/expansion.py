"""Small captures from the border, which fill the last moves before each bonus.

They can wait until then, so they also set the price of every other plan's moves.
"""

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.bots.planner.plans.proposals import end_value, propose
from sparring.games.generals.bots.planner.state import EXPAND
from sparring.games.generals.engine.layout import NOWHERE
from sparring.games.generals.engine.turn import CYCLE
from sparring.games.generals.kit.expansion import captures
from sparring.games.generals.kit.state import ENEMY, FREE, MINE, NEVER, State

_SMALL = 4
"""A stack up to this size is expected to spend itself on the land beside it."""


@inlined
def moves_left(state: State) -> int:
    """Until the next bonus, this move included."""
    return int(CYCLE - state.turn % CYCLE)


@inlined
def ahead(state: State, tile: int, direction: int) -> tuple[int, int, int]:
    """The three tiles that come into sight on stepping onto `tile` in `direction`."""
    front = state.near[tile, direction]
    across = 2 if direction < 2 else 0
    return front, state.near[front, across], state.near[front, across + 1]


@inlined
def scouting_value(state: State, tile: int, direction: int) -> tuple[float, float]:
    """The value of what such a step shows, and the chance that the enemy general is in it."""
    unseen, find = 0, 0.0
    for shown in ahead(state, tile, direction):
        if state.seen_at[shown] == NEVER:
            unseen += 1
            find += state.chance[shown]
    return state.weights.tile_revealed * unseen + state.weights.general_found * find, find


@kernel
def expand(state: State) -> None:
    rates, claimed, count = state.scratch, state.steps, 0
    claimed[: state.tiles + 1] = False
    free = theirs = (NOWHERE, NOWHERE, 0.0)
    for source in range(state.tiles):
        if state.side[source] != MINE or state.army[source] < 2 or state.edge_steps[source] > 1:
            continue
        target, value = _best_capture(state, source)
        if target == NOWHERE:
            continue
        claimed[target] = True
        if state.side[target] == FREE and value > free[2]:
            free = source, target, value
        elif state.side[target] == ENEMY and value > theirs[2]:
            theirs = source, target, value
        if state.army[source] <= _SMALL:
            state.merit[source] -= state.weights.border_gather_cost
            rates[count] = value
            count += 1
            if state.side[target] == FREE and state.army[source] > 2 and count < state.tiles:
                rates[count] = 0.9 * value
                count += 1
    state.captures = count
    _price_moves(state, count)
    for source, target, value in (free, theirs):
        if source != NOWHERE:
            plan = state.plan[propose(state, EXPAND, source, target, value, 1)]
            if plan.score > 0 and count < moves_left(state):
                plan.score *= state.weights.early_capture


@kernel
def _best_capture(state: State, source: int) -> tuple[int, float]:
    best, best_value = NOWHERE, 0.0
    for direction in range(4):
        target = state.near[source, direction]
        if captures(state, source, target) and not state.steps[target]:
            left = state.army[source] + state.gain[target]
            value = state.worth[target] + scouting_value(state, target, direction)[0]
            ending = end_value(state, target, left, state.guard[source], 1)
            value += ending - state.army_value[source]
            if value > best_value:
                best, best_value = target, value
    return best, best_value


@kernel
def _price_moves(state: State, count: int) -> None:
    """A plan first uses up this cycle's spare moves, then those of its poorest captures."""
    rates, left, spare = state.scratch, moves_left(state), state.move_price
    for rank in range(min(count, left)):
        best = rank
        for other in range(rank + 1, count):
            if rates[other] > rates[best]:
                best = other
        rates[rank], rates[best] = rates[best], rates[rank]
    for moves in range(1, len(state.opportunity_cost)):
        rank = left - moves
        price = max(spare, rates[rank]) if 0 <= rank < count else spare
        state.opportunity_cost[moves] = state.opportunity_cost[moves - 1] + price
