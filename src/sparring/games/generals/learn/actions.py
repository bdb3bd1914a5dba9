"""Moves as numbers: `8 * tile + 4 * half + direction`, and one more, the last, to wait.

Directions are up, down, left and right. A map of 32×32 tiles has 8,192 moves, and a smaller one
only as many as it needs. With `builds`, for the competition's rules, one action a tile to build a
castle there comes between the moves and waiting.
"""

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.engine.castles import BASE_PRICE, can_build
from sparring.games.generals.engine.layout import Buffer, Ints, open_view
from sparring.games.generals.engine.order import acceptable
from sparring.games.generals.engine.tiles import COLUMN_STEP, ROW_STEP, neighbour
from sparring.games.generals.kit.memory import open_memory
from sparring.games.generals.moves import Move

PER_TILE = 8
HALF = 4
WAIT = -1
"""As an index it is the last action, whatever the size of the map."""

FLIP_ROWS, FLIP_COLUMNS, TRANSPOSE = 1, 2, 4
"""The bits of a symmetry. Flips come first."""


def count(height: int, width: int, builds: bool = False) -> int:
    """The number of actions, waiting included."""
    return (PER_TILE + builds) * height * width + 1


def to_move(action: int, width: int, height: int, builds: bool = False) -> Move | None:
    """Return the move that an action stands for, or None for waiting.

    A step off the edge comes back on the other side, as it does on a torus.
    """
    if builds and 0 <= (site := int(action) - PER_TILE * width * height) < width * height:
        return Move.build(site)
    tile, kind = divmod(int(action), PER_TILE)
    if not 0 <= tile < width * height:
        return None
    row, column = divmod(tile, width)
    row, column = (
        (row + ROW_STEP[kind % HALF]) % height,
        (column + COLUMN_STEP[kind % HALF]) % width,
    )
    return Move(tile, row * width + column, kind >= HALF)


def from_move(move: Move | None, width: int, height: int, builds: bool = False) -> int:
    """Anything else than a step to a neighbouring tile, or with `builds` a build, is waiting."""
    if move is not None:
        if builds and move.builds and 0 <= move.source < width * height:
            return PER_TILE * width * height + move.source
        first = PER_TILE * move.source + HALF * move.half
        rows, columns = (b - a for a, b in zip(*(divmod(t, width) for t in move[:2]), strict=True))
        for wrapped in (False, True):
            for direction, (down, right) in enumerate(zip(ROW_STEP, COLUMN_STEP, strict=True)):
                off = (rows - down, columns - right)
                if off == (0, 0) or (wrapped and (off[0] % height, off[1] % width) == (0, 0)):
                    return first + direction
    return count(height, width, builds) - 1


@inlined
def place(row: int, column: int, height: int, width: int, symmetry: int) -> tuple[int, int]:
    """Where a symmetry takes a tile."""
    row = height - 1 - row if symmetry & FLIP_ROWS else row
    column = width - 1 - column if symmetry & FLIP_COLUMNS else column
    return (column, row) if symmetry & TRANSPOSE else (row, column)


@inlined
def turned(action: int, height: int, width: int, symmetry: int, stride: int) -> int:
    """A move under a symmetry, on a grid `stride` tiles wide."""
    row, column = divmod(action // PER_TILE, width)
    row, column = place(row, column, height, width, symmetry)
    direction = action % HALF
    if symmetry & (FLIP_ROWS if direction < 2 else FLIP_COLUMNS):
        direction ^= 1
    if symmetry & TRANSPOSE:
        direction ^= 2
    return PER_TILE * (row * stride + column) + (action & HALF) + direction


@kernel
def mark_legal(memory: Buffer, symmetry: int, stride: int, mask: Ints) -> None:
    """Set the moves that the rules accept in the memory's latest view."""
    view = open_view(open_memory(memory).latest)
    head = view.head
    for tile in range(len(view.owner)):
        if view.owner[tile] == head.player and (view.army[tile] > 1 or head.players > 2):
            for direction in range(4):
                if acceptable(view, head.player, tile, neighbour(head, tile, direction)):
                    action = PER_TILE * tile + direction
                    action = turned(action, head.height, head.width, symmetry, stride)
                    mask[action] = mask[action + HALF] = True


@kernel
def mark_builds(memory: Buffer, symmetry: int, stride: int, mask: Ints) -> None:
    """Likewise the builds, in a mask that has room for them."""
    view = open_view(open_memory(memory).latest)
    head, first = view.head, len(mask) // (PER_TILE + 1) * PER_TILE
    for tile in range(len(view.owner)):
        if view.army[tile] >= BASE_PRICE and can_build(view, head.player, tile):
            row, column = divmod(tile, head.width)
            row, column = place(row, column, head.height, head.width, symmetry)
            mask[first + row * stride + column] = True
