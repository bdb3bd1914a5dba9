"""What each team sees, and writing it out as a view."""

import numpy as np

from sparring.core.kernels import array, called_with, inlined, kernel
from sparring.games.generals.engine.layout import (
    CITY,
    CRYSTAL_CLEAR,
    DESERT,
    FADING_SMOG,
    FOG,
    FOG_OBSTACLE,
    GENERAL,
    HAS_BEACONS,
    LANDMARK,
    LIGHT,
    LOOKOUT,
    MISTY_VEIL,
    NOWHERE,
    OBSERVATORY,
    OBSTACLE,
    PUBLIC_RULES,
    SILENT_WAR,
    SWAMP,
    WATCHTOWER,
    Buffer,
    Ints,
    Planes,
    Record,
    open_board,
    open_view,
    smog_parts,
)
from sparring.games.generals.engine.tiles import (
    COLUMN_STEP,
    ROW_STEP,
    neighbour,
    team_sight,
    tile_at,
)

_ALWAYS_KNOWN = SWAMP | DESERT | LIGHT
_KNOWN_IN_SIGHT = _ALWAYS_KNOWN | CITY | GENERAL
_OBSERVATORY_RANGE = 7
_WATCHTOWER_RANGE = 4


@called_with(array(np.uint8), int, array(np.uint8))
@kernel
def look(buffer: Buffer, player: int, out: Buffer) -> None:
    """Write `player`'s view of the board in `buffer` to `out`."""
    board = open_board(buffer)
    view = open_view(out)
    head, public = board.head, view.head
    team = head.team[player]
    seen = team_sight(board, _sight_plane(board, team))

    # Two branch-free loops, which compile to vector instructions.
    for tile in range(len(seen)):
        army = board.army[tile]
        view.army[tile] = army if seen[tile] else np.int32(0)
    for tile in range(len(seen)):
        owner, labels, visible = board.owner[tile], board.labels[tile], seen[tile] != 0
        fog = np.int8(FOG_OBSTACLE) if labels & (OBSTACLE | CITY) else np.int8(FOG)
        view.owner[tile] = owner if visible else fog
        view.labels[tile] = labels & (_KNOWN_IN_SIGHT if visible else _ALWAYS_KNOWN)

    public.width, public.height, public.players = head.width, head.height, head.players
    public.version, public.rules = head.version, head.rules & PUBLIC_RULES
    public.turn, public.player = head.turn, player
    silent = head.rules & SILENT_WAR
    for other in range(head.players):
        general = head.general[other]
        public.general[other] = general if general != NOWHERE and seen[general] else NOWHERE
        public.land[other] = -1 if silent else head.land[other]
        public.army[other] = -1 if silent else head.army[other]
        public.team[other], public.alive[other] = head.team[other], head.alive[other]
        if head.disguised[other] >> team & 1 and not seen[head.start[other]]:
            view.owner[head.start[other]] = FOG


@kernel
def reveal_fallen_generals(board: Planes) -> None:
    """A fallen general's first tile looks like plain fog to a team until that team has seen it."""
    head, waiting = board.head, 0
    for player in range(head.players):
        waiting |= head.disguised[player]
    for team in range(head.teams):
        if waiting >> team & 1:
            seen = team_sight(board, _sight_plane(board, team))
            for player in range(head.players):
                if head.disguised[player] and seen[head.start[player]]:
                    head.disguised[player] &= ~(1 << team)


@inlined
def _sight_plane(board: Planes, team: int) -> int:
    """Which plane of `sight` is non-zero where the team sees: its own, or the spare, filled in."""
    if board.head.rules & (HAS_BEACONS | CRYSTAL_CLEAR | WATCHTOWER | FADING_SMOG):
        _fill_spare_plane(board, team)
        return int(board.head.teams)
    return team


@inlined
def plain_sight(board: Planes, team: int) -> int:
    """As `_sight_plane`, but without what lights, Crystal Clear and Fading Smog show."""
    if board.head.rules & (HAS_BEACONS | WATCHTOWER):
        _add_remote_sight(board, team)
        return int(board.head.teams)
    return team


@kernel
def _fill_spare_plane(board: Planes, team: int) -> None:
    head, seen = board.head, team_sight(board, board.head.teams)
    _add_remote_sight(board, team)
    has_general = False
    for player in range(head.players):
        has_general |= head.team[player] == team and head.general[player] != NOWHERE
    for tile in range(len(seen) if has_general else 0):
        seen[tile] |= (head.rules & CRYSTAL_CLEAR | board.labels[tile] & LIGHT) != 0
    if head.rules & FADING_SMOG:
        cleared = smog_parts(board, team)[0]
        for tile in range(len(seen)):
            seen[tile] |= cleared[tile]


@kernel
def _add_remote_sight(board: Planes, team: int) -> None:
    head = board.head
    near, seen = team_sight(board, team), team_sight(board, head.teams)
    for tile in range(len(seen)):
        seen[tile] = near[tile] != 0
    for tile in range(len(seen)):
        if board.owner[tile] == OBSERVATORY:
            _look_through_observatory(board, team, tile, seen)
        elif board.owner[tile] == LOOKOUT:
            _look_from_lookout(board, team, tile, seen)
        elif head.rules & WATCHTOWER:
            labels = board.labels[tile]
            if labels & LANDMARK and _held(board, team, tile):
                _reveal(head, seen, tile, _WATCHTOWER_RANGE, _WATCHTOWER_RANGE)
            if head.rules & MISTY_VEIL and labels & (CITY | GENERAL):
                seen[tile] |= _adjacent_army(board, team, tile) >= 0


@kernel
def _look_through_observatory(board: Planes, team: int, tile: int, seen: Ints) -> None:
    row, column = divmod(tile, board.head.width)
    for direction in range(4):
        if _held(board, team, neighbour(board.head, tile, direction)):
            down, right = -ROW_STEP[direction], -COLUMN_STEP[direction]
            for steps in range(_OBSERVATORY_RANGE + 1):
                far = tile_at(board.head, row + steps * down, column + steps * right)
                if far != NOWHERE:
                    seen[far] = 1


@kernel
def _look_from_lookout(board: Planes, team: int, tile: int, seen: Ints) -> None:
    ours, rival = _adjacent_army(board, team, tile), -1
    if ours < 0:
        return
    for other in range(board.head.teams):
        if other != team:
            rival = max(rival, _adjacent_army(board, other, tile))
    if rival < 0 or rival < int(0.66 * ours) - 1:
        _reveal(board.head, seen, tile, 2, 4)
    else:
        _reveal(board.head, seen, tile, 1, 1)


@kernel
def _adjacent_army(board: Planes, team: int, tile: int) -> int:
    """The team's army on the four neighbours of `tile`; -1 if it holds none of them."""
    army = -1
    for direction in range(4):
        near = neighbour(board.head, tile, direction)
        if _held(board, team, near):
            army = max(army, 0) + board.army[near]
    return army


@inlined
def _held(board: Planes, team: int, tile: int) -> bool:
    return tile != NOWHERE and board.owner[tile] >= 0 and board.head.team[board.owner[tile]] == team


@kernel
def _reveal(head: Record, seen: Ints, tile: int, reach: int, steps: int) -> None:
    """Show the tiles within `reach` rows and columns of `tile` that are also within `steps`."""
    row, column = divmod(tile, head.width)
    for down in range(-reach, reach + 1):
        for right in range(-reach, reach + 1):
            far = tile_at(head, row + down, column + right)
            if far != NOWHERE and abs(down) + abs(right) <= steps:
                seen[far] = 1
