"""What the value net's bot remembers of a game, and the figures that sum up where it stands."""

import math

import numpy as np

from sparring.core.kernels import inlined
from sparring.games.generals.bots.map_features import FAR, MAP_FEATURES, describe_map, spread
from sparring.games.generals.engine.layout import (
    CITY,
    NEUTRAL,
    NOWHERE,
    Buffer,
    Record,
    ViewPlanes,
    open_view,
)
from sparring.games.generals.engine.tiles import friendly
from sparring.games.generals.engine.turn import CYCLE
from sparring.games.generals.scenario import MAX_SIDE

_TILES = MAX_SIDE**2
_OPENING, _CAUTION = 24, 0.65  # As `metrics` has them.
_HORIZON = 32
_MOST_INCOME = 12

STATE = np.dtype(
    [
        ("map", MAP_FEATURES),
        ("last", "i4", 2),  # The source and target of our last move.
        ("stack", "i4"),  # Our largest.
        ("enemy_stack", "i4"),  # The largest enemy stack in sight.
        ("shortfall", "f8"),  # What our general lacks against the armies that may come.
        ("guard", "i4"),  # Last seen on the enemy general, or 0.
        ("exposed", "i4"),  # Whether an enemy has stood near enough to see our general.
        ("income", "i4"),  # The rival's, from the last quiet turn of the scoreboard.
        ("our_army", "i8"),  # One half-turn ago.
        ("their_army", "i8"),
        ("to_stack", "i2", _TILES),
        ("to_enemy", "i2", _TILES),
        ("to_enemy_stack", "i2", _TILES),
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
            *("general", "shortfall", "threat", "stack", "stack_to_goal", "enemy_stack", "hidden"),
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
def describe_game(buffer: Buffer, state: Record, standing: Record) -> None:
    view = open_view(buffer)
    head, features = view.head, state.map
    describe_map(buffer, features)
    cities = _scan(view, state)
    wanted = max(features.threat, _CAUTION * features.hidden / (2 + features.front))
    state.shortfall = wanted - view.army[features.home]

    land, army, found = max(0, head.land[head.player]), max(0, head.army[head.player]), False
    their_land = their_army = 0
    for player in range(head.players):
        if head.alive[player] and not friendly(head, head.player, player):
            their_land = max(their_land, head.land[player])
            their_army = max(their_army, head.army[player])
            found |= features.generals[player] == features.goal
    if found and hostile(view, features.goal):
        state.guard = view.army[features.goal]
    grown = their_army - state.their_army
    if head.turn % 2 == 0 and army - state.our_army == 1 + cities and 0 < grown < _MOST_INCOME:
        state.income = grown
    state.our_army, state.their_army = army, their_army

    standing.age, standing.opening = squash(head.turn / 20), head.turn < _OPENING
    standing.phase = 2 * (head.turn % CYCLE) / CYCLE - 1
    standing.late_phase, standing.odd = max(0, 2 * standing.phase - 1), head.turn % 2
    standing.land, standing.army = squash(land / 8), squash(army / 30)
    standing.land_lead = 2 * squash((land - their_land) / 8)
    standing.army_lead = 2 * squash((army - their_army) / 30)
    standing.land_ratio = 4 * (land - their_land) / (10 + land + their_land)
    standing.army_ratio = 4 * (army - their_army) / (10 + army + their_army)
    standing.cities = 2 * squash(cities)
    standing.their_income = 2 * squash(max(0, state.income - 1))
    standing.found, standing.exposed = found, state.exposed
    standing.contact, standing.front = features.front != FAR, span(features.front) - 1
    standing.general, standing.shortfall = squash(view.army[features.home]), squash(state.shortfall)
    standing.threat, standing.hidden = squash(features.threat), squash(features.hidden / 30)
    standing.stack = squash(view.army[state.stack])
    standing.stack_to_goal = span(features.to_goal[state.stack]) - 1
    standing.enemy_stack = (
        0 if state.enemy_stack == NOWHERE else squash(view.army[state.enemy_stack])
    )


@inlined
def _scan(view: ViewPlanes, state: Record) -> int:
    """Find the largest stacks and measure the walks. Returns the number of our cities."""
    features, tiles, cities = state.map, len(view.owner), 0
    state.stack, state.enemy_stack = features.home, NOWHERE
    home_row, home_column = divmod(features.home, features.width)
    for tile in range(tiles):
        state.to_stack[tile] = state.to_enemy_stack[tile] = FAR
        state.to_enemy[tile] = state.to_city[tile] = FAR
        owner, city = view.owner[tile], view.labels[tile] & CITY != 0
        if owner == view.head.player:
            cities += city
            if view.army[tile] > view.army[state.stack]:
                state.stack = tile
        elif hostile(view, tile):
            state.to_enemy[tile] = 0
            if city:
                state.to_city[tile] = 0
            if state.enemy_stack == NOWHERE or view.army[tile] > view.army[state.enemy_stack]:
                state.enemy_stack = tile
            row, column = divmod(tile, features.width)
            state.exposed |= abs(row - home_row) <= 1 and abs(column - home_column) <= 1
        elif city and owner == NEUTRAL:
            state.to_city[tile] = 0
    state.to_stack[state.stack] = 0
    if state.enemy_stack != NOWHERE:
        state.to_enemy_stack[state.enemy_stack] = 0
    for steps in (state.to_stack, state.to_enemy, state.to_enemy_stack, state.to_city):
        spread(features, steps, tiles)
    return cities
