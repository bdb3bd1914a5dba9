"""The planes `kit`, read from a survey as one byte each. `names` lists them in their order."""

import math

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.engine.layout import NOWHERE, Ints
from sparring.games.generals.engine.turn import CYCLE
from sparring.games.generals.kit.belief.board import playing
from sparring.games.generals.kit.expansion import captures
from sparring.games.generals.kit.memory import RECENT, memory_bytes, open_memory, part_used
from sparring.games.generals.kit.state import CITY, ENEMY, FAR, MINE, NEVER, WALL, State
from sparring.games.generals.learn.features import survey
from sparring.games.generals.learn.features.names import KIT_SCALARS, KIT_TILES
from sparring.games.generals.learn.features.scales import UNIT, army_byte, byte, lead
from sparring.games.generals.learn.features.survey import NEXT, PLANS, SURROUNDINGS, around

TILE_PLANES = len(KIT_TILES)
_TRAIL, _NEAR, _AROUND, _PLANS = map(
    KIT_TILES.index, ("own_trail", "near_home", "around_free_land", "plan_opening")
)
_AROUND_SCALES = 0.4, 0.4, 0.25, 0.1, 12.0, 0.4


def packed_bytes(tiles: int) -> int:
    """Of a memory, and after it what `write_planes` fills."""
    return memory_bytes(tiles) + TILE_PLANES * tiles + len(KIT_SCALARS)


@kernel
def read_planes(packed: Ints, out: Ints) -> None:
    """From what `write_planes` filled, into floats shaped (planes, tiles)."""
    tiles = out.shape[1]
    for plane in range(len(out)):
        start, step = (plane, TILE_PLANES) if plane < TILE_PLANES else (plane - len(out), 0)
        values = packed[start:]
        for tile in range(tiles):
            out[plane, tile] = values[tile * step] / UNIT


@kernel
def write_planes(states: Ints, out: Ints) -> None:
    """Into zeroed bytes: `TILE_PLANES` for each tile, and then the scalars."""
    state = states[0]
    if not playing(state):
        return
    for tile in range(state.tiles):
        if state.side[tile] != WALL:
            describe_tile(state, tile, out[tile * TILE_PLANES :])
    for tile in range(state.tiles):
        for plan in range(PLANS):
            if state.role[tile, plan] == NEXT:  # No plane has a direction: its target is marked.
                out[state.onward[tile, plan] * TILE_PLANES + _PLANS + plan] = -2 * UNIT
    describe_game(state, out[state.tiles * TILE_PLANES :])


@kernel
def describe_tile(state: State, tile: int, out: Ints) -> None:
    force, mine, threat = state.force[tile], state.side[tile] == MINE, state.threat
    out[0], out[1] = army_byte(force), byte(min(force, 8) / 4)
    out[2] = byte(2 * mine * state.gain[tile] / max(1, state.gain[state.largest]))
    out[3] = UNIT * (tile in (state.home, state.stats[state.rival].general))
    out[4], out[5] = UNIT * (state.ground[tile] == CITY), byte(state.enemy_chance[tile])
    out[6], out[7] = byte(3 * math.sqrt(state.chance[tile])), UNIT * state.exposed[tile]
    out[8], out[_TRAIL] = 2 * UNIT * (tile == state.last_target), byte(trail(state, tile))
    out[10] = army_byte(enemy_beside(state, tile))
    detour = state.home_steps[tile] + state.aim_steps[tile] - state.home_steps[state.aim]
    out[11], out[12] = byte(4 / (4 + max(0, detour))), UNIT * on_route(state, tile)
    out[13] = army_byte(max(0, state.gain[tile] - max(0, threat.slack)) * mine)
    out[14] = army_byte(state.haul[tile])
    out[_NEAR], out[_NEAR + 1] = near(state.home_steps[tile]), near(state.aim_steps[tile])
    out[_NEAR + 2], out[_NEAR + 3] = near(state.enemy_steps[tile]), near(state.edge_steps[tile])
    out[_NEAR + 4], out[_NEAR + 5] = near(state.stack_steps[tile]), near(state.invader_steps[tile])
    for kind in range(SURROUNDINGS):
        out[_AROUND + kind] = byte(surrounding(state, tile, kind))
    for plan in range(PLANS):
        out[_PLANS + plan] = UNIT // 2 * state.role[tile, plan]


@inlined
def near(steps: int) -> int:
    """From 2 down to -1, and each step of 48 shows."""
    return byte(2 - 3 * math.sqrt(min(steps, 48) / 48))


@inlined
def surrounding(state: State, tile: int, kind: int) -> float:
    amount = around(state, tile, kind) * _AROUND_SCALES[kind]
    return 4 * amount / (2 + amount)


@inlined
def trail(state: State, tile: int) -> float:
    """How lately we moved from the tile."""
    sources, strength = open_memory(part_used(state.memory, state.tiles)).head.source, 0.0
    for ago in range(min(RECENT // 2, state.turn), -1, -1):
        strength = 3 / (2 + ago) if sources[(state.turn - ago) % RECENT] == tile else strength
    return strength


@inlined
def enemy_beside(state: State, tile: int) -> float:
    """The most that an enemy could move onto the tile."""
    most = 0.0
    for direction in range(4):
        other = state.near[tile, direction]
        most = max(most, (state.force[other] - 1) * (state.side[other] == ENEMY))
    return most


@inlined
def on_route(state: State, tile: int) -> bool:
    """Of the worst attack."""
    threat, found = state.threat, False
    for step in range(threat.length * (threat.tile != NOWHERE)):
        found |= threat.route[step] == tile
    return found


@inlined
def soon(moves: int) -> int:
    """0 for what does not happen, or takes no moves."""
    return byte(6 / (6 + moves) * (0 < moves < FAR))


@kernel
def describe_game(state: State, out: Ints) -> None:
    ours, theirs, threat = state.stats[state.me], state.stats[state.rival], state.threat
    turn, moves, army = state.turn, state.plan_moves, state.plan_army
    left, producers, takers = CYCLE - turn % CYCLE, 1, 0
    for tile in range(state.tiles):
        if state.side[tile] == MINE:
            producers += state.ground[tile] == CITY
            takes = False
            for direction in range(4 * (state.gain[tile] > 0)):
                takes |= captures(state, tile, state.near[tile, direction])
            takers += takes
    at_home = state.force[state.home] + army[survey.TO_HOME]
    out[0], out[1], out[2] = byte(2 - 4 * left / CYCLE), 3 * soon(left), UNIT * (turn % 2)
    out[3], out[4] = UNIT * (turn < CYCLE), 2 * UNIT * (turn < CYCLE and not moves[survey.OPENING])
    out[5] = byte(math.log1p(turn / CYCLE) - 1.5)
    out[6], out[7] = byte(2 * lead(ours.land, theirs.land)), byte(2 * lead(ours.army, theirs.army))
    out[8], out[9] = byte(lead(producers, theirs.producers)), army_byte(ours.army / 20)
    out[10] = army_byte(4 * (ours.army - ours.land - state.gain[state.largest]) / max(1, ours.land))
    out[11], out[12] = army_byte(state.hidden_stack / 2), byte(4 * state.winning - 2)
    out[13], out[14] = army_byte(state.force[state.largest]), army_byte(state.force[state.home])
    out[15], out[16] = UNIT * (theirs.contact_turn != NEVER), UNIT * (theirs.general != NOWHERE)
    out[17], out[18] = UNIT * state.exposed[state.home], army_byte(math.ceil(threat.excess))
    out[19], out[20] = soon(threat.moves), army_byte(min(threat.slack, 100)) // 2
    out[21] = 0 if state.invader == NOWHERE else 3 * soon(state.home_steps[state.invader])
    out[22], out[23] = byte(lead(state.hidden_stack + 5, at_home + 5)), byte((left - takers) / 20)
    out[24], out[25] = army_byte(army[survey.TO_FRONT]), army_byte(army[survey.TO_STACK])
    out[26], out[27] = army_byte(army[survey.INTERCEPT]), army_byte(army[survey.TAKE_CITY])
    out[28], out[29] = 3 * soon(moves[survey.TAKE_CITY]), army_byte(army[survey.STRIKE])
    out[30] = 3 * soon(moves[survey.STRIKE])
