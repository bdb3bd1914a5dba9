"""Geometry, and the two ways to change a tile, which keep the scores and each team's sight true."""

from sparring.core.kernels import inlined, kernel, macro
from sparring.games.generals.engine.layout import MISTY_VEIL, NOWHERE, TORUS, Planes, Record

# Up, down, left, right.
ROW_STEP = (-1, 1, 0, 0)
COLUMN_STEP = (0, 0, -1, 1)


@inlined
def tile_at(head: Record, row: int, column: int) -> int:
    """NOWHERE if that is off the board. `head` is a board's or a view's."""
    height: int = head.height
    width: int = head.width
    if 0 <= row < height and 0 <= column < width:
        return row * width + column
    return row % height * width + column % width if head.rules & TORUS else NOWHERE


@inlined
def neighbour(head: Record, tile: int, direction: int) -> int:
    row, column = divmod(tile, head.width)
    return tile_at(head, row + ROW_STEP[direction], column + COLUMN_STEP[direction])


@inlined
def adjacent(head: Record, source: int, target: int) -> bool:
    """Both tiles must be on the board."""
    if head.rules & TORUS:
        return _adjacent_on_torus(head, source, target)
    gap = abs(source - target)
    return bool(gap == head.width or (gap == 1 and max(source, target) % head.width != 0))


@kernel
def _adjacent_on_torus(head: Record, source: int, target: int) -> bool:
    found = False
    for direction in range(4):
        found |= neighbour(head, source, direction) == target
    return found and source != target


@inlined
def friendly(head: Record, player: int, owner: int) -> bool:
    return bool(owner >= 0 and head.team[owner] == head.team[player])


@macro
def team_sight(board: Planes, team: int) -> Record:
    tiles = len(board.owner)
    return board.sight[team * tiles : (team + 1) * tiles]


@inlined
def reinforce(board: Planes, tile: int, amount: int) -> None:
    """Add to a tile's army, or take from it."""
    board.army[tile] += amount
    if board.owner[tile] >= 0:
        board.head.army[board.owner[tile]] += amount


@inlined
def occupy(board: Planes, tile: int, owner: int, army: int) -> None:
    """Give a tile a new owner and army."""
    head, former = board.head, board.owner[tile]
    if former >= 0:
        head.land[former] -= 1
        head.army[former] -= board.army[tile]
        add_sight(head, team_sight(board, head.team[former]), tile, -1)
    if owner >= 0:
        head.land[owner] += 1
        head.army[owner] += army
        add_sight(head, team_sight(board, head.team[owner]), tile, 1)
    board.owner[tile] = owner
    board.army[tile] = army


@kernel
def add_sight(head: Record, sight: Record, tile: int, change: int) -> None:
    """Count `tile` as a watcher of the tiles around it, or stop counting it."""
    if head.rules & MISTY_VEIL:
        sight[tile] += change
        return
    row, column = divmod(tile, head.width)
    for down in range(-1, 2):
        for right in range(-1, 2):
            near = tile_at(head, row + down, column + right)
            if near != NOWHERE:
                sight[near] += change
