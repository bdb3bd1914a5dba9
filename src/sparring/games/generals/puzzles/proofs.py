"""The compiled part of a siege: where to gather, and whether a defence holds whatever follows."""

import numpy as np

from sparring.core.kernels import allocating, array, called_with, kernel
from sparring.games.generals.engine.layout import NEUTRAL, NOWHERE, Buffer, Ints, open_board
from sparring.games.generals.engine.order import offer
from sparring.games.generals.engine.turn import advance
from sparring.games.generals.kit.memory import copy_bytes
from sparring.games.generals.puzzles.marches import HOPELESS, best_march, spread
from sparring.games.generals.view import Mask

_REACH = 7
_SOURCE, _TARGET = range(2)


@called_with(
    array(np.uint8),
    int,
    int,
    array(np.int64, 2),
    int,
    array(bool),
    array(bool),
    int,
    bool,
    (0, 0, False),
    int,
)
@allocating
def holds(
    start: Buffer,
    defender: int,
    home: int,
    near: Ints,
    stack: int,
    field: Mask,
    unvisited: Mask,
    left: int,
    fogged: bool,
    first: tuple[int, int, bool],
    moves: int,
) -> bool:
    """Whether `first` begins a defence of at most `moves` moves against every march.

    Depth first, with a row of each array for each depth: Numba cannot cache a recursion. A
    position holds if one of its defences does, and a defence if it does against each step.
    """
    boards, free, depth = np.empty((moves + 1, len(start)), np.uint8), unvisited.copy(), 0
    army, owner = np.empty(len(field), np.int32), np.empty(len(field), np.int8)
    labels = np.empty(len(field), np.uint8)
    defences, steps = np.full((moves, 4, 2), NOWHERE), np.full((moves, 5), NOWHERE)
    stacks, tried, met = np.full(moves, stack), np.full(moves, 0), np.full(moves, 0)
    defences[0, 0, _SOURCE], defences[0, 0, _TARGET] = first[0], first[1]
    _list_steps(free, near, stack, home, left, steps[0])
    while True:
        defence, step = defences[depth, tried[depth]], steps[depth, met[depth]]
        if defence[_SOURCE] == NOWHERE or step == NOWHERE:
            held = defence[_SOURCE] != NOWHERE
            if depth == 0:
                return bool(held)
            depth -= 1
        else:
            then, ahead = boards[depth + 1], left - depth - 1
            copy_bytes(boards[depth] if depth else start, then)
            half = first[2] and depth == 0
            held, marching, seen = _play(then, defender, defence, half, stacks[depth], step)
            if marching:
                free[stacks[depth]] = False
                turn = _read(then, army, owner, labels)
                need, path = best_march(army, owner, labels, near, turn, free, step, home, ahead)
                held = need <= 0
                if not held and (seen or not fogged) and depth + 1 < moves:
                    depth += 1
                    stacks[depth], tried[depth], met[depth] = step, 0, 0
                    targets, scores = rate(army, owner, defender, field, near, path, need)
                    _list_defences(targets, scores, need, moves - depth, defences[depth])
                    _list_steps(free, near, step, home, ahead, steps[depth])
                    continue
        free[stacks[depth]] = unvisited[stacks[depth]]
        tried[depth], met[depth] = (tried[depth], met[depth] + 1) if held else (tried[depth] + 1, 0)


@kernel
def _play(
    buffer: Buffer, defender: int, defence: Ints, half: bool, stack: int, step: int
) -> tuple[bool, bool, bool]:
    """Whether the defender lives, whether the stack marches on, and whether it is in sight."""
    board, attacker = open_board(buffer), 1 - defender
    offer(board, defender, defence[_SOURCE], defence[_TARGET], half)
    offer(board, attacker, stack, step, False)
    going = advance(buffer) and board.owner[stack] == attacker and board.owner[step] == attacker
    seen = board.sight[defender * len(board.owner) + step] != 0
    return board.head.alive[defender] != 0, going, seen


@kernel
def _read(buffer: Buffer, army: Ints, owner: Ints, labels: Ints) -> int:
    """Copy out the planes, as a kernel that allocates must not open a board. Returns the turn."""
    board = open_board(buffer)
    for tile in range(len(army)):
        army[tile], owner[tile] = board.army[tile], board.owner[tile]
        labels[tile] = board.labels[tile]
    return int(board.head.turn)


@allocating
def _list_steps(free: Mask, near: Ints, stack: int, home: int, left: int, out: Ints) -> None:
    """The nearest to home first, as those refute soonest. NOWHERE ends the list."""
    count, distance = 0, spread(free, near, home, left - 1)[1]
    for away in range(0 if stack == NOWHERE else left):
        for direction in range(4):
            tile = near[stack, direction]
            if tile != stack and distance[tile] == away:
                out[count] = tile
                count += 1
    out[count] = NOWHERE


@allocating
def _list_defences(targets: Ints, scores: Ints, need: int, moves: int, out: Ints) -> None:
    """The two that bring most and the quickest, unless even that falls short of the `need`."""
    count, enough = 0, scores[1].max() * moves >= need
    for choice in range(3 if enough else 0):
        kind = choice // 2
        source = scores[kind].argmax()
        fresh, scores[kind, source] = scores[kind, source] > 0, 0
        for earlier in range(count):
            fresh &= (
                out[earlier, _SOURCE] != source or out[earlier, _TARGET] != targets[kind, source]
            )
        if fresh:
            out[count, _SOURCE], out[count, _TARGET] = source, targets[kind, source]
            count += 1
    out[count, _SOURCE] = NOWHERE


@allocating
def rate(
    army: Ints, owner: Ints, defender: int, field: Mask, near: Ints, path: Ints, need: int
) -> tuple[Ints, Ints]:
    """For each tile, its best first step towards `path` and that step's score, by two measures.

    One is the army brought, up to `need`, with the shorter way first. The other is army a move.
    """
    worth, free = np.where(owner == defender, army, -army), field & (owner >= NEUTRAL)
    targets, scores = np.zeros((2, len(worth)), np.int64), np.zeros((2, len(worth)))
    spare, gathered = worth - 1, np.zeros(len(worth), np.int64)
    for tile in path:  # What already stands in the way adds nothing, unless the stack goes round.
        spare[tile] = min(spare[tile], max(spare[tile] // 2, 0))
    for index in range(len(path) - 1, -1, -1):
        # A chaser strikes before the stack moves on, but nothing comes after a fallen general.
        deadline = index + (index < len(path) - 1)
        within, steps = spread(free, near, path[index], min(deadline, _REACH))
        gathered[path[index]] = 0
        for tile in within[1:]:
            onward, best = NOWHERE, HOPELESS
            for direction in range(4):
                other = near[tile, direction]
                if steps[other] == steps[tile] - 1 and gathered[other] > best:
                    onward, best = other, gathered[other]
            gathered[tile] = best + spare[tile]
            if worth[tile] > 1 and gathered[tile] > 0:
                measures = (
                    min(gathered[tile], need) - steps[tile] / 16,
                    gathered[tile] / steps[tile],
                )
                for kind in range(2):
                    if measures[kind] > scores[kind, tile]:
                        scores[kind, tile], targets[kind, tile] = measures[kind], onward
    return targets, scores
