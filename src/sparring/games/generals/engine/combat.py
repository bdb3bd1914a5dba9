"""Carrying out one move."""

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.engine.layout import (
    DEFECTION,
    DEFENSELESS,
    NOWHERE,
    TUNNEL,
    Planes,
)
from sparring.games.generals.engine.order import acceptable
from sparring.games.generals.engine.players import capture, swap_generals
from sparring.games.generals.engine.tiles import friendly, occupy, reinforce

_LOSSES_CREDITED_SINCE = 19
"""The replay version in which Defection's credit for the defender changed."""


@inlined
def marching(army: int, half: bool) -> int:
    """How many leave a tile that holds `army`."""
    return army // 2 if half else army - 1


@inlined
def fight(sent: int, garrison: int) -> tuple[bool, int]:
    """Whether the attacker takes the tile, and what is left on it. A tie goes to the defender."""
    return sent > garrison, abs(sent - garrison)


@inlined
def execute(board: Planes, place: int, count: int) -> None:
    """Run the move at `place` among the `count` of `head.sequence`."""
    head = board.head
    player = head.sequence[place]
    order = board.orders[player]
    source, target = order.source, order.target
    if order.traded or board.owner[source] != player:
        return
    head.idle = 0
    owner = board.owner[target]
    hostile = not friendly(head, player, owner)
    at_general = owner >= 0 and head.general[owner] == target
    if hostile and at_general and _trade(board, place, count):
        return
    sent = marching(board.army[source], order.half)
    if head.rules & DEFECTION and head.version < _LOSSES_CREDITED_SINCE:
        _credit_defectors(board, place, count, sent)
    if board.army[source] == 0 or (hostile and sent <= 0):
        return
    if board.labels[target] & TUNNEL:
        sent = min(sent, board.limit[target])
    order.sent = sent
    head.moves += 1
    reinforce(board, source, -sent)
    if hostile:
        _attack(board, player, target, sent, at_general)
    elif owner == player or at_general:
        reinforce(board, target, sent)
    else:
        occupy(board, target, player, board.army[target] + sent)


@inlined
def _attack(board: Planes, player: int, target: int, sent: int, at_general: bool) -> None:
    head = board.head
    owner, garrison = board.owner[target], board.army[target]
    taken, left = fight(sent, garrison)
    if at_general and head.rules & DEFENSELESS and sent > 0:
        taken, left = True, max(0, sent - garrison)
    if taken:
        occupy(board, target, player, left)
    else:
        reinforce(board, target, -sent)
    if head.rules & DEFECTION and owner >= 0:
        _credit_losses(board, player, owner, (sent + garrison - left) // 2)
    if taken and at_general:
        capture(board, player, owner)


@kernel
def _trade(board: Planes, place: int, count: int) -> bool:
    """Trade generals if this move and a later one would each take the other's."""
    head = board.head
    one = head.sequence[place]
    first = board.orders[one]
    other = board.owner[first.target]
    second = board.orders[other]
    later = False
    for slot in range(place + 1, count):
        later |= head.sequence[slot] == other
    if not (
        later
        and not second.traded
        and second.target == head.general[one]
        and acceptable(board, one, first.source, first.target)
        and acceptable(board, other, second.source, second.target)
    ):
        return False
    one_sent = marching(board.army[first.source], first.half)
    other_sent = marching(board.army[second.source], second.half)
    one_holds = board.army[second.target] - one_sent * (first.source == second.target)
    other_holds = board.army[first.target] - other_sent * (second.source == first.target)
    if not head.rules & DEFENSELESS and (one_sent <= other_holds or other_sent <= one_holds):
        return False
    reinforce(board, first.source, -one_sent)
    reinforce(board, second.source, -other_sent)
    swap_generals(board, one, other, max(0, one_sent - other_holds), max(0, other_sent - one_holds))
    second.traded = True
    head.moves += 2
    return True


@kernel
def _credit_losses(board: Planes, player: int, defender: int, losses: int) -> None:
    """Under Defection, the attacker's general gains what each side lost in a fight.

    From version 19 the defender is owed the same, if they picked a move into that fight.
    """
    head, move, other = board.head, board.orders[player], board.orders[defender]
    if head.general[player] != NOWHERE:
        reinforce(board, head.general[player], losses)
    if head.version >= _LOSSES_CREDITED_SINCE and other.source != NOWHERE:
        head_on = other.source == move.target and other.target == move.source
        if head_on or other.target == move.target:
            other.credit += losses


@kernel
def _credit_defectors(board: Planes, place: int, count: int, sent: int) -> None:
    """Up to version 18, whoever moved into this fight is credited, though they go second."""
    head = board.head
    player = head.sequence[place]
    move = board.orders[player]
    for slot in range(count):
        rival = head.sequence[slot]
        other = board.orders[rival]
        if friendly(head, player, rival) or board.owner[move.target] != rival:
            continue
        head_on = not other.traded and other.source == move.target and other.target == move.source
        if head_on if slot > place else other.target == move.target:
            other.credit = max(other.credit, min(sent, board.army[move.target] - 1))


@kernel
def pay_defectors(board: Planes) -> None:
    for player in range(board.head.players):
        if board.head.general[player] != NOWHERE:
            reinforce(board, board.head.general[player], board.orders[player].credit)


@kernel
def refund_tunnels(board: Planes, count: int) -> None:
    """Send what a tunnel holds over its limit back the way it came, earliest move first."""
    head = board.head
    for place in range(count):  # Work out every refund before making any.
        move = board.orders[head.sequence[place]]
        excess = 0
        if move.sent > 0 and board.labels[move.target] & TUNNEL:
            excess = board.army[move.target] - board.limit[move.target]
            for earlier in range(place):
                other = board.orders[head.sequence[earlier]]
                excess -= other.sent * (other.target == move.target)
        move.sent = max(0, min(move.sent, excess))
    for place in range(count):
        move = board.orders[head.sequence[place]]
        if move.sent > 0:
            reinforce(board, move.target, -move.sent)
            reinforce(board, move.source, move.sent)
