"""Building a castle, which the competition's rules allow. It is valued as a neutral city is."""

import math

from sparring.core.kernels import kernel
from sparring.games.generals.bots.planner.plans.cities import prize
from sparring.games.generals.bots.planner.plans.proposals import (
    end_value,
    price_gather,
    propose,
    propose_gather,
)
from sparring.games.generals.bots.planner.state import BUY
from sparring.games.generals.engine.castles import BASE_PRICE, surcharge
from sparring.games.generals.engine.layout import NOWHERE
from sparring.games.generals.kit.belief.board import produces
from sparring.games.generals.kit.distances import manhattan
from sparring.games.generals.kit.expansion import next_largest
from sparring.games.generals.kit.gather import find_gathers, moves_needed
from sparring.games.generals.kit.state import MINE, State
from sparring.games.generals.scenario import DRAW_TURN

_LONGEST = 32
_PAYBACK = 150  # Half-turns: no castle is built later than this before the end.


@kernel
def build_castle(state: State) -> None:
    ours = state.stats[state.me]
    if ours.army - ours.land <= BASE_PRICE or state.turn > DRAW_TURN - _PAYBACK:
        return
    _price_sites(state)
    site = _best_site(state)
    if site == NOWHERE:
        return
    cost = state.scratch[site]
    worth = prize(state, site, cost) - state.army_value[site]
    if state.army[site] >= cost:
        value = worth + end_value(state, site, state.army[site] - cost, state.guard[site], 1)
        plan = state.plan[propose(state, BUY, site, site, value, 1)]
        plan.left = state.army[site] - cost
        return
    gather = state.gather
    find_gathers(state, site, state.walk_cost, state.gain, _LONGEST)
    price_gather(state, moves_needed(state, cost - state.army[site], _LONGEST))
    left = state.army[site] + gather.army - cost
    if left >= 0:
        value = worth + state.gather_land - state.gather_army_value
        value += end_value(state, site, left, state.gather_guard + state.guard[site], gather.moves)
        state.plan[propose_gather(state, BUY, value, gather.moves + 1)].left = left


@kernel
def _price_sites(state: State) -> None:
    """Fill `scratch` with the price of a castle on each tile."""
    state.scratch[: state.tiles] = BASE_PRICE
    for tile in range(state.tiles):
        if state.side[tile] == MINE and produces(state, tile):
            for site in range(state.tiles):
                state.scratch[site] += surcharge(manhattan(state.width, tile, site))


@kernel
def _best_site(state: State) -> int:
    """The one that we are gathering to, or else a cheap, safe one near our largest stack."""
    chosen, stack, prices = state.chosen, next_largest(state, 1 << 62)[0], state.scratch
    if chosen.kind == BUY and state.side[chosen.goal] == MINE and not produces(state, chosen.goal):
        return int(chosen.goal)
    best, best_appeal = NOWHERE, -math.inf
    for site in range(state.tiles):
        if state.side[site] == MINE and not produces(state, site):
            appeal = prize(state, site, prices[site]) - 0.5 * prices[site]
            appeal -= 0.7 * manhattan(state.width, site, stack)
            if appeal > best_appeal:
                best, best_appeal = site, appeal
    return best
