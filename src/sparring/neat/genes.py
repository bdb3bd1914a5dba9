"""A genome as kernels see it: one array of genes, sorted by innovation number.

Nodes are numbered inputs first, then outputs, then hidden nodes as they arise. A gene's innovation
number is made of the numbers of the nodes that it concerns, so the same innovation has the same
number in every genome, and each node's gene is followed by those of the links into it.
"""

from typing import Any, Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray

from sparring.core.kernels import inlined, kernel

Activation: TypeAlias = Literal["identity", "sigmoid", "tanh", "relu", "gauss", "sine", "abs"]
ACTIVATIONS: tuple[Activation, ...] = get_args(Activation)

GENE = np.dtype([("innovation", "<i8"), ("value", "<f8"), ("trait", "<i8")])
"""A node's value is its bias, and its trait its place in `ACTIVATIONS`. A link's value is its
weight, and its trait 1 while it is enabled."""

MOST_NODES = 1 << 30
LARGEST = 1e9
"""No weight, bias or node's value is larger than this, so no net can overflow."""

Genes: TypeAlias = NDArray[np.void]
Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]


def pack(target: Any, source: Any = -1, recurrent: Any = False) -> Any:
    """The innovation number of a link, or of the node `target` if there is no source."""
    return target << 32 | (source + 1) << 1 | recurrent


def unpack(innovation: Any) -> tuple[Any, Any, Any]:
    """What `pack` was given. Both take numbers or arrays."""
    return innovation >> 32, ((innovation & 0xFFFFFFFF) >> 1) - 1, innovation & 1


innovation_of = inlined(pack)
ends_of = inlined(unpack)


@inlined
def is_link(innovation: int) -> bool:
    return innovation & 0xFFFFFFFF != 0


@kernel
def locate(genes: Genes, count: int, innovation: int) -> int:
    """Where that innovation is, or belongs, among the first `count` genes."""
    low, high = 0, count
    while low < high:
        middle = (low + high) >> 1
        if genes[middle]["innovation"] < innovation:
            low = middle + 1
        else:
            high = middle
    return low
