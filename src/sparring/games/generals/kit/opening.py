"""The first 50 half-turns: a search for the walks from the general that take the most land.

A line is a move or a wait for each half-turn. The search keeps the start of its best line, plays
the rest out at random, and takes the result if it is no worse.
"""

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.engine.layout import NOWHERE
from sparring.games.generals.engine.turn import CYCLE
from sparring.games.generals.kit.maths import uniform
from sparring.games.generals.kit.state import ENEMY, FREE, MINE, PLAIN, State

LINES = 19_200
"""As many as there is time to try, before the best must be well under way."""

_BEST, _LOCAL, _TRIAL = range(3)
_LAND, _THEIRS = 1000.0, 600.0
"""A tile, and the extra for taking it from the enemy, against ties broken by direction."""
_PERFECT = 25
_LINES_IF_PERFECT = 1920
_CLIMBS_A_CALL, _LINES_A_CLIMB = 8, 80


@kernel
def open_game(state: State, lines: int, spread: float) -> tuple[int, int]:
    """The source and target of this half-turn's move; NOWHERE to wait. Only before half-turn 50.

    It tries about `lines` lines over its first calls, and more if the best is spoilt. Between two
    that take as much, `spread` weighs a step from home against one toward `state.aim`.
    """
    opening, now = state.opening, state.turn
    opening.spread = spread
    if opening.tried == 0:
        opening.source[_BEST] = NOWHERE
    promised = opening.land
    best = _play_out(state, CYCLE, _BEST)
    _adopt(state, _TRIAL, _BEST)
    if opening.land >= _PERFECT:
        lines = min(lines, _LINES_IF_PERFECT)
    if opening.tried < lines or opening.land < promised:
        for _ in range(min(1 + lines // _LINES_A_CLIMB, _CLIMBS_A_CALL)):
            best = _climb(state, best, min(lines, _LINES_A_CLIMB))
        _play_out(state, CYCLE, _BEST)
    return opening.source[_BEST, now], opening.target[_BEST, now]


@kernel
def _climb(state: State, best: float, lines: int) -> float:
    """Improve a fresh line for a while. Returns the value of the best line known."""
    local = _play_out(state, 0, _LOCAL)
    _adopt(state, _TRIAL, _LOCAL)
    state.opening.tried += lines
    for _ in range(lines):
        start = max(state.turn, 10)
        value = _play_out(state, start + int(uniform(state) * (CYCLE - 2 - start)), _LOCAL)
        if value >= local:
            local = value
            _adopt(state, _TRIAL, _LOCAL)
    if local > best:
        _adopt(state, _LOCAL, _BEST)
    return max(local, best)


@kernel
def _adopt(state: State, line: int, into: int) -> None:
    opening = state.opening
    for turn in range(CYCLE):
        opening.source[into, turn] = opening.source[line, turn]
        opening.target[into, turn] = opening.target[line, turn]


@inlined
def _takeable(state: State, tile: int, army: int) -> bool:
    """Whether `tile` is still to be won in the line being tried, and a stack of `army` wins it."""
    if state.side[tile] not in (FREE, ENEMY) or state.opening.taken[tile] == state.opening.trial:
        return False
    return bool(state.ground[tile] == PLAIN and max(0, state.army[tile]) < army - 1)


@inlined
def _held(state: State, tile: int) -> bool:
    return bool(state.side[tile] == MINE or state.opening.taken[tile] == state.opening.trial)


@kernel
def _play_out(state: State, until: int, line: int) -> float:
    """Follow `line` up to half-turn `until`, while it can be played, and then improvise."""
    opening, home = state.opening, state.home
    opening.trial += 1
    garrison, stack, army, behind = state.army[home], state.last_target, 0, NOWHERE
    if stack != NOWHERE and stack != home and state.side[stack] == MINE:
        army = state.army[stack]
    land, value, launch, detour = state.stats[state.me].land, 0.0, NOWHERE, 0
    for turn in range(state.turn, CYCLE):
        source, target = opening.source[line, turn], opening.target[line, turn]
        if turn < until and source != NOWHERE:
            ready = garrison if source == home else army * (source == stack)
            if not (_takeable(state, target, ready) or (ready > 1 and _held(state, target))):
                until = turn
        if turn >= until:
            source = target = NOWHERE
            if army > 1:
                source, target = stack, _random_step(state, stack, behind, army, detour)
            if target == NOWHERE:
                if launch == NOWHERE:
                    launch = _launch_time(state, turn, land)
                source = NOWHERE
                if turn >= launch and garrison > 1:
                    detour = int(uniform(state) * min(5, (CYCLE - turn) / 4))
                    target, launch = _random_step(state, home, NOWHERE, garrison, detour), NOWHERE
                    source = NOWHERE if target == NOWHERE else home
        opening.source[_TRIAL, turn], opening.target[_TRIAL, turn] = source, target
        if source != NOWHERE:
            if source == home:
                army, garrison = garrison, 1
            stack, behind, detour = target, source, detour - 1
            if not _held(state, target):
                opening.taken[target] = opening.trial
                land, army = land + 1, army - 1 - max(0, state.army[target])
                value += _THEIRS * (state.side[target] == ENEMY)
                outward = opening.spread * state.home_steps[target]
                value += outward - state.aim_steps[target] % 1000
        garrison += turn & 1
    opening.land = land
    return float(_LAND * land + value)


@inlined
def _launch_time(state: State, turn: int, land: int) -> int:
    if land == 1:
        return max(turn, 26 - 2 * int(13 * uniform(state) ** 1.6))
    if turn >= CYCLE - 4:
        return CYCLE - 2 if uniform(state) < 0.6 else turn
    return turn + (turn & 1) * (uniform(state) < 0.6) + 2 * (uniform(state) < 0.15)


@inlined
def _random_step(state: State, tile: int, behind: int, army: int, detour: int) -> int:
    """A random step that leans outward and toward the enemy, and avoids dead ends.

    For its first `detour` steps a walk keeps to our land, to leave near tiles for the last walks.
    """
    best, best_appeal = NOWHERE, -10.0
    for direction in range(4):
        near = state.near[tile, direction]
        empty = _takeable(state, near, army)
        if near == state.home or not (empty or _held(state, near)):
            continue
        leads_on = empty and army == 2
        for onward in range(4):
            leads_on |= _takeable(state, state.near[near, onward], 2)
        appeal = uniform(state) + 0.9 * (empty == (detour <= 0)) + 0.6 * leads_on
        appeal += 0.5 * (state.home_steps[near] > state.home_steps[tile])
        appeal += 0.15 * (state.aim_steps[near] < state.aim_steps[tile]) - 3 * (near == behind)
        if appeal > best_appeal:
            best, best_appeal = near, appeal
    return best
