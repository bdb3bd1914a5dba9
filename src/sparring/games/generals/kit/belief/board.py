"""The board as it probably is now: what `memory` has seen, grown by the time that has passed."""

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.engine import layout
from sparring.games.generals.engine.layout import NEUTRAL, NOWHERE, Buffer, Record
from sparring.games.generals.engine.turn import CYCLE
from sparring.games.generals.kit.distances import list_neighbours
from sparring.games.generals.kit.memory import (
    EVER_SEEN,
    OPPONENT_SEEN,
    RECENT,
    Memory,
    in_sight,
    observe,
    open_memory,
    part_used,
)
from sparring.games.generals.kit.state import (
    ALLY,
    CITY,
    DESERT,
    ENEMY,
    FREE,
    MINE,
    MOUNTAIN,
    NEVER,
    OBSTACLE,
    PLAIN,
    SWAMP,
    WALL,
    State,
)
from sparring.games.generals.scenario import DEATHTOUCH_TURN


@kernel
def remember(state: State, buffer: Buffer) -> None:
    """Take in a view. Nothing here assumes that our last move was played."""
    view = layout.open_view(buffer)
    head, first = view.head, state.tiles == 0
    if first:
        _begin(state, head)
    observe(part_used(state.memory, state.tiles), buffer)
    memory = open_memory(part_used(state.memory, state.tiles))
    state.ticks = head.turn // 2 - state.turn // 2
    state.bonuses = head.turn // CYCLE - state.turn // CYCLE
    state.turn, state.home = head.turn, head.general[head.player]
    state.last_target = memory.head.target[memory.head.moved_at % RECENT]
    _age(state)
    for tile in range(state.tiles):
        state.visible[tile] = in_sight(view.owner[tile])
        state.exposed[tile] = memory.flags[tile] & OPPONENT_SEEN != 0
        if state.visible[tile]:
            _see(state, tile, view.owner[tile], view.army[tile], view.labels[tile])
    for tile in range(state.tiles):
        if not state.visible[tile]:
            _recall_ground(state, memory, tile, view.owner[tile], view.labels[tile], first)
            if state.owner[tile] >= 0:
                _recall_army(state, memory, head, tile)
    _note_generals(state, head)
    for tile in range(state.tiles):
        state.side[tile] = _side(state, tile)
        if state.side[tile] == ENEMY and state.visible[tile]:
            _note_enemy(state, head, tile)


@inlined
def playing(state: State) -> bool:
    return bool(state.stats[state.me].alive and state.home != NOWHERE)


@inlined
def hostile(state: State, owner: int) -> bool:
    return bool(owner >= 0 and state.stats[owner].team != state.stats[state.me].team)


@inlined
def produces(state: State, tile: int) -> bool:
    owner = state.owner[tile]
    return bool(owner >= 0 and (state.ground[tile] == CITY or state.stats[owner].general == tile))


@inlined
def bonus(state: State, tile: int) -> int:
    """What the land bonus has added to an owned tile since the view before."""
    return int(state.bonuses * (state.ground[tile] != DESERT))


@kernel
def count_players(state: State) -> tuple[int, int]:
    """Our living enemies and allies."""
    enemies = allies = 0
    for player in range(state.players):
        if state.stats[player].alive and player != state.me:
            enemies += hostile(state, player)
            allies += not hostile(state, player)
    return enemies, allies


@inlined
def defenceless(state: State, moves: int) -> bool:
    """Whether a general falls to any army that arrives with the last of so many moves."""
    deathtouch = state.rules & layout.COMPETITION and state.turn + moves > DEATHTOUCH_TURN
    return bool(deathtouch or state.rules & layout.DEFENSELESS)


@inlined
def garrison(state: State, general: int, moves: int) -> float:
    """What the last of so many moves must beat on a general that only grows."""
    return 0.0 if defenceless(state, moves) else float(state.force[general] + growth(state, moves))


@inlined
def growth(state: State, moves: int) -> int:
    """What a general or a city makes before the last of so many moves."""
    return int((state.turn + moves - 1) // 2 - state.turn // 2)


@kernel
def _begin(state: State, head: Record) -> None:
    state.width, state.height, state.tiles = head.width, head.height, head.width * head.height
    state.players, state.me, state.turn = head.players, head.player, head.turn
    state.rules = head.rules
    state.rival = state.aim = state.fog_stack.tile = NOWHERE
    for tile in range(state.tiles + 1):
        state.owner[tile] = state.was_owner[tile] = NEUTRAL
        state.seen_at[tile] = state.claimed_at[tile] = state.moved_at[tile] = NEVER
    list_neighbours(head, state.near, state.tiles)
    for direction in range(4):
        state.near[state.tiles, direction] = state.tiles
    state.ground[state.tiles], state.side[state.tiles] = MOUNTAIN, WALL
    state.seen_at[state.tiles] = 0
    for player in range(head.players):
        stats = state.stats[player]
        stats.team, stats.producers = head.team[player], 1
        stats.general = stats.contact_tile = NOWHERE
        stats.contact_turn = stats.bought_at = NEVER


@kernel
def _age(state: State) -> None:
    """Grow what we remember, and keep it as what this view would show had nobody moved."""
    for tile in range(state.tiles):
        if state.owner[tile] >= 0:
            state.army[tile] += bonus(state, tile) + state.ticks * produces(state, tile)
        state.was_owner[tile], state.was_army[tile] = state.owner[tile], state.army[tile]
        state.was_visible[tile] = state.visible[tile]


@inlined
def _terrain(labels: int) -> int:
    if labels & layout.CITY:
        return CITY
    return SWAMP if labels & layout.SWAMP else DESERT if labels & layout.DESERT else PLAIN


@inlined
def _see(state: State, tile: int, owner: int, army: int, labels: int) -> None:
    state.ground[tile] = MOUNTAIN if owner < NEUTRAL else _terrain(labels)
    state.owner[tile], state.army[tile], state.seen_at[tile] = max(owner, NEUTRAL), army, state.turn


@inlined
def _recall_ground(
    state: State, memory: Memory, tile: int, code: int, labels: int, first: bool
) -> None:
    """An obstacle where there was none is a fallen general, or a castle."""
    obstacle, castles = code == layout.FOG_OBSTACLE, state.rules & layout.COMPETITION
    if first:
        unknown = MOUNTAIN if castles and state.turn == 0 else OBSTACLE
        state.ground[tile] = unknown if obstacle else _terrain(labels)
    elif obstacle and state.ground[tile] < MOUNTAIN and state.ground[tile] != CITY:
        state.ground[tile] = CITY if castles or memory.flags[tile] & EVER_SEEN else OBSTACLE
        if castles:
            state.owner[tile], state.army[tile] = 1 - state.me, 1


@inlined
def _recall_army(state: State, memory: Memory, head: Record, tile: int) -> None:
    owner = state.owner[tile]
    if head.land[owner] == 0 or state.ground[tile] == SWAMP:
        state.owner[tile] = NEUTRAL
        state.army[tile] *= state.ground[tile] == CITY
    elif not hostile(state, owner):
        _overrun(state, memory, tile)


@kernel
def _overrun(state: State, memory: Memory, tile: int) -> None:
    """A tile of our team's has vanished into the fog. The stack that took it has left its own."""
    owner = memory.owner[tile] if hostile(state, memory.owner[tile]) else state.rival
    state.owner[tile], state.army[tile] = owner, max(1, memory.army[tile])
    state.seen_at[tile] = state.moved_at[tile] = state.turn
    source = state.tiles
    for direction in range(4):
        near = state.near[tile, direction]
        if state.was_owner[near] == owner and state.was_army[near] > state.was_army[source]:
            source = near
    if source != state.tiles and not state.visible[source]:
        state.army[source] = 1


@kernel
def _note_generals(state: State, head: Record) -> None:
    for player in range(state.players):
        stats = state.stats[player]
        stats.alive = head.alive[player]
        if head.general[player] != NOWHERE:
            stats.general = head.general[player]
        elif head.land[player] == 0 or state.visible[max(0, stats.general)]:
            stats.general = NOWHERE


@inlined
def _side(state: State, tile: int) -> int:
    owner = state.owner[tile]
    if owner < 0:
        return WALL if state.ground[tile] >= MOUNTAIN else FREE
    if owner == state.me:
        return MINE
    if hostile(state, owner):
        return ENEMY
    return WALL if state.stats[owner].general == tile else ALLY  # It would keep what we sent.


@kernel
def _note_enemy(state: State, head: Record, tile: int) -> None:
    owner = state.owner[tile]
    stats = state.stats[owner]
    if stats.contact_turn == NEVER:
        stats.contact_tile, stats.contact_turn = tile, state.turn
        stats.contact_land = head.land[owner]
    if state.claimed_at[tile] == NEVER:
        state.claimed_at[tile] = state.turn
    if owner != state.was_owner[tile] or state.army[tile] > state.was_army[tile] + 1:
        state.moved_at[tile] = state.turn
