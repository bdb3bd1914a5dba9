"""Small captures from the border, which fill the last moves before each bonus.

They can wait until then, so they also set the price of every other plan's moves.
"""

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.bots.planner.mind import EXPAND, FOE, FREE, MINE, NEVER, Mind
from sparring.games.generals.bots.planner.plans import propose, standing
from sparring.games.generals.engine.layout import NOWHERE
from sparring.games.generals.engine.turn import CYCLE

_SMALL = 4
"""A stack up to this size is expected to spend itself on the land beside it."""


@inlined
def moves_left(mind: Mind) -> int:
    """Until the next bonus, this move included."""
    return int(CYCLE - mind.turn % CYCLE)


@inlined
def ahead(mind: Mind, tile: int, direction: int) -> tuple[int, int, int]:
    """The three tiles that come into sight on stepping onto `tile` in `direction`."""
    front = mind.near[tile, direction]
    across = 2 if direction < 2 else 0
    return front, mind.near[front, across], mind.near[front, across + 1]


@inlined
def prospect(mind: Mind, tile: int, direction: int) -> tuple[float, float]:
    """The value of what such a step shows, and the chance that the enemy general is in it."""
    unseen, find = 0, 0.0
    for shown in ahead(mind, tile, direction):
        if mind.seen_at[shown] == NEVER:
            unseen += 1
            find += mind.chance[shown]
    return mind.weights.outlook * unseen + mind.weights.sighting * find, find


@kernel
def expand(mind: Mind) -> None:
    rates, claimed, count = mind.scratch, mind.steps, 0
    claimed[: mind.tiles + 1] = False
    best_source, best_target, best_value = NOWHERE, NOWHERE, 0.0
    for source in range(mind.tiles):
        if mind.side[source] != MINE or mind.army[source] < 2 or mind.edge_steps[source] > 1:
            continue
        target, value = _best_capture(mind, source)
        if target == NOWHERE:
            continue
        claimed[target] = True
        if value > best_value:
            best_source, best_target, best_value = source, target, value
        if mind.army[source] <= _SMALL:
            mind.merit[source] -= mind.weights.thrift
            rates[count] = value
            count += 1
            if mind.side[target] == FREE and mind.army[source] > 2 and count < mind.tiles:
                rates[count] = 0.9 * value
                count += 1
    mind.captures = count
    _price_moves(mind, count)
    if best_source != NOWHERE:
        plan = mind.plan[propose(mind, EXPAND, best_source, best_target, best_value, 1)]
        if plan.score > 0 and count < moves_left(mind):
            plan.score *= mind.weights.eagerness


@kernel
def _best_capture(mind: Mind, source: int) -> tuple[int, float]:
    best, best_value = NOWHERE, 0.0
    for direction in range(4):
        target = mind.near[source, direction]
        left = mind.army[source] + mind.gain[target]
        if mind.side[target] in (FREE, FOE) and left >= 1 and not mind.steps[target]:
            value = mind.worth[target] + prospect(mind, target, direction)[0]
            value += standing(mind, target, left, mind.guard[source], 1) - mind.poise[source]
            if value > best_value:
                best, best_value = target, value
    return best, best_value


@kernel
def _price_moves(mind: Mind, count: int) -> None:
    """A plan first uses up this cycle's spare moves, then those of its poorest captures."""
    rates, left, spare = mind.scratch, moves_left(mind), mind.move_price
    for rank in range(min(count, left)):
        best = rank
        for other in range(rank + 1, count):
            if rates[other] > rates[best]:
                best = other
        rates[rank], rates[best] = rates[best], rates[rank]
    for moves in range(1, len(mind.forgone)):
        rank = left - moves
        price = max(spare, rates[rank]) if 0 <= rank < count else spare
        mind.forgone[moves] = mind.forgone[moves - 1] + price
