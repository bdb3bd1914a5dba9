"""What a net learns from, and a replay buffer of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sparring.core.encoder import Floats, Mask

Ints: TypeAlias = NDArray[np.int64]
Shape: TypeAlias = tuple[int, ...]

NO_LABEL = -1
MOST_BYTES = 1 << 30
"""That a buffer holds."""
_COLUMNS = "observations", "masks", "actions", "values", "policies"


@dataclass(frozen=True, slots=True)
class Examples:
    """Decisions, a row each."""

    shape: Shape
    """Of an observation."""
    observations: NDArray[Any]
    """These and the masks are as `Task.observe` packed them, until `Task.unpack`."""
    masks: Mask
    actions: Ints
    """Shaped (rows, parts). Each is an index into the mask."""
    values: Floats
    policies: Floats
    """What a search made of each action. Without one, it has no columns."""

    def __len__(self) -> int:
        return len(self.actions)

    def __getitem__(self, rows: Any) -> Self:
        return replace(self, **{name: getattr(self, name)[rows] for name in _COLUMNS})

    def distinct(self, most: int) -> Self:
        """The first few whose observations differ, so that a net can learn them by heart."""
        first = {each.tobytes(): row for row, each in reversed([*enumerate(self.observations)])}
        return self[np.array(sorted(first.values())[:most], np.int64)]

    @property
    def nbytes(self) -> int:
        return sum(getattr(self, name).nbytes for name in _COLUMNS)


def joined(parts: Sequence[Examples]) -> Examples:
    """They must have one shape."""
    columns = (np.concatenate([getattr(each, name) for each in parts]) for name in _COLUMNS)
    return Examples(parts[0].shape, *columns)


def by_shape(parts: Sequence[Examples]) -> dict[Shape, Examples]:
    groups: dict[Shape, list[Examples]] = {}
    for each in filter(len, parts):
        groups.setdefault(each.shape, []).append(each)
    return {shape: joined(group) for shape, group in groups.items()}


class ReplayBuffer:
    """The newest `capacity` examples. They are too large for a checkpoint, and are not in it."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.held: dict[Shape, Examples] = {}

    def __len__(self) -> int:
        return sum(map(len, self.held.values()))

    def add(self, *new: Examples) -> None:
        groups = [*self.held.values(), *new]
        size = sum(each.nbytes for each in groups)
        share = min(self.capacity / max(1, sum(map(len, groups))), MOST_BYTES / max(1, size))
        self.held = by_shape(groups)
        if share < 1:
            for shape, each in self.held.items():
                self.held[shape] = each[-max(1, int(share * len(each))) :]

    def sample(self, size: int, rng: np.random.Generator) -> Examples:
        """A batch has one shape."""
        groups = list(self.held.values())
        counts = np.array([len(each) for each in groups])
        group = groups[rng.choice(len(groups), p=counts / counts.sum())]
        return group[rng.integers(len(group), size=size)]
