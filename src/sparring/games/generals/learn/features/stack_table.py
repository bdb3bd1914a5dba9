"""The planes `kit` for an MLP, which only ever reads them at a stack and at the tiles beside it.

They are a table of bytes, of one size on any map. Its first row describes the game. Each other row
is a stack: its own planes, and then what each of its four steps would do. No entry depends on which
way is up. An action is `8 * stack + 4 * half + direction`, and the last is to wait.
"""

import math

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.engine.layout import NOWHERE, Ints, open_view
from sparring.games.generals.engine.order import acceptable
from sparring.games.generals.kit.belief.board import playing
from sparring.games.generals.kit.expansion import captures
from sparring.games.generals.kit.memory import RECENT, open_memory, part_used
from sparring.games.generals.kit.state import (
    CITY,
    ENEMY,
    FAR,
    FREE,
    MINE,
    NEVER,
    SWAMP,
    WALL,
    State,
)
from sparring.games.generals.learn.actions import HALF, PER_TILE
from sparring.games.generals.learn.features import survey
from sparring.games.generals.learn.features.kit_planes import (
    TILE_PLANES,
    describe_game,
    describe_tile,
    enemy_beside,
    on_route,
    soon,
    surrounding,
    trail,
)
from sparring.games.generals.learn.features.names import KIT_SCALARS, PLAN_NAMES, SURROUNDING_NAMES
from sparring.games.generals.learn.features.scales import UNIT, army_byte, byte, lead
from sparring.games.generals.learn.features.survey import NEXT, PLANS, READY, SURROUNDINGS

STACKS = 24
"""Where there are more, the smallest that are of no use to any plan are left out."""
STEP_NAMES = (
    *("own_land", "land_chance", "known_city", "known_general", "swamp", "likely_army", "takes"),
    *("left", "half_left", "enemy_beside", "undoes", "straight_on", "own_trail", "reveals"),
    *("general_chance", "opponent_seen", "threat_route", "in_time", "leads_on"),
    *(f"near_{goal}" for goal in ("home", "aim", "enemy", "edge", "stack", "invader")),
    *(f"around_{name}" for name in SURROUNDING_NAMES),
    *(f"plan_{name}" for name in PLAN_NAMES),
)
GAME_NAMES = (
    *KIT_SCALARS,
    *("total_land", "movable_lead", "hidden_army", "enemy_garrison", "enemy_loose", "aim_chance"),
    *("aim_near", "enemy_near", "peril_chance", "defence_margin", "invader_army", "invader_odds"),
    *("march_margin", "march_odds", "expand_rate", "home_haul", "enemy_spread", "waited", "run"),
    *("city_bought", "enemy_quiet", "strike_odds", "race"),
    *(f"moves_{name}" for name in PLAN_NAMES),
    *(f"followed_{name}" for name in PLAN_NAMES),
)
STEP_SIZE, GAME_SIZE = len(STEP_NAMES), len(GAME_NAMES)
SHAPE = 1 + STACKS, TILE_PLANES + 4 * STEP_SIZE
ACTIONS = PER_TILE * STACKS + 1

_NEARER, _AROUND, _PLANS = map(STEP_NAMES.index, ("near_home", "around_free_land", "plan_opening"))
_SCALARS, _PLAN_MOVES = len(KIT_SCALARS), GAME_NAMES.index("moves_opening")


@kernel
def write_table(states: Ints, table: Ints, mask: Ints, tiles: Ints) -> None:
    """Into a zeroed `table` and `mask`. `tiles` gets the tile of each stack, or NOWHERE."""
    state = states[0]
    tiles[:] = NOWHERE
    if not playing(state):
        return
    describe_game(state, table[0])
    _describe_more(state, table[0, _SCALARS:])
    view = open_view(open_memory(part_used(state.memory, state.tiles)).latest)
    for stack in range(_list_stacks(state, tiles)):
        source, row = tiles[stack], table[1 + stack]
        describe_tile(state, source, row)
        for direction in range(4):
            target = state.near[source, direction]
            if acceptable(view, state.me, source, target):
                mask[PER_TILE * stack + direction] = True
                mask[PER_TILE * stack + HALF + direction] = state.army[source] > 2
                _describe_step(state, source, direction, row[TILE_PLANES + direction * STEP_SIZE :])


@kernel
def _list_stacks(state: State, tiles: Ints) -> int:
    keys, count = state.scratch, 0
    for tile in range(state.tiles):
        if state.side[tile] != MINE or state.army[tile] < 2:
            continue
        key = state.army[tile] * (1.0 + 1e3 * (tile == state.last_target))
        for plan in range(PLANS):
            key *= 1e3 if state.role[tile, plan] == NEXT else 1 + (state.role[tile, plan] == READY)
        takes = 0.0
        for direction in range(4):
            target = state.near[tile, direction]
            takes = max(takes, state.worth[target] * captures(state, tile, target))
        key = math.log(key * (1 + takes)) - 1e-4 * state.aim_steps[tile]
        place, count = count, min(count + 1, STACKS)
        while place and keys[place - 1] < key:
            if place < STACKS:
                keys[place], tiles[place] = keys[place - 1], tiles[place - 1]
            place -= 1
        if place < STACKS:
            keys[place], tiles[place] = key, tile
    return count


@inlined
def _nearer(steps: Ints, source: int, target: int) -> int:
    return int(UNIT * max(-1, min(1, steps[source] - steps[target])))


@kernel
def _describe_step(state: State, source: int, direction: int, out: Ints) -> None:
    target, army = state.near[source, direction], state.army[source]
    mine, left = state.side[target] == MINE, army + state.gain[target]
    out[0], out[1] = UNIT * mine, byte(2 * state.enemy_chance[target])
    out[2] = 2 * UNIT * (state.ground[target] == CITY)
    out[3] = 2 * UNIT * (target in (state.home, state.stats[state.rival].general))
    out[4], out[5] = UNIT * (state.ground[target] == SWAMP), army_byte(state.force[target])
    out[6] = 0 if mine else UNIT if captures(state, source, target) else -2 * UNIT
    out[7], out[8] = army_byte(left), army_byte(left - army + 1 + army // 2)
    beside = enemy_beside(state, target)
    out[9] = byte((beside > 0) * 3 * beside / (beside + abs(left) + 1))

    notes = open_memory(part_used(state.memory, state.tiles)).head
    before, goes_on = notes.source[notes.moved_at % RECENT], source == state.last_target
    out[10] = 2 * UNIT * (goes_on and target == before)
    out[11] = UNIT * (goes_on and state.near[source, direction ^ 1] == before)
    out[12] = byte(trail(state, target))

    front, across = state.near[target, direction], 2 if direction < 2 else 0
    unseen, chance = 0, 0.0
    for shown in (front, state.near[front, across], state.near[front, across + 1]):
        if state.seen_at[shown] == NEVER and state.side[shown] != WALL:
            unseen, chance = unseen + 1, chance + state.chance[shown]
    out[13], out[14] = UNIT // 2 * unseen, byte(4 * math.sqrt(chance))
    out[15], out[16] = UNIT * state.exposed[target], UNIT * on_route(state, target)
    if state.invader != NOWHERE:
        ahead = state.home_steps[state.invader] - state.home_steps[target]
        out[17] = byte(max(-3, min(3, ahead - 0.5)) / 2)
    onward = 0.0
    for turn in range(4):
        beyond = state.near[target, turn]
        if state.side[beyond] in (FREE, ENEMY) and left + state.gain[beyond] >= 1:
            onward = max(onward, state.worth[beyond]) + 0.2
    out[18] = byte(onward / 2)

    out[_NEARER] = _nearer(state.home_steps, source, target)
    out[_NEARER + 1] = _nearer(state.aim_steps, source, target)
    out[_NEARER + 2] = _nearer(state.enemy_steps, source, target)
    out[_NEARER + 3] = _nearer(state.edge_steps, source, target)
    out[_NEARER + 4] = _nearer(state.stack_steps, source, target)
    out[_NEARER + 5] = _nearer(state.invader_steps, source, target)
    for kind in range(SURROUNDINGS):
        more = surrounding(state, target, kind) - surrounding(state, source, kind)
        out[_AROUND + kind] = byte(3 * more)
    for plan in range(PLANS):
        follows = state.onward[source, plan] == target
        out[_PLANS + plan] = UNIT // 2 * state.role[source, plan] * follows


@kernel
def _describe_more(state: State, out: Ints) -> None:
    """What there is no room for in planes, where each would be repeated on every tile."""
    ours, theirs, turn = state.stats[state.me], state.stats[state.rival], state.turn
    notes = open_memory(part_used(state.memory, state.tiles)).head
    moves, army = state.plan_moves, state.plan_army
    invader = 0.0 if state.invader == NOWHERE else state.force[state.invader]
    at_home, guard = state.force[state.home] + army[survey.TO_HOME], state.garrison
    out[0] = army_byte(ours.land / 10)
    out[1] = byte(lead(ours.army - ours.land + 10, theirs.army - theirs.land + 10))
    out[2], out[3] = army_byte(theirs.hidden_army / 5), army_byte(guard)
    out[4], out[5] = army_byte(4 * state.loose), byte(2 * math.sqrt(state.chance[state.aim]))
    out[6], out[7] = 3 * soon(state.home_steps[state.aim]), 3 * soon(state.enemy_steps[state.home])
    out[8], out[9] = byte(3 * state.threat.peril), army_byte(army[survey.DEFEND])
    out[10], out[11] = army_byte(invader), byte(lead(invader + 3, at_home + 3) * (invader > 0))
    out[12] = army_byte(army[survey.MARCH] - guard)
    out[13] = byte(lead(army[survey.MARCH] + 5, guard + state.hidden_stack + 5))
    out[14] = byte(army[survey.EXPAND] / max(1, moves[survey.EXPAND]) / 2)
    out[15] = army_byte(army[survey.TO_HOME])
    out[16] = byte((theirs.land - notes.rival_land[max(0, turn - RECENT // 2) % RECENT]) / 6)
    out[17], out[18] = army_byte(min(turn - notes.moved_at, 8)), army_byte(notes.run)
    out[19] = 3 * soon(turn - theirs.bought_at if theirs.bought_at > 0 else FAR)
    out[20] = army_byte(theirs.quiet / 2)
    out[21] = byte(
        lead(army[survey.STRIKE] + 3, theirs.hidden_army + 3) * (moves[survey.STRIKE] > 0)
    )
    kills = moves[survey.STRIKE] > 0 and army[survey.STRIKE] > 0 and state.threat.tile != NOWHERE
    out[22] = byte(kills * max(-3, min(3, state.threat.moves - moves[survey.STRIKE] + 0.5)))
    for plan in range(PLANS):
        out[_PLAN_MOVES - _SCALARS + plan] = army_byte(moves[plan])
        out[_PLAN_MOVES - _SCALARS + PLANS + plan] = byte(1.5 * state.followed[plan])
