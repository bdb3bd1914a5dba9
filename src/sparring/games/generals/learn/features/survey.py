"""What the kit can work out for a net in one half-turn: distances, surroundings and plans.

Each plan answers one plain question, such as the best gather to the front. None is valued against
another, and none is chosen: that is left to the net.
"""

import math

import numpy as np

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.engine.layout import NOWHERE, Ints
from sparring.games.generals.engine.turn import CYCLE
from sparring.games.generals.kit import paths
from sparring.games.generals.kit.belief.board import garrison, playing, produces
from sparring.games.generals.kit.distances import manhattan
from sparring.games.generals.kit.expansion import find_walk
from sparring.games.generals.kit.gather import find_gathers, moves_needed, order_gather, pick_gather
from sparring.games.generals.kit.kills import known_general
from sparring.games.generals.kit.memory import open_memory, part_used
from sparring.games.generals.kit.opening import open_game
from sparring.games.generals.kit.paths import CHEAPEST, IMPASSABLE
from sparring.games.generals.kit.state import (
    ALLY,
    CITY,
    ENEMY,
    FAR,
    FREE,
    MINE,
    NEVER,
    ROOM,
    State,
    extended,
    planes,
    scalars,
)
from sparring.games.generals.kit.threats import assess, find_defence
from sparring.games.generals.scenario import MAX_SIDE

OPENING, EXPAND, MARCH, TO_FRONT, TO_STACK, TO_HOME, INTERCEPT, DEFEND, TAKE_CITY, STRIKE = range(
    10
)
PLANS = 10
LATER, READY, NEXT = 1, 2, 4
"""A tile's `role` in a plan: others must come to it first; it could move now; it moves first."""
FREE_LAND, ENEMY_LAND, OWN_ARMY, ENEMY_ARMY, GENERAL_CHANCE, UNSEEN = range(6)
SURROUNDINGS = 6

_BLURRED = (SURROUNDINGS * (MAX_SIDE + 1) + 2) * (MAX_SIDE + 1)
_BLURS = 4
_OPENING_LINES, _OPENING_SEARCHED_UNTIL, _OPENING_SPREAD = 159, 14, 0.2
_GATHER_UNTIL = 28
"""Of a cycle. The rest of it is needed to spend the stack."""
_LONGEST, _LONGEST_HOME, _LONGEST_CHASE, _LONGEST_MARCH = 30, 7, 10, 45
_INVADER = 4

SURVEY = extended(
    *planes("i2", "enemy_steps", "edge_steps", "stack_steps", "invader_steps"),
    *planes("f4", "worth", "haul"),  # Of taking a tile; what its army would bring to the aim.
    ("blurred", "f4", (4, _BLURRED)),  # Open ground, what lies on it, and two stages of the blur.
    ("role", "u1", (ROOM, PLANS)),
    ("onward", "i2", (ROOM, PLANS)),  # Where the plan has the tile move.
    ("plan_moves", "i4", PLANS),
    ("plan_army", "f4", PLANS),  # What it brings, less any that it has to beat.
    ("followed", "f4", PLANS),  # How far our latest moves were those of each plan.
    *scalars("i4", "largest", "invader", "surveyed_at"),
    *scalars("i4", "opening_source", "opening_target", "opened_until"),
)


@kernel
def plan_opening(states: Ints) -> None:
    """Call it for each view: the search goes on from one to the next."""
    state = states[0]
    if playing(state) and state.opened_until <= state.turn < CYCLE:
        state.opened_until = state.turn + 1
        if state.turn < _OPENING_SEARCHED_UNTIL:
            state.opening.tried = min(state.opening.tried, 1)
        source, target = open_game(state, _OPENING_LINES, _OPENING_SPREAD)
        state.opening_source, state.opening_target = source, target


@kernel
def survey(states: Ints) -> None:
    state = states[0]
    if not playing(state):
        return
    _note_followed(state)
    for tile in range(state.tiles + 1):
        for plan in range(PLANS):
            state.role[tile, plan] = 0
    for plan in range(PLANS):
        state.plan_moves[plan], state.plan_army[plan] = 0, 0
    _find_landmarks(state)
    _blur(state)
    if state.turn < CYCLE and state.opening_source != NOWHERE:
        _mark(state, OPENING, state.opening_source, state.opening_target, NEXT)
        state.plan_moves[OPENING] = 1
    _expand(state)
    _march(state)
    _gather(state)
    _defend(state)
    _take_city(state)
    _strike(state)


@inlined
def around(state: State, tile: int, kind: int) -> float:
    """How much of one of the `SURROUNDINGS` lies within a few steps, the nearer the more."""
    row = 1 + kind * (state.height + 1)
    return float(state.blurred[2, row * (state.width + 1) + tile + tile // state.width])


@kernel
def _note_followed(state: State) -> None:
    """From the plans of the half-turn before, which are still in place."""
    notes, turn = open_memory(part_used(state.memory, state.tiles)).head, state.turn
    if notes.moved_at == turn == state.surveyed_at + 1:
        source = notes.source[turn % len(notes.source)]
        for plan in range(PLANS):
            same = state.role[source, plan] and state.onward[source, plan] == state.last_target
            state.followed[plan] += 0.5 * (bool(same) - state.followed[plan])
    state.surveyed_at = turn


@kernel
def _find_landmarks(state: State) -> None:
    """Our largest stack, the enemy's most pressing one, and the ways to them and to their land."""
    largest, invader, urgency = state.home, NOWHERE, 0.0
    for tile in range(state.tiles):
        side, force = state.side[tile], state.force[tile]
        takeable = side in (FREE, ENEMY) and state.ground[tile] <= CITY
        state.worth[tile] = takeable * (1 + 2 * state.enemy_chance[tile])
        state.enemy_steps[tile] = 0 if side == ENEMY else FAR
        state.edge_steps[tile] = 0 if takeable and paths.passable(state, tile) else FAR
        state.invader_steps[tile] = FAR
        if side == MINE and force > state.force[largest]:
            largest = tile
        elif side == ENEMY:
            state.worth[tile] += 3 * max(0, 1 - state.home_steps[tile] / 7)
            known = state.visible[tile] or tile == state.fog_stack.closest
            pressing = force / (8 + state.home_steps[tile])
            if known and force >= _INVADER and pressing > urgency and not produces(state, tile):
                invader, urgency = tile, pressing
    state.largest, state.invader = largest, invader
    paths.spread(state, state.enemy_steps, False)
    paths.spread(state, state.edge_steps, False)
    paths.measure(state, state.stack_steps, largest, False)
    if invader != NOWHERE:
        paths.measure(state, state.invader_steps, invader, False)


@kernel
def _blur(state: State) -> None:
    """All kinds at once, as one tall grid with walls between them. It stops at any obstacle."""
    stride = state.width + 1
    size = (state.height + 1) * stride
    ground, held = state.blurred[0], state.blurred[1]
    for row in range(state.height):
        for column in range(state.width):
            tile, cell = row * state.width + column, (row + 1) * stride + column
            side, theirs, spare = state.side[tile], state.enemy_chance[tile], state.force[tile] - 1
            for kind in range(SURROUNDINGS):
                ground[cell + kind * size] = state.edge_steps[tile] < FAR or side == MINE
            held[cell + FREE_LAND * size] = (side == FREE) * (1 - theirs)
            held[cell + ENEMY_LAND * size] = theirs
            held[cell + OWN_ARMY * size] = math.sqrt(max(0, spare)) * (side == MINE)
            held[cell + ENEMY_ARMY * size] = max(0, spare) * (side == ENEMY)
            held[cell + GENERAL_CHANCE * size] = state.chance[tile]
            held[cell + UNSEEN * size] = state.seen_at[tile] == NEVER
    end = SURROUNDINGS * size
    for cell in range(end + stride):
        held[cell] *= ground[cell]
    for stage in range(_BLURS):
        old, new = state.blurred[2 + stage % 2 if stage else 1], state.blurred[3 - stage % 2]
        _blur_once(ground[stride:], held[stride:], old, new[stride : stride + end], stride)


@kernel
def _blur_once(ground: Ints, held: Ints, old: Ints, new: Ints, stride: int) -> None:
    up, down, left, right = old, old[2 * stride :], old[stride - 1 :], old[stride + 1 :]
    for cell in range(len(new)):
        beside = up[cell] + down[cell] + left[cell] + right[cell]
        new[cell] = ground[cell] * (np.float32(0.25) * beside + held[cell])


@inlined
def _mark(state: State, plan: int, tile: int, onward: int, role: int) -> None:
    state.role[tile, plan], state.onward[tile, plan] = role, onward


@kernel
def _mark_gather(state: State, plan: int, against: float) -> None:
    """Of `state.gather`, which lists each tile just before those that move to it."""
    gather, parent = state.gather, state.tree.parent
    order_gather(state)
    for index in range(gather.moves):
        tile = gather.tile[index]
        is_leaf = index + 1 == gather.moves or parent[gather.tile[index + 1]] != tile
        role = NEXT if tile == gather.source else READY if is_leaf else LATER
        _mark(state, plan, tile, parent[tile], role)
    state.plan_moves[plan], state.plan_army[plan] = gather.moves, gather.army - against


@kernel
def _expand(state: State) -> None:
    moves = state.plan_moves[EXPAND] = find_walk(state, state.worth, 0.1)
    for step in range(moves):
        tile, onward = state.queue[step], state.queue[step + 1]
        _mark(state, EXPAND, tile, onward, LATER if step else NEXT)
        state.plan_army[EXPAND] += state.worth[onward]


@kernel
def _march(state: State) -> None:
    """Each stack's way to the aim, by our armies and their thinly held land."""
    tree, best = state.tree, NOWHERE
    for tile in range(state.tiles + 1):
        cost, force = state.walk_cost[tile], min(state.force[tile], 1000)
        if state.side[tile] in (FREE, ENEMY):
            cost = int(32 + 4 * force - 6 * min(state.worth[tile], 3))
        state.tile_cost[tile], state.haul[tile] = cost, 0
    paths.find_paths(state, state.aim, state.tile_cost, _LONGEST_MARCH)
    for tile in tree.node[: tree.nodes]:
        state.haul[tile] = tree.carried[tile]
        if state.side[tile] == MINE:
            _mark(state, MARCH, tile, tree.parent[tile], LATER)
            if state.gain[tile] > (0 if best == NOWHERE else state.gain[best]):
                best = tile
    if best != NOWHERE:
        state.role[best, MARCH] = NEXT
        state.plan_moves[MARCH], state.plan_army[MARCH] = tree.depth[best], tree.carried[best]


@kernel
def _keep_to_our_land(state: State) -> None:
    """A gather seldom leaves it by more than a step, and is then found several times as fast."""
    for tile in range(state.tiles + 1):
        bridges = 0
        for direction in range(4):
            bridges += state.side[state.near[tile, direction]] <= ALLY
        usable = state.side[tile] <= ALLY or bridges > 1
        state.tile_cost[tile] = state.walk_cost[tile] if usable else IMPASSABLE


@kernel
def _gather(state: State) -> None:
    _keep_to_our_land(state)
    ours, left = state.stats[state.me], _GATHER_UNTIL - state.turn % CYCLE
    usual = max(0, ours.army - ours.land - state.gain[state.largest]) / max(1, ours.land)
    in_time = left > 0
    front_price = 0.3 + 0.5 * usual if in_time else 1.1 + usual
    _gather_at(state, TO_FRONT, _front(state, state.home), left if in_time else 12, front_price)
    _gather_at(state, TO_STACK, _front(state, state.largest), _LONGEST, 1.1 + usual)
    _gather_at(state, TO_HOME, state.home, _LONGEST_HOME, 0.1)


@kernel
def _gather_at(state: State, plan: int, root: int, longest: int, price: float) -> None:
    """The gather that brings the most beyond a `price` for each move."""
    find_gathers(state, root, state.tile_cost, state.gain, longest)
    hauls, best = state.tree.table[0], 0
    for moves in range(1, longest + 1):
        if hauls[moves] - price * moves > hauls[best] - price * best:
            best = moves
    pick_gather(state, best)
    _mark_gather(state, plan, 0)


@kernel
def _front(state: State, tile: int) -> int:
    """Where the way from `tile` to the aim first leaves our land."""
    while state.role[tile, MARCH] and state.side[state.onward[tile, MARCH]] == MINE:
        tile = state.onward[tile, MARCH]
    return tile


@kernel
def _gather_enough(state: State, plan: int, root: int, longest: int, against: float) -> None:
    """The shortest gather that beats so much, or else the largest."""
    find_gathers(state, root, state.walk_cost, state.gain, longest)
    pick_gather(state, moves_needed(state, against + 1, longest))
    _mark_gather(state, plan, against)


@kernel
def _defend(state: State) -> None:
    if state.invader != NOWHERE:
        longest = max(1, min(_LONGEST_CHASE, state.home_steps[state.invader]))
        _gather_enough(state, INTERCEPT, state.invader, longest, state.force[state.invader])
    assess(state, state.threat, 0.5)
    if state.threat.tile != NOWHERE:
        find_defence(state, state.threat)
        _mark_gather(state, DEFEND, state.threat.excess)


@kernel
def _take_city(state: State) -> None:
    """Of those that we could pay for: an enemy's, or else a cheap one on our side of the map."""
    ours, city, least = state.stats[state.me], NOWHERE, math.inf
    for tile in range(state.tiles):
        side, force = state.side[tile], state.force[tile]
        if state.ground[tile] == CITY and side in (FREE, ENEMY) and force < ours.army - ours.land:
            cost = 0.5 * force + manhattan(state.width, tile, state.home) - 25 * (side == ENEMY)
            cost += 0.5 * manhattan(state.width, tile, state.largest)
            cost -= 0.5 * manhattan(state.width, tile, state.aim) * (side == FREE)
            if cost < least:
                city, least = tile, cost
    if city != NOWHERE:
        against = state.force[city] + 3 * (state.side[city] == ENEMY)
        _gather_enough(state, TAKE_CITY, city, _LONGEST * 2 // 3, against)


@kernel
def _strike(state: State) -> None:
    """The shortest gather that takes their general with one to spare a move, or else the best."""
    general = known_general(state, state.rival)
    if general == NOWHERE:
        return
    paths.price_steps(state, state.gain, 5 * CHEAPEST)
    find_gathers(state, general, state.tile_cost, state.gain, _LONGEST)
    best, most = 0, -math.inf
    for moves in range(1, _LONGEST + 1):
        spare = state.tree.table[0, moves] - garrison(state, general, moves) - (moves - 1)
        if state.tree.table[0, moves] > 0 and spare > most and most <= 0:
            best, most = moves, spare
    pick_gather(state, best)
    _mark_gather(state, STRIKE, garrison(state, general, best))
