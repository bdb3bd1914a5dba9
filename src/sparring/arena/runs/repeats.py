"""Telling the games that only repeat earlier ones, in bounded memory."""

import copy
from collections import defaultdict
from typing import Self

from sparring.arena.runner import Result
from sparring.arena.schedule import Seating

_REMEMBERED = 2**16
"""Games in all, which take under 7 MB. Those that repeat often are among the first."""
_LEAST_PER_SEATING = 100


class SeenGames:
    """A game repeats another if the same bots made the same moves from the same start."""

    def __init__(self, seatings: int) -> None:
        self._room = max(_LEAST_PER_SEATING, _REMEMBERED // seatings)
        self._digests = defaultdict[Seating, set[int]](set)

    def add(self, result: Result) -> bool:
        """Returns whether the game is new. One whose moves are not known always is."""
        if not result.digest:
            return True
        seen, digest = self._digests[result.bots], hash(result.digest)
        if digest in seen:
            return False
        if len(seen) < self._room:
            seen.add(digest)
        return True

    def __deepcopy__(self, memo: object) -> Self:
        """Without a visit to each digest: the browser app copies a tally every second."""
        twin = copy.copy(self)
        twin._digests = defaultdict(set, {key: set(own) for key, own in self._digests.items()})
        return twin
