"""Nets as flat arrays, which Python and kernels can step.

Nodes of one depth are computed four at a time. Such a block has a row of four weights for each
value that any of its nodes reads, so each value is loaded once and the four sums run side by side.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sparring.core.errors import UsageError
from sparring.core.kernels import inlined, kernel
from sparring.neat.genes import ACTIVATIONS, LARGEST, Floats, Genes, Ints, ends_of, is_link

_LANES = 4
_ROW = np.dtype([("source", "u8"), ("weights", "f8", _LANES)])
_BLOCK = np.dtype(
    [
        ("end", "u4"),  # Of its rows, which begin where those of the block before it end.
        ("size", "u4"),
        ("slots", "u4", _LANES),
        ("activations", "u4", _LANES),
        ("biases", "f8", _LANES),
    ]
)
_SIGMOID, _TANH, _RELU, _GAUSS, _SINE, _ABS = (
    ACTIVATIONS.index(name) for name in ("sigmoid", "tanh", "relu", "gauss", "sine", "abs")
)


class Net(NamedTuple):
    """A compiled genome with its memory.

    In Python, call `activate`. In a kernel, fill `inputs`, call `step(net)` and read `outputs`.
    """

    inputs: Floats
    outputs: Floats
    """Both are views of `values`."""
    values: Floats
    """The inputs, the nodes in the order of `Genome.nodes`, a spare slot, and the memory."""
    blocks: NDArray[np.void]
    rows: NDArray[np.void]
    kept: NDArray[np.uint32]
    """The slots that are copied to the memory after each step, for recurrent links to read."""

    def activate(self, inputs: ArrayLike) -> Floats:
        """Take one step, and return a copy of the outputs."""
        given = np.asarray(inputs, np.float64)
        if given.shape != self.inputs.shape:
            raise UsageError(
                f"This net takes {len(self.inputs)} inputs, not an array of shape {given.shape}."
            )
        self.inputs[:] = given
        _step(self.values, self.blocks, self.rows, self.kept)
        return self.outputs.copy()

    def reset(self) -> None:
        """Forget all earlier steps."""
        self.values.fill(0)

    def __reduce__(self) -> tuple[Callable[..., "Net"], tuple[Any, ...]]:
        """In a copy too, `inputs` and `outputs` must be views."""
        return _assemble, (len(self.inputs), len(self.outputs), *self[2:])


@inlined
def step(net: Net) -> None:
    """Compute `net.outputs` from `net.inputs` and the memory."""
    _step(net.values, net.blocks, net.rows, net.kept)


@inlined
def reset(net: Net) -> None:
    """Clear a net's memory, as `Net.reset` does, from inside a kernel."""
    for slot in range(len(net.values)):
        net.values[slot] = 0


def compile_net(genes: Genes, inputs: int, outputs: int) -> Net:
    count = len(genes)
    blocks, rows = np.zeros(count, _BLOCK), np.zeros(count, _ROW)
    kept = np.empty(count, np.uint32)
    scratch = np.zeros((7, inputs + 2 * count + 1), np.int64)
    slots, used_blocks, used_rows, used_kept = _lay_out(
        genes, inputs, outputs, blocks, rows, kept, scratch
    )
    return _assemble(
        inputs, outputs, np.zeros(slots), blocks[:used_blocks], rows[:used_rows], kept[:used_kept]
    )


def _assemble(inputs: int, outputs: int, values: Floats, *program: Any) -> Net:
    return Net(values[:inputs], values[inputs : inputs + outputs], values, *program)


@inlined
def _step(values: Floats, blocks: Any, rows: Any, kept: NDArray[np.uint32]) -> None:
    begin = np.uint32(0)  # Unsigned indices spare Numba's test for negative ones.
    for block in blocks:
        a, b, c, d = block.biases[0], block.biases[1], block.biases[2], block.biases[3]
        for index in range(begin, block.end):
            row = rows[index]
            value = values[row.source]
            a += value * row.weights[0]
            b += value * row.weights[1]
            c += value * row.weights[2]
            d += value * row.weights[3]
        begin = block.end
        values[block.slots[0]], values[block.slots[1]] = a, b
        values[block.slots[2]], values[block.slots[3]] = c, d
        for lane in range(block.size):
            slot = block.slots[lane]
            values[slot] = _activated(block.activations[lane], values[slot])
    memory = len(values) - len(kept)
    for index in range(len(kept)):
        values[np.uint64(memory + index)] = values[kept[index]]


@inlined
def _activated(activation: int, x: float) -> float:
    if activation == _TANH:
        return 1 - 2 / (1 + math.exp(2 * x))  # Three times as fast as `math.tanh`.
    if activation == _SIGMOID:
        return 1 / (1 + math.exp(-x))
    if activation == _GAUSS:
        return math.exp(-x * x)
    if activation == _SINE:
        return math.sin(x)
    if activation == _RELU:
        x = max(x, 0.0)
    elif activation == _ABS:
        x = abs(x)
    return min(max(x, -LARGEST), LARGEST)


@kernel
def _lay_out(
    genes: Genes, inputs: int, outputs: int, blocks: Any, rows: Any, kept: Any, scratch: Ints
) -> tuple[int, int, int, int]:
    """Fill the last arguments but one, and count the slots, blocks, rows and kept slots.

    Nodes that no output depends on are left out.
    """
    first, reads, depth = scratch[0], scratch[1], scratch[2]
    remembered, row_of = scratch[3], scratch[4]
    nodes = _wire(genes, inputs, first, reads, scratch[5])
    _find_depths(genes, inputs, outputs, nodes, first, reads, depth, scratch[6])
    spare = nodes
    used_blocks = used_rows = used_kept = 0
    level, found = 0, True
    while found:
        level, found, lane, begin = level + 1, False, _LANES, 0
        for slot in range(inputs, nodes):
            if depth[slot] != level:
                continue
            if lane == _LANES:
                for each in range(_LANES):
                    blocks[used_blocks].slots[each] = spare
                used_blocks, found, lane, begin = used_blocks + 1, True, 0, used_rows
            block, node = blocks[used_blocks - 1], genes[first[slot]]
            block.slots[lane], block.biases[lane] = slot, node["value"]
            block.activations[lane] = node["trait"]
            for index in range(first[slot] + 1, first[slot + 1]):
                if not genes[index]["trait"]:
                    continue
                source = reads[index]
                if ends_of(genes[index]["innovation"])[2]:
                    if not remembered[source]:
                        kept[used_kept] = source
                        used_kept += 1
                        remembered[source] = spare + used_kept
                    source = remembered[source]
                if row_of[source] <= begin:  # Counted from 1.
                    rows[used_rows].source = source
                    used_rows += 1
                    row_of[source] = used_rows
                rows[row_of[source] - 1].weights[lane] = genes[index]["value"]
            lane += 1
            block.size, block.end = lane, used_rows
    return spare + 1 + used_kept, used_blocks, used_rows, used_kept


@kernel
def _wire(genes: Genes, inputs: int, first: Ints, reads: Ints, numbers: Ints) -> int:
    """Find the gene of the node in each slot and the slot that each link reads. Count the slots."""
    nodes = inputs
    for index in range(len(genes)):
        if not is_link(genes[index]["innovation"]):
            first[nodes], numbers[nodes] = index, ends_of(genes[index]["innovation"])[0]
            nodes += 1
    first[nodes] = len(genes)
    for index in range(len(genes)):
        source = slot = ends_of(genes[index]["innovation"])[1]
        if source >= inputs:
            slot = inputs
            while numbers[slot] != source:
                slot += 1
        reads[index] = slot
    return nodes


@kernel
def _find_depths(
    genes: Genes,
    inputs: int,
    outputs: int,
    nodes: int,
    first: Ints,
    reads: Ints,
    depth: Ints,
    needed: Ints,
) -> None:
    """A needed node lies one deeper than the deepest that feeds it within a step. Others at 0."""
    for slot in range(inputs, inputs + outputs):
        needed[slot] = 1
    changed = True
    while changed:
        changed = False
        for slot in range(inputs, nodes):
            if not needed[slot]:
                continue
            deepest = 0
            for index in range(first[slot] + 1, first[slot + 1]):
                if genes[index]["trait"]:
                    changed |= not needed[reads[index]]
                    needed[reads[index]] = 1
                    if not ends_of(genes[index]["innovation"])[2]:
                        deepest = max(deepest, depth[reads[index]])
            changed |= depth[slot] != deepest + 1
            depth[slot] = deepest + 1
