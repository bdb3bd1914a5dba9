"""Turning views into memory: the terrain, the balance of forces, and where their general may be."""

from sparring.core.kernels import kernel
from sparring.games.generals.bots.partners.mind import (
    ALLY,
    FAR,
    FOE,
    FREE,
    MINE,
    WALL,
    apart,
    price,
    roll,
    spare,
)
from sparring.games.generals.bots.partners.paths import flood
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
from sparring.games.generals.engine.tiles import neighbour
from sparring.games.generals.engine.turn import CYCLE

_DUEL_GAP, _CROWD_GAP = 15, 10  # The map generator keeps generals at least this far apart.
_TRUSTED_CLUES = 30
_LOYALTY = 1.5  # How much likelier a new guess must be to replace the present one.
_IMPATIENCE = 0.15  # How fast a guess loses appeal with each step from the spear.
_FAINTEST = 1e-12


@kernel
def observe(mind: Record, buffer: Buffer) -> bool:
    """Take in a view, leaving `order` as a flood from home. Returns whether we are alive."""
    view = open_view(buffer)
    head = view.head
    if not head.alive[head.player] or head.general[head.player] == NOWHERE:
        return False
    if mind.tiles == 0:
        mind.tiles, mind.width = len(view.owner), head.width
        for tile in range(mind.tiles):
            mind.seen[tile] = NOWHERE
            for way in range(4):
                near = neighbour(head, tile, way)
                mind.near[tile, way] = mind.tiles if near == NOWHERE else near
    elapsed = head.turn // 2 - mind.turn // 2
    mind.turn, mind.home = head.turn, head.general[head.player]
    _choose_rival(mind, view)
    _read_tiles(mind, view, elapsed)
    flood(mind, mind.home)
    for tile in range(mind.tiles + 1):
        mind.depth[tile] = mind.steps[tile]
    _guess(mind)
    return True


@kernel
def appraise(mind: Record, reserve: int) -> None:
    """Set the general's reserve, and what each tile gives or costs a passing stack."""
    mind.reserve = reserve
    for tile in range(mind.tiles):
        side = mind.side[tile]
        if side == MINE:
            mind.gain[tile] = mind.army[tile] - 1
        else:
            mind.gain[tile] = 0 if side == ALLY else -price(mind, tile)
    mind.gain[mind.home] = spare(mind, mind.home)


@kernel
def _choose_rival(mind: Record, view: Record) -> None:
    """Prefer an enemy whose general we know, then the one whom we have met."""
    head = view.head
    met = 0
    for tile in range(mind.tiles if mind.clues == 0 else 0):
        met |= 1 << view.owner[tile] if view.owner[tile] >= 0 else 0
    rival, best = mind.rival, -1
    for player in range(head.players):
        lair = mind.lair[player]
        if head.general[player] != NOWHERE or (lair != NOWHERE and view.owner[lair] >= NEUTRAL):
            mind.lair[player] = head.general[player]
        if head.alive[player] and head.team[player] != head.team[head.player]:
            claim = 4 * (mind.lair[player] != NOWHERE) + 2 * (met >> player & 1)
            claim += player == mind.rival
            if claim > best:
                rival, best = player, claim
    if rival != mind.rival:
        mind.rival, mind.clues, mind.goal = rival, 0, NOWHERE
        gap = _DUEL_GAP if head.players == 2 else _CROWD_GAP
        for tile in range(mind.tiles):
            beyond = apart(mind, tile, mind.home) - gap
            mind.hunch[tile] = (1e-5 if beyond < 0 else 0.95**beyond) * (0.9 + 0.1 * roll(mind))


@kernel
def _read_tiles(mind: Record, view: Record, elapsed: int) -> None:
    head = view.head
    mind.land = mind.cities = mind.force = shown = shown_land = 0
    for tile in range(mind.tiles):
        owner, army = view.owner[tile], view.army[tile]
        mind.visible[tile] = owner != FOG and owner != FOG_OBSTACLE
        if not mind.visible[tile]:
            if mind.seen[tile] == NOWHERE:
                mind.side[tile] = FREE if owner == FOG else WALL
                mind.labels[tile] = view.labels[tile]
            continue
        side = FREE if owner == NEUTRAL else WALL
        if owner == head.player:
            side = MINE
            mind.land += 1
            mind.force += max(army - 1, 0)
            mind.cities += view.labels[tile] & CITY != 0
        elif owner >= 0 and head.team[owner] == head.team[head.player]:
            side = WALL if view.labels[tile] & GENERAL else ALLY
        elif owner >= 0:
            side = FOE
            if mind.side[tile] != FOE or army > mind.army[tile] + 2:
                mind.stirred[tile] = mind.turn
            if owner == mind.rival:
                shown, shown_land = shown + max(army - 1, 0), shown_land + 1
        if side == FOE and owner == mind.rival and (mind.seen[tile] == NOWHERE or not mind.clues):
            _follow_clue(mind, tile)
        elif side == FREE and mind.seen[tile] == NOWHERE and not view.labels[tile] & CITY:
            _rule_down(mind, tile)
        mind.side[tile], mind.army[tile], mind.labels[tile] = side, army, view.labels[tile]
        mind.seen[tile] = mind.turn
    for way in range(4):
        near = mind.near[mind.home, way]
        for turning in range(4 if near < mind.tiles else 0):
            corner = mind.near[near, turning] if turning // 2 != way // 2 else near
            mind.exposed |= mind.side[corner] == FOE

    former = mind.rival_land
    mind.rival_land, mind.rival_force = mind.land, mind.force  # All we can assume in a silent war.
    if mind.rival != NOWHERE and head.land[mind.rival] >= 0:
        mind.rival_land = head.land[mind.rival]
        mind.rival_force = max(0, head.army[mind.rival] - mind.rival_land)
    mind.quiet += 0.1 * ((mind.rival_land <= former) - mind.quiet)
    mind.hidden = max(0, mind.rival_force - shown)
    _imagine_fog(mind, elapsed, max(1, mind.rival_land - shown_land))


@kernel
def _imagine_fog(mind: Record, elapsed: int, hidden_land: int) -> None:
    """Age what we remember, and fill in the rival's land around where we place their general."""
    usual = 1 + min(mind.hidden // (2 * hidden_land), 4)
    radius = int(0.9 * mind.rival_land**0.5) if mind.clues and mind.goal != NOWHERE else -1
    for tile in range(mind.tiles):
        if mind.visible[tile] or mind.side[tile] == WALL:
            continue
        if mind.labels[tile] & (CITY | GENERAL):
            if mind.side[tile] == MINE:
                mind.side[tile] = FOE
            if mind.side[tile] == FOE:
                mind.army[tile] = min(mind.army[tile] + elapsed, mind.hidden + 1)
        elif mind.side[tile] in (MINE, FOE) and mind.seen[tile] != NOWHERE:
            mind.side[tile], mind.army[tile] = FOE, usual
        elif mind.seen[tile] == NOWHERE:
            theirs = radius > 0 and apart(mind, tile, mind.goal) <= radius
            mind.side[tile], mind.army[tile] = (FOE, usual) if theirs else (FREE, 0)


@kernel
def _follow_clue(mind: Record, clue: int) -> None:
    """Their general is seldom much further from one of their tiles than their realm is wide."""
    mind.clues += 1
    if mind.clues > _TRUSTED_CLUES:
        return
    flood(mind, clue)
    width = 1.3 * mind.rival_land**0.5
    doubt = 0.7 if mind.clues == 1 else 0.93
    for tile in range(mind.tiles):
        mind.hunch[tile] *= doubt ** min(max(0.0, mind.steps[tile] - width), 20.0)


@kernel
def _rule_down(mind: Record, empty: int) -> None:
    """Players take the land around their general, so empty land speaks against its neighbours."""
    for way in range(4 if mind.turn >= CYCLE else 0):
        near = mind.near[empty, way]
        mind.hunch[near] *= 0.52
        for onward in range(4 if mind.side[near] != WALL else 0):
            mind.hunch[mind.near[near, onward]] *= 0.76


@kernel
def _guess(mind: Record) -> None:
    """Aim at the unseen tile that, with its neighbours, is likeliest."""
    mind.found = mind.rival != NOWHERE and mind.lair[mind.rival] != NOWHERE
    if mind.found:
        mind.goal = mind.lair[mind.rival]
        return
    top = 0.0
    for tile in range(mind.tiles):
        possible = mind.seen[tile] == NOWHERE and mind.side[tile] != WALL
        mind.hunch[tile] = max(mind.hunch[tile], _FAINTEST) if possible else 0.0
        top = max(top, mind.hunch[tile])
    goal, best, scout = NOWHERE, 0.0, mind.spear
    for tile in range(mind.tiles):
        if mind.hunch[tile] > 0:
            mind.hunch[tile] /= top
    for tile in range(mind.tiles):
        if mind.hunch[tile] > 0:
            appeal = float(mind.hunch[tile])
            for way in range(4):
                appeal += mind.hunch[mind.near[tile, way]]
            appeal *= (_LOYALTY if tile == mind.goal else 1.0) * (
                1e-3 if mind.depth[tile] == FAR else 1
            )
            if scout != NOWHERE:
                appeal /= 1 + _IMPATIENCE * apart(mind, scout, tile)
            if appeal > best:
                goal, best = tile, appeal
    if goal == NOWHERE:  # We have seen all that we can: look again where we looked longest ago.
        goal = mind.home
        for tile in range(mind.tiles):
            if mind.depth[tile] != FAR and mind.seen[tile] < mind.seen[goal]:
                goal = tile
    mind.goal = goal
