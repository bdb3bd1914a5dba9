"""Spotting the stack that threatens our general, and meeting it or outnumbering it at home."""

from sparring.core.kernels import kernel
from sparring.games.generals.bots.partners.campaign import feed
from sparring.games.generals.bots.partners.mind import FAR, FOE, MINE, Step, send
from sparring.games.generals.bots.partners.paths import flood, route
from sparring.games.generals.engine.layout import GENERAL, NOWHERE, Record

_CLOSE = 5  # This near home, a stack is a threat even if it stands still.
_SLACK = 2
_SMALLEST_RAIDER = 7


@kernel
def spot(mind: Record, alarm: int) -> None:
    """Find the most pressing enemy stack within `alarm` steps, and what it would bring home."""
    flood(mind, mind.home)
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
        if mind.side[tile] != FOE:  # Our larger stacks may move away, so they are no obstacle.
            mind.haul[tile] = force - 1 - min(army, 1 if depth <= 3 else 3)
            continue
        force += army - 1
        mind.haul[tile] = force
        active = depth <= _CLOSE or mind.turn - mind.stirred[tile] <= 2
        if active and army > 1 and force > 0 and mind.visible[tile]:
            urgency = force / (depth + 1.0) * (4 if force >= mind.army[mind.home] else 1)
            if urgency > best:
                mind.threat, mind.threat_force, best = tile, force, urgency


@kernel
def defend(mind: Record, chase: int) -> Step:
    """Answer the threat. One that cannot kill is only met by a stack within `chase` steps."""
    threat = mind.threat
    if threat == NOWHERE:
        return 0
    time = mind.depth[threat]
    need = mind.threat_force - mind.army[mind.home] - (time - 1) // 2
    if need <= 0:
        raider = mind.army[threat] >= _SMALLEST_RAIDER and not mind.labels[threat] & GENERAL
        return _intercept(mind, chase, mind.army[threat] * 3 // 4, FAR) if raider else 0
    step = _intercept(mind, max(chase, 2), need + 1, time)
    if step:
        return step
    mind.drafted = 0
    held = feed(mind, mind.home, time, need + 1) >= need
    if mind.drafted == 0:
        return _intercept(mind, 1, 1, time)
    if held and time > _CLOSE and mind.drafted + _SLACK < time:
        return 0
    return send(mind, mind.draft[mind.drafted - 1, 0], mind.draft[mind.drafted - 1, 1])


@kernel
def _intercept(mind: Record, reach: int, blow: int, time: int) -> Step:
    """Move the nearest stack that can hit the threat with `blow`, but stay nearer home than it."""
    threat = mind.threat
    route(mind, threat, reach)
    for index in range(1, mind.reached):
        tile = mind.order[index]
        onward = mind.parent[tile]
        if mind.side[tile] != MINE or mind.haul[tile] - mind.gain[threat] < blow:
            continue
        if onward == threat or (mind.depth[onward] < time and mind.gain[tile] > 1):
            step = send(mind, tile, onward)
            if step:
                return step
    return 0
