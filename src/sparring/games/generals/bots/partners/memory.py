"""Turning views into memory: the terrain, the balance of forces, and where their general may be."""

from sparring.core.kernels import kernel
from sparring.games.generals.bots.partners.paths import flood
from sparring.games.generals.bots.partners.state import (
    ALLY,
    ENEMY,
    FAR,
    FREE,
    MINE,
    WALL,
    price,
    spare,
    uniform,
)
from sparring.games.generals.engine.layout import (
    CITY,
    FOG,
    FOG_OBSTACLE,
    GENERAL,
    NEUTRAL,
    NOWHERE,
    Buffer,
    Record,
    open_view,
)
from sparring.games.generals.engine.turn import CYCLE
from sparring.games.generals.kit.distances import list_neighbours, manhattan

_DUEL_GAP, _CROWD_GAP = 15, 10  # The map generator keeps generals at least this far apart.
_TRUSTED_CLUES = 30
_SWITCH_MARGIN = 1.5  # How much likelier a new guess must be to replace the present one.
_DISTANCE_DISCOUNT = 0.15  # How fast a guess loses appeal with each step to it.
_LEAST_LIKELIHOOD = 1e-12


@kernel
def observe(state: Record, buffer: Buffer) -> bool:
    """Take in a view, leaving `order` as a flood from home. Returns whether we are alive."""
    view = open_view(buffer)
    head = view.head
    if not head.alive[head.player] or head.general[head.player] == NOWHERE:
        return False
    if state.tiles == 0:
        state.tiles, state.width = len(view.owner), head.width
        for tile in range(state.tiles):
            state.seen[tile] = NOWHERE
        list_neighbours(head, state.near, state.tiles)
    elapsed = head.turn // 2 - state.turn // 2
    state.turn, state.home = head.turn, head.general[head.player]
    _choose_rival(state, view)
    _read_tiles(state, view, elapsed)
    flood(state, state.home)
    for tile in range(state.tiles + 1):
        state.depth[tile] = state.steps[tile]
    _guess(state)
    return True


@kernel
def set_gains(state: Record, reserve: int) -> None:
    """Set the general's reserve, and what each tile gives or costs a passing stack."""
    state.reserve = reserve
    for tile in range(state.tiles):
        side = state.side[tile]
        if side == MINE:
            state.gain[tile] = state.army[tile] - 1
        else:
            state.gain[tile] = 0 if side == ALLY else -price(state, tile)
    state.gain[state.home] = spare(state, state.home)


@kernel
def _choose_rival(state: Record, view: Record) -> None:
    """Prefer an enemy whose general we know, then the one whom we have met."""
    head = view.head
    met = 0
    for tile in range(state.tiles if state.clues == 0 else 0):
        met |= 1 << view.owner[tile] if view.owner[tile] >= 0 else 0
    rival, best = state.rival, -1
    for player in range(head.players):
        general = state.general[player]
        in_sight = general != NOWHERE and view.owner[general] >= NEUTRAL
        if head.general[player] != NOWHERE or in_sight:
            state.general[player] = head.general[player]
        if head.alive[player] and head.team[player] != head.team[head.player]:
            claim = 4 * (state.general[player] != NOWHERE) + 2 * (met >> player & 1)
            claim += player == state.rival
            if claim > best:
                rival, best = player, claim
    if rival != state.rival:
        state.rival, state.clues, state.goal = rival, 0, NOWHERE
        gap = _DUEL_GAP if head.players == 2 else _CROWD_GAP
        for tile in range(state.tiles):
            beyond = manhattan(state.width, tile, state.home) - gap
            prior = 1e-5 if beyond < 0 else 0.95**beyond
            state.likelihood[tile] = prior * (0.9 + 0.1 * uniform(state))


@kernel
def _read_tiles(state: Record, view: Record, elapsed: int) -> None:
    head = view.head
    state.land = state.cities = state.force = shown = shown_land = 0
    for tile in range(state.tiles):
        owner, army = view.owner[tile], view.army[tile]
        state.visible[tile] = owner != FOG and owner != FOG_OBSTACLE
        if not state.visible[tile]:
            if state.seen[tile] == NOWHERE:
                state.side[tile] = FREE if owner == FOG else WALL
                state.labels[tile] = view.labels[tile]
            continue
        side = FREE if owner == NEUTRAL else WALL
        if owner == head.player:
            side = MINE
            state.land += 1
            state.force += max(army - 1, 0)
            state.cities += view.labels[tile] & CITY != 0
        elif owner >= 0 and head.team[owner] == head.team[head.player]:
            side = WALL if view.labels[tile] & GENERAL else ALLY
        elif owner >= 0:
            side = ENEMY
            if state.side[tile] != ENEMY or army > state.army[tile] + 2:
                state.moved_at[tile] = state.turn
            if owner == state.rival:
                shown, shown_land = shown + max(army - 1, 0), shown_land + 1
        new = state.seen[tile] == NOWHERE
        if side == ENEMY and owner == state.rival and (new or not state.clues):
            _follow_clue(state, tile)
        elif side == FREE and new and not view.labels[tile] & CITY:
            _discount_neighbours(state, tile)
        state.side[tile], state.army[tile], state.labels[tile] = side, army, view.labels[tile]
        state.seen[tile] = state.turn
    for direction in range(4):
        near = state.near[state.home, direction]
        for turning in range(4 if near < state.tiles else 0):
            corner = state.near[near, turning] if turning // 2 != direction // 2 else near
            state.exposed |= state.side[corner] == ENEMY

    former = state.rival_land
    state.rival_land, state.rival_force = state.land, state.force  # Assumed in a silent war.
    if state.rival != NOWHERE and head.land[state.rival] >= 0:
        state.rival_land = head.land[state.rival]
        state.rival_force = max(0, head.army[state.rival] - state.rival_land)
    state.quiet += 0.1 * ((state.rival_land <= former) - state.quiet)
    state.hidden = max(0, state.rival_force - shown)
    _fill_fog(state, elapsed, max(1, state.rival_land - shown_land))


@kernel
def _fill_fog(state: Record, elapsed: int, hidden_land: int) -> None:
    """Age what we remember, and fill in the rival's land around where we place their general."""
    usual = 1 + min(state.hidden // (2 * hidden_land), 4)
    radius = int(0.9 * state.rival_land**0.5) if state.clues and state.goal != NOWHERE else -1
    for tile in range(state.tiles):
        if state.visible[tile] or state.side[tile] == WALL:
            continue
        if state.labels[tile] & (CITY | GENERAL):
            if state.side[tile] == MINE:
                state.side[tile] = ENEMY
            if state.side[tile] == ENEMY:
                state.army[tile] = min(state.army[tile] + elapsed, state.hidden + 1)
        elif state.side[tile] in (MINE, ENEMY) and state.seen[tile] != NOWHERE:
            state.side[tile], state.army[tile] = ENEMY, usual
        elif state.seen[tile] == NOWHERE:
            theirs = radius > 0 and manhattan(state.width, tile, state.goal) <= radius
            state.side[tile], state.army[tile] = (ENEMY, usual) if theirs else (FREE, 0)


@kernel
def _follow_clue(state: Record, clue: int) -> None:
    """Their general is seldom much further from one of their tiles than their land is wide."""
    state.clues += 1
    if state.clues > _TRUSTED_CLUES:
        return
    flood(state, clue)
    width = 1.3 * state.rival_land**0.5
    doubt = 0.7 if state.clues == 1 else 0.93
    for tile in range(state.tiles):
        state.likelihood[tile] *= doubt ** min(max(0.0, state.steps[tile] - width), 20.0)


@kernel
def _discount_neighbours(state: Record, empty: int) -> None:
    """Players take the land around their general, so empty land speaks against its neighbours."""
    for direction in range(4 if state.turn >= CYCLE else 0):
        near = state.near[empty, direction]
        state.likelihood[near] *= 0.52
        for onward in range(4 if state.side[near] != WALL else 0):
            state.likelihood[state.near[near, onward]] *= 0.76


@kernel
def _guess(state: Record) -> None:
    """Aim at the unseen tile that, with its neighbours, is likeliest."""
    state.found = state.rival != NOWHERE and state.general[state.rival] != NOWHERE
    if state.found:
        state.goal = state.general[state.rival]
        return
    top = 0.0
    for tile in range(state.tiles):
        possible = state.seen[tile] == NOWHERE and state.side[tile] != WALL
        state.likelihood[tile] = max(state.likelihood[tile], _LEAST_LIKELIHOOD) if possible else 0.0
        top = max(top, state.likelihood[tile])
    goal, best, scout = NOWHERE, 0.0, state.main_stack
    for tile in range(state.tiles):
        if state.likelihood[tile] > 0:
            state.likelihood[tile] /= top
    for tile in range(state.tiles):
        if state.likelihood[tile] > 0:
            appeal = float(state.likelihood[tile])
            for direction in range(4):
                appeal += state.likelihood[state.near[tile, direction]]
            margin = _SWITCH_MARGIN if tile == state.goal else 1.0
            appeal *= margin * (1e-3 if state.depth[tile] == FAR else 1)
            if scout != NOWHERE:
                appeal /= 1 + _DISTANCE_DISCOUNT * manhattan(state.width, scout, tile)
            if appeal > best:
                goal, best = tile, appeal
    if goal == NOWHERE:  # We have seen all that we can: look again where we looked longest ago.
        goal = state.home
        for tile in range(state.tiles):
            if state.depth[tile] != FAR and state.seen[tile] < state.seen[goal]:
                goal = tile
    state.goal = goal
