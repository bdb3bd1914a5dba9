"""What lies under the fog: the rival's general, land and army, and how the game stands."""

import math

import numpy as np

from sparring.core.kernels import array, called_with, inlined, kernel
from sparring.games.generals.engine.layout import LEAPFROG, NOWHERE, TORUS, Buffer, Ints, open_view
from sparring.games.generals.kit.belief.army_features import describe_armies
from sparring.games.generals.kit.belief.army_tracker import track_armies
from sparring.games.generals.kit.belief.board import hostile, playing, remember
from sparring.games.generals.kit.belief.clues import STALE, note_clues
from sparring.games.generals.kit.belief.estimates import estimate
from sparring.games.generals.kit.belief.model import (
    AT_HOME,
    BELIEF,
    GENERAL,
    STACKED,
    THEIRS,
    WINNING,
    Belief,
)
from sparring.games.generals.kit.belief.network import evaluate
from sparring.games.generals.kit.belief.tile_features import describe_tiles
from sparring.games.generals.kit.distances import manhattan
from sparring.games.generals.kit.maths import clamp
from sparring.games.generals.kit.memory import is_latest, part_used
from sparring.games.generals.kit.paths import measure
from sparring.games.generals.kit.state import ENEMY, FAR, FREE, NEVER, PLAIN, STATE, WALL, State

_FLOOR = 1e-3
"""The least odds of a tile that is not ruled out, against the likeliest tile's."""
_RULED_OUT = 1e-4
"""A custom map need not follow the generator's rules, so what they rule out keeps a chance."""
_LANES = 32
"""Vector loops do this many cases at a time faster than they do a few that are left over."""
_DISPROVED = 0.25
"""The tile model is run again at once if a look has disproved this much of its belief."""


@called_with(array(STATE), array(BELIEF), array(np.uint8))
@kernel
def update(states: Ints, beliefs: Ints, view: Buffer) -> bool:
    """Take in a view. Returns False, and does nothing, if it cannot be of the same game."""
    state, head = states[0], open_view(view).head
    if state.tiles:
        if (head.width, head.height, head.player) != (state.width, state.height, state.me):
            return False
        if head.turn <= state.turn:
            return is_latest(part_used(state.memory, state.tiles), view)
    remember(state, view)
    if playing(state):
        track_armies(state, view)
        _update_beliefs(state, beliefs[0])
        estimate(state)
    return True


@kernel
def _update_beliefs(state: State, belief: Belief) -> None:
    """Choose the rival, and fill in the beliefs about them."""
    measure(state, state.home_steps, state.home, False)
    note_clues(state, belief)
    rival = pick_rival(state)
    if rival != state.rival or belief.evidence >= STALE or _rule_out(state) < 1 - _DISPROVED:
        state.rival, belief.evidence = rival, 0
        _guess_tiles(state, belief)
        _rule_out(state)
    _guess_armies(state, belief)


@inlined
def plausible(state: State, tile: int) -> bool:
    """Whether a general that we have not seen could be on this tile of a generated map."""
    apart = 14.4 if state.players == 2 else 9.0
    apart *= min(1.0, (state.width + state.height) / (32 + 2 * state.players))  # If it is small.
    unseen = state.seen_at[tile] == NEVER and state.ground[tile] == PLAIN
    distance = manhattan(state.width, tile, state.home)
    return bool(unseen and state.home_steps[tile] < FAR and distance > apart)


@kernel
def pick_rival(state: State) -> int:
    """The enemy who is nearest, weakest and best known, with a bias against switching."""
    best, best_appeal = max(state.rival, 0), -math.inf
    for player in range(state.players):
        stats = state.stats[player]
        if not (hostile(state, player) and stats.alive):
            continue
        nearest = 100
        for tile in range(state.tiles if state.players > 2 else 0):
            if state.owner[tile] == player:
                nearest = min(nearest, state.home_steps[tile])
        appeal = 10.0 * (stats.general != NOWHERE) + 6.0 * (player == state.rival) - nearest
        appeal -= 8 * math.log((stats.army + 10) / (state.stats[state.me].army + 10))
        if appeal > best_appeal:
            best, best_appeal = player, appeal
    return best


@kernel
def _guess_tiles(state: State, belief: Belief) -> None:
    describe_tiles(state, belief)
    padded = -(-belief.cases // _LANES) * _LANES
    evaluate(belief.models.tiles, belief.values, belief.spare, padded)
    logits, best = belief.spare, -math.inf
    for case in range(belief.cases):
        if plausible(state, belief.fogged[case]):
            best = max(best, logits[GENERAL, case])
    for tile in range(state.tiles):
        state.chance[tile] = _RULED_OUT * _FLOOR
    for case in range(belief.cases):
        tile = belief.fogged[case]
        if best == -math.inf:  # The model has only been taught to choose among plausible tiles.
            odds = _FLOOR + _logistic(logits[THEIRS, case])
        else:
            odds = _FLOOR + math.exp(min(0.0, logits[GENERAL, case] - best))
        state.chance[tile] = odds * (1 if plausible(state, tile) else _RULED_OUT)
        state.chance[tile] *= 1 if within_reach(state, tile) else _RULED_OUT
        state.enemy_chance[tile] = _logistic(logits[THEIRS, case])


@inlined
def within_reach(state: State, tile: int) -> bool:
    """In a duel, their land reached from their general to where we first saw it."""
    stats = state.stats[state.rival]
    if stats.contact_land <= 0 or state.players > 2 or state.rules & TORUS:
        return True
    return bool(manhattan(state.width, tile, stats.contact_tile) < stats.contact_land)


@kernel
def _rule_out(state: State) -> float:
    """Put what we can see in place of guesses. Returns how much of the belief had survived."""
    known, total = state.stats[state.rival].general, 0.0
    roving = state.rules & LEAPFROG and state.players > 2
    for tile in range(state.tiles):
        if known != NOWHERE:
            state.chance[tile] = tile == known
        elif state.visible[tile] or state.ground[tile] != PLAIN:
            state.chance[tile] *= roving and not state.visible[tile] and state.side[tile] != WALL
        elif state.seen_at[tile] != NEVER and not roving:
            state.chance[tile] = 0
        total += state.chance[tile]
        if state.visible[tile] or state.side[tile] != FREE:
            state.enemy_chance[tile] = state.side[tile] == ENEMY
    for tile in range(state.tiles if total > 0 else 0):
        state.chance[tile] /= total
    return total if total > 0 else _start_over(state)


@kernel
def _start_over(state: State) -> float:
    """Nowhere is left, so the general has moved or began on odd ground: any fog will do."""
    fogged = 0
    for tile in range(state.tiles):
        state.chance[tile] = not state.visible[tile] and state.side[tile] != WALL
        fogged += state.chance[tile] > 0
    for tile in range(state.tiles):
        state.chance[tile] /= max(1, fogged)
    return 1.0


@kernel
def _guess_armies(state: State, belief: Belief) -> None:
    describe_armies(state, belief)
    evaluate(belief.models.armies, belief.values, belief.spare, 1)
    theirs, logits = state.stats[state.rival], belief.spare
    state.hidden_stack = theirs.hidden_army * _logistic(logits[STACKED, 0])
    if theirs.general != NOWHERE and state.visible[theirs.general]:
        state.garrison = max(1, state.army[theirs.general])
    else:
        state.garrison = 1 + theirs.hidden_army * _logistic(logits[AT_HOME, 0])
    state.winning = clamp(_logistic(logits[WINNING, 0]), 0.01, 0.99)


@inlined
def _logistic(logit: float) -> float:
    return 1 / (1 + math.exp(-logit))
