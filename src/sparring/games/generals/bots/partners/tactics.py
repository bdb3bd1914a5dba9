"""What the four partners do alike, and the orders that a style can give.

These are the only kernels that Python calls. Each takes the array that holds the state, because
Numba accepts an array twenty times faster than a record.
"""

from sparring.core.kernels import kernel
from sparring.games.generals.bots.partners import campaign, defence, memory
from sparring.games.generals.bots.partners.opening import open_game
from sparring.games.generals.bots.partners.raiding import raid
from sparring.games.generals.bots.partners.state import FAR, FREE, HOLD, HUNT, RAID, Step, unpack
from sparring.games.generals.engine.layout import NOWHERE, Buffer, Ints, Record, open_view
from sparring.games.generals.engine.turn import CYCLE

WAIT, ANOTHER_GAME = -1, -2
_KILL_RANGE = 20
_SIEGE_EVERY, _SIEGE_MOVES = 4, 15
_MARGIN = 12  # Wanted beyond the cost of a tile that grows, and that may be reinforced.


@kernel
def react(states: Ints, buffer: Buffer, previous: Step) -> Step:
    """Take a kill, stay alive, open, or carry on a campaign. 0 leaves the move to the style."""
    state, head = states[0], open_view(buffer).head
    same_map = state.width == head.width and state.tiles == head.width * head.height
    if state.tiles and (head.turn < state.turn or not same_map):
        return ANOTHER_GAME
    source, state.last, _ = unpack(previous)
    if previous and source == state.main_stack and not state.planned:
        state.main_stack = state.last
    if not memory.observe(state, buffer):
        return WAIT
    defence.spot(state)
    memory.set_gains(state, 0)
    deadly = state.threat != NOWHERE and state.threat_force > state.army[state.home]
    step = campaign.kill(state, state.depth[state.threat] if deadly else _KILL_RANGE)
    step = step or defence.defend(state)
    if step:
        return step
    memory.set_gains(state, _reserve(state))
    step = defence.repel(state)
    if step:
        return step
    if state.turn < CYCLE:
        return open_game(state) or (0 if state.turn >= CYCLE - 10 else WAIT)
    hunting = state.aim == HUNT and state.main_stack != NOWHERE
    if state.found and not hunting and state.turn % _SIEGE_EVERY == 0:
        need = _MARGIN + state.hidden // 3
        _consider(state, HUNT, _SIEGE_MOVES, FAR, need, need)
    return _carry_on(state)


@kernel
def launch(states: Ints, aim: int, moves: int, deadline: int) -> Step:
    """Gather for `moves`, or fewer to reach our border within `deadline`, and go."""
    state = states[0]
    memory.set_gains(state, _needed(state))
    _consider(state, aim, moves, deadline, FAR, 1 - FAR)
    return _carry_on(state)


@kernel
def take_city(states: Ints, farthest: int, moves: int, neutral: bool) -> Step:
    """Go for the best city within `farthest` steps, if gathering for `moves` pays for it."""
    state = states[0]
    city = campaign.best_city(state, farthest, neutral)
    if city != NOWHERE and state.force > state.army[city]:
        memory.set_gains(state, _needed(state))
        need = 1 if state.side[city] == FREE else _MARGIN
        _consider(state, city, moves, FAR, need, need)
    return _carry_on(state)


@kernel
def take_land(states: Ints, least: float, leash: int) -> Step:
    state = states[0]
    memory.set_gains(state, _reserve(state))  # An order that came to nothing may have freed it.
    return raid(state, least, leash)


@kernel
def gather_home(states: Ints, moves: int) -> Step:
    """Gather onto the general for `moves`."""
    state = states[0]
    state.drafted = 0
    campaign.feed(state, state.home, moves, FAR)
    state.root, state.aim, state.launched = state.home, HOLD, state.turn
    campaign.adopt(state)
    return _carry_on(state)


@kernel
def _needed(state: Record) -> int:
    """What the general must keep against the threat, counting on its growth."""
    if state.threat == NOWHERE:
        return 0
    return int(state.threat_force - (state.depth[state.threat] - 1) // 2)


@kernel
def _reserve(state: Record) -> int:
    """Enough for the threat in sight; between attacks, more the less land the rival is taking."""
    wanted = state.guard * state.hidden * (0.4 + state.quiet) * (1.0 if state.exposed else 0.7)
    committed = state.turn < CYCLE or (state.main_stack != NOWHERE and state.aim != HOLD)
    return max(_needed(state), 0 if committed else int(wanted))


@kernel
def _consider(state: Record, aim: int, moves: int, deadline: int, need: int, least: int) -> None:
    """Start a campaign that gathers until `need` would be left at `aim`, if `least` would be."""
    if campaign.draft_march(state, aim if aim >= 0 else state.goal, moves, deadline, need) >= least:
        campaign.adopt(state)
        state.aim, state.launched = aim, state.turn


@kernel
def _carry_on(state: Record) -> Step:
    if state.main_stack == NOWHERE:
        return 0
    step = campaign.follow(state)
    if not step and state.aim not in (RAID, HOLD):
        step = campaign.march(state, state.goal if state.aim == HUNT else state.aim)
    if not step:
        state.main_stack = NOWHERE
    return step
