"""Remembering the board: what each tile last held, and what the enemy has seen of ours."""

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.bots.planner.state import (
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
from sparring.games.generals.engine import layout
from sparring.games.generals.engine.layout import NEUTRAL, NOWHERE, Buffer, Record
from sparring.games.generals.engine.turn import CYCLE
from sparring.games.generals.kit.distances import list_neighbours


@kernel
def remember(state: State, buffer: Buffer) -> None:
    """Take in a view. Nothing here assumes that our last move was played."""
    view = layout.open_view(buffer)
    head = view.head
    if state.tiles == 0:
        _begin(state, head)
    state.ticks = head.turn // 2 - state.turn // 2
    state.bonuses = head.turn // CYCLE - state.turn // CYCLE
    state.turn, state.home = head.turn, head.general[head.player]
    _age(state)
    for tile in range(state.tiles):
        code = view.owner[tile]
        state.visible[tile] = code != layout.FOG and code != layout.FOG_OBSTACLE
        if state.visible[tile]:
            _see(state, tile, code, view.army[tile], view.labels[tile])
    for tile in range(state.tiles):
        if not state.visible[tile]:
            _lose_sight(state, head, tile, view.owner[tile], view.labels[tile])
    _note_generals(state, head)
    for tile in range(state.tiles):
        state.side[tile] = _side(state, tile)
        if state.side[tile] == ENEMY and state.visible[tile]:
            _note_enemy(state, head, tile)


@inlined
def hostile(state: State, owner: int) -> bool:
    return bool(owner >= 0 and state.stats[owner].team != state.stats[state.me].team)


@inlined
def produces(state: State, tile: int) -> bool:
    owner = state.owner[tile]
    return bool(owner >= 0 and (state.ground[tile] == CITY or state.stats[owner].general == tile))


@kernel
def _begin(state: State, head: Record) -> None:
    state.width, state.height, state.tiles = head.width, head.height, head.width * head.height
    state.players, state.me, state.turn = head.players, head.player, head.turn
    state.rules = head.rules
    state.rival = state.aim = state.fog_stack.tile = NOWHERE
    state.chosen.source = state.chosen.target = NOWHERE
    for tile in range(state.tiles + 1):
        state.owner[tile] = state.was_owner[tile] = NEUTRAL
        state.seen_at[tile] = state.claimed_at[tile] = NEVER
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
            state.army[tile] += state.bonuses + state.ticks * produces(state, tile)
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
def _lose_sight(state: State, head: Record, tile: int, code: int, labels: int) -> None:
    if state.seen_at[tile] == NEVER:
        state.ground[tile] = OBSTACLE if code == layout.FOG_OBSTACLE else _terrain(labels)
    elif code == layout.FOG_OBSTACLE and state.ground[tile] != MOUNTAIN:
        state.ground[tile] = CITY
    owner = state.owner[tile]
    if owner < 0:
        return
    if head.land[owner] == 0 or state.ground[tile] == SWAMP:
        state.owner[tile] = NEUTRAL
        state.army[tile] *= state.ground[tile] == CITY
    elif not hostile(state, owner):
        _overrun(state, tile)


@kernel
def _overrun(state: State, tile: int) -> None:
    """A tile of ours has vanished into the fog: the largest stack beside it has taken it."""
    owner, army, source = state.rival, 0, NOWHERE
    for direction in range(4):
        near = state.near[tile, direction]
        stayed = state.visible[near] and state.army[near] >= state.was_army[near]
        if hostile(state, state.was_owner[near]) and state.was_army[near] > army and not stayed:
            owner, army, source = state.was_owner[near], state.was_army[near], near
    state.owner[tile], state.army[tile] = owner, max(1, army - 1 - state.army[tile])
    state.seen_at[tile] = state.turn
    if source != NOWHERE and not state.visible[source]:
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
        row, column = divmod(tile, state.width)
        for seen_row in range(max(0, row - 1), min(state.height, row + 2)):
            for seen_column in range(max(0, column - 1), min(state.width, column + 2)):
                state.exposed[seen_row * state.width + seen_column] = True
