"""Gymnasium's side of a vector environment."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from sparring.core.errors import UsageError
from sparring.envs.codec import Floats, Mask
from sparring.envs.task import RENDER_MODES, Task


class Vector(VectorEnv[Floats, Any, Any], ABC):
    """The step after an episode's last one resets it, and ignores its action."""

    metadata: dict[str, Any] = {"render_modes": RENDER_MODES}  # noqa: RUF012 (Gymnasium's own.)

    def __init__(
        self, game: str, num_envs: int, render_mode: str | None, settings: Mapping[str, object]
    ) -> None:
        self._task = task = Task(game, settings, render_mode)
        if num_envs < 1:
            raise UsageError("num_envs must be 1 or more.")
        self.num_envs, self.render_mode = num_envs, render_mode
        self.metadata = {**task.metadata, "autoreset_mode": AutoresetMode.NEXT_STEP}
        self.single_observation_space, self.single_action_space = task.observations, task.actions
        self.observation_space = batch_space(task.observations, num_envs)
        self.action_space = batch_space(task.actions, num_envs)
        self._masks: Mask | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        super().reset(seed=seed)
        self._begin(int(self.np_random.integers(2**63)))
        return self._report()

    def step(self, actions: Any) -> tuple[Floats, Floats, Mask, Mask, dict[str, Any]]:
        given, count = np.asarray(actions), self.action_masks().shape[1]
        fits = given.shape == (self.num_envs,) and given.dtype.kind in "iu"
        if not (fits and given.min() >= 0 and given.max() < count):
            raise UsageError(f"Actions must be {self.num_envs} integers from 0 to {count - 1}.")
        rewards, done, truncated = self._advance(given.astype(np.int64))
        observations, infos = self._report()
        return observations, rewards.copy(), done & ~truncated, truncated.copy(), infos

    def action_masks(self) -> Mask:
        if self._masks is None:
            raise UsageError("Call reset() first.")
        return self._masks

    def render(self) -> Any:
        if not self.render_mode:
            return None
        codec, frames = self._task.codec(), []
        for index in range(len(self.action_masks())):
            codec.view = self._view(index)
            frames.append(np.array(codec.picture()))
        return tuple(frames)

    def _report(self) -> tuple[Floats, dict[str, Any]]:
        observations, self._masks = self._observe()
        everyone = np.ones(self.num_envs, np.bool_)
        return observations, {"action_mask": self._masks.view(np.int8), "_action_mask": everyone}

    @abstractmethod
    def _begin(self, seed: int) -> None: ...

    @abstractmethod
    def _advance(self, actions: NDArray[np.int64]) -> tuple[Floats, Mask, Mask]:
        """Reset the games that are done, step the rest, and give reward, done and truncated."""

    @abstractmethod
    def _observe(self) -> tuple[Floats, Mask]:
        """New arrays."""

    @abstractmethod
    def _view(self, index: int) -> Any: ...
