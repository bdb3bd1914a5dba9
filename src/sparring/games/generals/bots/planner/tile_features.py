"""Describing each fogged tile to the tile model. Nothing here depends on which way is up."""

import math

import numpy as np

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.bots.planner.basics import manhattan
from sparring.games.generals.bots.planner.insight import STAINS, TILE_FEATURES, Insight
from sparring.games.generals.bots.planner.mind import FAR, FOE, FREE, NEVER, TOWN, WALL, Mind
from sparring.games.generals.engine.layout import NOWHERE, Ints
from sparring.games.generals.engine.turn import CYCLE

_FROM_LAND, _FROM_SETTLED, _FROM_CONTACT, _FROM_GATE = range(4)
"""The rows of `insight.steps`: walking distances behind what we have seen of the rival."""
_CLAIMED, _SETTLED, _EMERGED, _VACANT_EARLY, _VACANT_LATELY, _ROOMY = range(STAINS)
_SHARE, _BLURRED = STAINS, STAINS + 1
"""The rows of `insight.stain`: marks on the map, then two for working."""
_BLURS = (4, 16)
"""Pairs of steps of the random walk before each reading of the stains."""
_LOST = 40
_OWN_ROWS, _STAIN_ROWS = 26, len(_BLURS) * STAINS


@kernel
def describe_tiles(mind: Mind, insight: Insight) -> None:
    """List the open tiles out of sight in `insight.fogged`, with a column of `values` each."""
    cases = 0
    for tile in range(mind.tiles):
        if mind.side[tile] == FREE and not mind.visible[tile]:
            insight.fogged[cases] = tile
            cases += 1
    insight.cases = cases
    _measure(mind, insight)
    _describe_places(mind, insight)
    _describe_surroundings(mind, insight)
    _describe_game(mind, insight)


@inlined
def _open(mind: Mind, tile: int) -> bool:
    side = mind.side[tile]
    return bool(side != WALL and not (side == FREE and mind.ground[tile] == TOWN))


@inlined
def _claimed(mind: Mind, insight: Insight, tile: int) -> bool:
    return bool(insight.claimant[tile] == 1 + mind.rival)


@kernel
def _measure(mind: Mind, insight: Insight) -> None:
    account, steps = mind.account[mind.rival], insight.steps
    for tile in range(mind.tiles + 1):
        claimed = _claimed(mind, insight, tile)
        steps[_FROM_LAND, tile] = 0 if claimed else _LOST
        steps[_FROM_SETTLED, tile] = 0 if claimed and insight.settled[tile] else _LOST
        steps[_FROM_CONTACT, tile] = steps[_FROM_GATE, tile] = _LOST
    if account.contact_tile != NOWHERE:
        gate = insight.dossier[mind.rival].gate
        steps[_FROM_CONTACT, account.contact_tile] = steps[_FROM_GATE, gate] = 0
        _trace_back(mind, insight, steps[_FROM_LAND], mind.turn)
        _trace_back(mind, insight, steps[_FROM_SETTLED], min(mind.turn, CYCLE))
        _trace_back(mind, insight, steps[_FROM_CONTACT], account.contact_turn)
        _trace_back(mind, insight, steps[_FROM_GATE], mind.claimed_at[gate])
    for row, source in enumerate((_FROM_LAND, _FROM_CONTACT)):
        nearer = insight.nearer[row]
        for distance in range(_LOST + 1):
            nearer[distance] = 0
        for case in range(insight.cases):
            nearer[steps[source, insight.fogged[case]]] += 1
        for distance in range(_LOST):
            nearer[distance + 1] += nearer[distance]


@kernel
def _trace_back(mind: Mind, insight: Insight, steps: Ints, turn: int) -> None:
    """Spread from the zeros of `steps`, over the tiles that could have been theirs at `turn`."""
    queue, front, end = mind.queue, 0, 0
    for tile in range(mind.tiles):
        if steps[tile] == 0:
            queue[end] = tile
            end += 1
    while front < end and steps[queue[front]] < _LOST - 1:
        tile = queue[front]
        front += 1
        for direction in range(4):
            near = mind.near[tile, direction]
            if steps[near] == _LOST and _open(mind, near) and insight.vacant_at[near] < turn:
                steps[near] = steps[tile] + 1
                queue[end] = near
                end += 1


@kernel
def _outline(mind: Mind, insight: Insight) -> tuple[float, float, int, int, int, int]:
    """The centre of the rival's known tiles, and the extremes of their diagonal coordinates."""
    rows = columns = total = 0.0
    low_sum = low_gap = FAR
    high_sum = high_gap = -FAR
    for tile in range(mind.tiles):
        if _claimed(mind, insight, tile):
            row, column = divmod(tile, mind.width)
            weight = 1 / (mind.claimed_at[tile] + 10) ** 2
            rows, columns, total = rows + weight * row, columns + weight * column, total + weight
            if insight.vacant_at[tile] < CYCLE and mind.claimed_at[tile] <= 2 * CYCLE:
                low_sum, high_sum = min(low_sum, row + column), max(high_sum, row + column)
                low_gap, high_gap = min(low_gap, row - column), max(high_gap, row - column)
    if total == 0:
        rows, columns, total = (mind.height - 1) / 2, (mind.width - 1) / 2, 1.0
    return rows / total, columns / total, low_sum, high_sum, low_gap, high_gap


@inlined
def _unplaced(mind: Mind) -> int:
    """How many of the rival's tiles we cannot point to."""
    land: int = mind.account[mind.rival].land
    for tile in range(mind.tiles):
        land -= mind.owner[tile] == mind.rival
    return max(0, land)


@kernel
def _describe_places(mind: Mind, insight: Insight) -> None:
    account, dossier = mind.account[mind.rival], insight.dossier[mind.rival]
    steps, width, height = insight.steps, mind.width, mind.height
    met = account.contact_tile != NOWHERE
    contact, gate = (account.contact_tile, dossier.gate) if met else (mind.home, mind.home)
    home_row, home_column = divmod(mind.home, width)
    contact_row, contact_column = divmod(contact, width)
    mid_row, mid_column, low_sum, high_sum, low_gap, high_gap = _outline(mind, insight)
    down, across = mid_row - home_row, mid_column - home_column
    length = math.sqrt(down * down + across * across) + 1e-3
    down, across, per_unplaced = down / length, across / length, 1 / (_unplaced(mind) + 1)
    for case in range(insight.cases):
        tile = insight.fogged[case]
        row, column = divmod(tile, width)
        to_top, to_side = min(row, height - 1 - row), min(column, width - 1 - column)
        from_home = min(mind.home_steps[tile], 2 * _LOST)
        from_land, from_contact = steps[_FROM_LAND, tile], steps[_FROM_CONTACT, tile]
        from_gate = steps[_FROM_GATE, tile]
        farthest = max(row + column - low_sum, high_sum - row - column, 0)
        farthest = max(row - column - low_gap, high_gap - row + column, farthest)
        exits = 0
        for direction in range(4):
            exits += _open(mind, mind.near[tile, direction])
        seen = mind.seen_at[tile] != NEVER
        features = (
            float(from_home),
            float(abs(row - home_row) + abs(column - home_column)),
            float(min(to_top, to_side)),
            float(max(to_top, to_side)),
            float(exits),
            1.0 * seen,
            math.sqrt(mind.turn - mind.seen_at[tile]) if seen else 0.0,
            1.0 * (mind.ground[tile] == TOWN),
            math.sqrt(from_land),
            math.sqrt(steps[_FROM_SETTLED, tile]),
            math.sqrt(from_gate),
            float(from_contact),
            1.0 * (from_contact == _LOST),
            float(abs(row - contact_row) + abs(column - contact_column)),
            min(2.0, from_contact / max(1, account.contact_land)),
            _near_zero(from_contact - dossier.contact_run),
            _near_zero(from_contact - dossier.contact_run - dossier.contact_pause),
            _near_zero(from_contact - dossier.longest_run),
            _near_zero(from_contact + min(mind.home_steps[contact], _LOST) - from_home),
            _near_zero(from_gate + min(mind.home_steps[gate], _LOST) - from_home),
            min(3.0, math.sqrt(insight.nearer[0, from_land] * per_unplaced)),
            min(3.0, math.sqrt(insight.nearer[1, from_contact] * per_unplaced)),
            float(farthest),
            abs(row - mid_row) + abs(column - mid_column),
            (row - mid_row) * down + (column - mid_column) * across,
            abs((row - mid_row) * across - (column - mid_column) * down),
        )
        for index in range(_OWN_ROWS):
            insight.values[index, case] = features[index]


@inlined
def _near_zero(gap: int) -> float:
    return gap / (4 + abs(gap))


@inlined
def _padded(mind: Mind, tile: int) -> int:
    """Stains have a blank row above and below the board, and a blank column beside it."""
    return int(tile + tile // mind.width + mind.width + 1)


@kernel
def _describe_surroundings(mind: Mind, insight: Insight) -> None:
    """What a random walk from each tile would end on: their land, empty land, or a dead end."""
    stain, size = insight.stain, (mind.height + 2) * (mind.width + 1)
    for row in range(len(stain)):
        for cell in range(size):
            stain[row, cell] = 0
    emerged = 1.0
    for tile in range(mind.tiles):
        emerged += mind.emerged[tile] * _claimed(mind, insight, tile)
    for tile in range(mind.tiles):
        if not _open(mind, tile):
            continue
        cell, exits = _padded(mind, tile), 0
        for direction in range(4):
            near = mind.near[tile, direction]
            exits += _open(mind, near) and manhattan(mind, tile, near) == 1
        stain[_SHARE, cell], stain[_ROOMY, cell] = 1 / (1 + exits), exits / 4
        if _claimed(mind, insight, tile):
            stain[_CLAIMED, cell] = 1 if insight.vacant_at[tile] == NEVER else 0.3
            stain[_SETTLED, cell] = insight.settled[tile]
            stain[_EMERGED, cell] = mind.emerged[tile] / emerged
        vacant_at = insight.vacant_at[tile]
        if vacant_at != NEVER:
            stain[_VACANT_EARLY, cell] = min(1.0, vacant_at / CYCLE) * (not insight.settled[tile])
            stain[_VACANT_LATELY, cell] = (vacant_at / (mind.turn + 1)) ** 2
    for case in range(insight.cases):
        mind.queue[case] = _padded(mind, insight.fogged[case])
    for mark in range(STAINS):
        for reading, pairs in enumerate(_BLURS):
            for _ in range(pairs):
                _blur(stain[mark], stain[_BLURRED], stain[_SHARE], mind.width + 1, size)
                _blur(stain[_BLURRED], stain[mark], stain[_SHARE], mind.width + 1, size)
            values = insight.values[_OWN_ROWS + STAINS * reading + mark]
            for case in range(insight.cases):
                values[case] = stain[mark, mind.queue[case]]
            for case in range(insight.cases):
                values[case] = np.sqrt(np.sqrt(values[case]))


@kernel
def _blur(source: Ints, target: Ints, share: Ints, stride: int, size: int) -> None:
    left, here, right = source[stride - 1 :], source[stride:], source[stride + 1 :]
    below, out, part = source[2 * stride :], target[stride:], share[stride:]
    trace = np.float32(1e-12)  # Keeps far tails from becoming denormal numbers, which are slow.
    for i in range(size - 2 * stride):
        out[i] = ((source[i] + below[i]) + (left[i] + right[i]) + (here[i] + trace)) * part[i]


@kernel
def _describe_game(mind: Mind, insight: Insight) -> None:
    """The features that are the same for every tile."""
    account, dossier = mind.account[mind.rival], insight.dossier[mind.rival]
    met, unplaced = account.contact_tile != NOWHERE, _unplaced(mind)
    home, sighted = _padded(mind, mind.home), 0
    for tile in range(mind.tiles):
        sighted += mind.side[tile] == FOE
    features = (
        math.log(mind.turn + 10),
        float(mind.turn % CYCLE),
        1.0 * met,
        math.log(mind.turn - account.contact_turn + 5) if met else 0.0,
        math.log(account.contact_turn + 10) if met else 0.0,
        math.sqrt(max(0, account.contact_land)),
        float(min(mind.home_steps[account.contact_tile], _LOST)) if met else 0.0,
        float(dossier.contact_run),
        math.sqrt(dossier.contact_pause),
        float(dossier.launch),
        float(dossier.first_run),
        float(dossier.longest_run),
        math.sqrt(dossier.gate_weight),
        math.sqrt(unplaced),
        min(1.0, unplaced / (insight.cases + 1)),
        math.sqrt(sighted),
        1.0 * (account.general != NOWHERE),
        1.0 * insight.stain[_ROOMY, home],
    )
    for index in range(_OWN_ROWS + _STAIN_ROWS, TILE_FEATURES):
        values, value = insight.values[index], features[index - _OWN_ROWS - _STAIN_ROWS]
        for case in range(insight.cases):
            values[case] = value
