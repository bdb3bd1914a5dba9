"""Taking a general that we have seen."""

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.engine.layout import NOWHERE
from sparring.games.generals.kit.belief.board import defenceless, garrison, growth, hostile
from sparring.games.generals.kit.distances import manhattan
from sparring.games.generals.kit.gather import find_gathers, pick_gather
from sparring.games.generals.kit.paths import CHEAPEST, FASTEST, IMPASSABLE, price_steps
from sparring.games.generals.kit.state import ENEMY, FAR, HORIZON, MOUNTAIN, WALL, State

_LONGEST_RESCUE = 24
_SURE = 10
"""No longer attack is counted as certain."""


@inlined
def known_general(state: State, player: int) -> int:
    """NOWHERE unless it is an enemy's, and we have seen it."""
    general: int = state.stats[player].general
    known = general != NOWHERE and hostile(state, player) and state.side[general] == ENEMY
    return general if known else NOWHERE


@kernel
def gather_onto(state: State, general: int, step_cost: int, moves: int) -> None:
    """`find_gathers` onto a general."""
    price_steps(state, state.gain, step_cost)
    find_gathers(state, general, state.tile_cost, state.gain, moves)


@kernel
def find_kill(state: State, within: int, margin: float, certain: bool) -> int:
    """Leave in `state.gather` the shortest that takes a general. Returns its tile, or NOWHERE.

    For each move after its first, it must have `margin` to spare, against their help.
    """
    best, best_cost, shortest = NOWHERE, 0, within + 1
    for player in range(state.players):
        general = known_general(state, player)
        if general == NOWHERE:
            continue
        if certain:
            count_rescuers(state, general)
        for step_cost in (FASTEST, CHEAPEST):
            gather_onto(state, general, step_cost, within)
            for moves in range(1, shortest):
                needed = garrison(state, general, moves) + margin * (moves - 1)
                if state.tree.table[0, moves] > needed:
                    pick_gather(state, moves)
                    if not certain or is_certain(state, general):
                        best, best_cost, shortest = general, step_cost, moves
                        break
    if best != NOWHERE:
        gather_onto(state, best, best_cost, within)
        pick_gather(state, shortest)
    return best


@kernel
def count_rescuers(state: State, general: int) -> None:
    """By moves: the army in sight that they could bring home, and all that lies so near it."""
    merit = state.scratch
    for tile in range(state.tiles + 1):
        theirs = state.side[tile] == ENEMY
        force = state.force[tile]
        merit[tile] = (force - 1) * state.visible[tile] if theirs else -force - 1
        state.tile_cost[tile] = IMPASSABLE if state.side[tile] == WALL else 10 if theirs else 25
    find_gathers(state, general, state.tile_cost, merit, _LONGEST_RESCUE)
    state.around[:], state.fog_gap = 0, steps_to_fog(state, general)
    for tile in range(state.tiles):
        if merit[tile] > 0 and tile != general:
            state.around[min(manhattan(state.width, tile, general), HORIZON)] += merit[tile]
    for moves in range(1, HORIZON + 1):
        state.rescue[moves] = state.tree.table[0, min(moves, _LONGEST_RESCUE)]
        state.around[moves] += state.around[moves - 1]


@kernel
def steps_to_fog(state: State, general: int) -> int:
    """To the nearest tile that could hide a rescuer, as the crow flies."""
    steps = FAR
    for tile in range(state.tiles):
        if not state.visible[tile] and state.ground[tile] != MOUNTAIN:
            steps = min(steps, manhattan(state.width, tile, general))
    return steps


@kernel
def in_the_way(state: State) -> float:
    """Their army in sight that `state.gather` pays for on its way, and so cannot defend as well."""
    army = 0.0
    for tile in state.gather.tile[: state.gather.moves]:
        if state.side[tile] == ENEMY and state.visible[tile]:
            army += max(0, state.force[tile] - 1)
    return army


@kernel
def is_certain(state: State, general: int) -> bool:
    """Whether `state.gather` beats all that could get to the general. After `count_rescuers`."""
    moves = state.gather.moves
    hidden = state.stats[state.owner[general]].hidden_army * (state.fog_gap <= moves)
    seen = state.visible[general] or defenceless(state, moves)
    shown = garrison(state, general, moves) if seen else 1 + growth(state, moves)
    in_reach = min(state.around[moves] - in_the_way(state), state.rescue[moves])
    needed = shown + hidden + in_reach
    return bool(moves <= _SURE and state.gather.army > needed)
