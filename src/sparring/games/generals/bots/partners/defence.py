"""Spotting the stack that threatens our general, and meeting it or outnumbering it at home."""

from sparring.core.kernels import kernel
from sparring.games.generals.bots.partners.campaign import feed
from sparring.games.generals.bots.partners.paths import route
from sparring.games.generals.bots.partners.state import (
    ENEMY,
    FAR,
    HUNT,
    MINE,
    WALL,
    Step,
    send,
    spare,
)
from sparring.games.generals.engine.layout import CITY, GENERAL, NOWHERE, Record
from sparring.games.generals.kit.distances import manhattan

_CLOSE = 5  # This near home, a stack is a threat even if it stands still.
_SLACK = 2  # Moves in hand before a gathering at home can no longer be put off.
_BLOCKING_RANGE = 3
_SEARCH_TIME = 6
_EXPOSED_ALARM = 6  # Added to the alarm once they know where our general is.
_FOG_TURNS = 13  # For how long a stack is followed through fog.
_SMALLEST_RAIDER, _SMALLEST_STATIONARY = 7, 4


@kernel
def spot(state: Record) -> None:
    """Find the most pressing enemy stack, and what it would bring home. Call after `observe`."""
    _track(state)
    alarm = state.alarm + (_EXPOSED_ALARM if state.exposed else 0)
    state.threat, state.threat_force, best = NOWHERE, 0, 0.0
    state.carried[state.home] = 0
    for index in range(1, state.reached):
        tile = state.order[index]
        depth, army = state.depth[tile], state.army[tile]
        if depth > alarm:
            break
        force = -FAR
        for direction in range(4):
            near = state.near[tile, direction]
            if state.depth[near] < depth:
                force = max(force, state.carried[near])
        if tile == state.fog_stack:
            army = state.fog_army
        elif state.side[tile] != ENEMY:  # Our larger stacks may move away, so they are no obstacle.
            state.carried[tile] = force - 1 - min(army, 1 if depth <= 3 else 3)
            continue
        force += army - 1
        state.carried[tile] = force
        active = depth <= _CLOSE or state.turn - state.moved_at[tile] <= 2
        if force > 0 and army > 1 and (tile == state.fog_stack or (active and state.visible[tile])):
            urgency = force / (depth + 1.0) * (4 if force >= state.army[state.home] else 1)
            if urgency > best:
                state.threat, state.threat_force, best = tile, force, urgency


@kernel
def _track(state: Record) -> None:
    """Follow the largest stack that is on the move. In fog, assume that it heads for our home."""
    stack, army = NOWHERE, _SMALLEST_RAIDER
    for tile in range(state.tiles):
        moved = state.moved_at[tile] == state.turn and state.side[tile] == ENEMY
        if moved and state.army[tile] > army and not state.labels[tile] & (GENERAL | CITY):
            stack, army = tile, state.army[tile]
    last, state.fog_stack = state.fog_stack, NOWHERE
    if stack != NOWHERE and (last == NOWHERE or 2 * army > state.fog_army):
        state.fog_stack, state.fog_army, state.fog_since = stack, army, state.turn
    elif last != NOWHERE and state.turn - state.fog_since < _FOG_TURNS:
        if state.visible[last] and (state.side[last] != ENEMY or state.army[last] > 2):
            return  # It was beaten, or it has stopped.
        for direction in range(5 if state.hidden >= state.fog_army else 0):
            near = state.near[last, direction] if direction < 4 else last
            hidden = not state.visible[near] and state.side[near] != WALL
            best = state.fog_stack
            if hidden and (best == NOWHERE or state.depth[near] < state.depth[best]):
                state.fog_stack = near


@kernel
def defend(state: Record) -> Step:
    """Answer a threat that would kill: meet it on its way, or outnumber it at home."""
    threat = state.threat
    if threat == NOWHERE:
        return 0
    time = state.depth[threat]
    need = state.threat_force - state.army[state.home] - (time - 1) // 2
    if need <= 0:
        return 0
    state.gain[state.home] = 0  # Already counted.
    step = _intercept(state, _BLOCKING_RANGE, need + 1, time) if state.visible[threat] else 0
    if step:
        return step
    state.drafted = 0
    held = feed(state, state.home, time, need + 1) >= need
    if state.drafted == 0:
        return _intercept(state, 1, 1, time) if state.visible[threat] else 0
    if not held and _racing(state, time):
        return 0
    if held and time > _CLOSE and state.drafted + _SLACK < time:
        return 0
    return send(state, state.draft[state.drafted - 1, 0], state.draft[state.drafted - 1, 1])


@kernel
def repel(state: Record) -> Step:
    """Hit a threat that cannot kill: one that has stopped near home, or a raider within reach."""
    threat = state.threat
    if threat == NOWHERE or not state.visible[threat] or state.labels[threat] & GENERAL:
        return 0
    army, depth = state.army[threat], state.depth[threat]
    if depth == 1 and state.army[state.home] > army + 1 and spare(state, state.home) <= army:
        state.reserve = 0  # The whole garrison steps out, and is a move from home.
        return send(state, state.home, threat)
    if depth <= _CLOSE and state.turn - state.moved_at[threat] > 1 and army >= _SMALLEST_STATIONARY:
        return _intercept(state, depth + 1, army + 1, FAR)
    return _intercept(state, state.chase, army * 3 // 4, FAR) if army >= _SMALLEST_RAIDER else 0


@kernel
def _racing(state: Record, time: int) -> bool:
    """Whether our own hunt may end the game first. It takes them time to find a hidden general."""
    if state.aim != HUNT or state.main_stack == NOWHERE or state.planned:
        return False
    search = 0 if state.exposed else _SEARCH_TIME
    return manhattan(state.width, state.main_stack, state.goal) <= time + search


@kernel
def _intercept(state: Record, reach: int, least: int, time: int) -> Step:
    """Move the nearest stack that can hit the threat with `least`, but stay nearer home than it."""
    threat = state.threat
    route(state, threat, reach)
    for index in range(1, state.reached):
        tile = state.order[index]
        onward = state.parent[tile]
        if state.side[tile] != MINE or state.gain[tile] <= 0:
            continue
        if state.carried[tile] - state.gain[threat] < least:
            continue
        if onward == threat or (state.depth[onward] < time and state.gain[tile] > 1):
            step = send(state, tile, onward)
            if step:
                return step
    return 0
