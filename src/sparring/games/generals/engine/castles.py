"""Building castles, which the competition's rules allow. Once built, a castle is a city."""

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.engine.layout import (
    CITY,
    COMPETITION,
    GENERAL,
    NOWHERE,
    Planes,
    Record,
)
from sparring.games.generals.engine.tiles import reinforce, tile_at

BASE_PRICE = 35
_FREE_FROM, _SURCHARGE = 7, 2
"""Each general or castle of the builder's adds 2 for every step that it is nearer than 7."""


@inlined
def surcharge(steps: int) -> int:
    return _SURCHARGE * max(0, _FREE_FROM - steps)


@kernel
def price(board: Record, player: int, tile: int) -> int:
    """`board` may be a view's planes, here and in `can_build`: a player sees enough."""
    row, column = divmod(tile, board.head.width)
    total = BASE_PRICE
    for down in range(1 - _FREE_FROM, _FREE_FROM):
        reach = _FREE_FROM - abs(down)
        for right in range(1 - reach, reach):
            near = tile_at(board.head, row + down, column + right)
            if near != NOWHERE and board.owner[near] == player:
                built = board.labels[near] & (CITY | GENERAL) != 0
                total += surcharge(abs(down) + abs(right)) * built
    return total


@kernel
def can_build(board: Record, player: int, tile: int) -> bool:
    """Takes any integer as a tile."""
    head = board.head
    if not (head.rules & COMPETITION and 0 <= tile < len(board.owner) and head.alive[player]):
        return False
    if board.owner[tile] != player or board.labels[tile] & (CITY | GENERAL):
        return False
    return bool(board.army[tile] >= BASE_PRICE and board.army[tile] >= price(board, player, tile))


@kernel
def build(board: Planes, player: int, tile: int) -> None:
    reinforce(board, tile, -price(board, player, tile))
    board.labels[tile] |= CITY
    board.cities[board.head.cities] = tile
    board.head.cities += 1
    board.head.builds[player] += 1
