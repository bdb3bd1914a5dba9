"""What land is worth to a partner."""

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.bots.partners.state import Step, garrisoned, send
from sparring.games.generals.kit.expansion import find_walk
from sparring.games.generals.kit.state import CITY, DESERT, ENEMY, FREE, NEVER, SWAMP, State

_CITY_WORTH = 25.0
_NEAR_HOME = 4  # Enemy land this close to our general is worth more.


@kernel
def raid(state: State, least: float, leash: int) -> Step:
    """The first move of the best walk, if that yields `least` a move.

    Neutral land is worth 1. Land more than `leash` steps from home is worth little.
    """
    likeliest = 1e-30
    for tile in range(state.tiles):
        likeliest = max(likeliest, state.chance[tile])
    for tile in range(state.tiles):
        state.prize[tile] = _prize(state, tile, leash, likeliest)
    if not find_walk(state, state.prize, least):
        return 0
    return send(state, state.queue[0], state.queue[1])


@inlined
def _prize(state: State, tile: int, leash: int, likeliest: float) -> float:
    side, ground, depth = state.side[tile], state.ground[tile], state.home_steps[tile]
    if side not in (FREE, ENEMY) or ground in (SWAMP, DESERT) or garrisoned(state, tile):
        return 0.0
    if ground == CITY:
        return _CITY_WORTH
    prize: float = 1.0 + 0.05 * (state.seen_at[tile] == NEVER)
    if side == FREE:
        prize += state.enemy_chance[tile] * (state.enemy_land - 1)
    else:
        prize = state.enemy_land * (1 + 0.5 * max(0, _NEAR_HOME + 1 - depth))
        prize += 0.02 * min(state.army[tile], 20) * state.visible[tile]
    if not state.found:
        prize += state.scouting * state.chance[tile] / likeliest
    return float(prize if depth <= leash else 0.3 * prize)
