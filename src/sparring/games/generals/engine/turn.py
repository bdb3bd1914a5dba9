"""One half-turn: the moves, the stall check, and growth."""

import numpy as np

from sparring.core.kernels import array, called_with, inlined, kernel
from sparring.games.generals.engine.combat import execute, pay_defectors, refund_tunnels
from sparring.games.generals.engine.competition import play_orders
from sparring.games.generals.engine.fog import reveal_fallen_generals
from sparring.games.generals.engine.layout import (
    COMPETITION,
    DEFECTION,
    DESERT,
    FADING_SMOG,
    HAS_DESERTS,
    HAS_SWAMPS,
    HAS_TUNNELS,
    NEUTRAL,
    NOWHERE,
    SWAMP,
    Buffer,
    Planes,
    open_board,
)
from sparring.games.generals.engine.order import arrange
from sparring.games.generals.engine.players import decided, end_stall, retire
from sparring.games.generals.engine.smog import update_smog
from sparring.games.generals.engine.tiles import occupy, reinforce
from sparring.games.generals.scenario import DRAW_TURN

CYCLE = 50
"""Every tile gains one army this often, in half-turns."""
IDLE_LIMIT = 2000
TURN_LIMIT = 50_000
_REGROWTH_UNTIL, _REGROWN_GARRISON = 6, 40


@called_with(array(np.uint8))
@kernel
def advance(buffer: Buffer) -> bool:
    """Play the moves that `offer` accepted, and return whether the game goes on."""
    board = open_board(buffer)
    head = board.head
    if head.over:
        return False
    if head.rules & COMPETITION:
        play_orders(board)
    else:
        _play_classic_orders(board)
    for order in board.orders:
        order.source, order.traded, order.sent, order.credit = NOWHERE, False, 0, 0
    if head.idle > IDLE_LIMIT or head.turn > TURN_LIMIT:
        end_stall(head)

    head.turn += 1
    _grow(board)
    if head.rules & FADING_SMOG:
        update_smog(board)
    if head.deaths or head.teams == 1:
        _settle_deaths(board)
    if head.rules & COMPETITION and head.turn >= DRAW_TURN:
        head.over = True
    if head.idle >= IDLE_LIMIT or head.turn >= TURN_LIMIT:
        for player in range(head.players):
            head.strength[player] = (head.army[player] << 16) + head.land[player]
    return not head.over


@inlined
def _play_classic_orders(board: Planes) -> None:
    head, count = board.head, arrange(board)
    head.idle += 1
    for place in range(count):
        execute(board, place, count)
    if head.rules & DEFECTION:
        pay_defectors(board)
    if head.rules & HAS_TUNNELS:
        refund_tunnels(board, count)


@inlined
def _grow(board: Planes) -> None:
    head = board.head
    if head.turn & 1:
        return
    for player in range(head.players):
        if head.general[player] != NOWHERE:
            reinforce(board, head.general[player], 1)
    regrowth = head.version < _REGROWTH_UNTIL
    for city in board.cities[: head.cities]:
        if board.owner[city] >= 0 or (regrowth and board.army[city] < _REGROWN_GARRISON):
            reinforce(board, city, 1)
    if head.rules & HAS_SWAMPS:
        _drain(board, SWAMP)
    if head.turn % CYCLE == 0:
        for tile in range(len(board.owner)):
            board.army[tile] += board.owner[tile] >= 0
        for player in range(head.players):
            head.army[player] += head.land[player]
        if head.rules & HAS_DESERTS:
            _drain(board, DESERT)


@kernel
def _drain(board: Planes, label: int) -> None:
    for tile in range(len(board.owner)):
        if board.labels[tile] & label and board.owner[tile] >= 0:
            reinforce(board, tile, -1)
            if board.army[tile] <= 0:
                occupy(board, tile, NEUTRAL, 0)


@kernel
def _settle_deaths(board: Planes) -> None:
    head = board.head
    for player in range(head.players if head.leavers else 0):
        if head.leaves_at[player] == head.turn:
            head.leavers -= 1
            retire(board, player)
    head.over = decided(head)
    reveal_fallen_generals(board)
