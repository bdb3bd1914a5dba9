"""The moves of one half-turn under the rules of the generals.bot competition, for two players."""

from sparring.core.kernels import kernel
from sparring.games.generals.engine.castles import build
from sparring.games.generals.engine.combat import fight, marching
from sparring.games.generals.engine.layout import NOWHERE, Planes
from sparring.games.generals.engine.players import capture, kill, note_capture
from sparring.games.generals.engine.tiles import occupy, reinforce
from sparring.games.generals.scenario import DEATHTOUCH_TURN


@kernel
def play_orders(board: Planes) -> None:
    """Builds come first. Both moves are played before a kill counts, so both may kill."""
    head = board.head
    for player in range(2):
        order = board.orders[player]
        if order.source != NOWHERE and order.source == order.target:
            build(board, player, order.source)
            order.source = NOWHERE
            head.moves += 1
    first = _first_mover(board)
    first_kills = _move(board, first)
    second_kills = _move(board, 1 - first)
    if first_kills and second_kills:
        for player in (first, 1 - first):
            note_capture(head, player, 1 - player)
            kill(head, 1 - player)
    elif first_kills or second_kills:
        killer = first if first_kills else 1 - first
        capture(board, killer, 1 - killer)


@kernel
def _first_mover(board: Planes) -> int:
    """A chaser, or else a move onto the mover's own tile, the smaller stack, or player 0."""
    zero, one = board.orders[0], board.orders[1]
    if NOWHERE in (zero.source, one.source):
        return 0
    chases = one.target == zero.source
    if chases != (zero.target == one.source):
        return int(chases)
    reinforces = board.owner[one.target] == 1
    if reinforces != (board.owner[zero.target] == 0):
        return int(reinforces)
    return int(board.army[one.source] < board.army[zero.source])


@kernel
def _move(board: Planes, player: int) -> bool:
    """Play the player's move if it is still legal, and return whether it kills."""
    head, order = board.head, board.orders[player]
    source, target = order.source, order.target
    if source == NOWHERE or board.owner[source] != player or board.army[source] < 2:
        return False
    head.moves += 1
    sent = marching(board.army[source], order.half)
    reinforce(board, source, -sent)
    if board.owner[target] == player:
        reinforce(board, target, sent)
        return False
    taken, left = fight(sent, board.army[target])
    occupy(board, target, player if taken else board.owner[target], left)
    if target != head.general[1 - player]:
        return False
    head.deathtouch = not taken and head.turn >= DEATHTOUCH_TURN
    return bool(taken or head.deathtouch)
