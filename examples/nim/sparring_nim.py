"""Nim: take any number of stones from one heap. Whoever takes the last stone wins.

A view is the tuple of the heaps' sizes, and a move is `(heap, stones)`.
"""

from collections.abc import Mapping, Sequence
from functools import reduce
from operator import xor
from random import Random
from typing import Any, ClassVar, TypeAlias

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

import sparring

Heaps: TypeAlias = tuple[int, ...]
Take: TypeAlias = tuple[int, int]


class NimOptions(sparring.Options):
    heaps: int = Field(4, ge=1, le=20, description="How many heaps there are.")
    largest: int = Field(9, ge=1, le=1000, description="The most stones in a heap.")


class NimState(sparring.State[Heaps, Take]):
    def __init__(self, heaps: Sequence[int]) -> None:
        self._heaps, self._mover = list(heaps), 0
        self._quitters: set[int] = set()

    @property
    def to_move(self) -> Sequence[int]:
        return [self._mover] if any(self._heaps) and not self._quitters else []

    @property
    def outcome(self) -> sparring.Outcome | None:
        if self.to_move:
            return None
        losers = self._quitters or {self._mover}
        return sparring.Outcome(
            reason="forfeit" if self._quitters else "last stone",
            scores=tuple(float(seat not in losers) for seat in (0, 1)),
            places=tuple(2 if losers == {seat} else 1 for seat in (0, 1)),
            stats=({}, {}),
        )

    def view(self, seat: int) -> Heaps:
        return tuple(self._heaps)

    def play(self, moves: Sequence[Take]) -> None:
        [(heap, stones)] = moves
        if not (0 <= heap < len(self._heaps) and 1 <= stones <= self._heaps[heap]):
            raise sparring.IllegalMoveError(self._mover, f"cannot take {stones} from heap {heap}")
        self._heaps[heap] -= stones
        self._mover = 1 - self._mover

    def forfeit(self, seat: int) -> None:
        self._quitters.add(seat)


class NimEncoder(sparring.Encoder[Heaps, Take]):
    """A row a heap, with a 1 for each stone. The actions lie in the same rows."""

    def __init__(self, game: sparring.Game[Heaps, Take], seat: int) -> None:
        super().__init__(game, seat)
        heaps, self.largest = game.options.heaps, game.options.largest
        self.shape, self.actions = (heaps, self.largest), heaps * self.largest

    def observe(self, view: Heaps) -> NDArray[np.float32]:
        return np.array([np.arange(self.largest) < size for size in view], np.float32)

    def action(self, view: Heaps, move: Take) -> int:
        return move[0] * self.largest + move[1] - 1

    def move(self, view: Heaps, action: int) -> Take:
        heap, stones = divmod(int(action), self.largest)
        return heap, stones + 1


class Nim(sparring.Game[Heaps, Take]):
    """Take stones from one heap at a time, and take the last."""

    name = "nim"
    rules_version = 1
    players = range(2, 3)
    Options = NimOptions
    encoder = NimEncoder
    bots: ClassVar[Mapping[str, str]] = {
        "greedy": "sparring_nim:Greedy",
        "perfect": "sparring_nim:Perfect",
    }

    def setup(self, seed: int, players: int) -> list[int]:
        rng = Random(seed)
        return [rng.randint(1, self.options.largest) for _ in range(self.options.heaps)]

    def start(self, position: list[int]) -> NimState:
        return NimState(position)

    def legal_moves(self, view: Heaps) -> list[Take]:
        return [(heap, stones) for heap, size in enumerate(view) for stones in range(1, size + 1)]

    def sample_state(self, view: Heaps, rng: Random) -> NimState:
        return NimState(view)

    def grid(self, view: Heaps) -> list[list[sparring.Cell]]:
        """A row a heap, after its size. A click takes a stone and all to the right of it."""
        return [
            [sparring.Cell(str(size))]
            + [sparring.Cell("●", move=(heap, size - left)) for left in range(size)]
            for heap, size in enumerate(view)
        ]

    def random_move(self, view: Heaps, rng: Random) -> Take:
        """Quicker than choosing among `legal_moves`."""
        heap = rng.choice([heap for heap, size in enumerate(view) if size])
        return heap, rng.randint(1, view[heap])

    def view_to_json(self, view: Heaps) -> list[int]:
        return list(view)

    def view_from_json(self, data: list[int]) -> Heaps:
        return tuple(data)

    def move_to_json(self, move: Take) -> list[int]:
        return list(move)

    def move_from_json(self, data: Any) -> Take:
        match data:
            case [int(heap), int(stones)]:
                return heap, stones
        raise sparring.MalformedMoveError(f"A move is [heap, stones], not {data!r}.")


class Greedy(sparring.Bot[Heaps, Take]):
    """Takes the whole of the largest heap."""

    def act(self, view: Heaps) -> Take:
        return view.index(max(view)), max(view)


class Perfect(sparring.Bot[Heaps, Take]):
    """Leaves heaps whose sizes XOR to 0. Where it cannot, it plays for time."""

    def act(self, view: Heaps) -> Take:
        excess = reduce(xor, view)
        for heap, size in enumerate(view):
            if size ^ excess < size:
                return heap, size - (size ^ excess)
        return view.index(max(view)), 1
