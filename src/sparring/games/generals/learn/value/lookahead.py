"""The value net on every next board of a view, at under a microsecond a board.

The view goes through the convolutions once. A move changes two tiles, so for each next board only
the cells that hold them are done again, as chess engines do with an NNUE. The result is that of
`ValueNet` on the whole board.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparring.core.kernels import inlined, kernel
from sparring.games.generals.bots.map_features import ENEMY, UNSEEN, WALL
from sparring.games.generals.engine.layout import (
    CITY,
    NOWHERE,
    Buffer,
    Ints,
    Record,
    open_view,
)
from sparring.games.generals.engine.tiles import friendly
from sparring.games.generals.learn.value.changes import (
    CHANGES,
    GARRISON,
    HALF,
    HELD,
    LEFT,
    SOURCE,
    TARGET,
    list_boards,
)
from sparring.games.generals.learn.value.features import STANDING, STATE, squash
from sparring.games.generals.moves import Move
from sparring.games.generals.scenario import MAX_SIDE
from sparring.games.generals.view import View

Floats = NDArray[np.float32]

PLANES_NAME, PLANES_VERSION = "next board", 1
PLANES = 8
_OPEN, _UNSEEN, _OURS, _OUR_ARMY, _THEIRS, _THEIR_ARMY, _CITY, _GENERAL = range(PLANES)
STANDING_SIZE, CHANGES_SIZE = len(STANDING.names or ()), len(CHANGES.names or ())

CHANNELS, HIDDEN = 8, 64
CELL = 4
"""The side, in tiles, of what one number stands for after the max-pool."""
SUM_SCALE = 1 / 32
FINE = 0.02
"""The size, as a logit, of a difference between two next boards that is just worth telling."""
_MOST_CELLS = MAX_SIDE // CELL
_ROW = 3 * CHANNELS

NET = np.dtype(
    [
        ("first", "f4", (4, PLANES, CHANNELS)),  # By place in the 2×2 kernel.
        ("second", "f4", (CHANNELS, 3 * _ROW)),  # What one cell adds to the nine around it.
        ("from_board", "f4", (CHANNELS, HIDDEN)),
        ("from_standing", "f4", (STANDING_SIZE, HIDDEN)),
        ("from_changes", "f4", (CHANGES_SIZE, HIDDEN)),
        ("bias", "f4", HIDDEN),
        ("out", "f4", HIDDEN),
        ("out_bias", "f4"),
    ]
)
"""The weights, as `ValueNet.packed` lays them out."""

_WORK = np.dtype(
    [
        ("net", NET),
        ("columns", "i8"),  # Of cells.
        ("tile", "f4", PLANES),
        ("blocks", "f4", (4, CHANNELS)),  # One cell of `first`, as a move changes it.
        ("delta", "f4", 3 * _ROW),
        ("gain", "f4", _ROW),
        ("board", "f4", CHANNELS),
        ("shared", "f4", HIDDEN),
        ("hidden", "f4", HIDDEN),
        ("first", "f4", (_MOST_CELLS**2, 4, CHANNELS)),  # Before the ReLU, as is `second`.
        ("pooled", "f4", (_MOST_CELLS**2, CHANNELS)),
        ("second", "f4", (_MOST_CELLS + 2) ** 2 * CHANNELS),
        ("trial", "f4", (_MOST_CELLS + 2) ** 2 * CHANNELS),  # Equal to `second` between moves.
    ],
    align=True,
)
_ZERO = np.float32(0)
_SHAPE_BYTES = 8  # A view begins with its width and height.


class Lookahead:
    """For one player in one game. Each `look` overwrites the arrays of the one before."""

    def __init__(self, weights: Floats) -> None:
        self._work = np.zeros(1, _WORK)
        self._work["net"] = weights.view(NET)
        self._state = np.zeros(1, STATE)
        self._last = self._state["last"][0]
        self._last[:] = NOWHERE
        self.standing = np.zeros(STANDING_SIZE, np.float32)
        self._standing = self.standing.view(STANDING)
        self._shape = b""

    def _make_room(self, view: View) -> None:
        self._shape = view._buffer[:_SHAPE_BYTES].tobytes()
        most = 1 + 8 * view.height * view.width
        self.moves = np.full((most, 6), NOWHERE, np.int32)
        self.changes = np.zeros((most, CHANGES_SIZE), np.float32)
        self.boards = np.zeros((most, CHANNELS), np.float32)
        """What the convolutions make of each next board."""
        self._changes = self.changes.view(CHANGES)[:, 0]
        self._logits = np.zeros(most, np.float32)
        rows, columns = (-(-side // CELL) * CELL for side in (view.height, view.width))
        self._planes = np.zeros((rows, columns, PLANES), np.float32)

    def look(self, view: View) -> Floats:
        """The logit of winning from each next board. The first is that of waiting."""
        buffer = view._buffer
        if self._shape != buffer[:_SHAPE_BYTES].tobytes():
            self._make_room(view)
        self._buffer = buffer
        count = list_boards(buffer, self._state, self._standing, self.moves, self._changes)
        logits = self._logits[:count]
        _draw(buffer, self._state, self._planes)
        _evaluate(
            buffer,
            self._work,
            self._planes,
            self.standing,
            self.moves,
            self.changes,
            self.boards,
            logits,
        )
        return logits

    def move(self, index: int) -> Move | None:
        source, target, half = self.moves[index, : HALF + 1].tolist()
        return None if source == NOWHERE else Move(source, target, bool(half))

    def play(self, index: int) -> Move | None:
        """`move`, which is remembered as the one that was made."""
        self._last[:] = self.moves[index, :HALF]
        return self.move(index)

    def planes(self, index: int) -> Floats:
        """A next board in full, shaped (planes, rows, columns), and padded to whole cells."""
        planes = self._planes.copy()
        if index:
            _redraw(self._buffer, self.moves[index], planes)
        return planes.transpose(2, 0, 1)


@kernel
def _draw(buffer: Buffer, states: Ints, planes: Any) -> None:
    view, features = open_view(buffer), states[0].map
    for row in range(view.head.height):
        for column in range(view.head.width):
            tile, out = row * view.head.width + column, planes[row, column]
            ground = features.ground[tile]
            out[_OPEN], out[_UNSEEN] = ground != WALL, ground == UNSEEN
            out[_CITY], out[_GENERAL] = view.labels[tile] & CITY != 0, 0
            ours = friendly(view.head, view.head.player, view.owner[tile])
            out[_THEIRS] = ground == ENEMY
            _garrison(out, ours, view.army[tile])
    for player in range(view.head.players):
        if view.head.alive[player] and features.generals[player] != NOWHERE:
            row, column = divmod(features.generals[player], view.head.width)
            planes[row, column, _GENERAL] = 1


@inlined
def _garrison(out: Floats, ours: bool, army: int) -> None:
    out[_OURS] = ours
    out[_OUR_ARMY], out[_THEIR_ARMY] = squash(army) * ours, squash(army) * (not ours)
    if ours:
        out[_OPEN], out[_THEIRS] = 1, 0


@inlined
def _after(move: Ints, end: int, out: Floats) -> None:
    """Turn the planes of a move's source or target into what the move leaves there."""
    if end == SOURCE:
        _garrison(out, True, move[LEFT])
    else:
        _garrison(out, move[HELD] != 0, move[GARRISON])


@kernel
def _redraw(buffer: Buffer, move: Ints, planes: Any) -> None:
    for end in (SOURCE, TARGET):
        row, column = divmod(move[end], open_view(buffer).head.width)
        _after(move, end, planes[row, column])


@kernel
def _evaluate(
    buffer: Buffer,
    works: Ints,
    planes: Any,
    standing: Floats,
    moves: Ints,
    changes: Floats,
    boards: Floats,
    logits: Floats,
) -> None:
    work, width = works[0], open_view(buffer).head.width
    net = work.net
    _convolve(work, planes)
    for unit in range(HIDDEN):
        work.shared[unit] = net.bias[unit]
    _multiply(standing, net.from_standing, work.shared, HIDDEN)
    for at in range(len(logits)):
        for place in range(_ROW):
            work.gain[place] = 0
        if at:
            _try(work, planes, moves[at], width)
        for channel in range(CHANNELS):
            gain = work.gain[channel] + work.gain[CHANNELS + channel]
            gain += work.gain[2 * CHANNELS + channel]
            boards[at, channel] = (work.board[channel] + gain) * SUM_SCALE
        for unit in range(HIDDEN):
            work.hidden[unit] = work.shared[unit]
        _multiply(boards[at], net.from_board, work.hidden, HIDDEN)
        _multiply(changes[at], net.from_changes, work.hidden, HIDDEN)
        logit = net.out_bias
        for unit in range(HIDDEN):
            logit += max(work.hidden[unit], _ZERO) * net.out[unit]
        logits[at] = logit


@inlined
def _multiply(vector: Floats, matrix: Floats, out: Floats, size: int) -> None:
    """Add the product to `out`. Most entries of our vectors are 0."""
    for row in range(len(vector)):
        entry = vector[row]
        if entry != 0:
            for column in range(size):
                out[column] += entry * matrix[row, column]


@inlined
def _locate(work: Record, row: int, column: int) -> tuple[int, int, int]:
    """A tile's cell, its 2×2 block in that cell, and its place in that block."""
    cell = (row >> 2) * work.columns + (column >> 2)
    return cell, (row & 2) + (column >> 1 & 1), 2 * (row & 1) + (column & 1)


@inlined
def _window(work: Record, cell: int, line: int) -> int:
    """Where one of the three lines of `second` that a cell reaches begins."""
    return int((cell + 2 * (cell // work.columns) + line * (work.columns + 2)) * CHANNELS)


@inlined
def _pool(blocks: Floats, channel: int) -> Any:
    upper = max(blocks[0, channel], blocks[1, channel])
    return max(upper, blocks[2, channel], blocks[3, channel], _ZERO)


@inlined
def _convolve(work: Record, planes: Any) -> None:
    rows, work.columns = planes.shape[0] // CELL, planes.shape[1] // CELL
    cells, size = rows * work.columns, (rows + 2) * (work.columns + 2) * CHANNELS
    work.first[:cells] = 0
    work.second[:size] = 0
    for row in range(planes.shape[0]):
        for column in range(planes.shape[1]):
            cell, block, place = _locate(work, row, column)
            _multiply(planes[row, column], work.net.first[place], work.first[cell, block], CHANNELS)
    for cell in range(cells):
        for channel in range(CHANNELS):
            work.pooled[cell, channel] = _pool(work.first[cell], channel)
        work.delta[:] = 0
        _multiply(work.pooled[cell], work.net.second, work.delta, 3 * _ROW)
        for line in range(3):
            second = work.second[_window(work, cell, line) :]
            for place in range(_ROW):
                second[place] += work.delta[line * _ROW + place]
    work.board[:] = 0
    for place in range(size):
        work.trial[place] = work.second[place]
        work.board[place % CHANNELS] += max(work.second[place], _ZERO)


@inlined
def _try(work: Record, planes: Any, move: Ints, width: int) -> None:
    """Add to `work.gain` what the move does to the sum of the second convolution."""
    source_row, source_column = divmod(move[SOURCE], width)
    target_row, target_column = divmod(move[TARGET], width)
    one = _locate(work, source_row, source_column)[0]
    other = _locate(work, target_row, target_column)[0]
    _open_cell(work, one)
    _change_tile(work, planes, move, SOURCE, source_row, source_column)
    if other != one:
        _close_cell(work, one)
        _open_cell(work, other)
    _change_tile(work, planes, move, TARGET, target_row, target_column)
    _close_cell(work, other)
    _restore(work, other)
    if other != one:
        _restore(work, one)


@inlined
def _open_cell(work: Record, cell: int) -> None:
    for block in range(4):
        for channel in range(CHANNELS):
            work.blocks[block, channel] = work.first[cell, block, channel]


@inlined
def _change_tile(work: Record, planes: Any, move: Ints, end: int, row: int, column: int) -> None:
    before = planes[row, column]
    for plane in range(PLANES):
        work.tile[plane] = before[plane]
    _after(move, end, work.tile)
    for plane in range(PLANES):
        work.tile[plane] -= before[plane]
    _, block, place = _locate(work, row, column)
    _multiply(work.tile, work.net.first[place], work.blocks[block], CHANNELS)


@inlined
def _close_cell(work: Record, cell: int) -> None:
    for channel in range(CHANNELS):
        work.tile[channel] = _pool(work.blocks, channel) - work.pooled[cell, channel]
    work.delta[:] = 0
    _multiply(work.tile, work.net.second, work.delta, 3 * _ROW)
    for line in range(3):
        trial = work.trial[_window(work, cell, line) :]
        for place in range(_ROW):
            before = trial[place]
            trial[place] = before + work.delta[line * _ROW + place]
            work.gain[place] += max(trial[place], _ZERO) - max(before, _ZERO)


@inlined
def _restore(work: Record, cell: int) -> None:
    for line in range(3):
        start = _window(work, cell, line)
        trial, second = work.trial[start:], work.second[start:]
        for place in range(_ROW):
            trial[place] = second[place]
