"""How the duel is trained by default."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from sparring.learn.agent import Agent

_SHARED = {"play_temperature": 1}
"""Pulling a trigger is seldom the likeliest thing to do in any one fifteenth of a second."""


class DuelAgent(Agent):
    defaults: ClassVar[Mapping[str, Mapping[str, object]]] = {
        "ppo": {"games": 16, "parallel": 8, "discount": 0.98, "entropy": 0.002, **_SHARED},
        "dagger": {"games": 16, "parallel": 8, "batch": 256, "reuse": 6, **_SHARED},
        "clone": _SHARED,
    }

    def rivals(self) -> Sequence[str]:
        return "random", "novice"

    def teacher(self) -> str:
        return "expert"
