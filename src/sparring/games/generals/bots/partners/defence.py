"""Spotting the stack that threatens our general, and meeting it or outnumbering it at home."""

from sparring.core.kernels import kernel
from sparring.games.generals.bots.partners.campaign import feed
from sparring.games.generals.bots.partners.mind import (
    FAR,
    FOE,
    HUNT,
    MINE,
    WALL,
    Step,
    apart,
    send,
    spare,
)
from sparring.games.generals.bots.partners.paths import route
from sparring.games.generals.engine.layout import CITY, GENERAL, NOWHERE, Record

_CLOSE = 5  # This near home, a stack is a threat even if it stands still.
_SLACK = 2  # Moves in hand before a gathering at home can no longer be put off.
_BLOCKING_RANGE = 3
_SEARCH_TIME = 6
_EXPOSED_ALARM = 6  # Added to the alarm once they know where our general is.
_HAUNTING = 13  # For how long a stack is followed through fog.
_SMALLEST_RAIDER, _SMALLEST_SQUATTER = 7, 4


@kernel
def spot(mind: Record) -> None:
    """Find the most pressing enemy stack, and what it would bring home. Call after `observe`."""
    _track(mind)
    alarm = mind.alarm + (_EXPOSED_ALARM if mind.exposed else 0)
    mind.threat, mind.threat_force, best = NOWHERE, 0, 0.0
    mind.haul[mind.home] = 0
    for index in range(1, mind.reached):
        tile = mind.order[index]
        depth, army = mind.depth[tile], mind.army[tile]
        if depth > alarm:
            break
        force = -FAR
        for way in range(4):
            near = mind.near[tile, way]
            if mind.depth[near] < depth:
                force = max(force, mind.haul[near])
        if tile == mind.ghost:
            army = mind.ghost_army
        elif mind.side[tile] != FOE:  # Our larger stacks may move away, so they are no obstacle.
            mind.haul[tile] = force - 1 - min(army, 1 if depth <= 3 else 3)
            continue
        force += army - 1
        mind.haul[tile] = force
        active = depth <= _CLOSE or mind.turn - mind.stirred[tile] <= 2
        if force > 0 and army > 1 and (tile == mind.ghost or (active and mind.visible[tile])):
            urgency = force / (depth + 1.0) * (4 if force >= mind.army[mind.home] else 1)
            if urgency > best:
                mind.threat, mind.threat_force, best = tile, force, urgency


@kernel
def _track(mind: Record) -> None:
    """Follow the largest stack that is on the move. In fog, assume that it heads for our home."""
    stack, army = NOWHERE, _SMALLEST_RAIDER
    for tile in range(mind.tiles):
        moved = mind.stirred[tile] == mind.turn and mind.side[tile] == FOE
        if moved and mind.army[tile] > army and not mind.labels[tile] & (GENERAL | CITY):
            stack, army = tile, mind.army[tile]
    ghost, mind.ghost = mind.ghost, NOWHERE
    if stack != NOWHERE and (ghost == NOWHERE or 2 * army > mind.ghost_army):
        mind.ghost, mind.ghost_army, mind.ghost_time = stack, army, mind.turn
    elif ghost != NOWHERE and mind.turn - mind.ghost_time < _HAUNTING:
        if mind.visible[ghost] and (mind.side[ghost] != FOE or mind.army[ghost] > 2):
            return  # It was beaten, or it has stopped.
        for way in range(5 if mind.hidden >= mind.ghost_army else 0):
            near = mind.near[ghost, way] if way < 4 else ghost
            hidden = not mind.visible[near] and mind.side[near] != WALL
            if hidden and (mind.ghost == NOWHERE or mind.depth[near] < mind.depth[mind.ghost]):
                mind.ghost = near


@kernel
def defend(mind: Record) -> Step:
    """Answer a threat that would kill: meet it on its way, or outnumber it at home."""
    threat = mind.threat
    if threat == NOWHERE:
        return 0
    time = mind.depth[threat]
    need = mind.threat_force - mind.army[mind.home] - (time - 1) // 2
    if need <= 0:
        return 0
    mind.gain[mind.home] = 0  # Already counted.
    step = _intercept(mind, _BLOCKING_RANGE, need + 1, time) if mind.visible[threat] else 0
    if step:
        return step
    mind.drafted = 0
    held = feed(mind, mind.home, time, need + 1) >= need
    if mind.drafted == 0:
        return _intercept(mind, 1, 1, time) if mind.visible[threat] else 0
    if not held and _racing(mind, time):
        return 0
    if held and time > _CLOSE and mind.drafted + _SLACK < time:
        return 0
    return send(mind, mind.draft[mind.drafted - 1, 0], mind.draft[mind.drafted - 1, 1])


@kernel
def repel(mind: Record) -> Step:
    """Hit a threat that cannot kill: one that has stopped near home, or a raider within reach."""
    threat = mind.threat
    if threat == NOWHERE or not mind.visible[threat] or mind.labels[threat] & GENERAL:
        return 0
    army, depth = mind.army[threat], mind.depth[threat]
    if depth == 1 and mind.army[mind.home] > army + 1 and spare(mind, mind.home) <= army:
        mind.reserve = 0  # The whole garrison steps out, and is a move from home.
        return send(mind, mind.home, threat)
    if depth <= _CLOSE and mind.turn - mind.stirred[threat] > 1 and army >= _SMALLEST_SQUATTER:
        return _intercept(mind, depth + 1, army + 1, FAR)
    return _intercept(mind, mind.chase, army * 3 // 4, FAR) if army >= _SMALLEST_RAIDER else 0


@kernel
def _racing(mind: Record, time: int) -> bool:
    """Whether our own hunt may end the game first. It takes them time to find a hidden general."""
    if mind.aim != HUNT or mind.spear == NOWHERE or mind.planned:
        return False
    return apart(mind, mind.spear, mind.goal) <= time + (0 if mind.exposed else _SEARCH_TIME)


@kernel
def _intercept(mind: Record, reach: int, blow: int, time: int) -> Step:
    """Move the nearest stack that can hit the threat with `blow`, but stay nearer home than it."""
    threat = mind.threat
    route(mind, threat, reach)
    for index in range(1, mind.reached):
        tile = mind.order[index]
        onward = mind.parent[tile]
        if mind.side[tile] != MINE or mind.gain[tile] <= 0:
            continue
        if mind.haul[tile] - mind.gain[threat] < blow:
            continue
        if onward == threat or (mind.depth[onward] < time and mind.gain[tile] > 1):
            step = send(mind, tile, onward)
            if step:
                return step
    return 0
