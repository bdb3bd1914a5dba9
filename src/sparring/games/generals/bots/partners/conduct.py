"""What the four partners do alike, and the orders that a style can give.

These are the only kernels that Python calls. Each takes the array that holds the mind, because
Numba accepts an array twenty times faster than a record.
"""

from sparring.core.kernels import kernel
from sparring.games.generals.bots.partners import campaign, defence, senses
from sparring.games.generals.bots.partners.mind import FAR, FREE, HOLD, HUNT, RAID, Step, unpack
from sparring.games.generals.bots.partners.opening import open_game
from sparring.games.generals.bots.partners.raiding import raid
from sparring.games.generals.engine.layout import NOWHERE, Buffer, Ints, Record, open_view
from sparring.games.generals.engine.turn import CYCLE

WAIT, ANOTHER_GAME = -1, -2
_KILL_RANGE = 20
_SIEGE_EVERY, _SIEGE_MOVES = 4, 15
_MARGIN = 12  # Wanted beyond the cost of a tile that grows, and that may be reinforced.


@kernel
def react(minds: Ints, buffer: Buffer, previous: Step) -> Step:
    """Take a kill, stay alive, open, or carry on a campaign. 0 leaves the move to the style."""
    mind, head = minds[0], open_view(buffer).head
    same_map = mind.width == head.width and mind.tiles == head.width * head.height
    if mind.tiles and (head.turn < mind.turn or not same_map):
        return ANOTHER_GAME
    source, mind.last, _ = unpack(previous)
    if previous and source == mind.spear and not mind.planned:
        mind.spear = mind.last
    if not senses.observe(mind, buffer):
        return WAIT
    defence.spot(mind)
    senses.appraise(mind, 0)
    deadly = mind.threat != NOWHERE and mind.threat_force > mind.army[mind.home]
    step = campaign.kill(mind, mind.depth[mind.threat] if deadly else _KILL_RANGE)
    step = step or defence.defend(mind)
    if step:
        return step
    senses.appraise(mind, _reserve(mind))
    step = defence.repel(mind)
    if step:
        return step
    if mind.turn < CYCLE:
        return open_game(mind) or (0 if mind.turn >= CYCLE - 10 else WAIT)
    hunting = mind.aim == HUNT and mind.spear != NOWHERE
    if mind.found and not hunting and mind.turn % _SIEGE_EVERY == 0:
        need = _MARGIN + mind.hidden // 3
        _consider(mind, HUNT, _SIEGE_MOVES, FAR, need, need)
    return _carry_on(mind)


@kernel
def launch(minds: Ints, aim: int, moves: int, deadline: int) -> Step:
    """Gather for `moves`, or fewer to reach our border within `deadline`, and go."""
    mind = minds[0]
    senses.appraise(mind, _needed(mind))
    _consider(mind, aim, moves, deadline, FAR, 1 - FAR)
    return _carry_on(mind)


@kernel
def take_city(minds: Ints, farthest: int, moves: int, neutral: bool) -> Step:
    """Go for the best city within `farthest` steps, if gathering for `moves` pays for it."""
    mind = minds[0]
    city = campaign.best_city(mind, farthest, neutral)
    if city != NOWHERE and mind.force > mind.army[city]:
        senses.appraise(mind, _needed(mind))
        need = 1 if mind.side[city] == FREE else _MARGIN
        _consider(mind, city, moves, FAR, need, need)
    return _carry_on(mind)


@kernel
def take_land(minds: Ints, least: float, leash: int) -> Step:
    mind = minds[0]
    senses.appraise(mind, _reserve(mind))  # An order that came to nothing may have freed it.
    return raid(mind, least, leash)


@kernel
def hoard(minds: Ints, moves: int) -> Step:
    """Gather onto the general for `moves`."""
    mind = minds[0]
    mind.drafted = 0
    campaign.feed(mind, mind.home, moves, FAR)
    mind.rally, mind.aim, mind.launched = mind.home, HOLD, mind.turn
    campaign.adopt(mind)
    return _carry_on(mind)


@kernel
def _needed(mind: Record) -> int:
    """What the general must keep against the threat, counting on its growth."""
    if mind.threat == NOWHERE:
        return 0
    return int(mind.threat_force - (mind.depth[mind.threat] - 1) // 2)


@kernel
def _reserve(mind: Record) -> int:
    """Enough for the threat in sight; between attacks, more the less land the rival is taking."""
    fear = mind.guard * mind.hidden * (0.4 + mind.quiet) * (1.0 if mind.exposed else 0.7)
    committed = mind.turn < CYCLE or (mind.spear != NOWHERE and mind.aim != HOLD)
    return max(_needed(mind), 0 if committed else int(fear))


@kernel
def _consider(mind: Record, aim: int, moves: int, deadline: int, need: int, least: int) -> None:
    """Start a campaign that gathers until `need` would be left at `aim`, if `least` would be."""
    if campaign.muster(mind, aim if aim >= 0 else mind.goal, moves, deadline, need) >= least:
        campaign.adopt(mind)
        mind.aim, mind.launched = aim, mind.turn


@kernel
def _carry_on(mind: Record) -> Step:
    if mind.spear == NOWHERE:
        return 0
    step = campaign.follow(mind)
    if not step and mind.aim not in (RAID, HOLD):
        step = campaign.march(mind, mind.goal if mind.aim == HUNT else mind.aim)
    if not step:
        mind.spear = NOWHERE
    return step
