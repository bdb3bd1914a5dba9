"""Spotting the stack that threatens our general, and meeting it or outnumbering it at home."""

from sparring.core.kernels import kernel
from sparring.games.generals.bots.partners.campaign import first_move
from sparring.games.generals.bots.partners.state import HUNT, Step, route, send, spare
from sparring.games.generals.engine.layout import NOWHERE
from sparring.games.generals.kit.distances import manhattan
from sparring.games.generals.kit.gather import find_gathers, moves_needed, pick_gather
from sparring.games.generals.kit.paths import FASTEST, price_steps
from sparring.games.generals.kit.state import FAR, MINE, State
from sparring.games.generals.kit.threats import ANY_TEAM, price_attack, read_attack

_CLOSE = 5  # This near home, a stack is a threat even if it stands still.
_SLACK = 2  # Moves in hand before a gathering at home can no longer be put off.
_BLOCKING_RANGE = 3
_SEARCH_TIME = 6
_EXPOSED_ALARM = 6  # Added to the alarm once they know where our general is.
_SMALLEST_RAIDER, _SMALLEST_STATIONARY = 7, 4


@kernel
def spot(state: State) -> None:
    """Leave in `state.threat` the most pressing attack. Its `excess` is all that it brings home."""
    alarm, gains = state.alarm + _EXPOSED_ALARM * state.exposed[state.home], state.scratch
    price_attack(state, ANY_TEAM)
    stacks = 0
    for tile in range(state.tiles):
        moving = state.turn - state.moved_at[tile] <= 2 or tile == state.fog_stack.closest
        if state.side[tile] == MINE:  # Our larger stacks may move away, so they are no obstacle.
            gains[tile] = max(gains[tile], -2 if state.home_steps[tile] <= 3 else -4)
        elif state.home_steps[tile] > (alarm if moving else _CLOSE):
            gains[tile] = min(gains[tile], 0)
        stacks += gains[tile] > 0
    state.threat.tile = NOWHERE
    if not stacks:
        return
    price_steps(state, gains, FASTEST)
    find_gathers(state, state.home, state.tile_cost, gains, alarm)
    best, best_urgency = 0, 0.0
    for moves in range(1, alarm + 1):
        force = state.tree.table[0, moves]
        urgency = force / (moves + 1) * (4 if force >= state.army[state.home] else 1)
        if urgency > best_urgency:
            best, best_urgency = moves, urgency
    if best:
        read_attack(state, state.threat, best, state.tree.table[0, best])


@kernel
def needed(state: State) -> int:
    """What the general must keep against the threat, counting on its growth."""
    threat = state.threat
    return 0 if threat.tile == NOWHERE else int(threat.excess - (threat.moves - 1) // 2)


@kernel
def defend(state: State) -> Step:
    """Answer a threat that would kill: meet it on its way, or outnumber it at home."""
    threat, time, need = (
        state.threat.tile,
        state.threat.moves,
        needed(state) - state.army[state.home],
    )
    if need <= 0 or threat == NOWHERE:
        return 0
    state.gain[state.home] = 0  # Already counted.
    step = _intercept(state, _BLOCKING_RANGE, need + 1, time) if state.visible[threat] else 0
    if step:
        return step
    find_gathers(state, state.home, state.walk_cost, state.gain, time)
    pick_gather(state, moves_needed(state, need + 1, time))
    held = state.gather.army >= need
    if state.gather.moves == 0:
        return _intercept(state, 1, 1, time) if state.visible[threat] else 0
    if not held and _racing(state, time):
        return 0
    if held and time > _CLOSE and state.gather.moves + _SLACK < time:
        return 0
    return first_move(state)


@kernel
def repel(state: State) -> Step:
    """Hit a threat that cannot kill: one that has stopped near home, or a raider within reach."""
    threat = state.threat.tile
    if threat == NOWHERE or not state.visible[threat] or (state.found and threat == state.aim):
        return 0
    army, depth = state.army[threat], state.home_steps[threat]
    if depth == 1 and state.army[state.home] > army + 1 and spare(state, state.home) <= army:
        state.reserve = 0  # The whole garrison steps out, and is a move from home.
        return send(state, state.home, threat)
    if depth <= _CLOSE and state.turn - state.moved_at[threat] > 1 and army >= _SMALLEST_STATIONARY:
        return _intercept(state, depth + 1, army + 1, FAR)
    return _intercept(state, state.chase, army * 3 // 4, FAR) if army >= _SMALLEST_RAIDER else 0


@kernel
def _racing(state: State, time: int) -> bool:
    """Whether our own hunt may end the game first. It takes them time to find a hidden general."""
    if state.objective != HUNT or state.main_stack == NOWHERE or state.planned:
        return False
    search = 0 if state.exposed[state.home] else _SEARCH_TIME
    return manhattan(state.width, state.main_stack, state.aim) <= time + search


@kernel
def _intercept(state: State, reach: int, least: int, time: int) -> Step:
    """Move the nearest stack that can hit the threat with `least`, but stay nearer home than it."""
    tree, threat, best, nearest = state.tree, state.threat.tile, 0, FAR
    route(state, threat, reach)
    for tile in tree.node[: tree.nodes]:
        onward = tree.parent[tile]
        able = state.gain[tile] > 0 and tree.carried[tile] >= least and tree.depth[tile] < nearest
        if able and (
            onward == threat or (state.home_steps[onward] < time and state.gain[tile] > 1)
        ):
            step = send(state, tile, onward)
            if step:
                best, nearest = step, tree.depth[tile]
    return best
