"""The search: null-window tests that close in on the score, with every column tried at once.

It keeps its own stack, so it can stop after so many nodes and go on later. That is how time limits
and Ctrl-C reach it. No node looks itself up: its parent did so for all its children together, so
that the waits for memory overlap.
"""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparring.core.bits import trailing_zeros
from sparring.core.kernels import array, called_with, inlined, kernel
from sparring.games.connect4 import bitboards
from sparring.games.connect4.bitboards import Shape
from sparring.games.connect4.solver.simd import (
    Vector,
    count,
    highest,
    load,
    occupied,
    prefetch,
    store,
    where,
)
from sparring.games.connect4.solver.table import (
    INFINITY,
    MIN_BUCKET_BITS,
    Table,
    insert,
    look_up,
    lower_bound,
    upper_bound,
)
from sparring.games.connect4.solver.zugzwang import above, follow_up

UNFINISHED = 2 * INFINITY
_GOLDEN = 0x9E3779B97F4A7C15

_UNCACHED = 8  # With so few cells left, a search costs less than a trip to memory.
_NEAR = 24
"""Positions with so few cells left are many and cheap. They have a small table of their own, after
the large one, which stays in the processor's cache."""
_ORDER_BASE = 1 << 20  # Keeps the order of every move above 0.

_fours, _threats = inlined(bitboards.fours), inlined(bitboards.threats)


@functools.cache
def _types(lanes: int) -> tuple[Any, Any]:
    def record(vectors: str, scalars: str, *more: tuple[str, type, int]) -> Any:
        fields: list[Any] = [(name, np.int64, lanes) for name in vectors.split()]
        fields += [*more, *((name, np.int64) for name in scalars.split())]
        return np.dtype([*fields, ("padding", np.uint8, -np.dtype(fields).itemsize % 64 or 64)])

    board = record(
        "columns images centrality",
        "width height cells bottom guards even multiplier far_bits near_bits"
        " clock nodes root left low high",
        ("steps", np.int64, 3),
        ("deep", np.int64, 2 * INFINITY),
    )
    frame = record(
        "order threats buckets checks",
        "mine taken mine_image taken_image my_threats their_threats target best began bucket check",
    )
    return board, frame


def prepare(shape: Shape, far_bits: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """The board's constants with the state of the search, and a frame for each count of empties."""
    board_type, frame_type = _types(max(8, 1 << (shape.width - 1).bit_length()))
    boards = _aligned(1, board_type)
    board, width, height = boards[0], shape.width, shape.height
    rows = [shape.bottom << row for row in reversed(range(height))]
    board["columns"][:width], board["images"][:width] = shape.columns, shape.columns[::-1]
    board["centrality"][:width] = [
        (_ORDER_BASE - abs(2 * c + 1 - width)) << 5 | c for c in range(width)
    ]
    board["width"], board["height"], board["steps"] = width, height, shape.steps
    board["cells"], board["bottom"] = shape.board, shape.bottom
    board["guards"], board["even"] = _signed(shape.bottom << height), sum(rows[::2])
    board["deep"] = [sum(rows[over:]) for over in range(2 * INFINITY)]
    board["multiplier"] = _signed(_GOLDEN << 64 - width * (height + 1))
    board["far_bits"], board["near_bits"] = far_bits, near_bits(shape)
    return boards, _aligned(shape.cells + 1, frame_type)


def near_bits(shape: Shape) -> int:
    """The small table has `2 ** near_bits` buckets: 1 MB, or more where keys are long."""
    return max(14, MIN_BUCKET_BITS - 64 + shape.width * (shape.height + 1))


def _aligned(length: int, kind: Any) -> NDArray[Any]:
    """Records that start on cache lines, so that no vector lies across two."""
    raw = np.zeros(length * kind.itemsize + 64, np.uint8)
    return np.frombuffer(raw.data, kind, length, -raw.ctypes.data % 64)


def _signed(number: int) -> int:
    return (number + (1 << 63)) % (1 << 64) - (1 << 63)


@called_with(*map(array, _types(8)), array(np.int64), int, int, int, int, int)
@kernel
def search(
    boards: Any, frames: Any, table: Table, mine: int, taken: int, low: int, high: int, nodes: int
) -> int:
    """The score, clamped between `low` and `high`, or `UNFINISHED` after that many `nodes`.

    To go on with an unfinished search, call with `taken` negative. The game must not be over.
    `boards[0].nodes` counts those of this call.
    """
    board = boards[0]
    if taken >= 0:
        _begin(board, frames, mine, taken, low, high)
    board.clock += board.nodes
    board.nodes = 0
    root = frames[board.root]
    while board.low < board.high:
        if board.left == board.root:
            root.target = _next_target(board.low, board.high)
        if not _test(board, frames, table, nodes):
            return UNFINISHED
        if root.best >= root.target:
            board.low = min(root.best, board.high)
        else:
            board.high = max(root.best, board.low)
    score: int = board.low
    return score


@kernel
def _begin(board: Any, frames: Any, mine: int, taken: int, low: int, high: int) -> None:
    empty = board.cells & ~taken
    board.root = board.left = left = count(empty)
    root = frames[left]
    root.mine, root.taken = mine, taken
    root.mine_image, root.taken_image = _mirrored(board, mine), _mirrored(board, taken)
    root.my_threats = _threats(mine, board.steps) & empty
    root.their_threats = _threats(mine ^ taken, board.steps) & empty
    playable = (taken + board.bottom) & board.cells
    least, most = -(left // 2), (left - 1) // 2
    if root.my_threats & playable:
        least = most = (left + 1) // 2
    elif not _safe(playable, root.their_threats):
        most = least
    board.low, board.high = min(max(least, low), high), min(max(most, low), high)


@inlined
def _next_target(low: int, high: int) -> int:
    """Halve the range, but try far scores before near ones: their searches are shallow."""
    middle = low + (high - low) // 2
    if middle <= 0 and -(-low // 2) < middle:
        middle = -(-low // 2)
    elif middle >= 0 and high // 2 > middle:
        middle = high // 2
    return middle + 1


@inlined
def _test(board: Any, frames: Any, table: Table, until: int) -> bool:
    """Does the root reach its target? Its `best` is then a lower bound, or else an upper one."""
    left, nodes = board.left, board.nodes
    while nodes < until:
        frame = frames[left]
        frame.began = board.clock + nodes
        nodes += 1
        frame.best = _expand(board, frame, table, left)
        while frame.best >= frame.target or not occupied(load(frame.order)):
            if left == board.root:
                board.left, board.nodes = left, nodes
                return True
            best = frame.best
            if left > _UNCACHED:
                work = _bit_length(board.clock + nodes - frame.began)
                lower, upper = (best, INFINITY) if best >= frame.target else (-INFINITY, best)
                insert(table, frame.bucket, frame.check, lower, upper, work)
            left += 1
            frame = frames[left]
            frame.best = max(frame.best, -best)
        left -= 1
        _descend(board, frame, frames[left])
    board.left, board.nodes = left, nodes
    return False


@inlined
def _expand(board: Any, frame: Any, table: Table, left: int) -> int:
    """Bound every move, and put in `order` those that the bounds leave open.

    Returns a lower bound if one reaches the target, or else the best of the moves that cannot.
    The mover has no win at once, and has a move that does not lose at once.
    """
    mine, taken, target = frame.mine, frame.taken, frame.target
    theirs = mine ^ taken
    moves = load(board.columns) & _safe((taken + board.bottom) & board.cells, frame.their_threats)
    legal = moves != 0
    cached = left - 1 > _UNCACHED
    if cached:
        _locate(board, frame, table, moves, left)

    after = taken | moves
    playable = (after + board.bottom) & board.cells
    threats = _threats(mine | moves, board.steps) & board.cells & ~after
    forced = threats & playable
    replies = where(forced, forced, playable) & ~(threats >> 1)
    store(frame.order, legal & 0)
    if occupied(legal & ((replies == 0) | (forced & (forced - 1)))):
        return (left - 1) // 2
    least, most = -((left - 2) // 2), max(0, left - 3) // 2
    if least >= target or most < target:
        return least if least >= target else most
    bound, dangers = follow_up(board, mine | moves, theirs, threats, playable, left - 1, target)
    if occupied(legal & (bound >= target)):
        return int(highest(where(legal, bound, -INFINITY)))

    store(frame.threats, threats)
    scores = (
        _move_scores(board, frame, moves, threats, left) - 3 * count(replies) - 2 * count(dangers)
    )
    order = (scores << 5) + load(board.centrality)
    if not cached:
        store(frame.order, order & legal)
        return -INFINITY
    best, settled, columns = -INFINITY, 0, occupied(legal)
    while columns:
        column = trailing_zeros(columns)
        columns &= columns - 1
        entry = look_up(table, frame.buckets[column], frame.checks[column])
        if -upper_bound(entry) >= target:
            return int(-upper_bound(entry))
        ceiling = -lower_bound(entry)
        settled |= board.columns[column] if ceiling < target else 0
        best = max(best, ceiling if ceiling < target else -INFINITY)
    store(frame.order, order & ((moves & ~settled) != 0))
    return best


@inlined
def _locate(board: Any, frame: Any, table: Table, moves: Vector, left: int) -> None:
    """Find each child's place in the table, shared with its mirror image, and start to fetch it."""
    key = (frame.mine ^ frame.taken) + frame.taken + moves
    image = (frame.mine_image ^ frame.taken_image) + frame.taken_image
    image = image + (load(board.images) & (frame.taken_image + board.bottom))
    hashed = where(key < image, key, image) * board.multiplier
    bits, first = (board.near_bits, 8 << board.far_bits) if left <= _NEAR else (board.far_bits, 0)
    store(frame.buckets, ((hashed >> (64 - bits) << 3) + first) & (moves != 0))
    store(frame.checks, hashed << bits)
    for column in range(len(frame.buckets)):
        prefetch(table, frame.buckets[column])


@inlined
def _move_scores(board: Any, frame: Any, moves: Vector, threats: Vector, left: int) -> Vector:
    """How good each move looks. The weights were fitted to the nodes that random positions need."""
    mine, theirs = frame.mine | moves, frame.mine ^ frame.taken
    playable = (mine | theirs) + board.bottom
    live = threats & ~above(board, frame.their_threats & ~frame.taken)
    mine_in_the_end = board.even if left & 1 else ~board.even
    scores = 12 * count(live) + 6 * count(threats & mine_in_the_end)
    scores += 10 * count(threats & (playable | playable << 1 | threats << 1))
    scores -= 40 & (((moves << 1) & frame.my_threats) != 0)  # That threat would be wasted.
    their_room, my_room = board.cells & ~mine, board.cells & ~theirs
    for direction in range(3):
        step = board.steps[direction]
        a, b, c, d = mine, mine >> step, mine >> 2 * step, mine >> 3 * step
        two_stones = (a & b) | (c & d) | ((a | b) & (c | d))
        scores += 3 * (count(_fours(my_room, step) & two_stones) - count(_fours(their_room, step)))
    return scores


@inlined
def _descend(board: Any, frame: Any, child: Any) -> None:
    order = load(frame.order)
    first = highest(order)
    store(frame.order, order & (order != first))
    column = first & 31
    child.mine, child.mine_image = frame.mine ^ frame.taken, frame.mine_image ^ frame.taken_image
    taken, image = frame.taken, frame.taken_image
    child.taken = taken | (taken + board.bottom) & board.columns[column]
    child.taken_image = image | (image + board.bottom) & board.images[column]
    child.my_threats, child.their_threats = frame.their_threats, frame.threats[column]
    child.bucket, child.check = frame.buckets[column], frame.checks[column]
    child.target = 1 - frame.target


@inlined
def _safe(playable: int, their_threats: int) -> int:
    """The moves after which the opponent cannot win at once."""
    forced = playable & their_threats
    if forced:
        playable = 0 if forced & (forced - 1) else forced
    return playable & ~(their_threats >> 1)


@inlined
def _mirrored(board: Any, cells: int) -> int:
    image = 0
    for column in range(board.width):
        stones = (cells & board.columns[column]) >> column * (board.height + 1)
        image |= stones << (board.width - 1 - column) * (board.height + 1)
    return image


@inlined
def _bit_length(number: int) -> int:
    for shift in (1, 2, 4, 8, 16, 32):
        number |= number >> shift
    length: int = count(number)
    return length
