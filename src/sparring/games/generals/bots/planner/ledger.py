"""Counting under the fog: what the scoreboard and the edge of our sight say of each enemy."""

from sparring.core.kernels import kernel
from sparring.games.generals.bots.planner.basics import clamp
from sparring.games.generals.bots.planner.memory import hostile, produces
from sparring.games.generals.bots.planner.mind import FOE, Mind
from sparring.games.generals.engine.layout import NEUTRAL, NOWHERE, Buffer, open_view

_STACK = 5
"""The smallest army worth following."""
_PURCHASE = 15
_GHOST_LIFE = 25


@kernel
def count(mind: Mind, buffer: Buffer) -> None:
    head = open_view(buffer).head
    land = army = producers = on_neutrals = 0
    for tile in range(mind.tiles):
        if mind.owner[tile] == mind.me:
            land += 1
            army += mind.army[tile]
            producers += produces(mind, tile)
        if mind.was_owner[tile] == NEUTRAL and mind.was_visible[tile] and mind.was_army[tile] > 0:
            if mind.owner[tile] == mind.me:
                on_neutrals += mind.was_army[tile]
            elif mind.owner[tile] == NEUTRAL:
                on_neutrals += mind.was_army[tile] - mind.army[tile]
    ours = mind.account[mind.me]
    grown = ours.army + mind.ticks * producers + mind.bonuses * land
    mind.casualties = max(0, grown - army - on_neutrals)
    ours.land, ours.army, ours.producers = land, army, producers
    for player in range(mind.players):
        if hostile(mind, player):
            silent = head.land[player] < 0  # With no scoreboard, suppose that they are like us.
            their_land = land if silent else head.land[player]
            _audit(mind, player, their_land, army if silent else head.army[player])
    _follow_stacks(mind)


@kernel
def _audit(mind: Mind, player: int, land: int, army: int) -> None:
    account = mind.account[player]
    hidden_land, hidden_army, shown_producers, stirred = land, army - land, 0, False
    for tile in range(mind.tiles):
        if mind.owner[tile] == player and mind.visible[tile]:
            hidden_land -= 1
            hidden_army -= mind.army[tile] - 1
            shown_producers += produces(mind, tile)
            if mind.was_visible[tile]:
                stirred |= mind.was_owner[tile] != player or mind.army[tile] > mind.was_army[tile]
    hidden_land, hidden_army = max(0, hidden_land), max(0, hidden_army)

    if account.land > 0:
        # Fights cost both sides alike, so what is left of the change is growth, less purchases.
        fought = mind.casualties if player == mind.rival else 0
        change = army - account.army - mind.bonuses * land + fought
        if mind.ticks == 1 and change >= 1:
            account.producers = max(min(change, account.producers + 1), account.last_reading)
            account.last_reading = min(change, account.producers)
        if change <= -_PURCHASE:
            account.bought_at = mind.turn
    account.producers = max(account.producers, shown_producers)

    growth = mind.ticks * (account.producers - shown_producers)
    surprise = hidden_army - account.hidden_army - growth - mind.bonuses * hidden_land
    loose = (hidden_army - account.pile) / max(1, hidden_land)
    account.pile += growth
    if abs(surprise) > 2 + loose:  # A stack has left the fog, entered it, or been spent in it.
        account.pile += surprise
        account.quiet *= surprise > -_STACK
    elif land > account.land:
        account.pile -= 0.6
    elif not stirred and mind.casualties == 0:
        account.pile += 1.3 * loose
        account.quiet += 1
    account.pile = clamp(account.pile, 0, hidden_army)
    account.land, account.army = land, army
    account.hidden_land, account.hidden_army = hidden_land, hidden_army


@kernel
def _follow_stacks(mind: Mind) -> None:
    """Note armies that come out of the fog, and keep track of the largest that has gone in."""
    ghost = mind.ghost
    if ghost.tile != NOWHERE:
        hidden = mind.account[mind.rival].hidden_army
        if mind.turn - ghost.turn > _GHOST_LIFE or hidden < 0.7 * ghost.army:
            ghost.tile = NOWHERE
    for tile in range(mind.tiles):
        if mind.side[tile] != FOE:
            continue
        if not mind.visible[tile]:
            if mind.was_visible[tile]:
                for direction in range(4):
                    near = mind.near[tile, direction]
                    if mind.visible[near] and mind.side[near] == FOE:
                        if 2 * _arrived(mind, near) >= mind.army[tile] - 1:
                            mind.army[tile] = 1
                if not produces(mind, tile):
                    _haunt(mind, tile, mind.army[tile])
            continue
        if not mind.was_visible[tile]:
            if ghost.tile != NOWHERE and mind.army[tile] >= 0.6 * ghost.army:
                ghost.tile = NOWHERE
            continue
        change = _arrived(mind, tile)
        if abs(change) < 2:
            continue
        balance, by_fog = change, False
        for direction in range(4):
            near = mind.near[tile, direction]
            if mind.visible[near] and mind.was_visible[near]:
                balance += _arrived(mind, near) if mind.side[near] == FOE else 0
            else:
                by_fog |= near < mind.tiles
        if by_fog and change > 0 and 2 * balance > change:
            mind.emerged[tile] += change
            if ghost.tile != NOWHERE and change >= 0.6 * ghost.army:
                ghost.tile = NOWHERE
        elif by_fog and change < 0 and 2 * (balance + mind.casualties) < change:
            _haunt(mind, tile, -change)


@kernel
def _arrived(mind: Mind, tile: int) -> int:
    """How many of its owner's men have come to a tile, or left it."""
    kept = mind.was_owner[tile] == mind.owner[tile]
    return int(mind.army[tile] + (-mind.was_army[tile] if kept else mind.was_army[tile]))


@kernel
def _haunt(mind: Mind, tile: int, army: int) -> None:
    ghost = mind.ghost
    if (
        army >= _STACK
        and mind.rival != NOWHERE
        and (ghost.tile == NOWHERE or 2 * army > ghost.army)
    ):
        ghost.tile, ghost.army, ghost.turn = tile, army, mind.turn
