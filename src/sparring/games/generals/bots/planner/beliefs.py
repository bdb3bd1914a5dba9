"""What lies under the fog: the rival's general, land and army, and how the game stands."""

import math

from sparring.core.kernels import kernel
from sparring.games.generals.bots.planner.basics import clamp, likely, manhattan, measure, spread
from sparring.games.generals.bots.planner.memory import hostile
from sparring.games.generals.bots.planner.mind import FAR, FOE, NEVER, PLAIN, WALL, Mind
from sparring.games.generals.engine.layout import NOWHERE

_REFRESH = 4
_RULED_OUT = 1e-5


@kernel
def believe(mind: Mind) -> None:
    measure(mind, mind.home_steps, mind.home, False)
    rival = _pick_rival(mind)
    if rival != mind.rival or mind.turn - mind.believed_at >= _REFRESH:
        mind.rival, mind.believed_at = rival, mind.turn
        _guess_tiles(mind)
    _strike_out_seen(mind)
    _guess_armies(mind)


@kernel
def _pick_rival(mind: Mind) -> int:
    """The enemy who is nearest, weakest and best known, with a bias against changing our mind."""
    best, best_appeal = max(mind.rival, 0), -math.inf
    for player in range(mind.players):
        account = mind.account[player]
        if not (hostile(mind, player) and account.alive):
            continue
        nearest = 100
        for tile in range(mind.tiles if mind.players > 2 else 0):
            if mind.owner[tile] == player:
                nearest = min(nearest, mind.home_steps[tile])
        appeal = 10.0 * (account.general != NOWHERE) + 6.0 * (player == mind.rival) - nearest
        appeal -= 8 * math.log((account.army + 10) / (mind.account[mind.me].army + 10))
        if appeal > best_appeal:
            best, best_appeal = player, appeal
    return best


@kernel
def _guess_tiles(mind: Mind) -> None:
    account, steps = mind.account[mind.rival], mind.steps
    unplaced = account.land
    for tile in range(mind.tiles):
        theirs = mind.owner[tile] == mind.rival
        steps[tile] = 0 if theirs else FAR
        unplaced -= theirs
    spread(mind, steps, True)
    met = account.contact_turn != NEVER
    radius = 1.5 + 1.3 * math.sqrt(max(0, unplaced))
    apart = 15 if mind.players == 2 else 10
    for tile in range(mind.tiles):
        depth = min(steps[tile], 40)
        odds = math.exp(-abs(depth - 0.7 * radius) / 2.5) if met else 1.0
        if met:
            odds *= math.exp(-0.1 * manhattan(mind, tile, account.contact_tile))
        if manhattan(mind, tile, mind.home) < apart or mind.home_steps[tile] == FAR:
            odds *= _RULED_OUT
        mind.chance[tile] = odds + 1e-12
        mind.foe_chance[tile] = 0.8 * likely((radius - depth) / 2) if met and unplaced > 0 else 0


@kernel
def _strike_out_seen(mind: Mind) -> None:
    known, total = mind.account[mind.rival].general, 0.0
    for tile in range(mind.tiles):
        if known != NOWHERE:
            mind.chance[tile] = tile == known
        elif mind.seen_at[tile] != NEVER or mind.ground[tile] != PLAIN:
            mind.chance[tile] = 0
        total += mind.chance[tile]
        if mind.visible[tile] or mind.side[tile] == FOE or mind.side[tile] == WALL:
            mind.foe_chance[tile] = mind.side[tile] == FOE
    for tile in range(mind.tiles if total > 0 else 0):
        mind.chance[tile] /= total


@kernel
def _guess_armies(mind: Mind) -> None:
    ours, theirs = mind.account[mind.me], mind.account[mind.rival]
    mind.hidden_stack = theirs.pile
    mind.garrison = 1 + min(0.5 * theirs.pile + 3, theirs.hidden_army)
    armies = math.log((ours.army + 10) / (theirs.army + 10))
    income = math.log((ours.land + 25 * ours.producers) / (theirs.land + 25 * theirs.producers))
    mind.winning = clamp(likely(3 * armies + 3 * income), 0.01, 0.99)
