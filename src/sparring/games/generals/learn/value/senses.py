"""What the value net's bot remembers of a game, and the figures that sum up where it stands."""

import math

import numpy as np

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.bots.bearings import BEARINGS, FAR, spread, take_bearings
from sparring.games.generals.engine.layout import CITY, NEUTRAL, NOWHERE, Ints, Record, ViewPlanes
from sparring.games.generals.engine.tiles import friendly
from sparring.games.generals.engine.turn import CYCLE
from sparring.games.generals.scenario import MAX_SIDE

_TILES = MAX_SIDE**2
_OPENING, _CAUTION = 24, 0.65  # As `metrics` has them.
_HORIZON = 32
_MOST_INCOME = 12

SENSES = np.dtype(
    [
        ("bearings", BEARINGS),
        ("last", "i4", 2),  # The source and target of our last move.
        ("stack", "i4"),  # Our largest.
        ("raider", "i4"),  # The largest enemy stack in sight.
        ("shortfall", "f8"),  # What our general lacks against the armies that may come.
        ("guard", "i4"),  # Last seen on the enemy general, or 0.
        ("exposed", "i4"),  # Whether an enemy has stood near enough to see our general.
        ("income", "i4"),  # The rival's, from the last quiet turn of the scoreboard.
        ("our_army", "i8"),  # One half-turn ago.
        ("their_army", "i8"),
        ("to_stack", "i2", _TILES),
        ("to_enemy", "i2", _TILES),
        ("to_raider", "i2", _TILES),
        ("to_city", "i2", _TILES),  # One that is not ours.
    ],
    align=True,
)

STANDING = np.dtype(
    [
        (name, "f4")
        for name in (
            *("age", "opening", "phase", "late_phase", "odd"),
            *("land", "land_lead", "land_ratio", "army", "army_lead", "army_ratio"),
            *("cities", "their_income", "found", "exposed", "contact", "front"),
            *("general", "shortfall", "threat", "stack", "stack_to_goal", "raider", "hidden"),
        )
    ]
)
"""The same for every next board of one view. Each is roughly between -2 and 2."""


@inlined
def squash(number: float) -> float:
    """Grows much like a logarithm on either side of 0, at a fraction of its cost."""
    return math.copysign(math.sqrt(math.sqrt(1 + abs(number))) - 1, number)


@inlined
def span(steps: int) -> float:
    return min(steps, _HORIZON) / (_HORIZON / 2)


@inlined
def hostile(view: ViewPlanes, tile: int) -> bool:
    owner = view.owner[tile]
    return bool(owner >= 0 and not friendly(view.head, view.head.player, owner))


@inlined
def sense(view: ViewPlanes, senses: Record, standing: Record) -> None:
    head, known = view.head, senses.bearings
    take_bearings(view, known)
    cities = _survey(view, senses)
    wanted = max(known.threat, _CAUTION * known.hidden / (2 + known.front))
    senses.shortfall = wanted - view.army[known.home]

    land, army, found = max(0, head.land[head.player]), max(0, head.army[head.player]), False
    their_land = their_army = 0
    for player in range(head.players):
        if head.alive[player] and not friendly(head, head.player, player):
            their_land = max(their_land, head.land[player])
            their_army = max(their_army, head.army[player])
            found |= known.generals[player] == known.goal
    if found and hostile(view, known.goal):
        senses.guard = view.army[known.goal]
    grown = their_army - senses.their_army
    if head.turn % 2 == 0 and army - senses.our_army == 1 + cities and 0 < grown < _MOST_INCOME:
        senses.income = grown
    senses.our_army, senses.their_army = army, their_army

    standing.age, standing.opening = squash(head.turn / 20), head.turn < _OPENING
    standing.phase = 2 * (head.turn % CYCLE) / CYCLE - 1
    standing.late_phase, standing.odd = max(0, 2 * standing.phase - 1), head.turn % 2
    standing.land, standing.army = squash(land / 8), squash(army / 30)
    standing.land_lead = 2 * squash((land - their_land) / 8)
    standing.army_lead = 2 * squash((army - their_army) / 30)
    standing.land_ratio = 4 * (land - their_land) / (10 + land + their_land)
    standing.army_ratio = 4 * (army - their_army) / (10 + army + their_army)
    standing.cities = 2 * squash(cities)
    standing.their_income = 2 * squash(max(0, senses.income - 1))
    standing.found, standing.exposed = found, senses.exposed
    standing.contact, standing.front = known.front != FAR, span(known.front) - 1
    standing.general, standing.shortfall = squash(view.army[known.home]), squash(senses.shortfall)
    standing.threat, standing.hidden = squash(known.threat), squash(known.hidden / 30)
    standing.stack = squash(view.army[senses.stack])
    standing.stack_to_goal = span(known.to_goal[senses.stack]) - 1
    standing.raider = 0 if senses.raider == NOWHERE else squash(view.army[senses.raider])


@inlined
def _survey(view: ViewPlanes, senses: Record) -> int:
    """Find the largest stacks and measure the walks. Returns the number of our cities."""
    known, tiles, cities = senses.bearings, len(view.owner), 0
    senses.stack, senses.raider = known.home, NOWHERE
    home_row, home_column = divmod(known.home, known.width)
    for tile in range(tiles):
        senses.to_stack[tile] = senses.to_raider[tile] = FAR
        senses.to_enemy[tile] = senses.to_city[tile] = FAR
        owner, city = view.owner[tile], view.labels[tile] & CITY != 0
        if owner == view.head.player:
            cities += city
            if view.army[tile] > view.army[senses.stack]:
                senses.stack = tile
        elif hostile(view, tile):
            senses.to_enemy[tile] = 0
            if city:
                senses.to_city[tile] = 0
            if senses.raider == NOWHERE or view.army[tile] > view.army[senses.raider]:
                senses.raider = tile
            row, column = divmod(tile, known.width)
            senses.exposed |= abs(row - home_row) <= 1 and abs(column - home_column) <= 1
        elif city and owner == NEUTRAL:
            senses.to_city[tile] = 0
    senses.to_stack[senses.stack] = 0
    if senses.raider != NOWHERE:
        senses.to_raider[senses.raider] = 0
    for steps in (senses.to_stack, senses.to_enemy, senses.to_raider, senses.to_city):
        _flood(known, steps, tiles)
    return cities


@kernel
def _flood(known: Record, steps: Ints, tiles: int) -> None:
    """Give each tile that is still FAR its walk to the nearest that is 0."""
    end = 0
    for tile in range(tiles):
        known.queue[end] = tile
        end += steps[tile] == 0
    spread(known, steps, end)
