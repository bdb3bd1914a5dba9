"""Which moves are accepted, and in what order they run."""

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.engine.castles import can_build
from sparring.games.generals.engine.layout import FOG, NEUTRAL, NOWHERE, SLIPPERY, Planes, Record
from sparring.games.generals.engine.tiles import adjacent, friendly

_SORTED_SINCE = 15


@inlined
def acceptable(board: Record, player: int, source: int, target: int) -> bool:
    """Takes any two integers as tiles. `board` may be a view's planes: a player sees enough."""
    head, tiles = board.head, len(board.owner)
    if not (0 <= source < tiles and 0 <= target < tiles and head.alive[player]):
        return False
    owner, army = board.owner[target], board.army[source]
    blocked = owner < NEUTRAL and owner != FOG  # Under Misty Veil, a player steps into fog.
    if board.owner[source] != player or blocked or not adjacent(head, source, target):
        return False
    return bool(army >= 2 or (army == 1 and owner != player and friendly(head, player, owner)))


@inlined
def offer(board: Planes, player: int, source: int, target: int, half: bool) -> bool:
    """Make this the player's move of the coming half-turn, if it is acceptable or a legal build."""
    if not acceptable(board, player, source, target) and not (
        source == target and can_build(board, player, source)
    ):
        return False
    order = board.orders[player]
    order.source, order.target, order.half = source, target, half
    return True


@inlined
def arrange(board: Planes) -> int:
    """Fill `head.sequence` with the players who move, first mover first. Returns their number."""
    head, count = board.head, 0
    for place in range(head.players):
        player = _base_order(head, place)
        if board.orders[player].source != NOWHERE:
            head.sequence[count] = player
            count += 1
    if count > 1 and head.version >= _SORTED_SINCE:
        _sort(board, count)
        _let_chasers_hit(board, count)
    return count


@inlined
def _base_order(head: Record, place: int) -> int:
    if head.version == 3:
        return int((head.turn + place) % head.players)
    descending = head.version == 4 or (head.version > 4 and head.turn & 1 == 1)
    return int(head.players - 1 - place) if descending else place


@inlined
def _sort(board: Planes, count: int) -> None:
    """Friendly moves first, moves onto a general last, then the larger army first. Stable."""
    head = board.head
    for place in range(count):
        player = head.sequence[place]
        order = board.orders[player]
        owner = board.owner[order.target]
        hostile = not friendly(head, player, owner)
        onto_general = owner >= 0 and head.general[owner] == order.target
        order.rank = ((2 * hostile + onto_general) << 32) - board.army[order.source]
        earlier = place
        while earlier > 0 and board.orders[head.sequence[earlier - 1]].rank > order.rank:
            earlier -= 1
        _promote(head, place, earlier)


@inlined
def _let_chasers_hit(board: Planes, count: int) -> None:
    """Always place the first move that waits for no other; in a cycle, simply the first."""
    for place in range(count - 1):
        for candidate in range(place, count):
            if not _waits(board, candidate, place, count):
                _promote(board.head, candidate, place)
                break


@inlined
def _waits(board: Planes, candidate: int, first: int, count: int) -> bool:
    head = board.head
    move = board.orders[head.sequence[candidate]]
    for place in range(first, count):
        other = board.orders[head.sequence[place]]
        chased, chasing = other.target == move.source, other.source == move.target
        if head.rules & SLIPPERY:
            owner = board.owner[other.target]
            if chasing and not chased and not (owner >= 0 and head.general[owner] == move.target):
                return True
        elif chased and not chasing:
            return True
    return False


@kernel
def _promote(head: Record, place: int, earlier: int) -> None:
    player = head.sequence[place]
    for slot in range(place, earlier, -1):
        head.sequence[slot] = head.sequence[slot - 1]
    head.sequence[earlier] = player
