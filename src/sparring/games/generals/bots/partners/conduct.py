"""What the four partners do alike, and the orders that a style can give.

These are the only kernels that Python calls. Each takes the array that holds the mind, because
Numba accepts an array twenty times faster than a record.
"""

from sparring.core.kernels import kernel
from sparring.games.generals.bots.partners import campaign, defence, senses
from sparring.games.generals.bots.partners.mind import FAR, FREE, HUNT, RAID, Step, unpack
from sparring.games.generals.bots.partners.opening import open_game
from sparring.games.generals.bots.partners.raiding import raid
from sparring.games.generals.engine.layout import NOWHERE, Buffer, Ints, Record
from sparring.games.generals.engine.turn import CYCLE

WAIT = -1
_KILL_RANGE = 20
_SIEGE_EVERY, _SIEGE_MOVES = 4, 15
_MARGIN = 12  # Wanted beyond the cost of a tile that grows, and that may be reinforced.


@kernel
def react(minds: Ints, buffer: Buffer, previous: Step) -> Step:
    """Take a kill, stay alive, open, or carry on a campaign. 0 leaves the move to the style."""
    mind = minds[0]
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
    if mind.turn < CYCLE:
        return open_game(mind) or (0 if mind.turn >= CYCLE - 10 else WAIT)
    if mind.found and not _hunting(mind) and mind.turn % _SIEGE_EVERY == 0:
        need = _MARGIN + mind.hidden // 3
        _consider(mind, HUNT, _SIEGE_MOVES, need, need)
    return _carry_on(mind)


@kernel
def launch(minds: Ints, aim: int, moves: int) -> Step:
    """Gather for `moves` and go. A hunt takes the general's reserve along."""
    mind = minds[0]
    if aim == HUNT:
        senses.appraise(mind, mind.threat_force)
    _consider(mind, aim, moves, FAR, 1 - FAR)
    return _carry_on(mind)


@kernel
def take_city(minds: Ints, farthest: int, moves: int, neutral: bool) -> Step:
    """Go for the best city within `farthest` steps, if gathering for `moves` pays for it."""
    mind = minds[0]
    city = campaign.best_city(mind, farthest, neutral)
    if city != NOWHERE and mind.force > mind.army[city]:
        need = 1 if mind.side[city] == FREE else _MARGIN
        _consider(mind, city, moves, need, need)
    return _carry_on(mind)


@kernel
def take_land(minds: Ints, least: float, leash: int) -> Step:
    return raid(minds[0], least, leash)


@kernel
def brace(minds: Ints, moves: int, least: float) -> Step:
    """Fill the general's reserve from within `moves`, while each move brings `least`."""
    mind = minds[0]
    mind.drafted = 0
    need = mind.reserve - mind.army[mind.home]
    if need <= 0 or campaign.feed(mind, mind.home, moves, need) < least * max(mind.drafted, 1):
        return 0
    mind.rally, mind.aim = mind.home, RAID
    campaign.adopt(mind)
    return _carry_on(mind)


@kernel
def _hunting(mind: Record) -> bool:
    return bool(mind.aim == HUNT and mind.spear != NOWHERE)


@kernel
def _reserve(mind: Record) -> int:
    """Enough for the threat in sight, and more the longer the rival has been busy in the fog."""
    fear = mind.guard * mind.hidden * (0.4 + mind.quiet) * (1.0 if mind.exposed else 0.7)
    return max(int(mind.threat_force), 0 if _hunting(mind) or mind.turn < CYCLE else int(fear))


@kernel
def _consider(mind: Record, aim: int, moves: int, need: int, least: int) -> None:
    """Start a campaign that gathers until `need` would be left at `aim`, if `least` would be."""
    if campaign.muster(mind, aim if aim >= 0 else mind.goal, moves, need) >= least:
        campaign.adopt(mind)
        mind.aim, mind.launched = aim, mind.turn


@kernel
def _carry_on(mind: Record) -> Step:
    if mind.spear == NOWHERE:
        return 0
    step = campaign.follow(mind)
    if not step and mind.aim != RAID:
        step = campaign.march(mind, mind.goal if mind.aim == HUNT else mind.aim)
    if not step:
        mind.spear = NOWHERE
    return step
