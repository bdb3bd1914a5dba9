"""Two searches of the remembered map. Both list the tiles that they reach in `mind.order`."""

from sparring.core.kernels import kernel
from sparring.games.generals.bots.partners.mind import FAR, MINE, WALL, garrisoned
from sparring.games.generals.engine.layout import Record

_ARMY_PER_STEP = 5  # A route goes one step out of its way to save this many.
_LONGEST_DETOUR = 24


@kernel
def flood(mind: Record, root: int) -> None:
    """Fill `steps` with the walking distance from `root`, around mountains and neutral cities."""
    for tile in range(mind.tiles + 1):
        mind.steps[tile] = FAR
    mind.steps[root], mind.order[0] = 0, root
    done, count = 0, 1
    while done < count:
        tile = mind.order[done]
        done += 1
        for way in range(4):
            near = mind.near[tile, way]
            if mind.steps[near] == FAR and mind.side[near] != WALL and not garrisoned(mind, near):
                mind.steps[near], mind.order[count] = mind.steps[tile] + 1, near
                count += 1
    mind.reached = count


@kernel
def route(mind: Record, root: int, limit: int) -> None:
    """Find a short, rich way to `root` from each tile within `limit` steps.

    `parent` is the next tile, `steps` the length, and `haul` what would be left to move on from
    `root`. The search is breadth-first, but a costly tile has to queue several times.
    """
    for tile in range(mind.tiles + 1):
        mind.steps[tile], mind.mark[tile] = FAR, 0
    ring = len(mind.queue) - 1
    mind.queue[0], mind.mark[root] = root, 1
    front, back, count = 0, 1, 0
    while front < back:
        tile = mind.queue[front & ring]
        front += 1
        if mind.mark[tile] > 1:
            mind.mark[tile] -= 1
            mind.queue[back & ring] = tile
            back += 1
            continue
        parent, steps, haul = tile, -1, 0
        for way in range(4):
            near = mind.near[tile, way]
            if mind.steps[near] != FAR:
                extra = _ARMY_PER_STEP * (mind.steps[near] - steps)
                if parent == tile or mind.haul[near] - haul > extra:
                    parent, steps, haul = near, mind.steps[near], mind.haul[near]
        mind.parent[tile], mind.steps[tile] = parent, steps + 1
        mind.haul[tile] = haul + mind.gain[tile]
        mind.order[count] = tile
        count += 1
        for way in range(4 if steps + 1 < limit else 0):
            near = mind.near[tile, way]
            if mind.mark[near] == 0 and mind.side[near] != WALL:
                loss = 0 if mind.side[near] == MINE else max(0, -mind.gain[near])
                mind.mark[near] = 1 + min(loss // _ARMY_PER_STEP, _LONGEST_DETOUR)
                mind.queue[back & ring] = near
                back += 1
    mind.reached = count
