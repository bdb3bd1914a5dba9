"""Remembering the board: what each tile last held, and what the enemy has seen of ours."""

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.bots.planner.mind import (
    ALLY,
    BARREN,
    BOG,
    FOE,
    FREE,
    MAYBE_ROCK,
    MINE,
    NEVER,
    PLAIN,
    ROCK,
    TOWN,
    WALL,
    Mind,
)
from sparring.games.generals.engine import layout
from sparring.games.generals.engine.layout import NEUTRAL, NOWHERE, Buffer, Record
from sparring.games.generals.engine.tiles import neighbour
from sparring.games.generals.engine.turn import CYCLE


@kernel
def remember(mind: Mind, buffer: Buffer) -> None:
    """Take in a view. Nothing here assumes that our last move was played."""
    view = layout.open_view(buffer)
    head = view.head
    if mind.tiles == 0:
        _begin(mind, head)
    mind.ticks = head.turn // 2 - mind.turn // 2
    mind.bonuses = head.turn // CYCLE - mind.turn // CYCLE
    mind.turn, mind.home = head.turn, head.general[head.player]
    _age(mind)
    for tile in range(mind.tiles):
        code = view.owner[tile]
        mind.visible[tile] = code != layout.FOG and code != layout.FOG_OBSTACLE
        if mind.visible[tile]:
            _see(mind, tile, code, view.army[tile], view.labels[tile])
    for tile in range(mind.tiles):
        if not mind.visible[tile]:
            _lose_sight(mind, head, tile, view.owner[tile], view.labels[tile])
    _note_generals(mind, head)
    for tile in range(mind.tiles):
        mind.side[tile] = _side(mind, tile)
        if mind.side[tile] == FOE and mind.visible[tile]:
            _note_foe(mind, head, tile)


@inlined
def hostile(mind: Mind, owner: int) -> bool:
    return bool(owner >= 0 and mind.account[owner].team != mind.account[mind.me].team)


@inlined
def produces(mind: Mind, tile: int) -> bool:
    owner = mind.owner[tile]
    return bool(owner >= 0 and (mind.ground[tile] == TOWN or mind.account[owner].general == tile))


@kernel
def _begin(mind: Mind, head: Record) -> None:
    mind.width, mind.height, mind.tiles = head.width, head.height, head.width * head.height
    mind.players, mind.me, mind.turn = head.players, head.player, head.turn
    mind.rules, mind.version = head.rules, head.version
    mind.rival = mind.aim = mind.ghost.tile = mind.chosen.source = mind.chosen.target = NOWHERE
    for tile in range(mind.tiles + 1):
        mind.owner[tile] = mind.was_owner[tile] = NEUTRAL
        mind.seen_at[tile] = mind.claimed_at[tile] = NEVER
        for direction in range(4):
            near = neighbour(head, tile, direction) if tile < mind.tiles else NOWHERE
            mind.near[tile, direction] = mind.tiles if near in (NOWHERE, tile) else near
    mind.ground[mind.tiles], mind.side[mind.tiles], mind.seen_at[mind.tiles] = ROCK, WALL, 0
    for player in range(head.players):
        account = mind.account[player]
        account.team, account.producers = head.team[player], 1
        account.general = account.contact_tile = NOWHERE
        account.contact_turn = account.bought_at = NEVER


@kernel
def _age(mind: Mind) -> None:
    """Grow what we remember, and keep it as what this view would show had nobody moved."""
    for tile in range(mind.tiles):
        if mind.owner[tile] >= 0:
            mind.army[tile] += mind.bonuses + mind.ticks * produces(mind, tile)
        mind.was_owner[tile], mind.was_army[tile] = mind.owner[tile], mind.army[tile]
        mind.was_visible[tile] = mind.visible[tile]


@inlined
def _terrain(labels: int) -> int:
    if labels & layout.CITY:
        return TOWN
    return BOG if labels & layout.SWAMP else BARREN if labels & layout.DESERT else PLAIN


@inlined
def _see(mind: Mind, tile: int, owner: int, army: int, labels: int) -> None:
    mind.ground[tile] = ROCK if owner < NEUTRAL else _terrain(labels)
    mind.owner[tile], mind.army[tile], mind.seen_at[tile] = max(owner, NEUTRAL), army, mind.turn


@inlined
def _lose_sight(mind: Mind, head: Record, tile: int, code: int, labels: int) -> None:
    if mind.seen_at[tile] == NEVER:
        mind.ground[tile] = MAYBE_ROCK if code == layout.FOG_OBSTACLE else _terrain(labels)
    elif code == layout.FOG_OBSTACLE and mind.ground[tile] != ROCK:
        mind.ground[tile] = TOWN
    owner = mind.owner[tile]
    if owner < 0:
        return
    if head.land[owner] == 0 or mind.ground[tile] == BOG:
        mind.owner[tile] = NEUTRAL
        mind.army[tile] *= mind.ground[tile] == TOWN
    elif not hostile(mind, owner):
        _overrun(mind, tile)


@kernel
def _overrun(mind: Mind, tile: int) -> None:
    """A tile of ours has vanished into the fog: the largest stack beside it has taken it."""
    owner, army, source = mind.rival, 0, NOWHERE
    for direction in range(4):
        near = mind.near[tile, direction]
        stayed = mind.visible[near] and mind.army[near] >= mind.was_army[near]
        if hostile(mind, mind.was_owner[near]) and mind.was_army[near] > army and not stayed:
            owner, army, source = mind.was_owner[near], mind.was_army[near], near
    mind.owner[tile], mind.army[tile] = owner, max(1, army - 1 - mind.army[tile])
    mind.seen_at[tile] = mind.turn
    if source != NOWHERE and not mind.visible[source]:
        mind.army[source] = 1


@kernel
def _note_generals(mind: Mind, head: Record) -> None:
    for player in range(mind.players):
        account = mind.account[player]
        account.alive = head.alive[player]
        if head.general[player] != NOWHERE:
            account.general = head.general[player]
        elif head.land[player] == 0 or mind.visible[max(0, account.general)]:
            account.general = NOWHERE


@inlined
def _side(mind: Mind, tile: int) -> int:
    owner = mind.owner[tile]
    if owner < 0:
        return WALL if mind.ground[tile] >= ROCK else FREE
    if owner == mind.me:
        return MINE
    if hostile(mind, owner):
        return FOE
    return WALL if mind.account[owner].general == tile else ALLY  # It would keep what we sent.


@kernel
def _note_foe(mind: Mind, head: Record, tile: int) -> None:
    owner = mind.owner[tile]
    account = mind.account[owner]
    if account.contact_turn == NEVER:
        account.contact_tile, account.contact_turn = tile, mind.turn
        account.contact_land = head.land[owner]
    if mind.claimed_at[tile] == NEVER:
        mind.claimed_at[tile] = mind.turn
        row, column = divmod(tile, mind.width)
        for seen_row in range(max(0, row - 1), min(mind.height, row + 2)):
            for seen_column in range(max(0, column - 1), min(mind.width, column + 2)):
                mind.exposed[seen_row * mind.width + seen_column] = True
