"""Telling whether a view hides anything, by whether `Game.sample_state` draws on its generator."""

from random import Random
from typing import Any


class WatchedRandom(Random):
    """`used` turns true once something is drawn from it, or it is copied."""

    used = False

    def random(self) -> float:
        self.used = True
        return super().random()

    def getrandbits(self, k: int, /) -> int:
        self.used = True
        return super().getrandbits(k)

    def getstate(self) -> tuple[Any, ...]:
        self.used = True
        return super().getstate()
