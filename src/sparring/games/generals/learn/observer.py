"""From views to a net's input. Bots and the loader share every line of it."""

import numpy as np
from numpy.typing import NDArray

from sparring.core.errors import UsageError
from sparring.core.kernels import kernel
from sparring.games.generals.engine.layout import Ints
from sparring.games.generals.kit.memory import memory_bytes, observe
from sparring.games.generals.learn import actions
from sparring.games.generals.learn.features import distances
from sparring.games.generals.learn.features.planes import paint, plane_names
from sparring.games.generals.view import Mask, View

Floats = NDArray[np.float32]
_ONLY = np.zeros(1, np.int64)


class Observer:
    """One player's memory of one game. Show it every view, in order.

    With `builds`, its masks have the actions that build castles.
    """

    def __init__(self, planes: str = "full", builds: bool = False) -> None:
        self.plane_names, self.builds = plane_names(planes), builds
        self._memories = np.zeros((1, 0), np.uint8)
        self._shape, self._turn = (0, 0), 0
        self._input: tuple[Floats, Mask] | None = None

    def see(self, view: View) -> None:
        """Take in the next view. One of an earlier half-turn or another size begins a new game."""
        shape, turn = (view.height, view.width), view.turn
        if shape != self._shape or turn < self._turn:
            self._memories = np.zeros((1, memory_bytes(shape[0] * shape[1])), np.uint8)
        self._shape, self._turn, self._input = shape, turn, None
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
            planes = len(self.plane_names)
            self._input = render(self._memories, _ONLY, _ONLY, self._shape, planes, self.builds)
        return self._input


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
    pixels = np.empty((len(rows), *shape, planes), np.float32)
    masks = np.zeros((len(rows), actions.count(*shape, builds)), np.bool_)
    work = np.empty((distances.ROWS, distances.cells(max(shape), max(shape))), np.int32)
    _render(memories, rows, symmetries, work, pixels, masks)
    if builds:
        _mark_builds(memories, rows, symmetries, shape[1], masks)
    return pixels.transpose(0, 3, 1, 2), masks


@kernel
def _render(
    memories: Ints, rows: Ints, symmetries: Ints, work: Ints, pixels: Ints, masks: Ints
) -> None:
    for sample in range(len(rows)):
        memory, flat = memories[rows[sample]], pixels[sample].reshape(-1)
        for at in range(len(flat)):  # Here, so that it is in the cache when it is painted.
            flat[at] = 0
        paint(memory, symmetries[sample], work, pixels[sample])
        actions.mark_legal(memory, symmetries[sample], pixels.shape[2], masks[sample])


@kernel
def _mark_builds(memories: Ints, rows: Ints, symmetries: Ints, stride: int, masks: Ints) -> None:
    for sample in range(len(rows)):
        actions.mark_builds(memories[rows[sample]], symmetries[sample], stride, masks[sample])
