"""The few tiles round one general, and a half-turn of play on them, in the rules' exact order.

Tiles are numbered afresh, from the general outward. Whoever is attacked, the defender's tiles are
MINE and the attacker's are the ENEMY's, so that the kit's threats work on this record too.
"""

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.engine.combat import marching
from sparring.games.generals.engine.layout import COMPETITION, NOWHERE, SLIPPERY, Record
from sparring.games.generals.engine.turn import CYCLE
from sparring.games.generals.kit.belief.board import defenceless, hostile, produces
from sparring.games.generals.kit.state import (
    ENEMY,
    FREE,
    GATHER,
    MINE,
    ROOM,
    THREAT,
    WALL,
    State,
    planes,
    record,
    scalars,
    tree,
)

_ROOM = 200

MOVE = record(*scalars("i2", "source", "target", "half"))
"""A source of NOWHERE waits. A target of `tiles` leaves the siege."""

SIEGE = record(
    *scalars("i4", "tiles", "home", "rules", "turn"),
    *scalars("i4", "first_turn", "deadline"),  # An attack that ends later is not looked at.
    ("lower_seat", "i4"),  # Whether the defender has it, which breaks ties in the order of moves.
    ("near", "u2", (_ROOM, 4)),
    *planes("i2", "on_map", "home_steps", "queue", room=_ROOM),
    *planes("u1", "side", "first_side", "produces", room=_ROOM),
    *planes("f4", "force", "first_force", "gain", "scratch", room=_ROOM),
    *planes("i4", "tile_cost", room=_ROOM),
    ("tree", tree(_ROOM)),
    ("gather", GATHER),
    ("threat", THREAT),
    ("attack", THREAT, 2),
    ("number", "i2", ROOM),  # Of each tile of the map, or `tiles`.
)


@kernel
def lay_siege(siege: Record, state: State, general: int, attacker: int, moves: int) -> None:
    """Copy out the tiles within `moves` steps of a general."""
    defender, count = state.owner[general], 1
    for tile in range(state.tiles + 1):
        siege.number[tile] = NOWHERE
    siege.on_map[0], siege.number[general], siege.home_steps[0] = general, 0, 0
    for index in range(_ROOM - 1):
        for direction in range(4 if index < count and siege.home_steps[index] < moves else 0):
            near = state.near[siege.on_map[index], direction]
            if state.side[near] != WALL and siege.number[near] == NOWHERE and count < _ROOM - 1:
                siege.on_map[count], siege.number[near] = near, count
                siege.home_steps[count] = siege.home_steps[index] + 1
                count += 1
    for tile in range(state.tiles + 1):
        siege.number[tile] = count if siege.number[tile] == NOWHERE else siege.number[tile]
    for index in range(count):
        tile = siege.on_map[index]
        for direction in range(4):
            siege.near[index, direction] = siege.number[state.near[tile, direction]]
        siege.first_side[index] = _role(state, tile, defender)
        siege.first_force[index] = round(state.force[tile])
        siege.produces[index] = produces(state, tile)
    siege.first_side[count], siege.first_force[count], siege.produces[count] = WALL, 0, False
    siege.tiles, siege.home, siege.rules = count, 0, state.rules
    siege.first_turn, siege.deadline = state.turn, state.turn + moves
    siege.lower_seat = defender < attacker


@inlined
def _role(state: State, tile: int, defender: int) -> int:
    """As the attacker, we suppose that all we remember can defend. An attack must be known."""
    side = state.side[tile]
    if defender != state.me:
        return ENEMY if side == MINE else MINE if state.owner[tile] == defender else FREE
    living = hostile(state, state.owner[tile]) and state.stats[state.owner[tile]].alive
    known = (state.visible[tile] and living) or tile == state.fog_stack.closest
    return MINE if side == MINE else ENEMY if side == ENEMY and known else FREE


@kernel
def rewind(siege: Record) -> None:
    siege.turn = siege.first_turn
    for tile in range(siege.tiles + 1):
        siege.side[tile], siege.force[tile] = siege.first_side[tile], siege.first_force[tile]


@kernel
def play(siege: Record, defence: Record, attack: Record) -> bool:
    """One half-turn. Returns whether the general falls."""
    first = _defender_first(siege, defence, attack)
    if first:
        _move(siege, defence, MINE)
    if _move(siege, attack, ENEMY):
        return True
    if not first:
        _move(siege, defence, MINE)
    siege.turn += 1
    bonus = siege.turn % CYCLE == 0
    for tile in range(siege.tiles if siege.turn % 2 == 0 else 0):
        siege.force[tile] += (siege.produces[tile] + bonus) * (siege.side[tile] != FREE)
    return False


@inlined
def _defender_first(siege: Record, defence: Record, attack: Record) -> bool:
    if min(defence.source, attack.source) == NOWHERE:
        return True
    chases, chased = defence.target == attack.source, attack.target == defence.source
    if chases != chased:
        return bool(chases != (siege.rules & SLIPPERY != 0))
    ours = 2 * (siege.side[defence.target] != MINE)
    theirs = 2 * (siege.side[attack.target] != ENEMY)
    larger = siege.force[defence.source] - siege.force[attack.source]
    if siege.rules & COMPETITION:
        return bool(ours < theirs if ours != theirs else larger < 0 if larger else siege.lower_seat)
    ours, theirs = ours + (defence.target == siege.home), theirs + (attack.target == siege.home)
    if ours != theirs:
        return bool(ours < theirs)
    return bool(larger > 0 if larger else siege.lower_seat != siege.turn % 2)


@kernel
def _move(siege: Record, move: Record, side: int) -> bool:
    """Returns whether it takes the general."""
    source, target = move.source, move.target
    if source == NOWHERE or siege.side[source] != side or siege.force[source] < 2:
        return False
    sent = marching(int(siege.force[source]), move.half != 0)
    siege.force[source] -= sent
    if target == siege.tiles:
        return False
    if siege.side[target] == side:
        siege.force[target] += sent
        return False
    taken = sent > siege.force[target]
    siege.force[target] = abs(sent - siege.force[target])
    siege.side[target] = side if taken else siege.side[target]
    return bool(target == siege.home and (taken or defenceless(siege, 1)))
