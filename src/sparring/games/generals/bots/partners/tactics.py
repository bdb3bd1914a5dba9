"""What the partners do alike, and the orders that a style can give.

These are the only kernels that Python calls. Each takes the array that holds the state, because
Numba accepts an array twenty times faster than a record.
"""

from sparring.core.kernels import array, called_with, kernel
from sparring.games.generals.bots.partners import campaign, defence
from sparring.games.generals.bots.partners.raiding import raid
from sparring.games.generals.bots.partners.state import (
    HOLD,
    HUNT,
    RAID,
    STATE,
    UNLIMITED,
    Step,
    keep_home,
    send,
    unpack,
)
from sparring.games.generals.engine.layout import NOWHERE, Ints
from sparring.games.generals.engine.turn import CYCLE
from sparring.games.generals.kit.belief.board import playing
from sparring.games.generals.kit.opening import open_game
from sparring.games.generals.kit.state import FREE, State

WAIT = -1
_OPENING_LINES = 5  # They are yardsticks: a better opening would change their strength.
_KILL_RANGE = 20
_SIEGE_EVERY, _SIEGE_MOVES = 4, 15
_MARGIN = 12  # Wanted beyond the cost of a tile that grows, and that may be reinforced.


@called_with(array(STATE), int)
@kernel
def react(states: Ints, previous: Step) -> Step:
    """Take a kill, stay alive, open, or carry on a campaign. 0 leaves the move to the style."""
    state = states[0]
    source, target, _ = unpack(previous)
    if previous and source == state.main_stack and not state.planned:
        state.main_stack = target
    if not playing(state):
        return WAIT
    _take_stock(state)
    defence.spot(state)
    keep_home(state, 0)
    deadly = state.threat.tile != NOWHERE and state.threat.excess > state.army[state.home]
    step = campaign.kill(state, state.threat.moves if deadly else _KILL_RANGE)
    step = step or defence.defend(state)
    if step:
        return step
    keep_home(state, _reserve(state))
    step = defence.repel(state)
    if step:
        return step
    if state.turn < CYCLE:
        source, target = open_game(state, _OPENING_LINES, state.opening_spread)
        return send(state, source, target) or (0 if state.turn >= CYCLE - 10 else WAIT)
    hunting = state.objective == HUNT and state.main_stack != NOWHERE
    if state.found and not hunting and state.turn % _SIEGE_EVERY == 0:
        need = _MARGIN + state.stats[state.rival].hidden_army // 3
        _consider(state, HUNT, _SIEGE_MOVES, UNLIMITED, need, need)
    return _carry_on(state)


@called_with(array(STATE), int, int, int)
@kernel
def launch(states: Ints, objective: int, moves: int, deadline: int) -> Step:
    """Gather for `moves`, or fewer to reach our border within `deadline`, and go."""
    state = states[0]
    keep_home(state, defence.needed(state))
    _consider(state, objective, moves, deadline, UNLIMITED, 1 - UNLIMITED)
    return _carry_on(state)


@called_with(array(STATE), int, int, bool, bool)
@kernel
def take_city(states: Ints, farthest: int, moves: int, neutral: bool, guarded: bool) -> Step:
    """Go for the best city within `farthest` steps, if gathering for `moves` pays for it.

    If `guarded`, the general's reserve does not help to pay.
    """
    state = states[0]
    city = campaign.best_city(state, farthest, neutral)
    if city != NOWHERE and state.movable > state.force[city]:
        keep_home(state, _reserve(state) if guarded else defence.needed(state))
        need = 1 if state.side[city] == FREE else _MARGIN
        _consider(state, city, moves, UNLIMITED, need, need)
    return _carry_on(state)


@called_with(array(STATE), float, int)
@kernel
def take_land(states: Ints, least: float, leash: int) -> Step:
    state = states[0]
    keep_home(state, _reserve(state))  # An order that came to nothing may have freed it.
    return raid(state, least, leash)


@called_with(array(STATE), int)
@kernel
def gather_home(states: Ints, moves: int) -> Step:
    """Gather onto the general for `moves`."""
    state = states[0]
    state.drafted = 0
    campaign.feed(state, state.home, moves, UNLIMITED)
    state.root, state.objective, state.launched = state.home, HOLD, state.turn
    campaign.adopt(state)
    return _carry_on(state)


@kernel
def _take_stock(state: State) -> None:
    ours, theirs = state.stats[state.me], state.stats[state.rival]
    state.movable, state.rival_movable = ours.army - ours.land, max(0, theirs.army - theirs.land)
    state.quiet += 0.1 * ((theirs.land <= state.rival_land) - state.quiet)
    state.rival_land, state.found = theirs.land, theirs.general != NOWHERE


@kernel
def _reserve(state: State) -> int:
    """Enough for the threat in sight; between attacks, more the less land the rival is taking."""
    wanted = state.guard * state.stats[state.rival].hidden_army * (0.4 + state.quiet)
    wanted *= 1.0 if state.exposed[state.home] else 0.7
    committed = state.turn < CYCLE or (state.main_stack != NOWHERE and state.objective != HOLD)
    return max(defence.needed(state), 0 if committed else int(wanted))


@kernel
def _consider(
    state: State, objective: int, moves: int, deadline: int, need: int, least: int
) -> None:
    """Start a campaign that gathers until `need` would be left at its end, if `least` would be."""
    target = objective if objective >= 0 else state.aim
    if campaign.draft_march(state, target, moves, deadline, need) >= least:
        campaign.adopt(state)
        state.objective, state.launched = objective, state.turn


@kernel
def _carry_on(state: State) -> Step:
    if state.main_stack == NOWHERE:
        return 0
    step = campaign.follow(state)
    if not step and state.objective not in (RAID, HOLD):
        step = campaign.march(state, state.aim if state.objective == HUNT else state.objective)
    if not step:
        state.main_stack = NOWHERE
    return step
