"""What a position of a siege is worth, and the few moves of each side that are worth trying."""

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.engine.layout import NOWHERE, Ints, Record
from sparring.games.generals.kit.gather import moves_needed, pick_gather
from sparring.games.generals.kit.state import ENEMY, MINE, WALL
from sparring.games.generals.kit.threats import find_attacks, gather_against, peril

MOST_MOVES = 8
"""Of one side, in one position."""
_STEP_COST = 100  # An attack goes one step out of its way to save 10 army.
_ROUTE_TRUST = 0.5


@kernel
def evaluate(siege: Record) -> float:
    """The chance that the general falls, by the best gathers of both sides.

    The worst attack is left in `siege.threat`.
    """
    threat = siege.threat
    threat.tile, threat.peril = NOWHERE, 0
    for tile in range(siege.tiles + 1):
        force = siege.force[tile]
        siege.scratch[tile] = force - 1 if siege.side[tile] == ENEMY else -force - 1
    for index in range(find_attacks(siege, threat, _STEP_COST, siege.deadline - siege.turn)):
        attack = siege.attack[index]
        attack.peril = peril(siege, attack, attack.moves, _ROUTE_TRUST, 0.0)
        if attack.peril > threat.peril:
            siege.threat = attack
    return float(threat.peril)


@inlined
def _add(out: Ints, count: int, source: int, target: int) -> int:
    fresh = count < MOST_MOVES
    for move in out[:count]:
        fresh &= move.source != source or move.target != target
    if fresh:
        out[count].source, out[count].target, out[count].half = source, target, False
    return count + fresh


@kernel
def list_attacks(siege: Record, out: Ints) -> int:
    """After `evaluate`: each step of the main stack, and the step of another that would join it."""
    threat, count, left = siege.threat, 0, siege.deadline - siege.turn
    stack = threat.tile
    if stack == NOWHERE:
        stack = _best_placed(siege, NOWHERE)
    else:
        count = _add(out, count, stack, threat.route[1])
    for direction in range(4 if stack != NOWHERE else 0):
        near = siege.near[stack, direction]
        wins = siege.side[near] == ENEMY or siege.force[stack] - 1 > siege.force[near]
        if siege.side[near] != WALL and siege.home_steps[near] < left and (wins or near == 0):
            count = _add(out, count, stack, near)
    second = _best_placed(siege, stack)
    if second != NOWHERE and threat.moves >= threat.length:
        best = NOWHERE
        for near in siege.near[second]:
            if siege.side[near] != WALL and siege.home_steps[near] < siege.home_steps[second]:
                best = near if best == NOWHERE or _gain(siege, near) > _gain(siege, best) else best
            if near == stack:
                count = _add(out, count, second, near)
        count = _add(out, count, second, best) if best != NOWHERE else count
    return count if count else _add(out, count, NOWHERE, NOWHERE)


@inlined
def _gain(siege: Record, tile: int) -> float:
    return float(siege.force[tile] if siege.side[tile] == ENEMY else -siege.force[tile])


@kernel
def _best_placed(siege: Record, apart_from: int) -> int:
    """The attacker's stack that would bring the most, going by its size and its distance."""
    best, most = NOWHERE, 0.0
    for tile in range(siege.tiles):
        if siege.side[tile] == ENEMY and tile != apart_from:
            brings = siege.force[tile] - 1 - 0.5 * siege.home_steps[tile]
            if brings > most:
                best, most = tile, brings
    return best


@kernel
def list_defences(siege: Record, out: Ints) -> int:
    """After `evaluate`: the gathers onto the attack's route and onto the general, a hit, a wait."""
    threat, gather, count = siege.threat, siege.gather, 0
    if threat.tile == NOWHERE:
        return _add(out, count, NOWHERE, NOWHERE)
    for on_route in (True, False):
        gather_against(siege, threat, on_route, threat.moves)
        pick_gather(siege, moves_needed(siege, threat.excess, threat.moves))
        if gather.moves:
            largest = leaf = gather.tile[gather.moves - 1]
            for tile in gather.tile[: gather.moves]:
                largest = tile if siege.scratch[tile] > siege.scratch[largest] else largest
            count = _add(out, count, leaf, siege.tree.parent[leaf])
            count = _add(out, count, largest, siege.tree.parent[largest])
    for target in threat.route[:2]:
        source = NOWHERE
        for near in siege.near[target]:
            able = siege.side[near] == MINE and siege.force[near] > 1
            if able and (source == NOWHERE or siege.force[near] > siege.force[source]):
                source = near
        count = _add(out, count, source, target) if source != NOWHERE else count
    return _add(out, count, NOWHERE, NOWHERE)
