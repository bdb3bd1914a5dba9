"""What befalls a player: capture, a trade of generals, surrender, and the stall check."""

from sparring.core.kernels import kernel
from sparring.games.generals.engine.layout import (
    CITY,
    GENERAL,
    LEAPFROG,
    NEUTRAL,
    NOWHERE,
    TUNNEL,
    Planes,
    Record,
)
from sparring.games.generals.engine.tiles import occupy

LEAVING_DELAY = 50
"""Half-turns from a live surrender until the player's land is given up."""


@kernel
def kill(head: Record, player: int) -> None:
    """The player's tiles stay theirs, and go on growing."""
    if head.alive[player]:
        head.alive[player] = False
        head.dead[head.deaths] = player
        head.deaths += 1


@kernel
def decided(head: Record) -> bool:
    """Whether at most one team has anybody alive."""
    living = 0
    for player in range(head.players):
        living |= head.alive[player] << head.team[player]
    return living & (living - 1) == 0


@kernel
def capture(board: Planes, captor: int, victim: int) -> None:
    """`captor` has just taken the tile of `victim`'s general."""
    head = board.head
    for tile in range(len(board.owner)):
        if board.owner[tile] == victim:
            occupy(board, tile, captor, (board.army[tile] + 1) // 2)
    city = head.general[victim]
    if head.rules & LEAPFROG and head.general[captor] != NOWHERE:
        city, head.general[captor] = head.general[captor], city
    _demote_general(board, victim, city)
    kill(head, victim)
    note_capture(head, captor, victim)


@kernel
def note_capture(head: Record, captor: int, victim: int) -> None:
    entry = head.capture[head.captures]
    entry[0], entry[1], entry[2] = head.turn, captor, victim
    head.captures += 1


@kernel
def swap_generals(board: Planes, one: int, other: int, one_left: int, other_left: int) -> None:
    """Trade generals and land. Each takes the other's general with the army that they have left."""
    head = board.head
    for tile in range(len(board.owner)):
        owner = board.owner[tile]
        if owner in (one, other) and head.general[owner] != tile:
            occupy(board, tile, one + other - owner, (board.army[tile] + 1) // 2)
            board.labels[tile] &= ~TUNNEL  # As the official engine does.
    head.general[one], head.general[other] = head.general[other], head.general[one]
    occupy(board, head.general[one], one, one_left)
    occupy(board, head.general[other], other, other_left)
    head.trades += 1


@kernel
def retire(board: Planes, player: int) -> None:
    """One AFK entry of a replay: the first kills the player, a later one gives up their land."""
    head = board.head
    if head.alive[player]:
        kill(head, player)
    elif head.general[player] != NOWHERE:
        heir = NEUTRAL
        for mate in range(head.players - 1, -1, -1):
            if head.alive[mate] and head.team[mate] == head.team[player]:
                heir = mate
        for tile in range(len(board.owner)):
            if board.owner[tile] == player:
                occupy(board, tile, heir, board.army[tile])
        _demote_general(board, player, head.general[player])


@kernel
def surrender(head: Record, player: int, delay: int) -> None:
    """Leave a live game: death at once, which may end it, and `retire` after `delay` half-turns."""
    if head.alive[player]:
        kill(head, player)
        head.leaves_at[player] = head.turn + delay
        head.leavers += 1
        head.over = decided(head)


@kernel
def end_stall(head: Record) -> None:
    """Kill all but the strongest living player, weakest first."""
    head.stalled = True
    for _ in range(head.players - head.deaths - 1):
        weakest = -1
        for player in range(head.players):
            if head.alive[player] and (
                weakest < 0 or head.strength[player] < head.strength[weakest]
            ):
                weakest = player
        kill(head, weakest)


@kernel
def _demote_general(board: Planes, player: int, city: int) -> None:
    head = board.head
    head.general[player] = NOWHERE
    head.disguised[player] = (1 << head.teams) - 1
    board.labels[city] = board.labels[city] & ~GENERAL | CITY
    board.cities[head.cities] = city
    head.cities += 1
