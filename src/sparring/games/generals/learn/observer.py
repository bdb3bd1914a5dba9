"""From views to a net's input. Bots and the loader share every line of it."""

import numpy as np
from numpy.typing import NDArray

from sparring.core.errors import UsageError
from sparring.core.kernels import kernel
from sparring.games.generals.engine.layout import Buffer, Ints, open_view
from sparring.games.generals.kit.memory import memory_bytes, observe, open_memory, part_used
from sparring.games.generals.learn import actions
from sparring.games.generals.learn.features import distances, kit_planes
from sparring.games.generals.learn.features.names import BASIC, PLANE_SETS, plane_names
from sparring.games.generals.learn.features.planes import paint
from sparring.games.generals.learn.features.surveyor import Surveyor
from sparring.games.generals.view import Mask, View

Floats = NDArray[np.float32]
_ONLY = np.zeros(1, np.int64)
_BASIC, _KIT = len(BASIC), len(PLANE_SETS["kit"])


class Observer:
    """One player's memory of one game. Show it every view, in order.

    `planes` is `basic`, `full` or `kit`.
    With `builds`, its masks have the actions that build castles.
    """

    def __init__(self, planes: str = "full", builds: bool = False) -> None:
        self.plane_names, self.builds = plane_names(planes), builds
        self._memories = self._caches = np.zeros((1, 0), np.uint8)
        self._surveyor = Surveyor() if planes == "kit" else None
        self._shape, self._turn = (0, 0), 0
        self._input: tuple[Floats, Mask] | None = None

    def see(self, view: View) -> None:
        """Take in the next view. One of an earlier half-turn or another size begins a new game."""
        shape, turn = (view.height, view.width), view.turn
        if shape != self._shape or turn < self._turn:
            self._memories = new_memories(1, shape, len(self.plane_names))
            self._caches = distances.new_caches(1, shape[0] * shape[1])
        self._shape, self._turn, self._input = shape, turn, None
        if self._surveyor:
            self._surveyor.see(view)
        else:
            observe(self._memories[0], view._buffer)

    def planes(self) -> Floats:
        """Return the planes of the last view, shaped (planes, height, width)."""
        planes: Floats = self._rendered()[0][0]
        return planes

    def mask(self, wait: bool = False) -> Mask:
        """Whether each action is legal. The last, to wait, is set to `wait`."""
        mask: Mask = self._rendered()[1][0].copy()
        mask[actions.WAIT] = wait
        return mask

    def _rendered(self) -> tuple[Floats, Mask]:
        if not self._memories.size:
            raise UsageError("The observer has no planes until it has seen a view.")
        if self._input is None:
            if self._surveyor:
                self._surveyor.pack(self._memories[0])
            self._input = render_upright(
                self._memories, _ONLY, self._caches, self._shape, len(self.plane_names), self.builds
            )
        return self._input


def new_memories(count: int, shape: tuple[int, int], planes: int = 0) -> Ints:
    """Rows for all that so many planes are made from. `Surveyor.pack` fills those of `kit`."""
    size = kit_planes.packed_bytes if planes == _KIT else memory_bytes
    return np.zeros((count, size(shape[0] * shape[1])), np.uint8)


def render(
    memories: Ints,
    rows: Ints,
    symmetries: Ints,
    shape: tuple[int, int],
    planes: int,
    builds: bool = False,
) -> tuple[Floats, Mask]:
    """Planes and masks for these rows of `memories`. Under its symmetry each must fit in `shape`.

    The planes are shaped (rows, planes, height, width), and lie in memory with channels last.
    """
    tiles, pixels = _tiles(memories, planes), np.empty((len(rows), *shape, planes), np.float32)
    flat, masks = np.empty((1, planes, tiles), np.float32), _masks(len(rows), shape, builds)
    work = distances.new_caches(1, tiles), distances.new_scratch(tiles)
    for sample, symmetry in enumerate(symmetries.tolist()):
        memory = memories[rows[sample]][None]
        _paint_all(memory, _ONLY, *work, flat)
        _turn(memory[0], flat[0], symmetry, pixels[sample])
    _mark_all(memories, rows, tiles, symmetries, shape[1], builds, masks)
    return pixels.transpose(0, 3, 1, 2), masks


def render_upright(
    memories: Ints, rows: Ints, caches: Ints, shape: tuple[int, int], planes: int, builds: bool
) -> tuple[Floats, Mask]:
    """As `render` with no symmetry or padding, and far quicker where each row has its own cache."""
    tiles, masks = shape[0] * shape[1], _masks(len(rows), shape, builds)
    flat = np.empty((len(rows), planes, tiles), np.float32)
    _paint_all(memories, rows, caches, distances.new_scratch(tiles), flat)
    _mark_all(memories, rows, tiles, 0 * rows, shape[1], builds, masks)
    return flat.reshape(len(rows), planes, *shape), masks


def _masks(count: int, shape: tuple[int, int], builds: bool) -> Mask:
    return np.zeros((count, actions.count(*shape, builds)), np.bool_)


def _tiles(memories: Ints, planes: int) -> int:
    size = kit_planes.packed_bytes if planes == _KIT else memory_bytes
    return int(memories.shape[1] - size(0)) // (size(1) - size(0))


@kernel
def _paint_all(memories: Ints, rows: Ints, caches: Ints, scratch: Ints, out: Ints) -> None:
    for sample, row in enumerate(rows):
        memory, painted = part_used(memories[row], out.shape[2]), out.shape[1]
        if painted == _KIT:
            painted, packed = _BASIC, memories[row, len(memory) :].view(np.int8)
            kit_planes.read_planes(packed, out[sample, _BASIC:])
        paint(memory, caches[row], scratch, out[sample, :painted])


@kernel
def _turn(memory: Buffer, flat: Ints, symmetry: int, pixels: Ints) -> None:
    head = open_view(open_memory(part_used(memory, flat.shape[1])).latest).head
    if pixels.size > flat.size:
        pixels.reshape(-1)[:] = 0
    for row in range(head.height):
        for column in range(head.width):
            to_row, to_column = actions.place(row, column, head.height, head.width, symmetry)
            pixel, tile = pixels[to_row, to_column], np.uint64(row * head.width + column)
            for plane in range(len(pixel)):
                pixel[plane] = flat[plane, tile]


@kernel
def _mark_all(
    memories: Ints, rows: Ints, tiles: int, symmetries: Ints, stride: int, builds: bool, masks: Ints
) -> None:
    for sample, row in enumerate(rows):
        memory = part_used(memories[row], tiles)
        actions.mark_legal(memory, symmetries[sample], stride, masks[sample])
        if builds:
            actions.mark_builds(memory, symmetries[sample], stride, masks[sample])
