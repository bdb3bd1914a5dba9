"""Gathering an army and marching it somewhere. A plan is drafted first, and then maybe adopted."""

from sparring.core.kernels import kernel
from sparring.games.generals.bots.partners.mind import (
    FAR,
    FOE,
    MAX_PLAN,
    MINE,
    WALL,
    Step,
    garrisoned,
    send,
    spare,
)
from sparring.games.generals.bots.partners.paths import route
from sparring.games.generals.engine.layout import CITY, NOWHERE, Record

_STEP_COST = 0.7  # In army. A march starts a step further back if that adds more than this.
_REINFORCEMENT = 0.9  # What their general is expected to gain, by growth or help, with each move.
_DEEPEST_DIP = -5  # A branch may cross this much loss on its way to something richer.


@kernel
def muster(mind: Record, target: int, moves: int, deadline: int, need: int) -> int:
    """Draft a march on `target`, with up to `moves` more spent on feeding it.

    Feeding stops once it would take more than `deadline` moves to reach our border, or once `need`
    would be left after taking the target. Returns what would be left.
    """
    route(mind, target, MAX_PLAN)
    start, best = NOWHERE, -1e18
    for index in range(mind.reached):
        tile = mind.order[index]
        if mind.side[tile] == MINE and mind.gain[tile] > 0 and tile != target:
            appeal = min(mind.haul[tile], need) - _STEP_COST * mind.steps[tile]
            if appeal > best and mind.steps[tile] <= MAX_PLAN:
                start, best = tile, appeal
    mind.drafted = 0
    if start == NOWHERE:
        return -FAR
    front = tile = start
    while tile != target:
        tile = mind.parent[tile]
        front = tile if mind.side[tile] == MINE else front
    length, haul = mind.steps[start] - mind.steps[front], mind.haul[start]
    tile = start
    for index in range(length - 1, -1, -1):
        mind.draft[index, 0], mind.draft[index, 1] = tile, mind.parent[tile]
        tile = mind.parent[tile]
    mind.drafted, mind.rally = length, front
    return int(haul + feed(mind, front, min(moves, deadline - length), need - haul))


@kernel
def feed(mind: Record, root: int, moves: int, need: int) -> int:
    """Grow the draft, a tree that drains into `root`, by its richest branches a move.

    Returns the army that they add. A later branch is played sooner, so none is left behind.
    """
    total, limit = 0, min(mind.drafted + moves, MAX_PLAN)
    while total < need and mind.drafted < limit:
        leaf = _richest_branch(mind, root, limit - mind.drafted, need - total)
        if leaf == NOWHERE:
            break
        total += mind.haul[leaf]
        mind.drafted += mind.steps[leaf]
        for back in range(mind.steps[leaf]):
            index = mind.drafted - 1 - back
            mind.draft[index, 0], mind.draft[index, 1] = leaf, mind.parent[leaf]
            leaf = mind.parent[leaf]
    return total


@kernel
def _richest_branch(mind: Record, root: int, moves: int, need: int) -> int:
    for tile in range(mind.tiles + 1):
        mind.steps[tile] = FAR
    count = mind.drafted + 1
    for index in range(count):
        tile = mind.draft[index, 0] if index < mind.drafted else root
        mind.order[index], mind.steps[tile], mind.haul[tile] = tile, 0, 0
    leaf, best, done = NOWHERE, 0.0, 0
    while done < count:
        tile = mind.order[done]
        done += 1
        steps = mind.steps[tile] + 1
        if steps > 1 and mind.side[tile] == MINE and mind.gain[tile] > 0:
            rate = min(mind.haul[tile], need) / (steps - 0.9)
            if rate > best:
                leaf, best = tile, rate
        for way in range(4 if steps <= moves else 0):
            near = mind.near[tile, way]
            haul = mind.haul[tile] + mind.gain[near]
            if mind.side[near] == WALL or min(haul, mind.gain[near]) < _DEEPEST_DIP:
                continue
            if mind.steps[near] == FAR:
                mind.order[count] = near
                count += 1
            elif mind.steps[near] != steps or haul <= mind.haul[near]:
                continue
            mind.steps[near], mind.haul[near], mind.parent[near] = steps, haul, tile
    return leaf


@kernel
def adopt(mind: Record) -> None:
    """Make the draft of the last `muster` the plan."""
    mind.planned = mind.drafted
    for index in range(mind.drafted):
        mind.plan[index, 0], mind.plan[index, 1] = mind.draft[index, 0], mind.draft[index, 1]
    mind.spear = mind.rally


@kernel
def follow(mind: Record) -> Step:
    """The plan's next move that still makes sense."""
    while mind.planned:
        mind.planned -= 1
        source, target = mind.plan[mind.planned, 0], mind.plan[mind.planned, 1]
        step = send(mind, source, target)
        if step and (mind.side[target] != FOE or spare(mind, source) > mind.army[target]):
            return step
    return 0


@kernel
def march(mind: Record, target: int) -> Step:
    """Move the spear toward `target`. 0 once it has arrived or is spent."""
    spear = mind.spear
    if spear == target or mind.side[spear] != MINE:
        return 0
    route(mind, target, FAR)
    if mind.steps[spear] == FAR:
        return 0
    onward = mind.parent[spear]
    if spare(mind, spear) <= (mind.army[onward] if mind.gain[onward] < 0 else 1):
        return 0
    return send(mind, spear, onward)


@kernel
def kill(mind: Record, within: int) -> Step:
    """The first move of the shortest march that should take their general in `within` moves."""
    if not mind.found:
        return 0
    route(mind, mind.goal, within)
    for index in range(1, mind.reached):
        tile = mind.order[index]
        steps = mind.steps[tile]
        margin = 0 if steps == 1 else int(steps * _REINFORCEMENT)
        if mind.side[tile] == MINE and mind.gain[tile] > 0 and mind.haul[tile] >= margin:
            onward = mind.parent[tile]
            if mind.gain[tile] + mind.gain[onward] >= 0:
                return send(mind, tile, onward)
    return 0


@kernel
def best_city(mind: Record, farthest: int, neutral: bool) -> int:
    """The known city that is cheapest to take and hold. An enemy's counts for more."""
    city, best = NOWHERE, FAR
    for tile in range(mind.tiles):
        if not mind.labels[tile] & CITY:
            continue
        theirs = mind.side[tile] == FOE
        depth = FAR
        for way in range(4):
            depth = min(depth, mind.depth[mind.near[tile, way]] + 1)
        if depth <= farthest and (theirs or (neutral and garrisoned(mind, tile))):
            cost = mind.army[tile] + 2 * depth - 30 * theirs
            if cost < best:
                city, best = tile, cost
    return city
