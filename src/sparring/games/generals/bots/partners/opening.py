"""The first 50 half-turns: the best of many random sets of walks from the general."""

from sparring.core.kernels import kernel
from sparring.games.generals.bots.partners.mind import (
    FREE,
    MINE,
    Step,
    apart,
    roll,
    send,
)
from sparring.games.generals.engine.layout import SWAMP, Record
from sparring.games.generals.engine.turn import CYCLE

_TRIES = 600
_PLANNED_AT = 12  # No good opening moves sooner.


@kernel
def open_game(mind: Record) -> Step:
    """The opening's move for now."""
    if mind.turn >= _PLANNED_AT and not mind.opened:
        mind.opened, best = True, 0.0
        for _ in range(_TRIES):
            score = _try_opening(mind, mind.reach)
            if score > best:
                best = score
                for turn in range(CYCLE):
                    mind.opening[turn, 0] = mind.draft[turn, 0]
                    mind.opening[turn, 1] = mind.draft[turn, 1]
    return send(mind, mind.opening[mind.turn, 0], mind.opening[mind.turn, 1])


@kernel
def _try_opening(mind: Record, reach: float) -> float:
    """Write one opening to `draft`, and score it. `mark` is the walk that last crossed a tile.

    A move from the general to itself is a wait.
    """
    for tile in range(mind.tiles):
        mind.mark[tile] = -1 if mind.side[tile] == MINE else 0
    launch = 16 + 2 * int(6 * roll(mind))
    pull = 4 * reach * roll(mind)
    at, stack, home, walk = mind.home, 0, mind.army[mind.home], 0
    score, nearest = 1.0, 0
    for turn in range(CYCLE):
        mind.draft[turn, 0] = mind.draft[turn, 1] = mind.home
        if turn < mind.turn:
            continue
        if stack == 0 and turn >= launch and home > 1:
            at, stack, home, walk = mind.home, home - 1, 1, walk + 1
            mind.mark[at] = walk
        if stack > 0:
            onward = _wander(mind, at, walk, pull)
            mind.draft[turn, 0], mind.draft[turn, 1] = at, onward
            if onward == at:
                stack = 0
            elif mind.mark[onward] == 0:
                stack -= 1
                score += 1 + 0.02 * reach * mind.depth[onward]
                closer = apart(mind, mind.home, mind.goal) - apart(mind, onward, mind.goal)
                nearest = max(nearest, closer)
            at, mind.mark[onward] = onward, walk
            launch = turn + 1 + int(2.5 * roll(mind) ** 3)
        home += turn & 1
    return score + reach * nearest


@kernel
def _wander(mind: Record, at: int, walk: int, pull: float) -> int:
    onward, best = at, -1e9
    for way in range(4):
        near = mind.near[at, way]
        if mind.side[near] != MINE and (mind.side[near] != FREE or mind.army[near] > 0):
            continue
        if mind.mark[near] != walk and not mind.labels[near] & SWAMP:
            appeal = 2.0 * (mind.mark[near] == 0) + roll(mind)
            appeal += 0.25 * (mind.depth[near] - mind.depth[at])
            appeal += pull * (apart(mind, at, mind.goal) - apart(mind, near, mind.goal))
            if appeal > best:
                onward, best = near, appeal
    return onward
