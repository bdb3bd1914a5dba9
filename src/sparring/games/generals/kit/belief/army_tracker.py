"""Counting under the fog: what the scoreboard and the edge of our sight say of each enemy.

A fight costs both sides alike, so in a duel the sums are exact: the change in their army,
less our casualties, is their growth less what they spent on neutral cities. With more players,
fights between others look like spending.
"""

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.engine.layout import COMPETITION, NEUTRAL, NOWHERE, Buffer, open_view
from sparring.games.generals.kit.belief.board import bonus, hostile, produces
from sparring.games.generals.kit.maths import clamp
from sparring.games.generals.kit.state import CITY, DESERT, SWAMP, State

UNSEEN, EXPANDED, FOUGHT, MOVED = range(4)
"""A player's `action`: nothing that shows, neutral land taken, an attack, a move in our sight."""
STACK = 5
"""The smallest army worth following."""

_PURCHASE = 15
_FOG_TURNS = 25
_SHORTFALLS = 3


@kernel
def track_armies(state: State, buffer: Buffer) -> None:
    """Bring each player's stats up to date, after `remember`."""
    head, ours = open_view(buffer).head, state.stats[state.me]
    attacker = _count_ours(state)
    for player in range(state.players):
        if hostile(state, player):
            fought = state.casualties if player == attacker else 0
            stats = state.stats[player]
            if head.land[player] >= 0:
                _track_enemy(state, player, head.land[player], head.army[player], fought)
            else:  # With no scoreboard, suppose that they are like us.
                _track_enemy(state, player, ours.land, ours.army, fought)
                stats.producers, stats.bought_at = ours.producers, ours.bought_at
            if stats.contact_tile != NOWHERE:
                _follow_move(state, player, fought)
    _follow_fog_stack(state)


@kernel
def _count_ours(state: State) -> int:
    """Work out our casualties, and return whom we have been fighting."""
    land = army = producers = swamps = bonuses = on_neutrals = 0
    attacker: int = state.rival
    for tile in range(state.tiles):
        owner, before = state.owner[tile], state.was_owner[tile]
        if owner == state.me:
            land += 1
            army += state.army[tile]
            producers += produces(state, tile)
            swamps += state.ground[tile] == SWAMP
            bonuses += bonus(state, tile)
        if before == NEUTRAL:
            if state.was_army[tile] > 0 and state.was_visible[tile]:
                on_neutrals += _spent_on(state, tile)
        elif owner != before and owner >= 0 and state.me in (owner, before):
            attacker = owner + before - state.me
    ours = state.stats[state.me]
    grown = ours.army + state.ticks * (producers - swamps) + bonuses
    state.casualties = max(0, grown - army - on_neutrals)
    ours.land, ours.army, ours.producers = land, army, producers
    return attacker


@inlined
def _spent_on(state: State, tile: int) -> int:
    """What a neutral garrison has cost us. It was our doing if a tile of ours lost as much."""
    if state.owner[tile] == state.me:
        return int(state.was_army[tile])
    loss = state.was_army[tile] - state.army[tile] if state.owner[tile] == NEUTRAL else 0
    for direction in range(4 * (loss > 0)):
        near = state.near[tile, direction]
        if state.was_owner[near] == state.me and state.was_army[near] - state.army[near] >= loss:
            return int(loss)
    return 0


@kernel
def _track_enemy(state: State, player: int, land: int, army: int, fought: int) -> None:
    stats = state.stats[player]
    hidden_land, hidden_army, shown_producers = land, army - land, 0
    won = cities_won = moved = 0
    bonuses = hidden_bonuses = state.bonuses * land  # Less those of the tiles that say otherwise.
    for tile in range(state.tiles):
        theirs, were = state.owner[tile] == player, state.was_owner[tile] == player
        if theirs:
            bonuses -= state.bonuses - bonus(state, tile)
            hidden_bonuses -= state.bonuses - bonus(state, tile) * (not state.visible[tile])
        if theirs and state.visible[tile]:
            hidden_land -= 1
            hidden_army -= state.army[tile] - 1
            shown_producers += produces(state, tile)
            moved |= state.was_visible[tile] and state.army[tile] != state.was_army[tile]
        if theirs != were and state.me in (state.owner[tile], state.was_owner[tile]):
            won += theirs - were
            cities_won += (theirs - were) * (state.ground[tile] == CITY)
    hidden_land, hidden_army = max(0, hidden_land), max(0, hidden_army)

    expanded = land - stats.land - won > 0
    if stats.land > 0:
        stats.producers += cities_won
        _read_growth(state, player, army - stats.army - bonuses + fought, expanded)
    stats.producers = max(stats.producers, shown_producers, 1)
    stats.action = EXPANDED if expanded else MOVED if moved else UNSEEN
    if won > 0 or (fought > 0 and won == 0 and moved and not expanded):
        stats.action = FOUGHT

    growth = state.ticks * (stats.producers - shown_producers)
    surprise = hidden_army - stats.hidden_army - growth - max(0, hidden_bonuses)
    loose = (hidden_army - stats.gathered) / max(1, hidden_land)
    stats.gathered += growth
    if stats.land == 0:  # Our first view, which may be of a game under way.
        stats.gathered = 0.4 * hidden_army
    elif abs(surprise) > 2 + loose:  # A stack has left the fog, entered it, or been spent in it.
        stats.gathered += surprise
        stats.quiet *= surprise > -STACK
    elif expanded:
        stats.gathered -= 0.6
    elif stats.action == UNSEEN:
        stats.gathered += 1.3 * loose
        stats.quiet += 1
    stats.gathered = clamp(stats.gathered, 0, hidden_army)
    stats.land, stats.army = land, army
    stats.hidden_land, stats.hidden_army = hidden_land, hidden_army


@kernel
def _read_growth(state: State, player: int, growth: int, expanded: bool) -> None:
    """Spending can hide growth but never adds to it, so a count is quick to rise, slow to fall."""
    stats = state.stats[player]
    spent = state.ticks * stats.producers - growth
    if spent > 0 and expanded and state.players == 2 and state.ticks <= 1 and _no_wasteland(state):
        stats.producers += 1
        stats.bought_at = state.turn
    elif spent >= _PURCHASE:
        stats.producers += state.rules & COMPETITION != 0  # There, only a castle costs so much.
        stats.bought_at = state.turn
    elif state.ticks == 1 and spent <= 0:
        stats.producers += spent < 0
        stats.shortfalls = 0
    elif state.ticks == 1 and growth > 0:
        stats.shortfalls += 1
        if stats.shortfalls == _SHORTFALLS:
            stats.producers, stats.shortfalls = stats.producers - 1, 0


@kernel
def _no_wasteland(state: State) -> bool:
    """Whether the map has no swamp or desert, on which taking land costs army too."""
    wasteland = 0
    for tile in range(state.tiles):
        wasteland += state.ground[tile] in (SWAMP, DESERT)
    return wasteland == 0


@kernel
def _follow_move(state: State, player: int, fought: int) -> None:
    """Army that appears or goes missing on the tiles that we watch has crossed the fog's edge."""
    stats, balance, arrival = state.stats[player], fought, NOWHERE
    stats.outflow = 0
    for tile in range(state.tiles):
        change = _change(state, player, tile)
        balance += change
        if change > 0 and (arrival == NOWHERE or change > _change(state, player, arrival)):
            arrival = tile
    if balance >= 2 and arrival != NOWHERE:
        _arrive(state, player, arrival, balance)
    elif balance <= -STACK:
        for tile in range(state.tiles):
            emptied = 4 * _change(state, player, tile) <= 3 * balance
            if emptied and _went_into_fog(state, tile, -balance):
                _note_fog_stack(state, player, tile, -balance)


@inlined
def _change(state: State, player: int, tile: int) -> int:
    """In the player's army, on a tile that is in this view and was in the last."""
    now = state.army[tile] * (state.owner[tile] == player)
    before = state.was_army[tile] * (state.was_owner[tile] == player)
    return int((now - before) * (state.visible[tile] & state.was_visible[tile]))


@kernel
def _arrive(state: State, player: int, tile: int, army: int) -> None:
    stats, by_fog = state.stats[player], False
    for direction in range(4):
        near = state.near[tile, direction]
        if not state.was_visible[near]:
            by_fog |= near < state.tiles
        elif not state.visible[near] and state.owner[near] == player and state.army[near] >= army:
            state.army[near] = max(1, state.army[near] - army)  # It took the tile that we saw from.
            return
    if by_fog:
        stats.outflow, stats.entry = army, tile
        state.emerged[tile] += army
        _clear_fog_stack(state, player, army)


@inlined
def _went_into_fog(state: State, tile: int, army: int) -> bool:
    """Whether a stack that left `tile` is out of sight now."""
    by_fog = False
    for direction in range(4):
        near = state.near[tile, direction]
        if not state.visible[near]:
            by_fog |= near < state.tiles
        elif (
            not state.was_visible[near] and state.owner[near] >= 0 and state.army[near] >= army - 1
        ):
            return False
    return by_fog


@kernel
def _follow_fog_stack(state: State) -> None:
    """Keep track of the largest stack that has gone into the fog, or that the fog has covered."""
    fog_stack = state.fog_stack
    if fog_stack.tile != NOWHERE:
        stats = state.stats[fog_stack.owner]
        stale = state.turn - fog_stack.turn > _FOG_TURNS or not stats.alive
        if stale or stats.hidden_army < 0.7 * fog_stack.army:
            fog_stack.tile = NOWHERE
    for tile in range(state.tiles):
        owner = state.owner[tile]
        if state.visible[tile] != state.was_visible[tile] and hostile(state, owner):
            if state.visible[tile]:
                _clear_fog_stack(state, owner, state.army[tile] * (fog_stack.turn < state.turn))
            elif not produces(state, tile):
                _note_fog_stack(state, owner, tile, state.army[tile])


@kernel
def _note_fog_stack(state: State, player: int, tile: int, army: int) -> None:
    fog_stack = state.fog_stack
    if army >= STACK and (fog_stack.tile == NOWHERE or 2 * army > fog_stack.army):
        fog_stack.tile, fog_stack.owner = tile, player
        fog_stack.army, fog_stack.turn = army, state.turn


@inlined
def _clear_fog_stack(state: State, player: int, army: int) -> None:
    """An army has come into sight: if it is large enough, take it for the stack in the fog."""
    fog_stack = state.fog_stack
    if player == fog_stack.owner and army >= 0.6 * fog_stack.army:
        fog_stack.tile = NOWHERE
