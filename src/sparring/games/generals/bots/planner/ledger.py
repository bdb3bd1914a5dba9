"""Counting under the fog: what the scoreboard and the edge of our sight say of each enemy.

A fight costs both sides alike, so in a duel the books balance exactly: the change in their army,
less our casualties, is their growth less what they spent on neutral cities. With more players,
fights between others look like spending.
"""

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.bots.planner.basics import clamp
from sparring.games.generals.bots.planner.memory import hostile, produces
from sparring.games.generals.bots.planner.mind import BARREN, BOG, TOWN, Mind
from sparring.games.generals.engine.layout import NEUTRAL, NOWHERE, Buffer, open_view

UNSEEN, EXPANDED, FOUGHT, STIRRED = range(4)
"""An account's `deed`: nothing that shows, neutral land taken, an attack, a move in our sight."""
STACK = 5
"""The smallest army worth following."""

_PURCHASE = 15
_GHOST_LIFE = 25
_SHORTFALLS = 3


@kernel
def count(mind: Mind, buffer: Buffer) -> None:
    """Bring each account up to date, after `remember`."""
    head, ours = open_view(buffer).head, mind.account[mind.me]
    assailant = _count_ours(mind)
    for player in range(mind.players):
        if hostile(mind, player):
            fought = mind.casualties if player == assailant else 0
            account = mind.account[player]
            if head.land[player] >= 0:
                _audit(mind, player, head.land[player], head.army[player], fought)
            else:  # With no scoreboard, suppose that they are like us.
                _audit(mind, player, ours.land, ours.army, fought)
                account.producers, account.bought_at = ours.producers, ours.bought_at
            if account.contact_tile != NOWHERE:
                _follow_move(mind, player, fought)
    _follow_ghost(mind)


@kernel
def _count_ours(mind: Mind) -> int:
    """Work out our casualties, and return whom we have been fighting."""
    land = army = producers = swamps = on_neutrals = 0
    assailant: int = mind.rival
    for tile in range(mind.tiles):
        owner, before = mind.owner[tile], mind.was_owner[tile]
        if owner == mind.me:
            land += 1
            army += mind.army[tile]
            producers += produces(mind, tile)
            swamps += mind.ground[tile] == BOG
        if before == NEUTRAL:
            if mind.was_army[tile] > 0 and mind.was_visible[tile]:
                on_neutrals += _spent_on(mind, tile)
        elif owner != before and owner >= 0 and mind.me in (owner, before):
            assailant = owner + before - mind.me
    ours = mind.account[mind.me]
    grown = ours.army + mind.ticks * (producers - swamps) + mind.bonuses * land
    mind.casualties = max(0, grown - army - on_neutrals)
    ours.land, ours.army, ours.producers = land, army, producers
    return assailant


@inlined
def _spent_on(mind: Mind, tile: int) -> int:
    """What a neutral garrison has cost us. It was our doing if a tile of ours lost as much."""
    if mind.owner[tile] == mind.me:
        return int(mind.was_army[tile])
    loss = mind.was_army[tile] - mind.army[tile] if mind.owner[tile] == NEUTRAL else 0
    for direction in range(4 * (loss > 0)):
        near = mind.near[tile, direction]
        if mind.was_owner[near] == mind.me and mind.was_army[near] - mind.army[near] >= loss:
            return int(loss)
    return 0


@kernel
def _audit(mind: Mind, player: int, land: int, army: int, fought: int) -> None:
    account = mind.account[player]
    hidden_land, hidden_army, shown_producers = land, army - land, 0
    won = towns_won = stirred = 0
    for tile in range(mind.tiles):
        theirs, were = mind.owner[tile] == player, mind.was_owner[tile] == player
        if theirs and mind.visible[tile]:
            hidden_land -= 1
            hidden_army -= mind.army[tile] - 1
            shown_producers += produces(mind, tile)
            stirred |= mind.was_visible[tile] and mind.army[tile] != mind.was_army[tile]
        if theirs != were and mind.me in (mind.owner[tile], mind.was_owner[tile]):
            won += theirs - were
            towns_won += (theirs - were) * (mind.ground[tile] == TOWN)
    hidden_land, hidden_army = max(0, hidden_land), max(0, hidden_army)

    expanded = land - account.land - won > 0
    if account.land > 0:
        account.producers += towns_won
        _read_growth(mind, player, army - account.army - mind.bonuses * land + fought, expanded)
    account.producers = max(account.producers, shown_producers, 1)
    account.deed = EXPANDED if expanded else STIRRED if stirred else UNSEEN
    if won > 0 or (fought > 0 and won == 0 and stirred and not expanded):
        account.deed = FOUGHT

    growth = mind.ticks * (account.producers - shown_producers)
    surprise = hidden_army - account.hidden_army - growth - mind.bonuses * hidden_land
    loose = (hidden_army - account.pile) / max(1, hidden_land)
    account.pile += growth
    if account.land == 0:  # Our first view, which may be of a game under way.
        account.pile = 0.4 * hidden_army
    elif abs(surprise) > 2 + loose:  # A stack has left the fog, entered it, or been spent in it.
        account.pile += surprise
        account.quiet *= surprise > -STACK
    elif expanded:
        account.pile -= 0.6
    elif account.deed == UNSEEN:
        account.pile += 1.3 * loose
        account.quiet += 1
    account.pile = clamp(account.pile, 0, hidden_army)
    account.land, account.army = land, army
    account.hidden_land, account.hidden_army = hidden_land, hidden_army


@kernel
def _read_growth(mind: Mind, player: int, growth: int, expanded: bool) -> None:
    """Spending can hide growth but never adds to it, so a count is quick to rise, slow to fall."""
    account = mind.account[player]
    spent = mind.ticks * account.producers - growth
    if spent > 0 and expanded and mind.players == 2 and mind.ticks <= 1 and _dry(mind):
        account.producers += 1
        account.bought_at = mind.turn
    elif spent >= _PURCHASE:
        account.bought_at = mind.turn
    elif mind.ticks == 1 and spent <= 0:
        account.producers += spent < 0
        account.shortfalls = 0
    elif mind.ticks == 1 and growth > 0:
        account.shortfalls += 1
        if account.shortfalls == _SHORTFALLS:
            account.producers, account.shortfalls = account.producers - 1, 0


@kernel
def _dry(mind: Mind) -> bool:
    """Whether the map has no swamp or desert, on which taking land costs army too."""
    wasteland = 0
    for tile in range(mind.tiles):
        wasteland += mind.ground[tile] in (BOG, BARREN)
    return wasteland == 0


@kernel
def _follow_move(mind: Mind, player: int, fought: int) -> None:
    """Army that appears or goes missing on the tiles that we watch has crossed the fog's edge."""
    account, balance, arrival = mind.account[player], fought, NOWHERE
    account.outflow = 0
    for tile in range(mind.tiles):
        change = _change(mind, player, tile)
        balance += change
        if change > 0 and (arrival == NOWHERE or change > _change(mind, player, arrival)):
            arrival = tile
    if balance >= 2 and arrival != NOWHERE:
        _arrive(mind, player, arrival, balance)
    elif balance <= -STACK:
        for tile in range(mind.tiles):
            if 4 * _change(mind, player, tile) <= 3 * balance and _swallowed(mind, tile, -balance):
                _haunt(mind, player, tile, -balance)


@inlined
def _change(mind: Mind, player: int, tile: int) -> int:
    """In the player's army, on a tile that is in this view and was in the last."""
    now = mind.army[tile] * (mind.owner[tile] == player)
    before = mind.was_army[tile] * (mind.was_owner[tile] == player)
    return int((now - before) * (mind.visible[tile] & mind.was_visible[tile]))


@kernel
def _arrive(mind: Mind, player: int, tile: int, army: int) -> None:
    account, by_fog = mind.account[player], False
    for direction in range(4):
        near = mind.near[tile, direction]
        if not mind.was_visible[near]:
            by_fog |= near < mind.tiles
        elif not mind.visible[near] and mind.owner[near] == player and mind.army[near] >= army:
            mind.army[near] = max(1, mind.army[near] - army)  # It took the tile that we saw from.
            return
    if by_fog:
        account.outflow, account.gate = army, tile
        mind.emerged[tile] += army
        _lay_ghost(mind, player, army)


@inlined
def _swallowed(mind: Mind, tile: int, army: int) -> bool:
    """Whether a stack that left `tile` is out of sight now."""
    by_fog = False
    for direction in range(4):
        near = mind.near[tile, direction]
        if not mind.visible[near]:
            by_fog |= near < mind.tiles
        elif not mind.was_visible[near] and mind.owner[near] >= 0 and mind.army[near] >= army - 1:
            return False
    return by_fog


@kernel
def _follow_ghost(mind: Mind) -> None:
    """Keep track of the largest stack that has gone into the fog, or that the fog has covered."""
    ghost = mind.ghost
    if ghost.tile != NOWHERE:
        account = mind.account[ghost.owner]
        stale = mind.turn - ghost.turn > _GHOST_LIFE or not account.alive
        if stale or account.hidden_army < 0.7 * ghost.army:
            ghost.tile = NOWHERE
    for tile in range(mind.tiles):
        owner = mind.owner[tile]
        if mind.visible[tile] != mind.was_visible[tile] and hostile(mind, owner):
            if mind.visible[tile]:
                _lay_ghost(mind, owner, mind.army[tile] * (ghost.turn < mind.turn))
            elif not produces(mind, tile):
                _haunt(mind, owner, tile, mind.army[tile])


@kernel
def _haunt(mind: Mind, player: int, tile: int, army: int) -> None:
    ghost = mind.ghost
    if army >= STACK and (ghost.tile == NOWHERE or 2 * army > ghost.army):
        ghost.tile, ghost.owner, ghost.army, ghost.turn = tile, player, army, mind.turn


@inlined
def _lay_ghost(mind: Mind, player: int, army: int) -> None:
    """An army has come into sight: if it is large enough, take it for the ghost."""
    ghost = mind.ghost
    if player == ghost.owner and army >= 0.6 * ghost.army:
        ghost.tile = NOWHERE
