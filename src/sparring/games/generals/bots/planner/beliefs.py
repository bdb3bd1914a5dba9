"""What lies under the fog: the rival's general, land and army, and how the game stands."""

import math

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.bots.planner.army_features import describe_armies
from sparring.games.generals.bots.planner.basics import clamp, manhattan, measure
from sparring.games.generals.bots.planner.clues import STALE, note_clues
from sparring.games.generals.bots.planner.insight import (
    AT_HOME,
    GENERAL,
    STACKED,
    THEIRS,
    WINNING,
    Insight,
)
from sparring.games.generals.bots.planner.memory import hostile
from sparring.games.generals.bots.planner.mind import FAR, FOE, FREE, NEVER, PLAIN, WALL, Mind
from sparring.games.generals.bots.planner.network import evaluate
from sparring.games.generals.bots.planner.tile_features import describe_tiles
from sparring.games.generals.engine.layout import LEAPFROG, NOWHERE, TORUS

_FLOOR = 1e-3
"""The least odds of a tile that is not ruled out, against the likeliest tile's."""
_RULED_OUT = 1e-4
"""A custom map need not follow the generator's rules, so what they rule out keeps a chance."""
_LANES = 32
"""Vector loops do this many cases at a time faster than they do a few that are left over."""
_UPSET = 0.25
"""The tile model is run again at once if a look has disproved this much of its belief."""


@kernel
def believe(mind: Mind, insight: Insight) -> None:
    """Choose the rival, and fill in the mind's beliefs about them. Call it after `count`."""
    measure(mind, mind.home_steps, mind.home, False)
    note_clues(mind, insight)
    rival = _pick_rival(mind)
    if rival != mind.rival or insight.news >= STALE or _strike_out(mind) < 1 - _UPSET:
        mind.rival, mind.believed_at, insight.news = rival, mind.turn, 0
        _guess_tiles(mind, insight)
        _strike_out(mind)
    _guess_armies(mind, insight)


@inlined
def plausible(mind: Mind, tile: int) -> bool:
    """Whether a general that we have not seen could be on this tile of a generated map."""
    apart = 14.4 if mind.players == 2 else 9.0
    apart *= min(1.0, (mind.width + mind.height) / (32 + 2 * mind.players))  # Less on a small map.
    unseen = mind.seen_at[tile] == NEVER and mind.ground[tile] == PLAIN
    return bool(unseen and mind.home_steps[tile] < FAR and manhattan(mind, tile, mind.home) > apart)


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
def _guess_tiles(mind: Mind, insight: Insight) -> None:
    describe_tiles(mind, insight)
    padded = -(-insight.cases // _LANES) * _LANES
    evaluate(insight.models.tiles, insight.values, insight.spare, padded)
    logits, best = insight.spare, -math.inf
    for case in range(insight.cases):
        if plausible(mind, insight.fogged[case]):
            best = max(best, logits[GENERAL, case])
    for tile in range(mind.tiles):
        mind.chance[tile] = _RULED_OUT * _FLOOR
    for case in range(insight.cases):
        tile = insight.fogged[case]
        if best == -math.inf:  # The model has only been taught to choose among plausible tiles.
            odds = _FLOOR + _logistic(logits[THEIRS, case])
        else:
            odds = _FLOOR + math.exp(min(0.0, logits[GENERAL, case] - best))
        mind.chance[tile] = odds * (1 if plausible(mind, tile) else _RULED_OUT)
        mind.chance[tile] *= 1 if within_reach(mind, tile) else _RULED_OUT
        mind.foe_chance[tile] = _logistic(logits[THEIRS, case])


@inlined
def within_reach(mind: Mind, tile: int) -> bool:
    """In a duel, their land reached from their general to where we first saw it."""
    account = mind.account[mind.rival]
    if account.contact_land <= 0 or mind.players > 2 or mind.rules & TORUS:
        return True
    return bool(manhattan(mind, tile, account.contact_tile) < account.contact_land)


@kernel
def _strike_out(mind: Mind) -> float:
    """Put what we can see in place of guesses. Returns how much of the belief had survived."""
    known, total = mind.account[mind.rival].general, 0.0
    roving = mind.rules & LEAPFROG and mind.players > 2
    for tile in range(mind.tiles):
        if known != NOWHERE:
            mind.chance[tile] = tile == known
        elif mind.visible[tile] or mind.ground[tile] != PLAIN:
            mind.chance[tile] *= roving and not mind.visible[tile] and mind.side[tile] != WALL
        elif mind.seen_at[tile] != NEVER and not roving:
            mind.chance[tile] = 0
        total += mind.chance[tile]
        if mind.visible[tile] or mind.side[tile] != FREE:
            mind.foe_chance[tile] = mind.side[tile] == FOE
    for tile in range(mind.tiles if total > 0 else 0):
        mind.chance[tile] /= total
    return total if total > 0 else _start_over(mind)


@kernel
def _start_over(mind: Mind) -> float:
    """Nowhere is left, so the general has moved or began on odd ground: any fog will do."""
    fogged = 0
    for tile in range(mind.tiles):
        mind.chance[tile] = not mind.visible[tile] and mind.side[tile] != WALL
        fogged += mind.chance[tile] > 0
    for tile in range(mind.tiles):
        mind.chance[tile] /= max(1, fogged)
    return 1.0


@kernel
def _guess_armies(mind: Mind, insight: Insight) -> None:
    describe_armies(mind, insight)
    evaluate(insight.models.armies, insight.values, insight.spare, 1)
    theirs, logits = mind.account[mind.rival], insight.spare
    mind.hidden_stack = theirs.hidden_army * _logistic(logits[STACKED, 0])
    if theirs.general != NOWHERE and mind.visible[theirs.general]:
        mind.garrison = max(1, mind.army[theirs.general])
    else:
        mind.garrison = 1 + theirs.hidden_army * _logistic(logits[AT_HOME, 0])
    mind.winning = clamp(_logistic(logits[WINNING, 0]), 0.01, 0.99)


@inlined
def _logistic(logit: float) -> float:
    return 1 / (1 + math.exp(-logit))
