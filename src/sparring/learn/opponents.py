"""Whom the net plays: itself, its past selves and bots, with more games against those it loses to.

This is prioritised fictitious self-play (Vinyals and others, 2019).
"""

from collections.abc import Sequence
from statistics import fmean
from typing import Any, Protocol

import numpy as np
import torch

_PAST_SELVES = 6
"""Copies of the net that join the pool, at even steps of the run."""
_SCORE_DECAY, _LEAST_WEIGHT = 0.7, 0.05


class Run(Protocol):
    """What the pool needs of a `Training`."""

    rng: np.random.Generator
    arrays: dict[str, torch.Tensor]

    @property
    def notes(self) -> dict[str, Any]: ...

    @property
    def step(self) -> int: ...

    def due(self, times: int) -> bool: ...

    def log(self, **values: float) -> None: ...


class Opponents:
    """The past selves and the scores are part of the run's checkpoint."""

    def __init__(self, run: Run, bots: Sequence[str], self_play: float, past_selves: float) -> None:
        self._past = self_play * past_selves
        self._run, self._self_play, self._bots = run, self_play, [*bots]
        self._scores: dict[str, float] = run.notes.setdefault("scores", {})

    def remember(self, model: bytes) -> None:
        run = self._run
        if self._past and (not run.arrays or run.due(_PAST_SELVES)):
            run.arrays[f"self-{run.step - 1:09}"] = torch.tensor(np.frombuffer(model, np.uint8))

    def draw(self) -> str | None:
        """A name, or None for the net itself."""
        chance = self._run.rng.random()
        if chance < self._self_play - self._past:
            return None
        names = sorted(self._run.arrays) if chance < self._self_play else self._bots
        if not names:
            return None
        weights = np.array([(1 - self._scores.get(name, 0.5)) ** 2 for name in names])
        weights += _LEAST_WEIGHT
        return names[self._run.rng.choice(len(names), p=weights / weights.sum())]

    def rival(self, name: str | None) -> bytes | int | None:
        """As a `Job` takes it."""
        if name in self._bots:
            return self._bots.index(name)
        return None if name is None else self._run.arrays[name].numpy().tobytes()

    def report(self, name: str, scores: Sequence[float]) -> None:
        score, before = fmean(scores), self._scores.get(name, 0.5)
        self._scores[name] = _SCORE_DECAY * before + (1 - _SCORE_DECAY) * score
        self._run.log(**{"against_bots" if name in self._bots else "against_past_selves": score})
