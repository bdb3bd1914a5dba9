"""This half-turn's plans, of every kind that the level and the rules allow."""

from sparring.core.kernels import array, called_with, kernel
from sparring.games.generals.bots.planner.belief.prices import price_board
from sparring.games.generals.bots.planner.belief.reserve import size_reserve
from sparring.games.generals.bots.planner.plans.castles import build_castle
from sparring.games.generals.bots.planner.plans.cities import take_cities
from sparring.games.generals.bots.planner.plans.defence import defend
from sparring.games.generals.bots.planner.plans.expansion import expand
from sparring.games.generals.bots.planner.plans.proposals import propose, undisturbed
from sparring.games.generals.bots.planner.plans.raids import raid
from sparring.games.generals.bots.planner.plans.strikes import strike
from sparring.games.generals.bots.planner.plans.variants import vary
from sparring.games.generals.bots.planner.state import OPEN, STATE
from sparring.games.generals.engine.layout import COMPETITION, NOWHERE, Ints
from sparring.games.generals.engine.turn import CYCLE
from sparring.games.generals.kit.belief.board import playing
from sparring.games.generals.kit.maths import uniform
from sparring.games.generals.kit.opening import LINES, open_game

_PACE = (0.3, 0.5, 0.68, 0.85, 1.0)
"""By level: the share of half-turns in which the bot finds time to move."""
_CITIES_FROM, _DEFENCE_FROM = 2, 3


@called_with(array(STATE))
@kernel
def list_plans(states: Ints) -> bool:
    """Returns whether we move in this half-turn."""
    state, level = states[0], int(states[0].weights.level)
    state.plans = state.searched = state.search_depth = 0
    if state.chosen.moves == 0:
        state.chosen.source = state.chosen.target = NOWHERE
    state.skipped = uniform(state) >= _PACE[level - 1]
    if state.skipped or not playing(state):
        return False
    price_board(state)
    size_reserve(state)
    expand(state)
    if state.turn < CYCLE:
        source, target = open_game(state, LINES, state.weights.opening_spread)
        plan = state.plan[propose(state, OPEN, source, target, 0.0, 1)]
        plan.score, plan.moves, plan.value = 1.0, CYCLE - state.turn, state.opening.land
    if not undisturbed(state):
        raid(state)
        if level >= _CITIES_FROM:
            take_cities(state)
            if state.rules & COMPETITION:
                build_castle(state)
    strike(state)
    if level >= _DEFENCE_FROM:
        defend(state)
    vary(state)
    return True
