"""Two searches of the remembered map. Both list the tiles that they reach in `state.order`."""

from sparring.core.kernels import kernel
from sparring.games.generals.bots.partners.state import FAR, MINE, WALL, garrisoned
from sparring.games.generals.engine.layout import Record
from sparring.games.generals.kit.distances import BLOCKED, measure

_ARMY_PER_STEP = 5  # A route goes one step out of its way to save this many.
_LONGEST_DETOUR = 24


@kernel
def flood(state: Record, root: int) -> None:
    """Fill `steps` with the walking distance from `root`, around mountains and neutral cities."""
    for tile in range(state.tiles + 1):
        closed = state.side[tile] == WALL or garrisoned(state, tile)
        state.steps[tile] = BLOCKED if closed else FAR
    state.steps[root] = 0
    state.reached = measure(state.near, state.steps, state.order, state.tiles + 1, FAR)


@kernel
def route(state: Record, root: int, limit: int) -> None:
    """Find a short, rich way to `root` from each tile within `limit` steps.

    `parent` is the next tile, `steps` the length, and `carried` what would be left to move on from
    `root`. The search is breadth-first, but a costly tile has to queue several times.
    """
    for tile in range(state.tiles + 1):
        state.steps[tile], state.mark[tile] = FAR, 0
    ring = len(state.queue) - 1
    state.queue[0], state.mark[root] = root, 1
    front, back, count = 0, 1, 0
    while front < back:
        tile = state.queue[front & ring]
        front += 1
        if state.mark[tile] > 1:
            state.mark[tile] -= 1
            state.queue[back & ring] = tile
            back += 1
            continue
        parent, steps, carried = tile, -1, 0
        for direction in range(4):
            near = state.near[tile, direction]
            if state.steps[near] != FAR:
                extra = _ARMY_PER_STEP * (state.steps[near] - steps)
                if parent == tile or state.carried[near] - carried > extra:
                    parent, steps, carried = near, state.steps[near], state.carried[near]
        state.parent[tile], state.steps[tile] = parent, steps + 1
        state.carried[tile] = carried + state.gain[tile]
        state.order[count] = tile
        count += 1
        for direction in range(4 if steps + 1 < limit else 0):
            near = state.near[tile, direction]
            if state.mark[near] == 0 and state.side[near] != WALL:
                loss = 0 if state.side[near] == MINE else max(0, -state.gain[near])
                state.mark[near] = 1 + min(loss // _ARMY_PER_STEP, _LONGEST_DETOUR)
                state.queue[back & ring] = near
                back += 1
    state.reached = count
