"""Describing each fogged tile to the tile model. Nothing here depends on which way is up."""

import math

import numpy as np

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.engine.layout import COMPETITION, NOWHERE, Ints
from sparring.games.generals.engine.turn import CYCLE
from sparring.games.generals.kit.belief.board import count_players
from sparring.games.generals.kit.belief.model import HEAT_MAPS, TILE_FEATURES, Belief
from sparring.games.generals.kit.distances import BLOCKED, manhattan, measure
from sparring.games.generals.kit.state import CITY, ENEMY, FAR, FREE, NEVER, WALL, State

_FROM_LAND, _FROM_SETTLED, _FROM_CONTACT, _FROM_ENTRY, _FROM_OTHERS = range(5)
"""The rows of `belief.steps`: walking distances behind what we have seen of the enemies."""
_CLAIMED, _SETTLED, _EMERGED, _VACANT_EARLY, _VACANT_LATELY, _ROOMY = range(HEAT_MAPS)
_SHARE, _BLURRED = HEAT_MAPS, HEAT_MAPS + 1
"""The rows of `belief.heat`: marks on the map, then two for working."""
_BLURS = (4, 16)
"""Pairs of steps of the random walk before each reading of the heat maps."""
_LOST = 40
_OWN_ROWS, _HEAT_ROWS = 28, len(_BLURS) * HEAT_MAPS


@kernel
def describe_tiles(state: State, belief: Belief) -> None:
    """List the open tiles out of sight in `belief.fogged`, with a column of `values` each."""
    cases = 0
    for tile in range(state.tiles):
        if state.side[tile] == FREE and not state.visible[tile]:
            belief.fogged[cases] = tile
            cases += 1
    belief.cases = cases
    _measure(state, belief)
    _describe_places(state, belief)
    _describe_surroundings(state, belief)
    _describe_game(state, belief)


@inlined
def _open(state: State, tile: int) -> bool:
    side = state.side[tile]
    return bool(side != WALL and not (side == FREE and state.ground[tile] == CITY))


@inlined
def _claimed(state: State, belief: Belief, tile: int) -> bool:
    return bool(belief.first_owner[tile] == 1 + state.rival)


@kernel
def _measure(state: State, belief: Belief) -> None:
    stats, steps = state.stats[state.rival], belief.steps
    for tile in range(state.tiles + 1):
        claimed = _claimed(state, belief, tile)
        steps[_FROM_LAND, tile] = 0 if claimed else _LOST
        steps[_FROM_SETTLED, tile] = 0 if claimed and belief.settled[tile] else _LOST
        steps[_FROM_CONTACT, tile] = steps[_FROM_ENTRY, tile] = _LOST
        steps[_FROM_OTHERS, tile] = 0 if belief.first_owner[tile] and not claimed else _LOST
    if state.players > 2:
        _trace_back(state, belief, steps[_FROM_OTHERS], state.turn)
    if stats.contact_tile != NOWHERE:
        entry = state.profile[state.rival].entry
        steps[_FROM_CONTACT, stats.contact_tile] = steps[_FROM_ENTRY, entry] = 0
        _trace_back(state, belief, steps[_FROM_LAND], state.turn)
        _trace_back(state, belief, steps[_FROM_SETTLED], min(state.turn, CYCLE))
        _trace_back(state, belief, steps[_FROM_CONTACT], stats.contact_turn)
        _trace_back(state, belief, steps[_FROM_ENTRY], state.claimed_at[entry])
    for row, source in enumerate((_FROM_LAND, _FROM_CONTACT)):
        nearer = belief.nearer[row]
        for distance in range(_LOST + 1):
            nearer[distance] = 0
        for case in range(belief.cases):
            nearer[steps[source, belief.fogged[case]]] += 1
        for distance in range(_LOST):
            nearer[distance + 1] += nearer[distance]


@kernel
def _trace_back(state: State, belief: Belief, steps: Ints, turn: int) -> None:
    """Spread from the zeros of `steps`, over the tiles that could have been theirs at `turn`."""
    for tile in range(state.tiles + 1):
        if steps[tile] and not (_open(state, tile) and belief.vacant_at[tile] < turn):
            steps[tile] = BLOCKED
    measure(state.near, steps, state.queue, state.tiles + 1, _LOST)


@kernel
def _outline(state: State, belief: Belief) -> tuple[float, float, int, int, int, int]:
    """The centre of the rival's known tiles, and the extremes of their diagonal coordinates."""
    rows = columns = total = 0.0
    low_sum = low_gap = FAR
    high_sum = high_gap = -FAR
    for tile in range(state.tiles):
        if _claimed(state, belief, tile):
            row, column = divmod(tile, state.width)
            weight = 1 / (state.claimed_at[tile] + 10) ** 2
            rows, columns, total = rows + weight * row, columns + weight * column, total + weight
            if belief.vacant_at[tile] < CYCLE and state.claimed_at[tile] <= 2 * CYCLE:
                low_sum, high_sum = min(low_sum, row + column), max(high_sum, row + column)
                low_gap, high_gap = min(low_gap, row - column), max(high_gap, row - column)
    if total == 0:
        rows, columns, total = (state.height - 1) / 2, (state.width - 1) / 2, 1.0
    return rows / total, columns / total, low_sum, high_sum, low_gap, high_gap


@inlined
def _unplaced(state: State) -> int:
    """How many of the rival's tiles we cannot point to."""
    land: int = state.stats[state.rival].land
    for tile in range(state.tiles):
        land -= state.owner[tile] == state.rival
    return max(0, land)


@kernel
def _describe_places(state: State, belief: Belief) -> None:
    stats, profile = state.stats[state.rival], state.profile[state.rival]
    steps, width, height = belief.steps, state.width, state.height
    met = stats.contact_tile != NOWHERE
    contact, entry = (stats.contact_tile, profile.entry) if met else (state.home, state.home)
    home_row, home_column = divmod(state.home, width)
    contact_row, contact_column = divmod(contact, width)
    mid_row, mid_column, low_sum, high_sum, low_gap, high_gap = _outline(state, belief)
    down, across = mid_row - home_row, mid_column - home_column
    length = math.sqrt(down * down + across * across) + 1e-3
    down, across, per_unplaced = down / length, across / length, 1 / (_unplaced(state) + 1)
    for case in range(belief.cases):
        tile = belief.fogged[case]
        row, column = divmod(tile, width)
        to_top, to_side = min(row, height - 1 - row), min(column, width - 1 - column)
        from_home = min(state.home_steps[tile], 2 * _LOST)
        from_land, from_contact = steps[_FROM_LAND, tile], steps[_FROM_CONTACT, tile]
        from_entry = steps[_FROM_ENTRY, tile]
        farthest = max(row + column - low_sum, high_sum - row - column, 0)
        farthest = max(row - column - low_gap, high_gap - row + column, farthest)
        exits = 0
        for direction in range(4):
            exits += _open(state, state.near[tile, direction])
        seen = state.seen_at[tile] != NEVER
        features = (
            float(from_home),
            float(abs(row - home_row) + abs(column - home_column)),
            float(min(to_top, to_side)),
            float(max(to_top, to_side)),
            float(exits),
            1.0 * seen,
            math.sqrt(state.turn - state.seen_at[tile]) if seen else 0.0,
            1.0 * (state.ground[tile] == CITY),
            math.sqrt(from_land),
            math.sqrt(steps[_FROM_SETTLED, tile]),
            math.sqrt(from_entry),
            float(from_contact),
            1.0 * (from_contact == _LOST),
            float(abs(row - contact_row) + abs(column - contact_column)),
            min(2.0, from_contact / max(1, stats.contact_land)),
            _near_zero(from_contact - profile.contact_run),
            _near_zero(from_contact - profile.contact_run - profile.contact_pause),
            _near_zero(from_contact - profile.longest_run),
            _near_zero(from_contact + min(state.home_steps[contact], _LOST) - from_home),
            _near_zero(from_entry + min(state.home_steps[entry], _LOST) - from_home),
            min(3.0, math.sqrt(belief.nearer[0, from_land] * per_unplaced)),
            min(3.0, math.sqrt(belief.nearer[1, from_contact] * per_unplaced)),
            float(farthest),
            abs(row - mid_row) + abs(column - mid_column),
            (row - mid_row) * down + (column - mid_column) * across,
            abs((row - mid_row) * across - (column - mid_column) * down),
            math.sqrt(steps[_FROM_OTHERS, tile]),
            math.sqrt(manhattan(width, tile, stats.general) if stats.general != NOWHERE else _LOST),
        )
        for index in range(_OWN_ROWS):
            belief.values[index, case] = features[index]


@inlined
def _near_zero(gap: int) -> float:
    return gap / (4 + abs(gap))


@inlined
def _padded(state: State, tile: int) -> int:
    """Heat maps have a blank row above and below the board, and a blank column beside it."""
    return int(tile + tile // state.width + state.width + 1)


@kernel
def _describe_surroundings(state: State, belief: Belief) -> None:
    """What a random walk from each tile would end on: their land, empty land, or a dead end."""
    heat, size = belief.heat, (state.height + 2) * (state.width + 1)
    for row in range(len(heat)):
        for cell in range(size):
            heat[row, cell] = 0
    emerged = 1.0
    for tile in range(state.tiles):
        emerged += state.emerged[tile] * _claimed(state, belief, tile)
    for tile in range(state.tiles):
        if not _open(state, tile):
            continue
        cell, exits = _padded(state, tile), 0
        for direction in range(4):
            near = state.near[tile, direction]
            exits += _open(state, near) and manhattan(state.width, tile, near) == 1
        heat[_SHARE, cell], heat[_ROOMY, cell] = 1 / (1 + exits), exits / 4
        if _claimed(state, belief, tile):
            heat[_CLAIMED, cell] = 1 if belief.vacant_at[tile] == NEVER else 0.3
            heat[_SETTLED, cell] = belief.settled[tile]
            heat[_EMERGED, cell] = state.emerged[tile] / emerged
        vacant_at = belief.vacant_at[tile]
        if vacant_at != NEVER:
            heat[_VACANT_EARLY, cell] = min(1.0, vacant_at / CYCLE) * (not belief.settled[tile])
            heat[_VACANT_LATELY, cell] = (vacant_at / (state.turn + 1)) ** 2
    for case in range(belief.cases):
        state.queue[case] = _padded(state, belief.fogged[case])
    for mark in range(HEAT_MAPS):
        for reading, pairs in enumerate(_BLURS):
            for _ in range(pairs):
                _blur(heat[mark], heat[_BLURRED], heat[_SHARE], state.width + 1, size)
                _blur(heat[_BLURRED], heat[mark], heat[_SHARE], state.width + 1, size)
            values = belief.values[_OWN_ROWS + HEAT_MAPS * reading + mark]
            for case in range(belief.cases):
                values[case] = heat[mark, state.queue[case]]
            for case in range(belief.cases):
                values[case] = np.sqrt(np.sqrt(values[case]))


@kernel
def _blur(source: Ints, target: Ints, share: Ints, stride: int, size: int) -> None:
    left, here, right = source[stride - 1 :], source[stride:], source[stride + 1 :]
    below, out, part = source[2 * stride :], target[stride:], share[stride:]
    trace = np.float32(1e-12)  # Keeps far tails from becoming denormal numbers, which are slow.
    for i in range(size - 2 * stride):
        out[i] = ((source[i] + below[i]) + (left[i] + right[i]) + (here[i] + trace)) * part[i]


@kernel
def _describe_game(state: State, belief: Belief) -> None:
    """The features that are the same for every tile."""
    stats, profile = state.stats[state.rival], state.profile[state.rival]
    met, unplaced = stats.contact_tile != NOWHERE, _unplaced(state)
    enemies, allies = count_players(state)
    home, sighted = _padded(state, state.home), 0
    for tile in range(state.tiles):
        sighted += state.side[tile] == ENEMY
    features = (
        math.log(state.turn + 10),
        float(state.turn % CYCLE),
        1.0 * met,
        math.log(state.turn - stats.contact_turn + 5) if met else 0.0,
        math.log(stats.contact_turn + 10) if met else 0.0,
        math.sqrt(max(0, stats.contact_land)),
        float(min(state.home_steps[stats.contact_tile], _LOST)) if met else 0.0,
        float(profile.contact_run),
        math.sqrt(profile.contact_pause),
        float(profile.launch),
        float(profile.first_run),
        float(profile.longest_run),
        math.sqrt(profile.entry_weight),
        math.sqrt(unplaced),
        min(1.0, unplaced / (belief.cases + 1)),
        math.sqrt(sighted),
        1.0 * (stats.general != NOWHERE),
        1.0 * belief.heat[_ROOMY, home],
        1.0 * (state.players > 2),
        math.log(max(1, enemies)),
        1.0 * (allies > 0),
        1.0 * (state.rules & COMPETITION != 0),
        math.log(state.tiles),
        math.log(stats.land + 1),
    )
    for index in range(_OWN_ROWS + _HEAT_ROWS, TILE_FEATURES):
        values, value = belief.values[index], features[index - _OWN_ROWS - _HEAT_ROWS]
        for case in range(belief.cases):
            values[case] = value
